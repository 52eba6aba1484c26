"""The error and the verdict for a real floating-point result.

Written without branches, so that the same functions run on NumPy arrays and, for sweeps, as vectorised
scalar code under numba.
"""

from typing import Any, NamedTuple

import numpy as np

from opgauge.dtypes import DType
from opgauge.numerics.branchless import select
from opgauge.numerics.rounding import FLUSH_ERROR, FLUSH_ZONE, spacing

RIGHT, UNJUDGED, UNMEASURED, SUBNORMAL, ANNEX_G, ZERO_SIGN, ACCURACY, VALUE, SPECIAL = range(9)
GROSS_SHARE = 0.1


class Format(NamedTuple):
    tiny: float
    eps: float
    largest: float
    # From the largest number to where infinity stands.
    last_step: float
    has_infinity: bool


def format_of(dtype: DType) -> Format:
    last_step = float(spacing(np.float64(dtype.max), dtype.tiny, dtype.eps))
    return Format(dtype.tiny, dtype.eps, dtype.max, last_step, dtype.has_infinity)


def clamp(values: Any, largest: float) -> Any:
    return select(values > largest, largest, select(values < -largest, -largest, values))


def ulp_of(magnitude: Any, scale: Any, fmt: Format) -> Any:
    """The unit of error: an ULP of the result, or of `scale` if that is larger."""
    bounded = select(magnitude < fmt.largest, magnitude, fmt.largest)
    return spacing(select(scale > bounded, scale, bounded), fmt.tiny, fmt.eps)


def overflows(high: Any, low: Any, fmt: Format) -> Any:
    """Whether the exact result rounds to something that is not finite."""
    outward = select(high < 0, -low, low)
    return np.logical_not(np.abs(high) - fmt.largest + outward * fmt.last_step < fmt.last_step / 2)


def distance(got: Any, high: Any, low: Any, ulp: Any, fmt: Format) -> Any:
    """How many `ulp`s `got` is from the exact result. Infinity stands one step past the largest number."""
    anchor = clamp(high, fmt.largest)
    # A format with no infinity overflows to NaN, or stops at its largest number.
    saturated = (got == anchor) & overflows(high, low, fmt)
    lacks_infinity = (got != got) | saturated if not fmt.has_infinity else False
    got = select(lacks_infinity & (high == high), np.copysign(np.inf, high), got)
    infinite = np.abs(got) > fmt.largest
    beyond = select(infinite, np.copysign(fmt.last_step, got), 0.0) - (high - anchor)
    own_ulp = spacing(np.abs(anchor), fmt.tiny, fmt.eps)
    steps = np.abs((clamp(got, fmt.largest) - anchor + beyond) / ulp - low * (own_ulp / ulp))
    agrees = select(high != high, got != got, infinite & (got * high > 0) & overflows(high, low, fmt))
    return select(agrees, 0.0, select(steps == steps, steps, np.inf))


def within_flush(got: Any, high: Any, budget: Any, fmt: Format) -> Any:
    """Whether flushing subnormals explains the result. An exact op may only lose a subnormal."""
    near = (np.abs(high) < FLUSH_ZONE * fmt.tiny) & (np.abs(got - high) <= FLUSH_ERROR * fmt.tiny)
    return near & ((budget > 0) | ((np.abs(high) < fmt.tiny) & (np.abs(got) <= np.abs(high))))


def grade(got: Any, high: Any, low: Any, scale: Any, budget: Any, fmt: Format) -> tuple[Any, Any]:
    """The error in ULPs and the verdict. With a budget of half an ULP or less, `high` is already rounded."""
    error = distance(got, high, low, ulp_of(np.abs(high), scale, fmt), fmt)
    special = np.logical_not(np.abs(got) <= fmt.largest) | overflows(high, low, fmt)
    gross = np.abs(got - high) >= GROSS_SHARE * np.abs(high)
    wrong = select(special, SPECIAL, select(gross, VALUE, ACCURACY))
    due_zero = np.abs(high) * 2 <= fmt.tiny * fmt.eps
    other_zero = (got == 0) & due_zero & (np.copysign(1.0, got) != np.copysign(1.0, high))
    allowed = select(budget > 0.5, budget, 0.0)
    return error, select(error > allowed, wrong, select(other_zero, ZERO_SIGN, RIGHT))


def excuse(
    error: Any, verdict: Any, free: Any, free_sign: Any, flushed_result: Any, flushed_operand: Any
) -> Any:
    """The verdict, once what the platform leaves open and what flushing explains are set apart."""
    verdict = select((verdict == ZERO_SIGN) & free_sign, RIGHT, verdict)
    flushed = (flushed_result & (verdict > ZERO_SIGN)) | (flushed_operand & (verdict != RIGHT))
    # A flush within the budget is right. If it were measured, the largest error would equal the budget.
    harmless = (flushed_result | flushed_operand) & (verdict == RIGHT) & (error > 0.5)
    return select(free, UNJUDGED, select(flushed, SUBNORMAL, select(harmless, UNMEASURED, verdict)))


def measured(error: Any, verdict: Any, is_finite: Any) -> Any:
    """The error where it counts towards the maximum, and -1 elsewhere."""
    counts = (verdict == RIGHT) | ((verdict >= ZERO_SIGN) & (verdict != SPECIAL))
    return select(counts & is_finite & (error < np.inf), error, -1.0)
