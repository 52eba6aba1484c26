"""Ops that only move elements."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from opgauge.dtypes import ALL, REALS, Array
from opgauge.numerics import structured
from opgauge.program import Shape
from opgauge.table.budgets import EXACT, ROUNDED
from opgauge.table.layout import Draw, Layout, Sampler, Samples
from opgauge.table.record import along_an_axis
from opgauge.table.structured import Structured

_BLOCK = (3, 5, 19)
_PADDING = {"pad_width": ((0, 1), (2, 0), (3, 14))}
_SMALL_PADDING = {"pad_width": ((1, 0), (2, 17))}
_UP_TO_RANK_6 = (1, 2, 3, 6)
_EDGE_MODES = ("reflect", "symmetric", "edge", "wrap")


def movement(name: str, function: Callable[..., Any], samples: Samples, **fields: Any) -> Structured:
    def formula(m: Any, *operands: Array, **attributes: Any) -> Any:
        return function(*operands, **attributes)

    fields = {"dtypes": ALL, "differentiable": 1, **fields}
    return Structured(name, formula, budget=EXACT, native=True, samples=samples, **fields)


def moving(sampler: Sampler, **fields: Any) -> Samples:
    return Samples(sampler, **{"ranks": _UP_TO_RANK_6, "large_families": ("random_bits",), **fields})


def on_each_axis(operands: Sequence[Any], rank: int) -> dict[str, list[Layout]]:
    return {
        "first_axis": [Layout(operands, {"axis": 0})],
        "middle_axis": [Layout(operands, {"axis": 1})],
        "last_axis": [Layout(operands, {"axis": -1})],
        "invalid_axis": [Layout(operands, {"axis": rank}, invalid=True)],
    }


def with_length(shape: Shape, axis: int, length: int) -> Shape:
    return (*shape[:axis], length, *shape[axis + 1 :])


def _pad(x: Array, fill: Any = 0, *, pad_width: Any, mode: str = "constant", interior: Any = None) -> Array:
    if mode in _EDGE_MODES:
        return np.pad(x, pad_width, mode)  # type: ignore[call-overload, no-any-return]
    return structured.pad(x, np.asarray(fill, x.dtype), pad_width, interior or [0] * x.ndim)


def _draw_pad(d: Draw, shape: Shape) -> Layout:
    def ends(size: int) -> tuple[int, ...]:
        if d.variant == "negative":
            return d.integer(-(size // 2), 2), d.integer(-((size - 1) // 2), 2)
        return d.integers(0, min(2, size - 1) if d.variant in _EDGE_MODES else 2, 2)

    attributes: dict[str, Any] = {"pad_width": tuple(map(ends, shape))}
    if d.variant in _EDGE_MODES:
        return Layout([shape], {**attributes, "mode": d.variant})
    if d.variant != "drawn":
        attributes["interior"] = d.integers(0, 2 if d.variant == "interior" else 0, len(shape))
    return Layout([shape, ()], attributes)


def _draw_concatenate(d: Draw, shape: Shape) -> Layout:
    axis = d.axis(shape)
    others = [
        with_length(shape, axis, d.one_of(shape[axis], d.integer(1, 3))) for _ in range(d.integer(1, 2))
    ]
    return Layout([shape, *others], {"axis": axis})


def _draw_reshape(d: Draw, shape: Shape) -> Layout:
    size = math.prod(shape)
    factor = d.one_of(*(each for each in range(1, min(size, 64) + 1) if size % each == 0))
    return Layout([shape], {"shape": d.one_of((size,), shape[::-1], (factor, -1), (-1, 1, factor))})


def _draw_squeeze(d: Draw, shape: Shape) -> Layout:
    shape = shape if 1 in shape else (*shape, 1)
    return Layout([shape], {"axis": (d.one_of(*(axis for axis, size in enumerate(shape) if size == 1)),)})


def _draw_broadcast(d: Draw, shape: Shape) -> Layout:
    leading = d.integers(1, 3, d.integer(int(1 not in shape), max(min(2, 6 - len(shape)), 1)))
    return Layout([shape], {"shape": (*leading, *(d.integer(2, 4) if size == 1 else size for size in shape))})


def _draw_slice(d: Draw, shape: Shape) -> Layout:
    start = tuple(d.one_of(0, d.integer(0, (size - 1) // 2)) for size in shape)
    limit = tuple(d.one_of(size, d.integer(low + 1, size)) for low, size in zip(start, shape, strict=True))
    strides = tuple(d.one_of(1, 1, 2, 3) for _ in shape)
    return Layout([shape], {"start": start, "limit": limit, "strides": strides})


def _slice(x: Array, *, start: Shape, limit: Shape, strides: Shape) -> Array:
    if not all(0 <= low < high <= size for low, high, size in zip(start, limit, x.shape, strict=True)):
        raise ValueError("the slice does not fit")
    return x[tuple(map(slice, start, limit, strides))]


def _draw_roll(d: Draw, shape: Shape) -> Layout:
    axis = d.axis(shape)
    return Layout([shape], {"shift": d.integer(-2 * shape[axis], 2 * shape[axis]), "axis": axis})


def _draw_tile(d: Draw, shape: Shape) -> Layout:
    repeated = d.axes(shape)[:2]
    return Layout(
        [shape], {"reps": tuple(d.integer(2, 3) if axis in repeated else 1 for axis in range(len(shape)))}
    )


def _iota(m: Any, x: Array, *, axis: int) -> Any:
    """An array like `x` that counts along the axis."""
    return np.indices(x.shape, sparse=True)[axis] + np.zeros(x.shape, int)


# fmt: off
OPS = (
    movement("pad", _pad, moving(_draw_pad, ranks=(1, 2, 3, 5), plain={"pad_width": 0, "interior": 0},
                                 variants=("drawn", "negative", "interior", *_EDGE_MODES)), layouts={
        "zeros": [Layout([_BLOCK], _PADDING)],
        "scalar_fill": [Layout([_BLOCK], _PADDING, fill="scalar")],
        "constant_fill": [Layout([(2, 3)], _SMALL_PADDING, fill="constant")],
        "python_fill": [Layout([(2, 3)], _SMALL_PADDING, fill="python")],
        "empty": [Layout([(0, 3)], {"pad_width": ((1, 1), (0, 2))}, fill="scalar")],
    }),
    movement("stack", lambda *arrays, axis: np.stack(arrays, axis),
             moving(lambda d, shape: Layout([shape] * 2, {"axis": d.integer(0, len(shape))}),
                    ranks=(1, 2, 5)),
             layouts={
        **on_each_axis([(5, 19)] * 3, rank=3),
        "scalars": [Layout([()] * 3, {"axis": 0})],
        "invalid_shapes": [Layout([(2, 3), (3, 2)], {"axis": 0}, invalid=True)],
    }),
    movement("unstack", lambda x, axis: tuple(np.moveaxis(x, axis, 0)),
             moving(lambda d, shape: Layout([shape], {"axis": shape.index(min(shape))}), ranks=(2, 3),
                    sized=lambda rows, columns: (rows, 2, columns)),
             several=True, layouts=on_each_axis([(3, 5, 4)], rank=3)),
    movement("concatenate", lambda *arrays, axis: np.concatenate(arrays, axis), moving(_draw_concatenate),
             layouts={
        **on_each_axis([_BLOCK] * 2, rank=3),
        "uneven": [Layout([(3, 1), (3, 0), (3, 67)], {"axis": 1})],
        "invalid_shapes": [Layout([(2, 3), (2, 4)], {"axis": 0}, invalid=True)],
    }),
    movement("transpose", np.transpose, moving(lambda d, shape: Layout([shape], {"axes": d.one_of(
        tuple(range(len(shape)))[::-1], d.order(len(shape)))})), layouts={
        "matrix": [Layout([(35, 67)], {"axes": (1, 0)})],
        "rank_4": [Layout([(2, 3, 5, 19)], {"axes": (2, 0, 3, 1)})],
        "empty": [Layout([(0, 3)], {"axes": (1, 0)})],
        "invalid_axis": [Layout([(2, 3)], {"axes": (0, 2)}, invalid=True)],
    }),
    movement("squeeze", np.squeeze, moving(_draw_squeeze, ranks=(1, 2, 5)), layouts={
        "some_axes": [Layout([(1, 5, 1, 19, 1)], {"axis": (0, 4)})],
        "invalid_axis": [Layout([(2, 1)], {"axis": (0,)}, invalid=True)],
    }),
    movement("reshape", np.reshape, moving(_draw_reshape, lengths=["shape"]), layouts={
        "array": [Layout([_BLOCK], {"shape": (19, -1)})],
        "empty": [Layout([(0, 3)], {"shape": (3, 0)})],
        "invalid_shapes": [Layout([(2, 3)], {"shape": (4, 2)}, invalid=True)],
    }),
    movement("flip", np.flip, moving(along_an_axis), layouts=on_each_axis([_BLOCK], rank=3)),
    movement("broadcast_to", np.broadcast_to, moving(_draw_broadcast, ranks=(0, 1, 2, 4), lengths=["shape"]),
             layouts={"invalid_shapes": [Layout([(2, 3)], {"shape": (2, 4)}, invalid=True)]}),
    movement("slice", _slice, moving(_draw_slice, lengths=["limit"], plain={"start": 0, "strides": 1}),
             differentiable=2),
    movement("tile", lambda x, reps: np.tile(x, reps), moving(_draw_tile, plain={"reps": 1})),
    movement("roll", np.roll, moving(_draw_roll, plain={"shift": 1})),
    movement("tril", np.tril,
             moving(lambda d, shape: Layout([shape], {"k": d.integer(-2, 2)}), ranks=(2, 3, 4),
                                     plain={"k": 0})),
    Structured("iota", _iota, REALS, ROUNDED, native=True, families=["typical"],
               samples=moving(along_an_axis, large_families=["whole"])),
)
# fmt: on
