"""The verdict on each result of any dtype, with the deviations that are only counted set apart."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from opgauge.dtypes import Array, DType
from opgauge.judge import grading
from opgauge.judge.grading import ACCURACY, ANNEX_G, RIGHT, SPECIAL, VALUE, ZERO_SIGN
from opgauge.numerics.rounding import FLUSH_ERROR, FLUSH_ZONE
from opgauge.oracle.reference import Reference


@dataclass(frozen=True)
class Rules:
    flushes: frozenset[DType] = frozenset()
    pedantic: bool = False

    @property
    def excused(self) -> frozenset[DType]:
        """The dtypes whose flushed subnormals are only counted."""
        return frozenset() if self.pedantic else self.flushes


def verdicts(reference: Reference, positions: Array, got: Array, rules: Rules) -> tuple[Array, Array]:
    """The error in ULPs and the verdict for each of `got`, which is flat like its `positions`."""

    def at(values: Array) -> Array:
        return values.reshape(-1)[positions]

    high, result = at(reference.high), reference.result
    rows = positions // reference.width
    flushed: Any = False
    with np.errstate(all="ignore"):
        if result.is_inexact:
            got = result.widen(got)
            scale = 0.0 if reference.scale is None else at(reference.scale)
            grade = _grade_complex if result.is_complex else _grade_real
            error, verdict, flushed = grade(reference, got, high, at(reference.low), scale)
        else:
            verdict = np.where(got == high, RIGHT, VALUE)
            error = np.where(got == high, 0, np.maximum(np.abs(got.astype(float) - high.astype(float)), 1))
    finer_point = verdict == ANNEX_G
    verdict[finer_point] = SPECIAL
    free = at(reference.undecided) | (False if reference.free is None else at(reference.free))
    verdict = grading.excuse(
        error,
        verdict,
        free,
        result.is_inexact and at(reference.free_sign),
        result.real in rules.excused and flushed,
        reference.rows_with_subnormals(rules.excused)[rows],
    )
    if not rules.pedantic and (reference.dtype.is_complex or result.is_complex):
        if not getattr(reference.op, "signed_zero_parts", False):
            finer_point |= verdict == ZERO_SIGN
        if not reference.correctly_rounded:
            finer_point |= reference.rows_with_complex_infinity[rows]
        verdict[finer_point & (verdict >= ZERO_SIGN)] = ANNEX_G
    return error, verdict


def measured_errors(reference: Reference, got: Array, error: Array, verdict: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return np.asarray(grading.measured(error, verdict, np.isfinite(reference.result.widen(got))))


def _grade_real(reference: Reference, got: Array, high: Array, low: Array, scale: Any) -> tuple[Array, ...]:
    fmt = grading.format_of(reference.result)
    error, verdict = grading.grade(got, high, low, scale, reference.budget, fmt)
    return error, verdict, grading.within_flush(got, high, reference.budget, fmt)


def _grade_complex(
    reference: Reference, got: Array, high: Array, low: Array, scale: Any
) -> tuple[Array, ...]:
    parts = [
        tuple(np.ascontiguousarray(part(values)) for values in (got, high, low))
        for part in (np.real, np.imag)
    ]
    if reference.correctly_rounded:
        errors, kinds, flushed = zip(
            *(_grade_real(reference, g, h, lo, scale) for g, h, lo in parts), strict=True
        )
        explained = [flush | (kind <= ZERO_SIGN) for flush, kind in zip(flushed, kinds, strict=True)]
        return np.maximum(*errors), np.maximum(*kinds), np.logical_and(*explained)
    fmt = grading.format_of(reference.result)
    norm = np.abs(high)
    ulp = grading.ulp_of(norm, scale, fmt)
    error = np.hypot(*(grading.distance(g, h, lo, ulp, fmt) for g, h, lo in parts))
    none_due = np.logical_or(*(grading.overflows(h, lo, fmt) for _, h, lo in parts))
    none_got = ~np.isfinite(got)
    # Quartered, so that neither norm overflows.
    gross = np.abs(got / 4 - high / 4) >= grading.GROSS_SHARE * np.abs(high / 4)
    wrong = np.select([none_due & none_got, none_due | none_got, gross], [ANNEX_G, SPECIAL, VALUE], ACCURACY)
    other_zero = np.logical_or(*((g == 0) & (h == 0) & (np.signbit(g) != np.signbit(h)) for g, h, _ in parts))
    verdict = np.where(error > reference.budget, wrong, np.where(other_zero, ZERO_SIGN, RIGHT))
    near = [np.abs(g - h) <= FLUSH_ERROR * fmt.tiny + reference.budget * ulp for g, h, _ in parts]
    small = [np.abs(h) < FLUSH_ZONE * fmt.tiny for _, h, _ in parts]
    within = [np.abs(g - h) <= reference.budget * ulp for g, h, _ in parts]
    # Each part is flushed by itself.
    flushed = np.logical_and(*((n & s) | w for n, s, w in zip(near, small, within, strict=True)))
    # Within the budget, the error may come from a part that is far from being flushed.
    return error, verdict, flushed & ((error > reference.budget) | (norm < FLUSH_ZONE * fmt.tiny))
