"""Engines that are right by construction. They prove the judge, and carry the benchmark's planted faults."""

from collections.abc import Sequence
from dataclasses import replace

import gmpy2
import numpy as np

from opgauge.cases.call import Call, Constant
from opgauge.cases.given import given_trial
from opgauge.dtypes import BFLOAT16, FLOAT32, FLOAT64, Array, dtype_of
from opgauge.engines.base import Engine, Feeds, Program
from opgauge.numerics.rounding import is_subnormal, join_parts


class ExactEngine(Engine):
    """Gives the exact result, rounded once."""

    features = frozenset(["gradients", "jax_promotion"])

    def versions(self) -> dict[str, str]:
        return {"gmpy2": gmpy2.version()}

    def compile(self, calls: Sequence[Call]) -> Program:
        def program(arguments: Sequence[Sequence[Array]]) -> list[Array]:
            feeds = [[operand[None] for operand in of_call] for of_call in arguments]
            return [results[0] for results in self.run(calls, feeds, 1)]

        return program

    def run(self, calls: Sequence[Call], feeds: Sequence[Feeds], executions: int) -> list[Array]:
        return [self.results(call, of_call) for call, of_call in zip(calls, feeds, strict=True)]

    def results(self, call: Call, feeds: Feeds) -> Array:
        return given_trial(call, feeds).right_results()


class FlushingEngine(ExactEngine):
    """Also flushes subnormal operands and results to zero, and says so."""

    def __init__(self, backend: str = "cpu", plugin: str | None = None) -> None:
        super().__init__(backend, plugin)
        self.flushes = frozenset([BFLOAT16, FLOAT32, FLOAT64])

    def results(self, call: Call, feeds: Feeds) -> Array:
        operands = tuple(
            replace(operand, value=self._flushed(operand.value)) if isinstance(operand, Constant) else operand
            for operand in call.operands
        )
        return self._flushed(
            super().results(replace(call, operands=operands), list(map(self._flushed, feeds)))
        )

    def _flushed(self, values: Array) -> Array:
        dtype = dtype_of(values)
        if dtype.real not in self.flushes:
            return values
        if dtype.is_complex:
            return join_parts(self._flushed(values.real), self._flushed(values.imag)).astype(values.dtype)
        wide = dtype.widen(values)
        with np.errstate(invalid="ignore"):
            return np.where(is_subnormal(wide, dtype), np.copysign(0, wide), wide).astype(values.dtype)
