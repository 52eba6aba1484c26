"""Short polynomials that stand in for a smooth reference, over blocks of neighbouring float32 inputs.

A polynomial goes through the reference at six inputs of its block. Its own error is taken at seven more,
where the error of such a polynomial peaks. A block keeps it only if that error is under TOLERANCE.
"""

import numpy as np

from opgauge.dtypes import FLOAT32, Array
from opgauge.judge import grading
from opgauge.judge.verdicts import Rules
from opgauge.numerics.rounding import FLUSH_ZONE
from opgauge.sweep.reference import reference_of
from opgauge.table.record import Elementwise

BLOCK = 4096
# In ULPs.
TOLERANCE = 2.0**-21
# How a block is judged: the long way; against its polynomial; by NaN or infinity alone; or not at all.
UNFIT, MEASURED, NOT_FINITE, FREE = range(4)
STAND_IN = np.dtype(
    [
        ("sort", "i4"),
        # Every result's bits, under the mask, must lie between these two.
        ("mask", "u4"),
        ("lowest", "u4"),
        ("highest", "u4"),
        ("allowed", "f8"),
        ("per_ulp", "f8"),
        # The right result in ULPs, by the input's distance from the block's first.
        ("coefficients", "f8", (6,)),
    ]
)

# Chebyshev's extremes and nodes in turn. The nudges keep a periodic function from looking smooth.
_NUDGES = np.array([0, 1, 0, -2, 3, 0, -1, 2, 0, -3, 1, -1, 0])
_PLACES = (np.rint((BLOCK - 1) * (1 - np.cos(np.linspace(0, np.pi, 13))) / 2) + _NUDGES).astype(np.uint32)
_POWERS = np.vander(_PLACES / BLOCK, 6, increasing=True)
_FIT = np.linalg.inv(_POWERS[1::2]).T
_SIGN, _INFINITY = 0x80000000, 0x7F800000


def stand_ins(op: Elementwise, rules: Rules, patterns: range) -> Array:
    """One for each block of these bit patterns."""
    starts = np.arange(patterns.start, patterns.stop, BLOCK).astype(np.uint32)
    x = FLOAT32.widen((starts[:, None] + _PLACES).view(np.float32))
    right, scale, free, free_sign = reference_of(op, FLOAT32, [x.ravel()])
    right, free, free_sign, scale = (
        np.broadcast_to(each, x.size).reshape(x.shape)
        for each in (right, free, free_sign, scale if scale.size else 0)
    )
    table = np.zeros(starts.size, STAND_IN)
    with np.errstate(all="ignore"):
        size, is_negative = np.abs(right), np.signbit(right)
        ulps = grading.ulp_of(size, scale, grading.format_of(FLOAT32))
        in_ulps = right / ulps
        # Less its first value, so that the fit loses no digits.
        rise = in_ulps - in_ulps[:, :1]
        fitted = np.einsum("bn,nk->bk", rise[:, 1::2], _FIT)
        own_error = np.abs(np.einsum("bk,nk->bn", fitted, _POWERS) - rise).max(1)
        fitted[:, 0] += in_ulps[:, 0]
    has_free_sign, has_one_sign = free_sign.all(1), is_negative.all(1) | ~is_negative.any(1)
    is_smooth = (
        (own_error <= TOLERANCE) & (np.ptp(ulps, 1) == 0) & (size.max(1) < FLOAT32.max * (1 - 2.0**-12))
    )
    is_nan, is_infinite = np.isnan(right).all(1), (size >= 2.0**128).all(1) & has_one_sign
    table["sort"] = np.select(
        [free.all(1), free.any(1), is_nan | is_infinite, is_smooth & (has_one_sign | has_free_sign)],
        [FREE, UNFIT, NOT_FINITE, MEASURED],
        UNFIT,
    )
    is_unsigned = is_nan | (has_free_sign & ~is_infinite)
    sign = np.where(is_negative[:, 0] & ~is_unsigned, _SIGN, 0)
    table["mask"] = np.where(is_unsigned, _SIGN - 1, 2 * _SIGN - 1)
    table["lowest"] = sign + np.select([is_nan, is_infinite], [_INFINITY + 1, _INFINITY], 0)
    table["highest"] = sign + np.select([is_nan, is_infinite], [_SIGN - 1, _INFINITY], _INFINITY - 1)
    # Past half an ULP, flushing changes how a result counts. Near the budget, the reference must decide.
    may_flush = ((size < 2 * FLUSH_ZONE * FLOAT32.tiny) | (np.abs(x) < FLOAT32.tiny)).any(1)
    table["allowed"] = np.where(
        may_flush & (FLOAT32 in rules.excused), 0.5, op.budget.ulps(FLOAT32) - 8 * TOLERANCE
    )
    table["per_ulp"], table["coefficients"] = 1 / ulps[:, 0], fitted / float(BLOCK) ** np.arange(6)
    return table
