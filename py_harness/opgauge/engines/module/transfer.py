"""Moves arrays between NumPy and another library. A reproducer holds these functions' source."""

from typing import Any

import ml_dtypes
import numpy as np

# NumPy lacks these, so other libraries cannot exchange them with it. float32 holds each exactly.
NARROW_FLOATS = ("bfloat16", "float8_e4m3fn", "float8_e5m2")


def dtype_name(array: Any) -> str:
    return str(array.dtype).rpartition(".")[2]


def dtype_in(xp: Any, name: str) -> Any:
    if isinstance(xp.asarray(np.zeros(1, np.float32)).dtype, np.dtype):
        return np.dtype(getattr(ml_dtypes, name, name))
    if (dtype := getattr(xp, name, None) or getattr(xp, f"{name}_", None)) is None:
        raise NotImplementedError(f"{xp.__name__} has no {name}")
    return dtype


def converted(xp: Any, array: Any, dtype: Any) -> Any:
    return xp.astype(array, dtype) if hasattr(xp, "astype") else array.astype(dtype)


def from_numpy(xp: Any, values: Any) -> Any:
    dtype = dtype_in(xp, values.dtype.name)
    if isinstance(dtype, np.dtype):
        try:
            return xp.asarray(values)
        except TypeError as error:
            raise NotImplementedError(f"{xp.__name__} has no {values.dtype}: {error}") from error
    if values.dtype.name in NARROW_FLOATS:
        return converted(xp, xp.asarray(values.astype(np.float32)), dtype)
    return xp.asarray(values, dtype=dtype)


def to_numpy(xp: Any, array: Any) -> Any:
    if isinstance(array, np.ndarray | np.generic) or not hasattr(array, "dtype"):
        return np.asarray(array)
    if (name := dtype_name(array)) in NARROW_FLOATS and not isinstance(array.dtype, np.dtype):
        return to_numpy(xp, converted(xp, array, xp.float32)).astype(getattr(ml_dtypes, name))
    # PyTorch puts off a conjugation, and neither it nor CuPy leaves its device unasked.
    for method in ("resolve_conj", "resolve_neg", "cpu", "get"):
        array = getattr(array, method)() if hasattr(array, method) else array
    return np.array(array)
