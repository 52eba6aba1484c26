"""What each sweep of 2**32 inputs costs beyond the engine's own time: `python -m tools.benchmarks.sweeps`.

It takes every op of one float32 operand and every integer op, and scales up from a 256th of the inputs.
"""

import statistics
import time
from collections.abc import Sequence
from typing import Any

from opgauge.dtypes import FLOAT32
from opgauge.engines.base import Compiled, Engine
from opgauge.engines.registry import EngineSpec
from opgauge.program import Program
from opgauge.sweep import kernel
from opgauge.sweep.pieces import Piece
from opgauge.sweep.space import MOST_EXHAUSTIVE_BITS, operand_bits
from opgauge.table.record import Conversion, Elementwise
from opgauge.table.registry import OPS

_CHUNKS = 2**16
# The step is no power of two, so that the pieces meet different parts of their binades.
_PIECES = [range(start, start + 16) for start in range(2051, _CHUNKS, 4111)]
_SCALE = _CHUNKS / sum(map(len, _PIECES))
_SHOWN = 10


class _Timed(Engine):
    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self._engine, self.flushes, self.meanings = engine, engine.flushes, engine.meanings
        self.seconds = 0.0

    def versions(self) -> dict[str, str]:
        return self._engine.versions()

    def compile(self, calls: Sequence[Program]) -> Compiled:
        compiled = self._engine.compile(calls)

        def timed(arguments: Any) -> Any:
            start = time.process_time()
            results = compiled(arguments)
            self.seconds += time.process_time() - start
            return results

        return timed


def _seconds(engine: _Timed, op: str, dtype: str) -> tuple[float, float]:
    """Beyond the engine's, and the engine's."""
    engine.seconds, start = 0.0, time.process_time()
    for chunks in _PIECES:
        Piece(op, dtype, chunks)(engine)
    return (time.process_time() - start - engine.seconds) * _SCALE, engine.seconds * _SCALE


def main() -> None:
    engine = _Timed(EngineSpec("jax", threads=1).start())
    # A whole sweep soon moves from NumPy to the compiled screen.
    kernel._left_to_numpy = 0
    # The quicker of two passes has compiled nothing.
    costs = {
        f"{dtype} {op.name}": min(_seconds(engine, op.name, dtype.name) for _ in range(2))
        for op in OPS.values()
        if isinstance(op, Elementwise) and not isinstance(op, Conversion) and not op.only_layouts
        for dtype in op.dtypes
        if (dtype == FLOAT32 or dtype.is_integer) and operand_bits(op, dtype) == MOST_EXHAUSTIVE_BITS
    }
    median = statistics.median(beyond for beyond, _ in costs.values())
    print(f"{len(costs)} sweeps; the median takes {median:.0f} s beyond the engine's time")
    for name in sorted(costs, key=costs.__getitem__, reverse=True)[:_SHOWN]:
        print("{}: {:.0f} s beyond the engine's {:.0f} s".format(name, *costs[name]))


if __name__ == "__main__":
    main()
