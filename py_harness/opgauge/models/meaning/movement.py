"""Ops that only move, repeat or pick elements."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from opgauge.dtypes import Array
from opgauge.models.meaning.elementwise import total_order
from opgauge.models.meaning.outcomes import narrow, wide
from opgauge.models.steps import Step
from opgauge.numerics import structured


def _broadcast_in_dim(step: Step, x: Array, *shape: Array) -> Array:
    dimensions = step.attributes["broadcast_dimensions"]
    new_axes = tuple(axis for axis in range(len(step.shape)) if axis not in dimensions)
    return np.broadcast_to(np.expand_dims(x.transpose(np.argsort(dimensions)), new_axes), step.shape)


def _iota(step: Step, *shape: Array) -> Array:
    axis, dtype = step.attributes["iota_dimension"], step.types[0].dtype
    counting = wide(narrow(np.arange(step.shape[axis]), dtype))
    return np.broadcast_to(counting.reshape(-1, *[1] * (len(step.shape) - axis - 1)), step.shape)


def _slice(step: Step, x: Array) -> Array:
    ends = (step.attributes[name] for name in ("start_indices", "limit_indices", "strides"))
    return x[tuple(map(slice, *ends))]


def _window(x: Array, starts: Sequence[Array], sizes: Sequence[int]) -> tuple[slice, ...]:
    clamped = [
        min(max(int(start), 0), full - size) for start, full, size in zip(starts, x.shape, sizes, strict=True)
    ]
    return tuple(slice(start, start + size) for start, size in zip(clamped, sizes, strict=True))


def _dynamic_update_slice(step: Step, x: Array, update: Array, *starts: Array) -> Array:
    updated = np.array(wide(x))
    updated[_window(x, starts, update.shape)] = wide(update)
    return updated


def _pad(step: Step, x: Array, fill: Array) -> Array:
    ends = list(zip(step.attributes["edge_padding_low"], step.attributes["edge_padding_high"], strict=True))
    return structured.pad(wide(x), wide(fill), ends, step.attributes["interior_padding"])


def _gather(step: Step, x: Array, indices: Array) -> Array:
    numbers = step.attributes["dimension_numbers"]
    indexing = structured.Indexing(
        numbers.offset_dims,
        numbers.collapsed_slice_dims,
        numbers.start_index_map,
        numbers.index_vector_dim,
        numbers.operand_batching_dims,
        numbers.start_indices_batching_dims,
    )
    return np.broadcast_to(
        structured.gather(x, indices, indexing, step.attributes["slice_sizes"]), step.shape
    )


def _top_k(step: Step, x: Array) -> list[Array]:
    """Of equal elements the first comes first."""
    key = total_order(wide(x))
    order = np.argsort(~key if step.attributes.get("largest", True) else key, -1, stable=True)
    order = order[..., : step.attributes["k"]]
    return [np.take_along_axis(x, order, -1), order.astype(step.types[1].dtype.numpy)]


# These take floats in any width, so that a weight is not widened only to be moved.
MOVEMENTS: dict[str, Callable[..., Any]] = {
    "broadcast": lambda step, x: np.broadcast_to(x, step.shape),
    "broadcast_in_dim": _broadcast_in_dim,
    "concatenate": lambda step, *parts: np.concatenate(list(map(wide, parts)), step.attributes["dimension"]),
    "dynamic_broadcast_in_dim": _broadcast_in_dim,
    "dynamic_iota": _iota,
    "dynamic_reshape": lambda step, x, shape: x.reshape(step.shape),
    "dynamic_slice": lambda step, x, *starts: x[_window(x, starts, step.shape)],
    "dynamic_update_slice": _dynamic_update_slice,
    "gather": _gather,
    "get_dimension_size": lambda step, x: np.array(x.shape[step.attributes["dimension"]], np.int32),
    "iota": _iota,
    "pad": _pad,
    "reshape": lambda step, x: x.reshape(step.shape),
    "reverse": lambda step, x: np.flip(x, step.attributes["dimensions"]),
    "slice": _slice,
    "top_k": _top_k,
    "topk": _top_k,
    "transpose": lambda step, x: x.transpose(step.attributes["permutation"]),
}

# These compute nothing, so there is nothing to judge in one of them alone. Each gives all its results.
PLUMBING: dict[str, Callable[..., list[Any]]] = {
    "after_all": lambda step, *tokens: [()],
    "constant": lambda step: [step.attributes["value"]],
    "constant_like": lambda step, like: [step.attributes["value"]],
    "copy": lambda step, x: [x],
    "create_token": lambda step: [()],
    "get_tuple_element": lambda step, x: [x[step.attributes["index"]]],
    "optimization_barrier": lambda step, *operands: list(operands),
    "sdy.sharding_constraint": lambda step, x: [x],
    "tuple": lambda step, *operands: [operands],
}
