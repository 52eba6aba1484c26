"""Ops that read at indices. The attribute `mode` says what an index outside its axis means."""

from typing import Any

import numpy as np

from opgauge.dtypes import BY_NAME, FLOAT32, INT32, INT64, REALS, Array
from opgauge.numerics.rounding import as_dtype
from opgauge.program import Shape
from opgauge.table.budgets import EXACT
from opgauge.table.layout import Draw, Indices, Layout, Made, Samples
from opgauge.table.movement import movement, moving, on_each_axis, with_length
from opgauge.table.record import index
from opgauge.table.structured import Structured

# Variants that differ from `in_range` only in the dtype of their indices.
INDEX_DTYPES = {"int64_indices": INT64, "int8_indices": BY_NAME["int8"], "uint8_indices": BY_NAME["uint8"]}
# An index that a narrow dtype holds, on an axis that it cannot count.
_PAST_NARROW = 300


def mode_of(d: Draw) -> dict[str, str]:
    return {} if d.variant in ("in_range", *INDEX_DTYPES) else {"mode": d.variant}


def fitted(d: Draw, shape: Shape, axis: int) -> Shape:
    is_narrow = d.variant in INDEX_DTYPES and INDEX_DTYPES[d.variant].bits == 8
    return with_length(shape, axis, _PAST_NARROW) if is_narrow and max(d.lengths) > 6 else shape


def index_range(d: Draw, size: int) -> tuple[int, int]:
    """The lowest index that the variant draws for an axis, and one past the highest."""
    if d.variant in INDEX_DTYPES:
        return 0, min(size, int(INDEX_DTYPES[d.variant].max) + 1)
    ranges = {"in_range": (0, size), "negative": (-size, size), "wrap": (-2 * size, 2 * size)}
    return ranges.get(d.variant, (0, 2 * size + 2))


def indices(d: Draw, shape: Shape, size: int) -> Indices:
    return Indices(shape, *index_range(d, size), INDEX_DTYPES.get(d.variant, INT32))


def index_vectors(d: Draw, batch: Shape, sizes: Shape) -> Made:
    """The last axis has an index for each of `sizes`."""
    low, high = zip(*(index_range(d, size) for size in sizes), strict=True)
    shape = (*batch, len(sizes))
    return Made(shape, lambda rng, family: rng.integers(low, high, shape), INDEX_DTYPES.get(d.variant, INT32))


def resolved(given: Array, size: Any, mode: str) -> tuple[Array, Array]:
    """Each index as one inside its axis, and whether it was."""
    at = given.astype(np.int64)
    at = at % size if mode == "wrap" else np.where(at < 0, at + size, at) if mode == "negative" else at
    inside = (at >= 0) & (at < size)
    if mode in ("in_range", "negative") and not inside.all():
        raise IndexError("an index is out of range")
    return np.clip(at, 0, np.subtract(size, 1)), inside


def _take(x: Array, at: Array, *, axis: int, mode: str = "in_range") -> Any:
    places, inside = resolved(at, x.shape[axis], mode)
    taken = np.take(x, places, axis)
    inside = inside.reshape(inside.shape + (1,) * (x.ndim - 1 - axis % x.ndim))
    return np.where(inside, taken, np.zeros((), x.dtype)) if mode == "fill" else taken


def _draw_take(d: Draw, shape: Shape) -> Layout:
    shape = fitted(d, shape, axis := d.axis(shape))
    batch = d.one_of((d.length(),), d.integers(1, 3, 2))
    return Layout([shape, indices(d, batch, shape[axis])], {"axis": axis, **mode_of(d)})


def _take_along_axis(x: Array, at: Array, *, axis: int, mode: str = "in_range") -> Any:
    if with_length(x.shape, axis, 0) != with_length(at.shape, axis, 0):
        raise ValueError("the indices must have the operand's other axes")
    return np.take_along_axis(x, resolved(at, x.shape[axis], mode)[0], axis)


def _draw_take_along_axis(d: Draw, shape: Shape) -> Layout:
    shape = fitted(d, shape, axis := d.axis(shape))
    return Layout(
        [shape, indices(d, with_length(shape, axis, d.length()), shape[axis])], {"axis": axis, **mode_of(d)}
    )


def _gather(x: Array, starts: Array, *, window: Shape = (), mode: str = "in_range") -> Any:
    """Each vector of `starts` indexes the leading axes. With a `window`, it starts a slice of them."""
    count = starts.shape[-1]
    room = np.subtract(x.shape[:count], window or 1) + 1
    if starts.ndim != 2 or (room < 1).any():
        raise ValueError("the window does not fit")
    places = resolved(starts, room, mode)[0]
    offsets = np.indices(window, sparse=True) if window else [0] * count
    indices: list[Any] = [
        np.expand_dims(places[:, axis], tuple(range(1, 1 + len(window)))) + offsets[axis]
        for axis in range(count)
    ]
    return x[tuple(indices)]


def _draw_gather(d: Draw, shape: Shape) -> Layout:
    shape, count = fitted(d, shape, 0), d.integer(1, min(len(shape), 3))
    if d.variant != "clip":
        return Layout([shape, index_vectors(d, (d.length(),), shape[:count])], mode_of(d))
    window = tuple(d.integer(1, min(size, 4)) for size in shape[:count])
    return Layout([shape, index_vectors(d, (d.length(),), shape[:count])], {"window": window, "mode": "clip"})


