"""The grid of a floating-point format, worked out in float64."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opgauge.dtypes import Array, DType, dtype_of
from opgauge.numerics.branchless import select

# Where subnormals are flushed, a result under FLUSH_ZONE smallest normals may be FLUSH_ERROR of them off.
FLUSH_ZONE, FLUSH_ERROR = 32.0, 2.0
_EXPONENT_BITS = np.uint64(0x7FF << 52)


def spacing(magnitude: Any, tiny: float, eps: float) -> Any:
    """One ULP at each magnitude. Takes arrays, or scalars under numba."""
    binade = np.uint64(np.float64(magnitude).view(np.uint64) & _EXPONENT_BITS).view(np.float64)
    return select(binade > tiny, binade, tiny) * eps


def ulp_at(values: Array, dtype: DType) -> Array:
    return np.asarray(spacing(np.minimum(np.abs(values), dtype.max), dtype.tiny, dtype.eps))


def overflowed(rounded: Any, largest: float) -> Any:
    return select(np.abs(rounded) > largest, rounded * np.inf, rounded)


def join_parts(real: Any, imag: Any) -> Array:
    """Unlike `real + 1j * imag`, keeps infinities and the sign of zero."""
    joined = np.empty(np.broadcast(real, imag).shape, np.complex128)
    joined.real, joined.imag = real, imag
    return joined


def round_wide(values: Array, dtype: DType, direction: Callable[[Array], Array] = np.rint) -> Array:
    """Rounds once to `dtype`'s grid, and stays wide. Overflow gives infinity in every format."""
    if dtype.is_complex:
        return join_parts(round_wide(values.real, dtype.real), round_wide(values.imag, dtype.real))
    if dtype.bits == 64:
        return values
    with np.errstate(all="ignore"):
        ulp = ulp_at(values, dtype)
        return np.asarray(overflowed(direction(values / ulp) * ulp, dtype.max))


def round_to(values: Any, dtype: DType) -> Array:
    """Rounds once to `dtype`. A plain cast to an ml_dtypes type rounds twice, by way of float32."""
    wide = np.asarray(values, np.complex128 if dtype.is_complex else np.float64)
    with np.errstate(all="ignore"):
        return round_wide(wide, dtype).astype(dtype.numpy)


def wrap_to(values: Any, dtype: DType) -> Array:
    """Exact integers, wrapped around into `dtype`."""
    exact: Any = values if isinstance(values, np.ndarray | np.generic) else np.array(values, object)
    if dtype.kind == "bool":
        return np.asarray(exact != 0)
    if exact.dtype == object:
        exact = np.asarray(exact & (2**64 - 1), np.uint64)
    return np.asarray(exact).astype(dtype.numpy)


def is_subnormal(wide: Array, dtype: DType) -> Array:
    if dtype.is_complex:
        return np.asarray(is_subnormal(wide.real, dtype.real) | is_subnormal(wide.imag, dtype.real))
    return np.asarray((wide < dtype.tiny) & (wide > -dtype.tiny) & (wide != 0))


def flushed(values: Array, dtypes: frozenset[DType]) -> Array:
    """The values with their subnormals as zeros, if their dtype is one of these."""
    dtype = dtype_of(values)
    if dtype.real not in dtypes:
        return values
    if dtype.is_complex:
        return join_parts(flushed(values.real, dtypes), flushed(values.imag, dtypes)).astype(values.dtype)
    wide = dtype.widen(values)
    with np.errstate(invalid="ignore"):
        return np.where(is_subnormal(wide, dtype), np.copysign(0, wide), wide).astype(values.dtype)


def as_dtype(values: Any, dtype: DType) -> Array:
    return round_to(values, dtype) if dtype.is_inexact else wrap_to(values, dtype)


def row_keys(*columns: Array) -> Array:
    """One sortable key per element, equal where all columns have the same bits."""
    raw = np.hstack([np.ascontiguousarray(column).reshape(-1, 1).view(np.uint8) for column in columns])
    width = raw.shape[1]
    return np.ravel(raw.view(f"u{width}" if width in (1, 2, 4, 8) else f"V{width}"))


def canonical_bits(values: Array) -> Array:
    """The values' bytes, with every NaN the same, since its sign and payload are free."""
    with np.errstate(invalid="ignore"):
        is_nan = values != values
    values = np.where(is_nan, np.array(np.nan).astype(values.dtype), values) if is_nan.any() else values
    return np.ascontiguousarray(values).reshape(-1).view(np.uint8)
