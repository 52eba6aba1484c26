"""Data movement and matrix products."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from opgauge.dtypes import ALL, NUMBERS, Array
from opgauge.table.budgets import EXACT, SUM
from opgauge.table.record import Arraywise, Layout, always

_BLOCK = (3, 5, 19)
_PADDING = {"pad_width": ((0, 1), (2, 0), (3, 14))}


def _by_row(function: Callable[..., Any], *operands: Array, **attributes: Any) -> Any:
    return np.array([function(*row, **attributes) for row in zip(*operands, strict=True)])


def _movement(name: str, function: Callable[..., Any], layouts: Mapping[str, Sequence[Layout]]) -> Arraywise:
    def formula(m: Any, *operands: Array, **attributes: Any) -> Any:
        return _by_row(function, *operands, **attributes)

    return Arraywise(name, formula, ALL, EXACT, native=True, layouts=layouts)


def _pad(x: Array, fill: Any = 0, *, pad_width: Sequence[tuple[int, int]]) -> Array:
    padded = np.full([size + sum(ends) for size, ends in zip(x.shape, pad_width, strict=True)], fill, x.dtype)
    padded[tuple(slice(start, start + size) for size, (start, _) in zip(x.shape, pad_width, strict=True))] = x
    return padded


def _on_each_axis(shapes: Sequence[tuple[int, ...]], rank: int, **fields: Any) -> dict[str, list[Layout]]:
    return {
        "first_axis": [Layout(shapes, {"axis": 0}, **fields)],
        "middle_axis": [Layout(shapes, {"axis": 1}, **fields)],
        "last_axis": [Layout(shapes, {"axis": -1}, **fields)],
        "invalid_axis": [Layout(shapes, {"axis": rank}, invalid=True, **fields)],
    }


def _matmul(m: Any, x: Array, y: Array) -> Any:
    # Not BLAS, which may skip a zero and with it the NaN that it makes.
    return _by_row(lambda a, b: (a[..., :, :, None] * b[..., None, :, :]).sum(-2), x, y)


def _matmul_may_overflow(m: Any, x: Array, y: Array) -> Any:
    x, y = (m.where(m.isfinite(operand), m.abs(operand), 0) for operand in (x, y))
    return _matmul(m, x, y) > m.dtype.max


# fmt: off
OPS = (
    _movement("pad", _pad, {
        "zeros": [Layout([_BLOCK], _PADDING)],
        "scalar_fill": [Layout([_BLOCK], _PADDING, fill="scalar")],
        "constant_fill": [Layout([(2, 3)], {"pad_width": ((1, 0), (2, 17))}, fill="constant")],
        "empty": [Layout([(0, 3)], {"pad_width": ((1, 1), (0, 2))}, fill="scalar")],
    }),
    _movement("stack", lambda *arrays, axis: np.stack(arrays, axis), {
        **_on_each_axis([(5, 19)] * 3, rank=3),
        "scalars": [Layout([()] * 3, {"axis": 0})],
        "invalid_shapes": [Layout([(2, 3), (3, 2)], {"axis": 0}, invalid=True)],
    }),
    # An engine returns the pieces, which are compared as one array.
    _movement("unstack", lambda x, axis: np.moveaxis(x, axis, 0), _on_each_axis([(3, 5, 4)], rank=3)),
    _movement("concatenate", lambda *arrays, axis: np.concatenate(arrays, axis), {
        **_on_each_axis([_BLOCK] * 2, rank=3),
        "uneven": [Layout([(3, 1), (3, 0), (3, 67)], {"axis": 1})],
        "invalid_shapes": [Layout([(2, 3), (2, 4)], {"axis": 0}, invalid=True)],
    }),
    _movement("transpose", np.transpose, {
        "matrix": [Layout([(35, 67)], {"axes": (1, 0)})],
        "rank_4": [Layout([(2, 3, 5, 19)], {"axes": (2, 0, 3, 1)})],
        "empty": [Layout([(0, 3)], {"axes": (1, 0)})],
        "invalid_axis": [Layout([(2, 3)], {"axes": (0, 2)}, invalid=True)],
    }),
    _movement("squeeze", np.squeeze, {
        "some_axes": [Layout([(1, 5, 1, 19, 1)], {"axis": (0, 4)})],
        "invalid_axis": [Layout([(2, 1)], {"axis": (0,)}, invalid=True)],
    }),
    _movement("reshape", np.reshape, {
        "array": [Layout([_BLOCK], {"shape": (19, -1)})],
        "empty": [Layout([(0, 3)], {"shape": (3, 0)})],
        "invalid_shapes": [Layout([(2, 3)], {"shape": (4, 2)}, invalid=True)],
    }),
    _movement("flip", np.flip, _on_each_axis([_BLOCK], rank=3)),
    _movement("take", np.take, _on_each_axis([(7, 7, 7)], rank=3, indices_into=7)),
    Arraywise("matmul", _matmul, NUMBERS, SUM, free=_matmul_may_overflow, free_sign=always,
              scale=lambda m, result, x, y: _matmul(m, m.abs(x), m.abs(y)), layouts={
        "matrix": [Layout([(17, 35), (35, 19)])],
        "vector": [Layout([(5, 19), (19, 1)]), Layout([(1, 19), (19, 5)])],
        "batched": [Layout([(2, 3, 7), (2, 7, 5)])],
        "long_inner": [Layout([(2, 2051), (2051, 2)]), Layout([(1, 65539), (65539, 1)])],
        "empty": [Layout([(3, 0), (0, 2)])],
        "invalid_shapes": [Layout([(2, 3), (4, 2)], invalid=True)],
    }),
)
# fmt: on
