"""Keeps the outermost of very many wrong elements, so that a region which holds those holds them all.

Elements fall into cells by their operands' signs and exponents, and by their relations. Thinning parts and
then their union gives what thinning the whole gives, so shards merge into the unsharded result.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count

import numpy as np

from opgauge.dtypes import Array
from opgauge.judge.elements.record import Elements

MOST_KEPT = 2000
_MOST_CELLS = 512
# At this coarseness, a cell spans every exponent.
_COARSEST = 13
_MIXER = 0x9E3779B97F4A7C15


def gathered(blocks: Iterable[Elements]) -> list[Elements]:
    """One block for each signature, in an order that does not depend on the order of `blocks`."""
    alike: dict[str, list[Elements]] = {}
    for block in blocks:
        if len(block):
            alike.setdefault(block.signature, []).append(block)
    return [thinned(_in_order(Elements.joined(alike[signature]))) for signature in sorted(alike)]


def _in_order(block: Elements) -> Elements:
    keys = [_sortable(column) for column in block.columns()[:-1]]
    return block.take(np.lexsort([key for of_column in keys for key in of_column][::-1]))


def _sortable(column: Array) -> list[Array]:
    if column.dtype == object:
        return [np.unique(column, return_inverse=True)[1]]
    bits = np.ascontiguousarray(column).view(f"u{min(column.itemsize, 8)}")
    return list(bits.reshape(len(column), -1).T)


def thinned(block: Elements) -> Elements:
    if len(block) <= MOST_KEPT and not block.coarseness:
        return block
    places = list((block.parts or block.measures).values())
    for coarseness in count(max(block.coarseness, 1)):
        cells = _cells(block, places, coarseness)
        order = np.argsort(cells, kind="stable")
        starts = np.flatnonzero(np.append(True, np.diff(cells[order]) != 0))
        if starts.size <= _MOST_CELLS or coarseness >= _COARSEST:
            break
    is_kept = np.zeros(len(block), bool)
    is_kept[starts] = True
    for values in (block.ulps, block.distances, *places, *(-place for place in places)):
        is_kept[_first_largest(values[order], starts)] = True
    # A cell's first element stands for those that are dropped.
    counts = is_kept.astype(np.int64)
    counts[starts] += np.add.reduceat(block.counts[order] - counts, starts)
    return replace(block.take(order[is_kept]), counts=counts[is_kept], coarseness=coarseness)


def _cells(block: Elements, places: list[Array], coarseness: int) -> Array:
    cells = block.relations.astype(np.uint64) * 2 + block.is_ordinary
    for place in places:
        bits = np.ascontiguousarray(place, np.float64).view(np.uint64)
        sort = (place == 0) + np.isinf(place) * np.uint64(2) + np.isnan(place) * np.uint64(3)
        exponent = (bits >> 52 & 0x7FF) >> (coarseness - 1)
        cells = cells * np.uint64(_MIXER) + (exponent << 3 | sort << 1 | bits >> 63)
    return np.asarray(cells)


def _first_largest(values: Array, starts: Array) -> Array:
    """In each run that begins at one of `starts`."""
    values = np.where(np.isnan(values), np.inf, values)
    largest = np.repeat(np.maximum.reduceat(values, starts), np.diff(starts, append=values.size))
    hits = np.flatnonzero(values == largest)
    return np.asarray(hits[np.searchsorted(hits, starts)])
