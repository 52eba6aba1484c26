"""Data movement."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from opgauge.dtypes import ALL, NUMBERS, Array
from opgauge.table.budgets import EXACT, SUM
from opgauge.table.layout import Indices, Layout
from opgauge.table.record import always
from opgauge.table.structured import Structured

_BLOCK = (3, 5, 19)
_PADDING = {"pad_width": ((0, 1), (2, 0), (3, 14))}
_SMALL_PADDING = {"pad_width": ((1, 0), (2, 17))}


def movement(name: str, function: Callable[..., Any], **fields: Any) -> Structured:
    def formula(m: Any, *operands: Array, **attributes: Any) -> Any:
        return function(*operands, **attributes)

    return Structured(name, formula, ALL, EXACT, native=True, **fields)


def _pad(x: Array, fill: Any = 0, *, pad_width: Sequence[tuple[int, int]]) -> Array:
    padded = np.full([size + sum(ends) for size, ends in zip(x.shape, pad_width, strict=True)], fill, x.dtype)
    padded[tuple(slice(start, start + size) for size, (start, _) in zip(x.shape, pad_width, strict=True))] = x
    return padded


def _on_each_axis(operands: Sequence[Any], rank: int) -> dict[str, list[Layout]]:
    return {
        "first_axis": [Layout(operands, {"axis": 0})],
        "middle_axis": [Layout(operands, {"axis": 1})],
        "last_axis": [Layout(operands, {"axis": -1})],
        "invalid_axis": [Layout(operands, {"axis": rank}, invalid=True)],
    }


def _matmul(m: Any, x: Array, y: Array) -> Any:
    return (x[..., :, :, None] * y[..., None, :, :]).sum(-2)


# fmt: off
OPS = (
    movement("pad", _pad, layouts={
        "zeros": [Layout([_BLOCK], _PADDING)],
        "scalar_fill": [Layout([_BLOCK], _PADDING, fill="scalar")],
        "constant_fill": [Layout([(2, 3)], _SMALL_PADDING, fill="constant")],
        "python_fill": [Layout([(2, 3)], _SMALL_PADDING, fill="python")],
        "empty": [Layout([(0, 3)], {"pad_width": ((1, 1), (0, 2))}, fill="scalar")],
    }),
    movement("stack", lambda *arrays, axis: np.stack(arrays, axis), layouts={
        **_on_each_axis([(5, 19)] * 3, rank=3),
        "scalars": [Layout([()] * 3, {"axis": 0})],
        "invalid_shapes": [Layout([(2, 3), (3, 2)], {"axis": 0}, invalid=True)],
    }),
    movement("unstack", lambda x, axis: tuple(np.moveaxis(x, axis, 0)), several=True,
             layouts=_on_each_axis([(3, 5, 4)], rank=3)),
    movement("concatenate", lambda *arrays, axis: np.concatenate(arrays, axis), layouts={
        **_on_each_axis([_BLOCK] * 2, rank=3),
        "uneven": [Layout([(3, 1), (3, 0), (3, 67)], {"axis": 1})],
        "invalid_shapes": [Layout([(2, 3), (2, 4)], {"axis": 0}, invalid=True)],
    }),
    movement("transpose", np.transpose, layouts={
        "matrix": [Layout([(35, 67)], {"axes": (1, 0)})],
        "rank_4": [Layout([(2, 3, 5, 19)], {"axes": (2, 0, 3, 1)})],
        "empty": [Layout([(0, 3)], {"axes": (1, 0)})],
        "invalid_axis": [Layout([(2, 3)], {"axes": (0, 2)}, invalid=True)],
    }),
    movement("squeeze", np.squeeze, layouts={
        "some_axes": [Layout([(1, 5, 1, 19, 1)], {"axis": (0, 4)})],
        "invalid_axis": [Layout([(2, 1)], {"axis": (0,)}, invalid=True)],
    }),
    movement("reshape", np.reshape, layouts={
        "array": [Layout([_BLOCK], {"shape": (19, -1)})],
        "empty": [Layout([(0, 3)], {"shape": (3, 0)})],
        "invalid_shapes": [Layout([(2, 3)], {"shape": (4, 2)}, invalid=True)],
    }),
    movement("flip", np.flip, layouts=_on_each_axis([_BLOCK], rank=3)),
    movement("take", lambda x, indices, axis: np.take(x, indices, axis),
             layouts=_on_each_axis([(7, 7, 7), Indices((2, 5), 0, 7)], rank=3)),
    Structured("matmul", _matmul, NUMBERS, SUM, structure="multilinear", whole=True, free_sign=always,
               layouts={
        "matrix": [Layout([(17, 35), (35, 19)])],
        "vector": [Layout([(5, 19), (19, 1)]), Layout([(1, 19), (19, 5)])],
        "batched": [Layout([(2, 3, 7), (2, 7, 5)])],
        "long_inner": [Layout([(2, 2051), (2051, 2)], families=["long"]),
                       Layout([(1, 65539), (65539, 1)], families=["long"])],
        "empty": [Layout([(3, 0), (0, 2)])],
        "invalid_shapes": [Layout([(2, 3), (4, 2)], invalid=True)],
    }),
)
# fmt: on
