"""StableHLO's ops on whole arrays, in NumPy, for any element type. The arguments have StableHLO's meaning."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from opgauge.dtypes import Array

type Ints = Sequence[int]
# For each axis, how much comes before and after. A negative amount cuts.
type Padding = Sequence[Sequence[int]]


def _others(rank: int, *axes: Ints) -> list[int]:
    return [axis for axis in range(rank) if not any(axis in taken for taken in axes)]


def pad(x: Array, fill: Any, padding: Padding, interior: Ints) -> Array:
    if not any(interior) and not any(map(any, padding)):
        return x
    shape, places, cuts = [], [], []
    for size, (low, high), gap in zip(x.shape, padding, interior, strict=True):
        start, spread = max(low, 0), max(size + (size - 1) * gap, 0)
        shape.append(start + spread + max(high, 0))
        places.append(slice(start, start + spread, gap + 1))
        cuts.append(slice(start - low, max(start + spread + high, 0)))
    padded = np.full(shape, fill, np.result_type(x, fill))
    padded[tuple(places)] = x
    return padded[tuple(cuts)]


def windows(
    x: Array, fill: Any, window: Ints, strides: Ints, padding: Padding, base_dilation: Ints, dilation: Ints
) -> Array:
    """A view with the result's axes, and then one window's."""
    padded = pad(x, fill, padding, [each - 1 for each in base_dilation])
    spans = [(size - 1) * step + 1 for size, step in zip(window, dilation, strict=True)]
    if not all(window) or any(span > size for span, size in zip(spans, padded.shape, strict=True)):
        counts = [
            max((size - max(span, 0)) // stride + 1, 0)
            for size, span, stride in zip(padded.shape, spans, strides, strict=True)
        ]
        return np.empty((*counts, *window), padded.dtype)
    steps = tuple(slice(None, None, step) for step in (*strides, *dilation))
    return np.asarray(sliding_window_view(padded, spans)[steps])


def dot_general(x: Array, y: Array, contracting: tuple[Ints, Ints], batch: tuple[Ints, Ints]) -> Array:
    def sizes(operand: Array, axes: Ints) -> list[int]:
        return [operand.shape[axis] for axis in axes]

    def matrices(operand: Array, *groups: Ints) -> Array:
        in_order = operand.transpose([axis for group in groups for axis in group])
        return in_order.reshape([math.prod(sizes(operand, group)) for group in groups])

    rows, columns = _others(x.ndim, batch[0], contracting[0]), _others(y.ndim, batch[1], contracting[1])
    product = matrices(x, batch[0], rows, contracting[0]) @ matrices(y, batch[1], contracting[1], columns)
    return np.asarray(product.reshape(sizes(x, batch[0]) + sizes(x, rows) + sizes(y, columns)))


def convolution(
    x: Array,
    kernel: Array,
    strides: Ints,
    padding: Padding,
    input_dilation: Ints,
    kernel_dilation: Ints,
    feature_groups: int = 1,
    batch_groups: int = 1,
) -> Array:
    """`x` and the result are batch, space, feature. The kernel is space, input feature, output feature."""
    if batch_groups > 1:
        x = np.concatenate(np.split(x, batch_groups), -1)
    window, rank, groups = kernel.shape[:-2], x.ndim, feature_groups * batch_groups
    kernels = np.stack(np.split(kernel, groups, -1))
    view = windows(
        x,
        np.zeros((), x.dtype),
        (1, *window, 1),
        (1, *strides, 1),
        [(0, 0), *padding, (0, 0)],
        (1, *input_dilation, 1),
        (1, *kernel_dilation, 1),
    )[(slice(None),) * rank + (0, ..., 0)]
    places = math.prod(view.shape[: rank - 1])
    view = view.reshape(*view.shape[: rank - 1], groups, kernel.shape[-2], *window)
    view = np.moveaxis(view, (rank - 1, rank), (0, -1))
    result = np.zeros((groups, places, kernels.shape[-1]), np.result_type(x, kernel))
    # One row of the window at a time, so that the copy stays a few times the input's size.
    for row in itertools.product(*map(range, window[:1])):
        terms = math.prod(kernel[row].shape[:-1])
        patches = view[(slice(None),) * rank + row].reshape(groups, places, terms)
        result += patches @ np.moveaxis(kernels, 0, len(row))[row].reshape(groups, terms, kernels.shape[-1])
    return np.moveaxis(result, 0, 1).reshape(*view.shape[1:rank], kernel.shape[-1])


class Indexing(NamedTuple):
    """The dimension numbers that gather and scatter share, by gather's names."""

    offset_dims: Ints
    collapsed_dims: Ints
    start_index_map: Ints
    index_vector_dim: int
    operand_batching_dims: Ints = ()
    indices_batching_dims: Ints = ()

    def window_dims(self, rank: int) -> list[int]:
        """The operand's axes that `offset_dims` run along."""
        return _others(rank, self.collapsed_dims, self.operand_batching_dims)

    def starts_and_offsets(self, rank: int, indices: Array, sizes: Ints) -> list[tuple[Array, Any]]:
        """For each axis of the operand. Both broadcast to gather's result, or to scatter's updates."""
        if self.index_vector_dim == indices.ndim:
            indices = indices[..., None]
        # Beyond this every index is out of range, and adding an offset cannot overflow.
        if indices.dtype.itemsize == 8:
            indices = np.clip(indices, -(2**40) if indices.dtype.kind == "i" else 0, 2**40)
        vectors = np.moveaxis(indices.astype(np.int64), self.index_vector_dim, 0)
        result_rank = vectors.ndim - 1 + len(self.offset_dims)
        batch_dims = _others(result_rank, self.offset_dims)

        def counting(size: int, result_axis: int) -> Array:
            return np.expand_dims(np.arange(size), tuple(_others(result_rank, [result_axis])))

        starts = [np.expand_dims(np.zeros(vectors.shape[1:], np.int64), tuple(self.offset_dims))] * rank
        offsets: list[Any] = [0] * rank
        for axis, vector in zip(self.start_index_map, vectors, strict=True):
            starts[axis] = np.expand_dims(vector, tuple(self.offset_dims))
        for axis, indices_axis in zip(self.operand_batching_dims, self.indices_batching_dims, strict=True):
            position = indices_axis - (indices_axis > self.index_vector_dim)
            offsets[axis] = counting(indices.shape[indices_axis], batch_dims[position])
        for axis, result_axis in zip(self.window_dims(rank), self.offset_dims, strict=True):
            offsets[axis] = counting(sizes[axis], result_axis)
        return list(zip(starts, offsets, strict=True))


