"""How the oracle rounds: not at all, to nearest, and at random within each op's budget."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from opgauge.dtypes import FLOAT32, Array, DType
from opgauge.models.meaning.outcomes import Outcome, Sum, finite, flushed, on_grid
from opgauge.models.steps import Step
from opgauge.oracle.answer import exact_range, is_whole
from opgauge.table.record import Due

# An op that rounds at all is moved by up to this many ULPs, four times what rounding to nearest does. So a
# value that an engine may put on the other side of a step gets there in some run too.
_LEAST_ULPS = 2.0
# An op that is less accurate on the engine is moved as much further. Rounding to nearest errs by 0.29 ULP.
_REACH_PER_ERROR = _LEAST_ULPS / 0.29
# The part of a move that all of a result's elements share, since an approximation may be biased.
_SHARED = 0.5
# Engines split a long sum of narrow floats, so its error stops growing at about this many terms.
_LONGEST_NARROW_SUM = 16


@dataclass(frozen=True)
class Freedom:
    """What an engine may do beyond each op's budget."""

    backend: str = "cpu"
    flushes: frozenset[DType] = frozenset()
    # For the steps that are right alone: the root mean square of their errors, in units of `Reach.unit`.
    errors: Mapping[Step, float] = field(default_factory=dict)


class Reach(NamedTuple):
    """For each element: how far a random run moves it at most, and what its error grows in proportion to."""

    usual: Any
    unit: Any


def reach_of(outcome: Due | Sum, dtype: DType, backend: str) -> Reach:
    size = np.abs(finite(outcome.value))
    # The mean ULP is three quarters of eps times the value.
    ulp = 0.75 * dtype.eps
    if isinstance(outcome, Due):
        size = np.maximum(size, finite(np.abs(outcome.scale)))
        unit = ulp * np.where(size > 0, np.maximum(size, dtype.tiny), 0)
        if outcome.ulps <= 0.5:
            can_tell = is_whole(outcome.value) & (size < 2**53) if dtype.real.bits == 64 else True
            unit = np.where(can_tell & (on_grid(outcome.value, dtype) == outcome.value), 0, unit)
        return Reach(max(outcome.ulps, _LEAST_ULPS) * unit, unit)
    # Each addition rounds a partial sum, which grows as the terms' norm or as their total.
    norm = np.sqrt(outcome.of_terms(lambda x: np.square(np.abs(x) if x.dtype.kind == "c" else x)))
    adding = math.sqrt(outcome.terms) * min(dtype.eps, FLOAT32.eps)
    if outcome.may_add_narrowly:
        adding = max(adding, math.sqrt(min(outcome.terms, _LONGEST_NARROW_SUM)) * dtype.eps)
    coarseness = outcome.coarseness.get(backend, 0)
    rounding = _LEAST_ULPS * ulp * np.maximum(size, (norm > 0) * dtype.tiny)
    is_inexact = (
        coarseness > 0 or not outcome.is_of_whole_numbers() or outcome.of_terms(np.abs) > exact_range(dtype)
    )
    partial_sums = (norm + size) * is_inexact
    return Reach((adding + 2 * coarseness) * partial_sums + rounding * is_inexact, ulp * partial_sums)


class Arithmetic:
    """Rounds nothing, so it gives the right values as far as float64 can."""

    # Whether it stands for one engine among many, rather than for the right answer or the usual one.
    is_random = False

    def settle(self, outcome: Outcome, dtype: DType, step: Step) -> Array:
        return np.asarray(outcome.value if isinstance(outcome, Due | Sum) else outcome)

    def taken(self, argument: Array, dtype: DType) -> Array:
        """An input or a constant, as the ops see it."""
        return argument

    def anew(self, value: Array, dtype: DType) -> Array:
        """A shared value, as one of the sums that use it sees it."""
        return value

    def some_order(self, count: int) -> Array:
        """For things whose order is left open."""
        return np.arange(count)


class Nearest(Arithmetic):
    """The most accurate engine that keeps each result in its dtype."""

    def settle(self, outcome: Outcome, dtype: DType, step: Step) -> Array:
        value = super().settle(outcome, dtype, step)
        return on_grid(value, dtype) if dtype.is_inexact and isinstance(outcome, Due | Sum) else value


class Random(Arithmetic):
    is_random = True

    def __init__(self, freedom: Freedom, number: int) -> None:
        self._freedom, self._generator = freedom, np.random.default_rng(number)
        self._flushes = freedom.flushes if number % 2 else frozenset()
        self._number = number

    def settle(self, outcome: Outcome, dtype: DType, step: Step) -> Array:
        value = super().settle(outcome, dtype, step)
        if not isinstance(outcome, Due | Sum):
            return value
        if dtype.is_inexact and (isinstance(outcome, Sum) or outcome.ulps):
            usual, unit = reach_of(outcome, dtype, self._freedom.backend)
            reach = np.maximum(usual, _REACH_PER_ERROR * self._freedom.errors.get(step, 0) * unit)
            noise = self._noise(value.shape)
            if dtype.is_complex:
                noise = noise + 1j * self._noise(value.shape)
            moved = np.where(reach > 0, value + reach * noise, value)
            value = self.taken(on_grid(moved, dtype), dtype)
        if np.any(outcome.free):
            choices = (np.nan, dtype.max, -dtype.max) if dtype.is_inexact else (1, dtype.max, dtype.min)
            value = np.where(outcome.free, np.array(choices[self._number % 3], value.dtype), value)
        return value

    def taken(self, argument: Array, dtype: DType) -> Array:
        return flushed(argument, dtype) if dtype.real in self._flushes else argument

    def anew(self, value: Array, dtype: DType) -> Array:
        """Fused into the sum it is not rounded, so that `x - max(x)` need not be zero at the maximum."""
        value = dtype.widen(value)
        return np.where(
            is_whole(value), value, value * (1 + dtype.eps * self._noise(value.shape).astype(float))
        )

    def some_order(self, count: int) -> Array:
        return np.arange(count)[::-1] if self._number == 1 else self._generator.permutation(count)

    def _noise(self, shape: tuple[int, ...]) -> Any:
        offset = _SHARED * self._generator.uniform(-1, 1) - 1
        return np.asarray(2 * self._generator.random(shape, np.float32) + offset)
