"""Judges one op's results by the op table's rule."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from opgauge.dtypes import Array, DType, dtype_of
from opgauge.judge.grading import RIGHT, ZERO_SIGN
from opgauge.judge.verdicts import Rules, verdicts
from opgauge.models.arithmetic import Freedom
from opgauge.models.interpreter import outcomes_by_own_rule
from opgauge.models.meaning.elementwise import is_elementwise, record_of
from opgauge.models.meaning.outcomes import Outcome, Sum, finite, flushed, narrow, wide
from opgauge.models.measurement import Measurement, Wrong, measurement
from opgauge.models.steps import Step
from opgauge.numerics.rounding import FLUSH_ERROR, is_subnormal, round_wide, ulp_at
from opgauge.oracle.answer import Answer
from opgauge.oracle.bounded import deviation
from opgauge.oracle.rowwise import RowOracle
from opgauge.program import Type
from opgauge.table.record import Due

# So many wrong elements of one result are worked out again in multiple precision.
_MOST_DECIDED = 500
# float64 may misjudge an error in a float64 result, so one above this part of the budget gets a closer look.
_DOUBTFUL = 0.5


def measured_by_rule(
    step: Step,
    operands: Sequence[Array],
    outcomes: Sequence[Outcome],
    results: Sequence[Array],
    freedom: Freedom,
) -> list[Measurement]:
    """The operands are in their own dtypes."""
    with np.errstate(all="ignore"):
        measurements = [
            _measured(step, operands, outcome, got, freedom)
            for outcome, got in zip(outcomes, results, strict=True)
        ]
        if is_elementwise(step) or not any(each.wrong for each in measurements):
            return measurements
        # Where subnormal operands count as zeros, that result is right too.
        zeroed = [flushed(x, dtype_of(x)) if dtype_of(x).real in freedom.flushes else x for x in operands]
        if all(x is y for x, y in zip(operands, zeroed, strict=True)):
            return measurements
        others = zip(measurements, outcomes_by_own_rule(step, zeroed), results, strict=True)
        return [
            _wrong_both_ways(first, _measured(step, zeroed, other, got, freedom))
            for first, other, got in others
        ]


def _wrong_both_ways(first: Measurement, second: Measurement) -> Measurement:
    both = np.isin(first.wrong.places, second.wrong.places)
    return replace(first, wrong=Wrong(*(column[both] for column in vars(first.wrong).values())))


def _due(outcome: Outcome, dtype: DType, freedom: Freedom) -> Due:
    if not isinstance(outcome, Sum):
        return outcome if isinstance(outcome, Due) else Due(wide(np.asarray(outcome)), 0)
    due = outcome.due(dtype, freedom.backend)
    if dtype.real in freedom.flushes:  # Each term may be lost.
        due = replace(due, scale=np.maximum(due.scale, outcome.terms * FLUSH_ERROR * dtype.tiny / dtype.eps))
    # In float64 the oracle's own sum may be as far off as the engine's.
    return replace(due, ulps=2 * due.ulps) if dtype.real.bits == 64 else due


def _measured(
    step: Step, operands: Sequence[Array], outcome: Outcome, got: Array, freedom: Freedom
) -> Measurement:
    dtype = dtype_of(got)
    of = Type(got.shape, dtype)
    if not isinstance(outcome, Due | Sum) and np.array_equal(outcome, got):
        return Measurement(of)
    due = _due(outcome, dtype, freedom)
    right, scale, free = (
        np.broadcast_to(each, got.shape) for each in (due.value, np.abs(due.scale), due.free)
    )
    allowed, ulp = np.zeros(()), np.ones(())
    if dtype.is_inexact:
        right = right.astype(np.complex128 if dtype.is_complex else np.float64, copy=False)
        right = round_wide(right, dtype) if due.ulps <= 0.5 else right
        free = free | (np.isfinite(right) & ~np.isfinite(scale))
        scale = finite(scale)
        ulp = ulp_at(np.maximum(np.abs(finite(right)), scale), dtype)
        allowed = due.ulps * ulp
    error = deviation(wide(got), right)
    is_nan = (right != right) & ~free
    places = np.flatnonzero((error > (_DOUBTFUL * allowed if due.ulps > 0.5 else 0)) & ~free)
    answer = Answer(dtype, right.flat[places], 0.0, due.ulps, scale.flat[places], free_sign=True)
    wrong = _wrong_among(step, operands, answer, got, places, freedom)
    if places.size:  # What flushing explains is no error.
        error, excused = np.array(error), np.setdiff1d(places, wrong.places)
        error.flat[excused[(error > allowed).flat[excused]]] = 0
    return measurement(of, free, is_nan, error, allowed, ulp, wrong)


def _wrong_among(
    step: Step, operands: Sequence[Array], answer: Answer, results: Array, places: Array, freedom: Freedom
) -> Wrong:
    if not places.size:
        return Wrong()
    got, rules, dtype = results.flat[places], Rules(freedom.flushes), answer.dtype
    columns = operands_at(step, operands, places)
    has_subnormal: Any = False
    for column in columns:
        if dtype_of(column).real in freedom.flushes:
            has_subnormal = has_subnormal | is_subnormal(wide(column), dtype_of(column))
    has_infinity = any(np.isinf(x).any() for x in operands if x.dtype.kind == "c")
    if columns and has_infinity:
        has_infinity = np.logical_or.reduce(
            [np.isinf(column) for column in columns if column.dtype.kind == "c"]
        )
    answer = replace(answer, complex_infinity=has_infinity, finer_zeros=dtype.is_complex)
    ulps, verdict = verdicts(answer, got, rules, has_subnormal)
    want = narrow(answer.high, dtype).copy()
    doubtful = np.flatnonzero((verdict > ZERO_SIGN) | ((verdict == RIGHT) & (dtype.real.bits == 64)))
    if doubtful.size and (record := record_of(step)):
        first = doubtful[np.argsort(-ulps[doubtful], stable=True)[:_MOST_DECIDED]]
        oracle = RowOracle(record, step.dtype, [column[first] for column in columns])
        oracle.decide(np.arange(first.size))
        flags = np.broadcast_to(has_subnormal, places.shape)[first]
        ulps[first], verdict[first] = verdicts(oracle.answer(), got[first], rules, flags)
        want[first] = oracle.answer().rounded()
        if not (verdict[first] > ZERO_SIGN).any():  # float64 was at fault for the worst, and so for all.
            return Wrong()
    chosen = np.flatnonzero(verdict > ZERO_SIGN)
    excess = ulps / max(answer.budget, 0.5)
    return Wrong(*(column[chosen] for column in (places, got, want, ulps, excess, verdict)))


def operands_at(step: Step, operands: Sequence[Array], places: Array) -> list[Array]:
    """Of an elementwise op, the elements that made these results. Of any other op, nothing."""
    if not is_elementwise(step) or any(x.shape not in ((), step.shape) for x in operands):
        return []
    return [np.broadcast_to(x, step.shape).flat[places] for x in operands]
