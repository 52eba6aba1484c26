"""Engines that are right by construction. They prove the judge, and carry the benchmark's planted faults."""

from collections.abc import Sequence

import gmpy2

from opgauge.cases.call import Call
from opgauge.cases.case import Trial
from opgauge.dtypes import BFLOAT16, FLOAT32, FLOAT64, Array
from opgauge.engines.base import Compiled, Engine, Feeds
from opgauge.numerics.rounding import flushed
from opgauge.oracle.results import right_results


class ExactEngine(Engine):
    """Gives the exact result, rounded once."""

    features = frozenset(["gradients", "vmap", "devices", "jax_promotion"])

    def versions(self) -> dict[str, str]:
        return {"gmpy2": gmpy2.version()}

    def compile(self, calls: Sequence[Call]) -> Compiled:
        def run(arguments: Sequence[Sequence[Array]]) -> list[Array | list[Array]]:
            feeds = [[operand[None] for operand in of_call] for of_call in arguments]
            outputs = [[each[0] for each in of_call] for of_call in self.run(calls, feeds, 1)]
            return [of_call if len(of_call) > 1 else of_call[0] for of_call in outputs]

        return run

    def run(self, calls: Sequence[Call], feeds: Sequence[Feeds], executions: int) -> list[list[Array]]:
        return [
            self.results(call, Trial(call, each).operands) for call, each in zip(calls, feeds, strict=True)
        ]

    def results(self, call: Call, operands: Sequence[Array]) -> list[Array]:
        """Takes all operands, by execution."""
        return right_results(call, operands)


class FlushingEngine(ExactEngine):
    """Also flushes subnormal operands and results to zero, and says so."""

    def __init__(self, backend: str = "cpu", plugin: str | None = None) -> None:
        super().__init__(backend, plugin)
        self.flushes = frozenset([BFLOAT16, FLOAT32, FLOAT64])

    def results(self, call: Call, operands: Sequence[Array]) -> list[Array]:
        outputs = super().results(call, [flushed(operand, self.flushes) for operand in operands])
        return [flushed(output, self.flushes) for output in outputs]
