"""Says where a cluster of wrong elements lies, in as few coordinates as set it apart."""

import math
import re
from collections.abc import Sequence

import numpy as np

from opgauge.dtypes import INT64, Array, DType
from opgauge.expectations.bounding import are_plain, ranges_around, share_spanned, spans_around
from opgauge.expectations.ranges import MAX, MIN, range_text
from opgauge.judge.elements.magnitudes import LARGEST_ORDINARY, SMALLEST_ORDINARY
from opgauge.judge.elements.record import Elements

type Where = dict[str, str | int | float]

ORDINARY_ZONE, _TINY_ZONE, _HUGE_ZONE, _NO_NUMBER_ZONE = range(4)
# With fewer distinct elements, what they have in common may be chance.
ENOUGH_ELEMENTS, _ENOUGH_CALLS = 24, 6
# A coordinate that spans more of its dtype than this says nothing.
_MOST_SPANNED = 0.6
_SHORT_LANE = 3
_PAST_ORDINARY = 1.1e6


def zones_of(block: Elements, dtype: DType) -> Array:
    """One region over several numbers would hold "x is huge or y is tiny" only by holding everything."""
    largest, smallest = block.coordinate("largest"), block.coordinate("smallest")
    if len(block.parts) == 1 or largest is None or smallest is None:
        return np.full(len(block), ORDINARY_ZONE)
    huge, tiny = LARGEST_ORDINARY, SMALLEST_ORDINARY
    if dtype.is_inexact:
        huge, tiny = min(huge, math.sqrt(dtype.max)), max(tiny, dtype.tiny / dtype.eps**0.5)
    # Where there are both, the one that is further from 1 decides.
    is_huge = (largest > huge) & ((smallest >= tiny) | (largest >= 1 / np.maximum(smallest, 1e-308)))
    zones = [_NO_NUMBER_ZONE, _HUGE_ZONE, _TINY_ZONE]
    return np.select([~np.isfinite(largest), is_huge, smallest < tiny], zones, ORDINARY_ZONE)


def where_of(blocks: Sequence[Elements], dtype: DType) -> Where:
    """For elements of one zone."""

    def column(name: str) -> Array | None:
        columns = [block.coordinate(name) for block in blocks]
        return None if any(each is None for each in columns) else np.concatenate(columns)  # type: ignore[arg-type]

    parts = {name: np.concatenate([block.parts[name] for block in blocks]) for name in blocks[0].parts}
    if len(parts) == 1:
        ((name, values),) = parts.items()
        return _on_line(name, values, dtype)
    largest, smallest, size = column("largest"), column("smallest"), column("size")
    if largest is None or smallest is None:
        return {} if size is None else {"size": ranges_around(size, INT64)}
    is_enough = len(np.unique(np.stack([*parts.values(), largest], -1), axis=0)) >= ENOUGH_ELEMENTS
    where: Where = {}
    for name, values in parts.items():
        if is_enough or are_plain(values):
            where |= _of_part(name, values, dtype)
    if not parts or len(where) < len(parts):
        where |= _of_zone(int(zones_of(blocks[0], dtype)[0]), largest, smallest, dtype)
    for name, sizes in (("length", column("length")), ("size", size)):
        if sizes is not None:
            return where | ({name: range_text(sizes.min() // 2, MAX)} if sizes.min() > _SHORT_LANE else {})
    return where


def _on_line(name: str, values: Array, dtype: DType) -> Where:
    """A fault that looks the same on both sides of 0 is bounded by magnitude."""
    sides = [spans_around(side, dtype) for side in (values, -values)]
    shares = [share_spanned(spans, dtype) for spans in (*sides, spans_around(np.abs(values), dtype))]
    has_one_sided_special = any(
        len(set(np.signbit(values[np.abs(values) == special]).tolist())) == 1 for special in (0, np.inf)
    )
    if all(sides) and min(shares[:2]) >= shares[2] / 2 and not has_one_sided_special:
        return {f"abs_{name}": _magnitudes(values, dtype)}
    return {name: ranges_around(values, dtype)}


def _magnitudes(values: Array, dtype: DType, is_loose: bool = False) -> str:
    return re.sub(r"^\+?0(, min(?= to))?", "0", ranges_around(np.abs(values), dtype, is_loose))


def _of_part(name: str, values: Array, dtype: DType) -> Where:
    """One of several numbers. Gaps in its values are likely to be chance, so one range holds them all."""
    is_negative = np.signbit(values[~np.isnan(values)])
    has_one_sign = is_negative.size and (is_negative.all() or not is_negative.any())
    if share_spanned(spans_around(np.abs(values), dtype, is_loose=True), dtype) <= _MOST_SPANNED:
        if has_one_sign:
            return {name: ranges_around(values, dtype, is_loose=True)}
        return {f"abs_{name}": _magnitudes(values, dtype, is_loose=True)}
    if has_one_sign and np.isfinite(values).all() and values.all():
        return {name: range_text(-MAX, -MIN) if is_negative[0] else range_text(MIN, MAX)}
    return {}


def _of_zone(zone: int, largest: Array, smallest: Array, dtype: DType) -> Where:
    if zone == _NO_NUMBER_ZONE:
        return {"largest": _magnitudes(largest, dtype)}
    if zone == _TINY_ZONE:
        (span,) = spans_around(smallest, dtype, is_loose=True)
        return {"smallest": range_text(MIN, span.high)}
    spans = spans_around(largest, dtype, is_loose=True)
    if zone == _HUGE_ZONE:
        return {"largest": range_text(spans[0].low, MAX)}
    return {"largest": range_text(0, max(spans[0].high, _PAST_ORDINARY) if spans else 0)}


def attributes_of(blocks: Sequence[Elements]) -> dict[str, str]:
    """Which output is wrong, and the attributes that many different calls agree on."""
    calls = {tuple(sorted(block.attributes.items())) for block in blocks}
    shared = sorted(set.intersection(*map(set, calls)))
    return {name: value for name, value in shared if name == "output" or len(calls) >= _ENOUGH_CALLS}
