"""The right results of a sweep in float64, with what the op's record allows around them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from opgauge.dtypes import Array, DType
from opgauge.oracle.answer import usable_scale
from opgauge.sweep.stepping import SteppingMath
from opgauge.table.record import Elementwise, of_output


class Reference(NamedTuple):
    right: Array
    # Empty where the op has none.
    scale: Array
    # Each may be one value for all.
    free: Any
    free_sign: Any


def reference_of(op: Elementwise, dtype: DType, wide: Sequence[Array]) -> Reference:
    """An operand of one element stands for all."""
    m, size = SteppingMath(dtype), max(each.size for each in wide)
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
