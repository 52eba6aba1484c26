"""The right results of a sweep in float64, with what the op's record allows around them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from opgauge.dtypes import Array, DType
from opgauge.numerics.fast import FastMath
from opgauge.oracle.answer import usable_scale
from opgauge.table.record import Elementwise, of_output

_ROW = 256
# A sum of angles is off by about 2**-52. Under this, that would show in the result's last 2**-43.
_SMALLEST_SUMMED = 2.0**-8


class Reference(NamedTuple):
    right: Array
    # Empty where the op has none.
    scale: Array
    # Each may be one value for all.
    free: Any
    free_sign: Any


def reference_of(op: Elementwise, dtype: DType, wide: Sequence[Array]) -> Reference:
    """An operand of one element stands for all."""
    m, size = _SteppingMath(dtype), max(each.size for each in wide)
    with np.errstate(all="ignore"):
        right = _whole(op.values(m, wide, {})[0], size)
        scale, free = np.empty(0), of_output(op.free(m, *wide), 0) if op.free else False
        if op.scale and np.any(stated := op.scale(m, right, *wide)):
            scale, unbounded = usable_scale(_whole(stated, size), right)
            free = free | unbounded
        return Reference(right, scale, free, op.free_sign(m, *wide) if op.free_sign else False)


def _whole(values: Any, size: int) -> Array:
    values = np.asarray(values, np.float64)
    return values if values.size == size and values.ndim else np.full(size, values)


class _SteppingMath(FastMath):
    """Reducing a huge angle is slow, so evenly spaced angles are taken as sums of a few."""

    def sin(self, x: Array) -> Any:
        return _by_sums(np.sin, x)

    def cos(self, x: Array) -> Any:
        return _by_sums(np.cos, x)

    def tan(self, x: Array) -> Any:
        return _by_sums(np.sin, x) / _by_sums(np.cos, x) if _steps_of(x) is not None else np.tan(x)


def _steps_of(x: Array) -> Array | None:
    """If each row of x is its first element plus the same steps, exactly."""
    if np.ndim(x) != 1 or x.size % _ROW or x.size < _ROW**2 // 16 or not np.abs(x[0]) > 1:
        return None
    rows = x.reshape(-1, _ROW)
    steps = rows[0] - rows[0, 0]
    return steps if np.array_equal(rows - rows[:, :1], np.broadcast_to(steps, rows.shape)) else None


def _by_sums(function: np.ufunc, x: Array) -> Any:
    if (steps := _steps_of(x)) is None:
        return function(x)
    sin, cos = np.sin(x[::_ROW, None]), np.cos(x[::_ROW, None])
    with_cos, with_sin = (sin, cos) if function is np.sin else (cos, -sin)
    values = (with_cos * np.cos(steps) + with_sin * np.sin(steps)).ravel()
    small = np.flatnonzero(np.abs(values) < _SMALLEST_SUMMED)
    values[small] = function(x[small])
    return values
