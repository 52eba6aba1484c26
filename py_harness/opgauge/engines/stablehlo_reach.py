"""Which StableHLO ops each record reaches. Run this module to work that out anew."""

import re
from pathlib import Path

from opgauge.files import write_atomically
from opgauge.table.record import Op

_FILE = Path(__file__).with_suffix(".txt")
# The forms that add no op to another's.
_REPEATS = ("constant", "scalar", "long_", "invalid", "sizes", "layers", "lengths", "empty", "left_open")
_NOT_OPS = {"return", "mesh"}


def ops_in(module: str) -> set[str]:
    """Without their prefix. An attribute's name starts with `#`."""
    return set(re.findall(r"(?<![#!\w.])stablehlo\.(\w+)", module)) - _NOT_OPS


def recorded_reach() -> dict[str, list[str]]:
    return {name: ops for name, *ops in map(str.split, _FILE.read_text().splitlines())}


def reach_of(op: Op) -> list[str]:
    """Over a float, a complex and an integer dtype, as far as the op has them. A collective has its own."""
    from opgauge.cases.drawn import usual_dtype
    from opgauge.cases.forms import forms_of
    from opgauge.dtypes import BY_NAME, COMPLEX64, INT32
    from opgauge.engines.base import Unsupported
    from opgauge.engines.stablehlo import StableHloEngine, module_of

    reached: set[str] = set()
    for dtype in {usual_dtype(op), COMPLEX64, INT32, BY_NAME["uint32"]} & set(op.dtypes):
        for form, build in forms_of(op, dtype, StableHloEngine.features).items():
            for trial in build() if not form.startswith(_REPEATS) else ():
                try:
                    reached |= ops_in(module_of([trial.program]))
                except Unsupported:
                    break
    return sorted(reached)


if __name__ == "__main__":
    from opgauge.engines.registry import EngineSpec
    from opgauge.table.registry import OPS

    EngineSpec("jax").start()  # The collectives need its devices.
    write_atomically(_FILE, "".join(f"{' '.join([name, *reach_of(op)])}\n" for name, op in OPS.items()))
