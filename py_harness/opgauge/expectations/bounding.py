"""Ranges and ceilings around a sample, with as much room as the sample's own spacing calls for.

The next seed draws other inputs. Where the last few wrong ones lie close together, the fault's edge is near
them; where they lie far apart, it may be far.
"""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

import numpy as np

from opgauge.dtypes import Array, DType
from opgauge.expectations.ranges import MAX, MIN, Range, range_text
from opgauge.judge.elements.magnitudes import LARGEST_ORDINARY, SMALLEST_ORDINARY

# An end moves out by the distance that this many neighbours span.
_NEIGHBOURS = 8
# All in the units of `_spread`, where 0.7 doubles a large exponent.
_LEAST_ROOM, _ROOM_FOR_A_STRAY, _MOST_ROOM, _WIDEST_GAP = 0.03, 0.3, 0.6, 0.9
_LOOSENESS, _LEAST_MARGIN = 1.5, 1.5
_PLAIN_BITS = 4


def _spread(magnitudes: Array | float) -> Array:
    """A scale on which the table's inputs lie about evenly: dense near 1, and ever sparser far from it."""
    return np.asarray(np.arcsinh(np.log2(magnitudes) / 2))


def _magnitude(spread: float) -> float:
    return math.exp2(min(2 * math.sinh(spread), 1023))


def _rounded(value: float, direction: str) -> float:
    return float(Context(prec=2, rounding=direction).create_decimal(repr(float(value))))


def are_plain(values: Array) -> bool:
    """Whether all are special or have few bits, so that they were chosen and not drawn."""
    significands = np.frexp(values[np.isfinite(values)])[0] * 2**_PLAIN_BITS
    return bool((significands == np.rint(significands)).all())


def spans_around(magnitudes: Array, dtype: DType, is_loose: bool = False) -> list[Range]:
    """For the finite magnitudes but 0. A loose one is a single range, with more room."""
    distinct = np.unique(magnitudes[np.isfinite(magnitudes) & (magnitudes > 0)])
    if not distinct.size:
        return []
    if is_loose:
        return [_span_around(distinct, dtype, _LOOSENESS)]
    spans: list[Range] = []
    for run in np.split(distinct, np.flatnonzero(np.diff(_spread(distinct)) > _WIDEST_GAP) + 1):
        low, high = _span_around(run, dtype, 1)
        if spans and low <= spans[-1].high:
            low = spans.pop().low
        spans.append(Range(low, high))
    return spans


def _span_around(run: Array, dtype: DType, looseness: float) -> Range:
    spread = _spread(run)
    least = _ROOM_FOR_A_STRAY if run.size < _NEIGHBOURS and not are_plain(run) else _LEAST_ROOM

    def room(nearest: Array) -> float:
        wanted = np.ptp(nearest) * _NEIGHBOURS / max(nearest.size - 1, 1)
        return float(np.clip(wanted, least, _MOST_ROOM)) * looseness

    low = _rounded(_magnitude(spread[0] - room(spread[: _NEIGHBOURS + 1])), ROUND_FLOOR)
    high = _rounded(_magnitude(spread[-1] + room(spread[-_NEIGHBOURS - 1 :])), ROUND_CEILING)
    # A fault of extreme inputs never excuses ordinary ones.
    if run[0] > LARGEST_ORDINARY:
        low = max(low, min(run[0], _rounded(LARGEST_ORDINARY, ROUND_CEILING)))
    if run[-1] < SMALLEST_ORDINARY:
        high = min(high, max(run[-1], _rounded(SMALLEST_ORDINARY, ROUND_FLOOR)))
    if dtype.is_inexact and low <= 2 * dtype.tiny:
        low = MIN
    # A case of an integer dtype may have floats among its other operands.
    if not dtype.is_inexact and (run == np.rint(run)).all():
        low, high = np.ceil(low), np.floor(high)
    return Range(float(low), MAX if high >= dtype.max or run[-1] > high else float(high))


def share_spanned(spans: list[Range], dtype: DType) -> float:
    """Of all the dtype's magnitudes."""
    least = dtype.tiny if dtype.is_inexact else 1
    widths = [np.ptp(_spread(np.clip(span, least, float(dtype.max)))) for span in (*spans, (MIN, MAX))]
    return float(sum(widths[:-1]) / widths[-1]) if widths[-1] else 0.0


def ranges_around(values: Array, dtype: DType, is_loose: bool = False) -> str:
    """With each sign, each zero, the infinities and NaN only where the values have them."""
    items = ["-inf"] if (values == -np.inf).any() else []
    items += [range_text(-high, -low) for low, high in reversed(spans_around(-values, dtype, is_loose))]
    zero_signs = set(np.signbit(values[values == 0]).tolist())
    if zero_signs:
        items.append(
            "0" if len(zero_signs) == 2 or not dtype.is_inexact else "-0" if True in zero_signs else "+0"
        )
    items += [range_text(*span) for span in spans_around(values, dtype, is_loose)]
    items += ["inf"] if (values == np.inf).any() else []
    return ", ".join(items + (["nan"] if np.isnan(values).any() else []))


def ceiling_over(errors: Array, most_margin: float) -> float:
    """The largest error, times a margin that grows with the gaps between the largest few."""
    largest = np.unique(errors)[-_NEIGHBOURS:]
    with np.errstate(all="ignore"):
        factor = np.nan_to_num(largest[-1] / largest[0], nan=1.0)
        ceiling = float(largest[-1] * np.clip(factor**2, _LEAST_MARGIN, most_margin))
    return _rounded(ceiling, ROUND_CEILING) if ceiling < 1e300 else math.inf
