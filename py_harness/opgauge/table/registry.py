"""All records, by name."""

from opgauge.errors import unknown_name
from opgauge.table import (
    activations,
    arithmetic,
    arraywise,
    bitwise,
    chains,
    comparison,
    lanewise,
    representation,
    special,
    transcendental,
)
from opgauge.table.record import Op
from opgauge.table.spellings import ALIASES

_FAMILIES = (
    arithmetic,
    comparison,
    bitwise,
    representation,
    transcendental,
    special,
    activations,
    chains,
    lanewise,
    arraywise,
)
OPS: dict[str, Op] = {op.name: op for family in _FAMILIES for op in family.OPS}


def _plain(spelling: str) -> str:
    return spelling.strip().rpartition(".")[2].replace("_", "").replace("-", "").lower()


_BY_SPELLING = {_plain(alias): name for alias, name in (ALIASES | {name: name for name in OPS}).items()}


def op_named(spelling: str) -> Op:
    """Accepts the table's names and other frameworks' (`asin`, `Asin`, `tf.math.asin`)."""
    if _plain(spelling) not in _BY_SPELLING:
        raise unknown_name("op", spelling, OPS)
    return OPS[_BY_SPELLING[_plain(spelling)]]
