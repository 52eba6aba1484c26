"""All records, by name."""

from opgauge.errors import UsageError, unknown_name
from opgauge.table import (
    activations,
    arithmetic,
    bits,
    bitwise,
    chains,
    collectives,
    comparison,
    control,
    convolution,
    indexing,
    lanewise,
    layers,
    linear_algebra,
    movement,
    products,
    representation,
    scattering,
    special,
    spectra,
    transcendental,
    transforms,
    windows,
)
from opgauge.table.record import BY_NAME, Op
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
    movement,
    indexing,
    scattering,
    products,
    convolution,
    windows,
    layers,
    spectra,
    linear_algebra,
    control,
    bits,
    collectives,
)
OPS: dict[str, Op] = {op.name: op for family in _FAMILIES for op in family.OPS}
BY_NAME.update(OPS | {op.name: op for op in transforms.OPS})
# The names of users' own ops start with this.
OWN = "own_"


def add_own(op: Op) -> None:
    """Makes a user's own op one of the table's, in this process."""
    OPS[op.name] = BY_NAME[op.name] = op


def own_names() -> list[str]:
    return [name for name in OPS if name.startswith(OWN)]


def record_named(name: str) -> Op:
    """By its exact name, any record that a program may hold."""
    return BY_NAME.get(name) or op_named(name)


def _plain(spelling: str) -> str:
    return spelling.strip().rpartition(".")[2].replace("_", "").replace("-", "").lower()


_BY_SPELLING = {_plain(alias): name for alias, name in (ALIASES | {name: name for name in OPS}).items()}


def op_named(spelling: str) -> Op:
    """Accepts the table's names and other frameworks' (`asin`, `Asin`, `tf.math.asin`)."""
    if spelling in OPS:
        return OPS[spelling]
    if spelling.startswith(OWN):
        raise UsageError(
            f"{spelling} is an op of your own: give --kernels a file that assigns its Kernel to a name"
        )
    if _plain(spelling) not in _BY_SPELLING:
        raise unknown_name("op", spelling, OPS)
    return OPS[_BY_SPELLING[_plain(spelling)]]