def gather(x: Array, indices: Array, numbers: Indexing, slice_sizes: Ints) -> Array:
    """A start is clamped, so that the slice fits."""
    places = numbers.starts_and_offsets(x.ndim, indices, slice_sizes)
    limits = np.subtract(x.shape, slice_sizes)
    index = [np.clip(start, 0, limit) + offset for (start, offset), limit in zip(places, limits, strict=True)]
    return np.asarray(x[tuple(index)])


class Targets(NamedTuple):
    """One entry for each element of the updates, in order."""

    # Flat indices into the operand, which mean nothing where the element is not `inside`.
    places: Array
    inside: Array
    # XLA drops a window that is partly outside, where StableHLO drops only those elements.
    window_inside: Array


def scatter_targets(shape: Ints, indices: Array, updates_shape: Ints, numbers: Indexing) -> Targets:
    sizes = [1] * len(shape)
    for axis, updates_axis in zip(numbers.window_dims(len(shape)), numbers.offset_dims, strict=True):
        sizes[axis] = updates_shape[updates_axis]
    places = np.zeros(updates_shape, np.int64)
    inside, window_inside = np.ones(updates_shape, bool), np.ones(updates_shape, bool)
    for axis, (start, offset) in enumerate(numbers.starts_and_offsets(len(shape), indices, sizes)):
        places = places * shape[axis] + start + offset
        inside &= (start + offset >= 0) & (start + offset < shape[axis])
        window_inside &= (start >= 0) & (start + sizes[axis] <= shape[axis])
    return Targets(np.ravel(places), inside.ravel(), window_inside.ravel())
