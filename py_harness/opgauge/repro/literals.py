"""Python source for values."""

import math
from typing import Any

import numpy as np

from opgauge.dtypes import Array, DType, dtype_of
from opgauge.text import to_text


def source_of(value: Any) -> str:
    match value:
        case np.ndarray() | np.generic():
            return array_source(np.asarray(value))
        case DType():
            return f'np.dtype("{value}")'
        case tuple():
            return f"({', '.join(map(source_of, value))}{',' * (len(value) == 1)})"
        case list():
            return f"[{', '.join(map(source_of, value))}]"
    return repr(value)


def is_uniform(values: Array) -> bool:
    return values.size > 1 and values.tobytes() == values.flat[:1].tobytes() * values.size


def array_source(values: Array) -> str:
    if not values.size:
        return f'np.zeros({values.shape}, "{values.dtype}")'
    if is_uniform(values):
        return f'np.full({values.shape}, {_elements(values.flat[:1].reshape(()))}, "{values.dtype}")'
    return f'np.array({_elements(values)}, "{values.dtype}")'


def _elements(values: Array) -> str:
    if values.ndim:
        return f"[{', '.join(_elements(values[index, ...]) for index in range(len(values)))}]"
    dtype = dtype_of(values)
    if dtype.is_complex:
        return f"complex({_elements(values.real)}, {_elements(values.imag)})"
    if not dtype.is_inexact:
        return to_text(values)
    wide = float(dtype.widen(values))
    if not math.isfinite(wide):
        return f"{'-' * (math.copysign(1, wide) < 0)}np.{abs(wide)}"
    # The short text passes through a Python float, which may round it a second time.
    return to_text(values) if np.array(float(to_text(values)), values.dtype) == values else repr(wide)
