"""The judge's rules for real results, compiled into one vectorised loop."""

import hashlib
import inspect
from typing import Any

import numpy as np
from numba.extending import overload, register_jitable

from opgauge.dtypes import Array
from opgauge.judge import grading
from opgauge.judge.grading import ACCURACY, GROSS_SHARE, RIGHT, SPECIAL, VALUE, Format
from opgauge.numerics import rounding
from opgauge.numerics.branchless import select
from opgauge.sweep.compiling import compiled

FREE, FREE_SIGN, FLUSHED_OPERAND = 1, 2, 4
_LARGEST_ERROR = float(np.finfo(np.float32).max)
# Less the bits of a power of two, this gives the bits of its reciprocal.
_TWICE_THE_BIAS = np.uint64(2 * 1023 << 52)
_BLOCK = 512
_DELICATE = 255
_WORTH_COMPILING = 2**25
_OPTIONS = {"error_model": "numpy", "forceinline": True, "no_cpython_wrapper": True}


@overload(select, jit_options=_OPTIONS)
def _select(condition, if_true, if_false):  # type: ignore[no-untyped-def]
    return lambda condition, if_true, if_false: if_true if condition else if_false


def _reciprocal(power_of_two: Any) -> Any:
    return np.uint64(_TWICE_THE_BIAS - np.float64(power_of_two).view(np.uint64)).view(np.float64)


def _rounded_if_due(right: Any, budget: float, fmt: Format) -> Any:
    if budget > 0.5:
        return right
    ulp = grading.ulp_of(np.abs(right), 0.0, fmt)
    return rounding.overflowed(np.rint(right * _reciprocal(ulp)) * ulp, fmt.largest)


def _in_full(got: Any, right: Any, scale: Any, flag: Any, budget: float, fmt: Format, flushes: bool) -> Any:
    error, verdict = grading.grade(got, right, 0.0, scale, budget, fmt)
    flushed = flushes & grading.within_flush(got, right, budget, fmt)
    verdict = grading.excuse(
        error, verdict, flag & FREE > 0, flag & FREE_SIGN > 0, flushed, flag & FLUSHED_OPERAND > 0
    )
    return grading.clamp(grading.measured(error, verdict, np.abs(got) < np.inf), _LARGEST_ERROR), verdict


def _in_short(got: Any, right: Any, budget: float, fmt: Format) -> Any:
    """What `_in_full` comes to away from the ends of the range, at a quarter of its cost."""
    size, gap = np.abs(right), np.abs(got - right)
    error = gap * _reciprocal(rounding.spacing(size, fmt.tiny, fmt.eps))
    finite = (size <= fmt.largest) & (gap < np.inf)
    agrees = (got == right * np.inf) & (size > fmt.largest) | (got != got) & (right != right)
    wrong = select(finite, select(gap >= GROSS_SHARE * size, VALUE, ACCURACY), SPECIAL)
    verdict = select(agrees | (finite & (error <= (budget if budget > 0.5 else 0.0))), RIGHT, wrong)
    same_sign = np.signbit(got) == np.signbit(right)
    near_zero = (np.abs(got) < 2 * rounding.FLUSH_ZONE * fmt.tiny) & (size < rounding.FLUSH_ZONE * fmt.tiny)
    near_end = (size > fmt.largest / 2) & (size < fmt.largest * 2)
    delicate = near_end | (near_zero & ((verdict != RIGHT) | (error > 0.5) | (not same_sign)))
    return select(finite, select(error < _LARGEST_ERROR, error, _LARGEST_ERROR), -1.0), select(
        delicate, _DELICATE, verdict
    )


for _rule in (
    *(_reciprocal, _rounded_if_due, _in_full, _in_short),
    *(rounding.spacing, rounding.overflowed, grading.clamp, grading.ulp_of, grading.overflows),
    *(grading.distance, grading.within_flush, grading.grade, grading.excuse, grading.measured),
):
    register_jitable(**_OPTIONS)(_rule)


def _compiled(rules_digest: int) -> Any:
    # numba's cache sees a change to this file or to a closed-over value, but not to a function it calls.
    def screen(
        got: Array,
        right: Array,
        scale: Array,
        flags: Array,
        budget: float,
        fmt: Format,
        flushes: bool,
        errors: Array,
        verdicts: Array,
    ) -> int:
        """Fills `errors` and `verdicts`. `scale` is empty if there is none."""
        for start in range(0, got.size, _BLOCK):
            block = slice(start, start + _BLOCK)
            values, rights, flag, error, verdict = (
                got[block],
                right[block],
                flags[block],
                errors[block],
                verdicts[block],
            )
            unusual = np.uint8(_DELICATE if scale.size or not fmt.has_infinity else 0)
            if not unusual:
                for at in range(values.size):
                    due = _rounded_if_due(rights[at], budget, fmt)
                    error[at], verdict[at] = _in_short(np.float64(values[at]), due, budget, fmt)
                for at in range(values.size):
                    # In float32, an error just over a half may have been rounded down to it.
                    is_off = (verdict[at] != RIGHT) | (error[at] >= 0.5)
                    flagged = (flag[at] & FREE > 0) | ((flag[at] > 0) & is_off)
                    unusual |= np.uint8(flagged | (verdict[at] == _DELICATE))
            if unusual:
                scales = scale[block] if scale.size else np.zeros(values.size)
                for at in range(values.size):
                    due = _rounded_if_due(rights[at], budget, fmt)
                    error[at], verdict[at] = _in_full(
                        np.float64(values[at]), due, scales[at], flag[at], budget, fmt, flushes
                    )
        return rules_digest

    return compiled(screen)


_SOURCES = "".join(map(inspect.getsource, (grading, rounding)))
compiled_screen = _compiled(int(hashlib.sha256(_SOURCES.encode()).hexdigest()[:15], 16))
_left_to_numpy = _WORTH_COMPILING


def screen(
    got: Array,
    right: Array,
    scale: Array,
    flags: Array,
    budget: float,
    fmt: Format,
    flushes: bool,
    errors: Array,
    verdicts: Array,
) -> None:
    """The same rules run on NumPy's arrays, until that has cost about what compiling them does."""
    global _left_to_numpy
    _left_to_numpy -= got.size
    if _left_to_numpy < 0:
        compiled_screen(got, right, scale, flags, budget, fmt, flushes, errors, verdicts)
        return
    with np.errstate(all="ignore"):
        due, scales = _rounded_if_due(right, budget, fmt), scale if scale.size else 0.0
        errors[:], verdicts[:] = _in_full(got.astype(np.float64), due, scales, flags, budget, fmt, flushes)
