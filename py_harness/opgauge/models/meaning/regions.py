"""Ops that apply a region of scalars to many elements. The region runs on whole arrays at once."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from opgauge.dtypes import Array
from opgauge.models.arithmetic import Arithmetic
from opgauge.models.meaning.folds import targets_of, windows_of
from opgauge.models.meaning.outcomes import Outcome
from opgauge.models.steps import Step
from opgauge.table.record import Due

type Region = Callable[..., list[Array]]


def _fold_last_axis(combine: Region, lanes: list[Array], initial: Sequence[Array]) -> list[Array]:
    """Neighbours are combined, so a region that only associates gives the right result too."""
    while (length := lanes[0].shape[-1]) > 1:
        even = length - length % 2
        pairs = combine(*(x[..., 0:even:2] for x in lanes), *(x[..., 1:even:2] for x in lanes))
        lanes = [np.concatenate([pair, x[..., even:]], -1) for pair, x in zip(pairs, lanes, strict=True)]
    starts = [np.broadcast_to(each, lanes[0].shape[:-1]) for each in initial]
    return combine(*starts, *(x[..., 0] for x in lanes)) if length else starts


def _reduce(arithmetic: Arithmetic, step: Step, regions: Sequence[Region], *operands: Array) -> list[Array]:
    count, axes = len(operands) // 2, sorted(step.attributes["dimensions"])
    length = math.prod(operands[0].shape[axis] for axis in axes)
    lanes = [
        np.moveaxis(x, axes, range(-len(axes), 0)).reshape(*step.shape, length) for x in operands[:count]
    ]
    return _fold_last_axis(regions[0], lanes, operands[count:])


def _reduce_window(
    arithmetic: Arithmetic, step: Step, regions: Sequence[Region], *operands: Array
) -> list[Array]:
    count = len(operands) // 2
    views = [windows_of(step, x, fill) for x, fill in zip(operands[:count], operands[count:], strict=True)]
    results = [np.broadcast_to(each, step.shape) for each in operands[count:]]
    for place in np.ndindex(*step.attributes["window_dimensions"]):
        results = regions[0](*results, *(view[(..., *place)] for view in views))
    return results


def _scatter_in_turns(
    arithmetic: Arithmetic, combine: Region, targets: Sequence[Array], places: Array, updates: Sequence[Array]
) -> list[Array]:
    """Each turn takes one update for every place that still has any. Their order is open."""
    results = [np.array(each, order="C") for each in targets]
    order = arithmetic.some_order(places.size)
    order = order[np.argsort(places[order], stable=True)]
    turns = np.arange(places.size) - np.searchsorted(places[order], places[order])
    for turn in np.split(order[np.argsort(turns, stable=True)], np.cumsum(np.bincount(turns))[:-1]):
        now = [each.reshape(-1)[places[turn]] for each in results]
        for result, combined in zip(results, combine(*now, *(each[turn] for each in updates)), strict=True):
            result.reshape(-1)[places[turn]] = combined
    return results


def _scatter(
    arithmetic: Arithmetic, step: Step, regions: Sequence[Region], *operands: Array
) -> list[Outcome]:
    count = len(operands) // 2
    targets, indices, updates = operands[:count], operands[count], operands[count + 1 :]
    places, sources, free = targets_of(step, targets[0], indices, updates[0])
    flat = [each.reshape(-1)[sources] for each in updates]
    return [
        Due(each, 0, free=free) for each in _scatter_in_turns(arithmetic, regions[0], targets, places, flat)
    ]


def _select_and_scatter(
    arithmetic: Arithmetic, step: Step, regions: Sequence[Region], x: Array, source: Array, initial: Array
) -> list[Array]:
    values, places = (
        windows_of(step, x, x.dtype.type(0)),
        windows_of(step, np.arange(x.size).reshape(x.shape), -1),
    )
    best, chosen = np.zeros(source.shape, x.dtype), np.full(source.shape, -1)
    # The order within a window decides a tie. StableHLO leaves it open, and XLA's is not row-major.
    offsets = list(np.ndindex(*step.attributes["window_dimensions"]))
    for offset in (offsets[at] for at in arithmetic.some_order(len(offsets))):
        value, place = values[(..., *offset)], places[(..., *offset)]
        (stays,) = regions[0](best, value)
        takes_over = (place >= 0) & ((chosen < 0) | ~stays)
        best, chosen = np.where(takes_over, value, best), np.where(takes_over, place, chosen)
    start = np.broadcast_to(initial, x.shape)
    return _scatter_in_turns(arithmetic, regions[1], [start], chosen[chosen >= 0], [source[chosen >= 0]])


def _sort(arithmetic: Arithmetic, step: Step, regions: Sequence[Region], *operands: Array) -> list[Array]:
    """A sorting network, since it compares many pairs at once. A tie goes by where the two came from."""
    axis = step.attributes.get("dimension", -1)
    lanes = [np.array(np.moveaxis(x, axis, -1)) for x in operands]
    length = lanes[0].shape[-1]
    ranks = np.arange(length) if step.attributes.get("is_stable") else arithmetic.some_order(length)
    ranks = np.array(np.broadcast_to(ranks, lanes[0].shape))

    def precedes(first: Array, second: Array) -> Any:
        return regions[0](*(x[..., side] for x in lanes for side in (first, second)))[0]

    for low, high in _bitonic_pairs(length):
        is_late = precedes(high, low) | (~precedes(low, high) & (ranks[..., high] < ranks[..., low]))
        for x in (*lanes, ranks):
            ends = x[..., low], x[..., high]
            x[..., low], x[..., high] = np.where(is_late, ends[1], ends[0]), np.where(is_late, *ends)
    return [np.moveaxis(x, -1, axis) for x in lanes]


def _bitonic_pairs(length: int) -> list[tuple[Array, Array]]:
    """The stages of a network for any length: the places that each puts in order."""
    places, stages = np.arange(length), []
    for level in range(1, max(length - 1, 0).bit_length() + 1):
        for mask in [2**level - 1, *(2**bit for bit in reversed(range(level - 1)))]:
            partners = places ^ mask
            is_low = (places < partners) & (partners < length)
            stages.append((places[is_low], partners[is_low]))
    return stages


ON_SCALARS: dict[str, Callable[..., Sequence[Outcome]]] = {
    "map": lambda arithmetic, step, regions, *operands: regions[0](*operands),
    "reduce": _reduce,
    "reduce_window": _reduce_window,
    "scatter": _scatter,
    "select_and_scatter": _select_and_scatter,
    "sort": _sort,
}
