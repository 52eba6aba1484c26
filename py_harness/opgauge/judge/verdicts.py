"""The verdict on each result of any dtype, with the deviations that are only counted set apart."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from opgauge.dtypes import Array, DType
from opgauge.judge import grading
from opgauge.judge.grading import ACCURACY, ANNEX_G, RIGHT, SPECIAL, UNJUDGED, VALUE, ZERO_SIGN
from opgauge.numerics.rounding import FLUSH_ERROR, FLUSH_ZONE
from opgauge.oracle.answer import Answer


@dataclass(frozen=True)
class Rules:
    """What an engine is held to: the dtypes that it flushes, and its framework's own meanings."""

    flushes: frozenset[DType] = frozenset()
    pedantic: bool = False
    meanings: Mapping[str, str] = field(default_factory=dict)

    @property
    def excused(self) -> frozenset[DType]:
        """The dtypes whose flushed subnormals are only counted."""
        return frozenset() if self.pedantic else self.flushes


def verdicts(answer: Answer, got: Array, rules: Rules, flushed_operand: Any = False) -> tuple[Array, Array]:
    """The error in ULPs and the verdict for each of `got`, which is flat like the answer."""
    got = answer.dtype.widen(got)
    # Most results of an exact op have the very bits that are due, and need no arithmetic.
    same_bits = got.view(np.uint8) == np.ascontiguousarray(answer.high, got.dtype).view(np.uint8)
    differs = np.flatnonzero(~same_bits.reshape(got.size, got.itemsize).all(-1) | (answer.low != 0))
    if differs.size > got.size / 2:
        return _graded(answer, got, rules, flushed_operand)
    error = np.zeros(got.size)
    verdict = np.where(np.broadcast_to(answer.free | answer.undecided, got.shape), UNJUDGED, RIGHT)
    of_those = flushed_operand[differs] if np.ndim(flushed_operand) else flushed_operand
    error[differs], verdict[differs] = _graded(answer.at(differs), got[differs], rules, of_those)
    return error, verdict


def _graded(answer: Answer, got: Array, rules: Rules, flushed_operand: Any) -> tuple[Array, Array]:
    dtype, high, free = answer.dtype, answer.high, answer.free | answer.undecided
    flushed: Any = False
    with np.errstate(all="ignore"):
        if dtype.is_inexact:
            grade = _grade_complex if dtype.is_complex else _grade_real
            error, verdict, flushed = grade(answer, got, high, answer.low)
            free = free | (answer.may_overflow & ~np.isfinite(got) & (verdict != RIGHT))
        else:
            verdict = np.where(got == high, RIGHT, VALUE)
            error = np.where(got == high, 0, np.maximum(np.abs(got.astype(float) - high.astype(float)), 1))
    finer_point = verdict == ANNEX_G
    verdict[finer_point] = SPECIAL
    is_flushed = dtype.real in rules.excused and flushed
    verdict = grading.excuse(error, verdict, free, answer.free_sign, is_flushed, flushed_operand)
    if not rules.pedantic:
        finer_point |= answer.finer_zeros & (verdict == ZERO_SIGN)
        finer_point |= answer.complex_infinity & (answer.budget > 0.5)
        verdict[finer_point & (verdict >= ZERO_SIGN)] = ANNEX_G
    return error, verdict


def measured_errors(dtype: DType, got: Array, error: Array, verdict: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return np.asarray(grading.measured(error, verdict, np.isfinite(dtype.widen(got))))


def _grade_real(answer: Answer, got: Array, high: Array, low: Any) -> tuple[Array, ...]:
    fmt = grading.format_of(answer.dtype)
    error, verdict = grading.grade(got, high, low, answer.scale, answer.budget, fmt)
    return error, verdict, grading.within_flush(got, high, answer.budget, fmt)


def _grade_complex(answer: Answer, got: Array, high: Array, low: Any) -> tuple[Array, ...]:
    parts = [
        tuple(np.ascontiguousarray(part(values)) for values in (got, high, low))
        for part in (np.real, np.imag)
    ]
    if np.all(answer.budget <= 0.5):
        errors, kinds, flushed = zip(*(_grade_real(answer, g, h, lo) for g, h, lo in parts), strict=True)
        explained = [flush | (kind <= ZERO_SIGN) for flush, kind in zip(flushed, kinds, strict=True)]
        return np.maximum(*errors), np.maximum(*kinds), np.logical_and(*explained)
    fmt = grading.format_of(answer.dtype)
    norm = np.abs(high)
    ulp = grading.ulp_of(norm, answer.scale, fmt)
    error = np.hypot(*(grading.distance(g, h, lo, ulp, fmt) for g, h, lo in parts))
    none_due = np.logical_or(*(grading.overflows(h, lo, fmt) for _, h, lo in parts))
    none_got = ~np.isfinite(got)
    # Quartered, so that neither norm overflows.
    gross = np.abs(got / 4 - high / 4) >= grading.GROSS_SHARE * np.abs(high / 4)
    wrong = np.select([none_due & none_got, none_due | none_got, gross], [ANNEX_G, SPECIAL, VALUE], ACCURACY)
    other_zero = np.logical_or(*((g == 0) & (h == 0) & (np.signbit(g) != np.signbit(h)) for g, h, _ in parts))
    verdict = np.where(error > answer.budget, wrong, np.where(other_zero, ZERO_SIGN, RIGHT))
    near = [np.abs(g - h) <= FLUSH_ERROR * fmt.tiny + answer.budget * ulp for g, h, _ in parts]
    small = [np.abs(h) < FLUSH_ZONE * fmt.tiny for _, h, _ in parts]
    within = [np.abs(g - h) <= answer.budget * ulp for g, h, _ in parts]
    # Each part is flushed by itself.
    flushed = np.logical_and(*((n & s) | w for n, s, w in zip(near, small, within, strict=True)))
    # Within the budget, the error may come from a part that is far from being flushed.
    return error, verdict, flushed & ((error > answer.budget) | (norm < FLUSH_ZONE * fmt.tiny))