def _window_at(shape: Shape, starts: Array, sizes: Shape, mode: str) -> tuple[slice, ...]:
    """A negative start counts from the end. Then it is clamped, so that the window fits."""
    if starts.shape != (len(shape),) or not all(0 < a <= b for a, b in zip(sizes, shape, strict=True)):
        raise ValueError("the window does not fit")
    from_start = np.where(starts < 0, starts.astype(np.int64) + shape, starts)
    places = resolved(
        from_start, np.subtract(shape, sizes) + 1, "in_range" if mode == "in_range" else "clip"
    )[0]
    return tuple(map(slice, places, places + sizes))


def _dynamic_slice(x: Array, starts: Array, *, sizes: Shape, mode: str = "in_range") -> Any:
    return x[_window_at(x.shape, starts, sizes, mode)]


def _dynamic_update_slice(x: Array, update: Array, starts: Array, *, mode: str = "in_range") -> Any:
    result = np.array(x)
    result[_window_at(x.shape, starts, update.shape, mode)] = update
    return result


def _draw_window(d: Draw, shape: Shape) -> tuple[Shape, Made]:
    sizes = tuple(d.one_of(size, 1, d.integer(1, size), d.integer(1, size)) for size in shape)
    room = tuple(size - part + 1 for size, part in zip(shape, sizes, strict=True))
    return sizes, index_vectors(d, (), shape if mode_of(d) else room)


def _draw_dynamic_slice(d: Draw, shape: Shape) -> Layout:
    sizes, starts = _draw_window(d, shape := fitted(d, shape, 0))
    return Layout([shape, starts], {"sizes": sizes, **mode_of(d)})


def _draw_dynamic_update_slice(d: Draw, shape: Shape) -> Layout:
    sizes, starts = _draw_window(d, shape := fitted(d, shape, 0))
    return Layout([shape, sizes, starts], mode_of(d))


def _draw_searchsorted(d: Draw, shape: Shape) -> Layout:
    """Whole numbers from a short range, so that many are equal."""
    reach = min(shape[0], 100)

    def drawn(of: Shape, arrange: Any) -> Made:
        return Made(of, lambda rng, family: arrange(as_dtype(rng.integers(0, reach + 1, of), d.dtype)))

    keys = drawn(shape[:1], lambda values: values[np.argsort(d.dtype.widen(values))])
    return Layout([keys, drawn((d.length(),), np.asarray)], {"side": d.variant})


def _one_hot(m: Any, at: Array, *, count: int, axis: int) -> Any:
    """An index outside the range gives no one at all."""
    return np.moveaxis(at[..., None].astype(np.int64) == np.arange(count), -1, axis).astype(np.float64)


def _draw_one_hot(d: Draw, shape: Shape) -> Layout:
    count = d.length()
    at = Indices(shape, -2 if d.dtype.kind == "signed" else 0, min(count + 2, int(d.dtype.max)), d.dtype)
    return Layout([at], {"count": count, "axis": d.integer(0, len(shape))}, families=["typical"])


def _reading(sampler: Any, *modes: str, **fields: Any) -> Samples:
    return moving(
        sampler,
        ranks=(1, 2, 3, 4),
        variants=("in_range", *modes, *INDEX_DTYPES),
        without_gradient=list(INDEX_DTYPES),
        **fields,
    )


# fmt: off
OPS = (
    movement("take", _take, _reading(_draw_take, "negative", "clip", "wrap", "fill", layers=[
        Layout([(50257, 16), Indices((4, 128), 0, 50257)], {"axis": 0}, families=["whole"])]),
             layouts=on_each_axis([(7, 7, 7), Indices((2, 5), 0, 7)], rank=3), differentiable=2),
    movement("take_along_axis", _take_along_axis, _reading(_draw_take_along_axis, "negative", "clip")),
    movement("gather", _gather, _reading(_draw_gather, "negative", "clip", plain={"window": 1})),
    movement("dynamic_slice", _dynamic_slice,
             _reading(_draw_dynamic_slice, "clip", "negative", sharded=["in_range", "clip"],
                      lengths=["sizes"],
                      plain={"sizes": 1})),
    movement("dynamic_update_slice", _dynamic_update_slice,
             _reading(_draw_dynamic_update_slice, "clip", "negative",
                      sharded=["in_range", "clip", "negative"])),
    Structured("searchsorted", lambda m, keys, x, *, side: np.searchsorted(keys, x, side), REALS, EXACT,
               native=True, result=index, gives_indices=True, families=["ties", "typical"],
               samples=Samples(_draw_searchsorted, ranks=[1], variants=("left", "right"),
                               sized=lambda rows, columns: (max(rows, columns),), large_families=["ties"])),
    Structured("one_hot", _one_hot, [INT32, INT64, BY_NAME["uint8"]], EXACT, native=True,
               result=lambda dtype, **attributes: FLOAT32,
               samples=Samples(_draw_one_hot, sized=lambda rows, columns: (max(rows, columns),))),
)
# fmt: on
