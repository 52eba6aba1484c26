"""Ops on the bits of integers."""

from typing import Any

import numpy as np

from opgauge.dtypes import BITS, BY_NAME, INTEGERS, Array, DType
from opgauge.table.budgets import EXACT
from opgauge.table.record import Elementwise


def _over_wide(dtype: DType, counts: Array) -> Any:
    return (counts < 0) | (counts >= dtype.bits)


def _ones_in_magnitude(m: Any, x: Array) -> Any:
    return np.frompyfunc(int.bit_count, 1, 1)(x) if x.dtype == object else np.bitwise_count(x)


# fmt: off
OPS = (
    Elementwise("bitwise_and", lambda m, x, y: x & y, BITS, EXACT),
    Elementwise("bitwise_or", lambda m, x, y: x | y, BITS, EXACT),
    Elementwise("bitwise_xor", lambda m, x, y: x ^ y, BITS, EXACT),
    Elementwise("invert", lambda m, x: ~x if m.dtype.is_integer else 1 - x, BITS, EXACT),
    Elementwise("left_shift", lambda m, x, y: x << y, INTEGERS, EXACT, left_open={1: _over_wide}),
    Elementwise("right_shift", lambda m, x, y: x >> y, INTEGERS, EXACT, left_open={1: _over_wide}),
    Elementwise("bitwise_count", _ones_in_magnitude, INTEGERS, EXACT, result=lambda dtype: BY_NAME["uint8"],
                meanings={"ones in two's complement": {
                    "formula": lambda m, x: _ones_in_magnitude(m, x % 2**m.dtype.bits)}}),
)
# fmt: on
