"""Judges the outputs of many ops, by how far honest rounding can move them."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from opgauge.dtypes import Array, DType
from opgauge.judge.grading import ACCURACY, GROSS_SHARE, SPECIAL, VALUE
from opgauge.models.arithmetic import Arithmetic, Freedom, Nearest, Random
from opgauge.models.meaning.movement import MOVEMENTS, PLUMBING
from opgauge.models.meaning.outcomes import finite, narrow, on_grid, wide
from opgauge.models.measurement import Measurement, Wrong, measurement
from opgauge.models.steps import Block, Value, leaves, types_of
from opgauge.numerics.rounding import FLUSH_ERROR, ulp_at
from opgauge.oracle.bounded import deviation
from opgauge.program import Type

# An element may be this many times as far from its right value as it was in any run.
MULTIPLE = 2.0
# A compiler may rewrite ops that happened to be exact into ops that are not.
_LEAST_ULPS = 2.0
# Random runs. More are made only while some element is outside, and fewer if a good part plainly is.
_FEWEST_RUNS, _RUNS_IF_PLAIN, _MOST_RUNS = 3, 8, 32
_PLAIN_SHARE, _PLAIN_COUNT, _PLAIN_EXCESS = 0.01, 16, 8.0

type Evaluate = Callable[[Arithmetic], Sequence[Any]]


def computed_values(block: Block) -> set[Value]:
    """Those that are more than the block's parameters and constants, moved about."""
    computed: set[Value] = set()
    for step in block.steps:
        if step.meaning not in (*MOVEMENTS, *PLUMBING) or not computed.isdisjoint(step.inputs):
            computed.update(step.results)
    return computed


class Spread:
    """`evaluate` gives the block's outputs under an arithmetic."""

    def __init__(self, block: Block, evaluate: Evaluate, right: Sequence[Any] | None = None) -> None:
        self._evaluate, self._types = evaluate, types_of(block.outputs)
        computed = computed_values(block)
        self._may_round = [value in computed for value in block.outputs for _ in leaves(value.type)]
        outputs = leaves(evaluate(Arithmetic()) if right is None else right)
        self._right = [
            _overflowed(wide(each), of.dtype) for each, of in zip(outputs, self._types, strict=True)
        ]
        self._reach = [np.zeros(of.shape) for of in self._types]

    def measure(
        self, results: Sequence[Array], freedom: Freedom, nearest: Sequence[Any] | None = None
    ) -> list[Measurement]:
        """`nearest` has the outputs when each op rounds to nearest, if they are at hand."""
        self._widen(self._evaluate(Nearest()) if nearest is None else nearest)
        for number in itertools.count(1):
            self._widen(self._evaluate(Random(freedom, number)))
            if number < _FEWEST_RUNS:
                continue
            measurements = [self._measured(at, got, freedom) for at, got in enumerate(results)]
            is_plain = number >= _RUNS_IF_PLAIN and any(map(_is_plainly_wrong, measurements))
            if is_plain or number == _MOST_RUNS or not any(each.wrong for each in measurements):
                break
        return measurements

    def _widen(self, outputs: Sequence[Any]) -> None:
        with np.errstate(all="ignore"):
            for reach, output, right in zip(self._reach, leaves(outputs), self._right, strict=True):
                np.maximum(reach, deviation(wide(output), right), out=reach)

    def _measured(self, at: int, got: Array, freedom: Freedom) -> Measurement:
        of, right, allowed = self._types[at], self._right[at], MULTIPLE * self._reach[at]
        dtype, ulp = of.dtype, np.ones(())
        with np.errstate(all="ignore"):
            size = np.abs(finite(right)) if dtype.is_inexact else np.zeros(())
            # A bound that would let every element of the output be zero says nothing.
            undecided = allowed > size.max(initial=0)
            if dtype.is_inexact:
                ulp = ulp_at(size, dtype)
                least = np.where(size > 0, _LEAST_ULPS * ulp * self._may_round[at], 0)
                if dtype.real in freedom.flushes:
                    least = np.where((size > 0) & (size < dtype.tiny), FLUSH_ERROR * dtype.tiny, least)
                allowed = np.maximum(allowed, least)
                if dtype.is_complex and self._may_round[at]:  # Only C99's Annex G pins these down.
                    allowed = np.where(np.isfinite(right), allowed, np.inf)
                    undecided = undecided | ~np.isfinite(right)
            error = deviation(wide(got), right)
            is_nan = (right != right) & ~undecided
            wrong = _wrong(of, got, right, error, allowed, ulp)
            return measurement(of, np.asarray(undecided), is_nan, error, allowed, ulp, wrong)


def _overflowed(right: Array, dtype: DType) -> Array:
    if not dtype.is_inexact:
        return right
    rounded = on_grid(right, dtype)
    return np.where(np.isfinite(rounded), right, rounded)


def _wrong(of: Type, results: Array, right: Array, error: Array, allowed: Array, ulp: Array) -> Wrong:
    places = np.flatnonzero(error > allowed)
    got, right, error, allowed, ulp = (
        np.broadcast_to(each, of.shape).flat[places] for each in (results, right, error, allowed, ulp)
    )
    if of.dtype.is_inexact:
        is_gross = error >= GROSS_SHARE * np.abs(right)
        verdicts = np.where(np.isfinite(error), np.where(is_gross, VALUE, ACCURACY), SPECIAL)
    else:
        error, verdicts = np.maximum(np.abs(got.astype(float) - right), 1), np.full(places.size, VALUE)
    return Wrong(places, got, narrow(right, of.dtype), error / ulp, error / allowed, verdicts)


def _is_plainly_wrong(output: Measurement) -> bool:
    """A step that no run has crossed yet puts only a few elements outside."""
    wrong = output.wrong
    is_many = len(wrong) >= max(_PLAIN_SHARE * output.size, _PLAIN_COUNT)
    return is_many and bool(np.median(wrong.excess) > _PLAIN_EXCESS or len(wrong) > output.size / 10)
