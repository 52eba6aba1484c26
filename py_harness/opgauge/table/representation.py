"""Rounding, conversion, the parts of a complex number, and the fields of a float."""

import math
from functools import partial
from typing import Any

import gmpy2
import numpy as np

from opgauge.dtypes import (
    ALL,
    BY_NAME,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INEXACT,
    INT32,
    NUMBERS,
    REALS,
    Array,
    DType,
)
from opgauge.numerics.rounding import round_wide, ulp_at
from opgauge.table.arithmetic import one
from opgauge.table.budgets import EXACT, ROUNDED, opencl
from opgauge.table.record import Conversion, Elementwise, real_part

_exact = partial(Elementwise, budget=EXACT, native=True)


def _unchanged(m: Any, x: Array) -> Array:
    return x


def _flat_between_steps(m: Any, x: Array) -> Any:
    return m.where(m.floor(x) == x, math.nan, 0.0)


def _nextafter(m: Any, x: Array, y: Array) -> Any:
    nudged = np.nextafter(x, y)
    stepped = np.where(y > x, round_wide(nudged, m.dtype, np.ceil), round_wide(nudged, m.dtype, np.floor))
    stepped = np.where(np.isinf(x), np.sign(x) * m.dtype.max, stepped)
    return np.where(x == y, y, np.where(np.isnan(nudged), math.nan, stepped))


def _spacing(m: Any, x: Array) -> Any:
    if m.dtype == FLOAT16:  # NumPy, and JAX after it, step upwards here, not away from zero.
        x = round_wide(x, m.dtype)  # Inside a program it comes unrounded.
        return np.where(np.isfinite(x), _nextafter(m, x, np.array(math.inf)) - x, math.nan)
    gap = np.where(np.abs(x) == m.dtype.max, math.inf, ulp_at(x, m.dtype))
    return np.where(np.isfinite(x), np.copysign(gap, x), math.nan)


def out_of_range(m: Any, x: Array, *, dtype: DType) -> Any:
    """Where a float has no value in an integer type."""
    if not (m.dtype.is_inexact and dtype.is_integer):
        return np.zeros(x.shape, bool)
    with np.errstate(invalid="ignore"):
        whole = np.trunc(x.real)
    return ~((whole >= float(dtype.min)) & (whole < float(dtype.max + 1)))


def _convert(m: Any, x: Array, *, dtype: DType) -> Any:
    if dtype.kind == "bool":
        return x != 0
    if dtype.is_integer and m.dtype.is_inexact:
        return np.frompyfunc(int, 1, 1)(np.where(out_of_range(m, x, dtype=dtype), 0, x.real))
    if dtype.is_inexact and m.dtype.is_integer and m.dtype.bits == 64:
        # Going through float64 would round twice.
        return np.frompyfunc(lambda whole: float(gmpy2.mpfr(whole, dtype.precision)), 1, 1)(x)
    return x if dtype.is_complex else x.real


def _convert_real_part(m: Any, x: Array, *, dtype: DType) -> Any:
    return _convert(m, x if dtype.is_complex else x.real, dtype=dtype)


# fmt: off
_FREXP = _exact("frexp", lambda m, x: m.frexp(x), FLOATS, several=True, result=lambda dtype: (dtype, INT32),
                free=lambda m, x: (False, ~m.isfinite(x)))
OPS = (
    _exact("ceil", lambda m, x: m.ceil(x), REALS, integer=_unchanged, derivatives=[_flat_between_steps]),
    _exact("floor", lambda m, x: m.floor(x), REALS, integer=_unchanged, derivatives=[_flat_between_steps]),
    _exact("trunc", lambda m, x: m.trunc(x), REALS, integer=_unchanged),
    _exact("round", lambda m, x: m.rint(x), REALS, integer=_unchanged),
    _exact("rint", lambda m, x: m.rint(x), FLOATS),
    _exact("modf", lambda m, x: m.modf(x)[0], FLOATS),
    _FREXP,
    _exact("frexp_exponent", lambda m, x: m.frexp(x)[1], FLOATS, result=lambda dtype: INT32,
           free=lambda m, x: ~m.isfinite(x), body=lambda builder, x: builder.node(_FREXP, [x])[1:]),
    _exact("ldexp", lambda m, x, y: m.ldexp(x, y), FLOATS, budget=ROUNDED, operand_dtypes={1: INT32}),
    _exact("copysign", lambda m, x, y: m.copysign(x, y), FLOATS, free=lambda m, x, y: m.isnan(y),
           differentiable=1),
    _exact("nextafter", _nextafter, FLOATS, free_sign=lambda m, x, y: x == y),
    _exact("spacing", _spacing, FLOATS, free=lambda m, x: x == 0),
    _exact("real", lambda m, x: x.real, INEXACT, result=real_part),
    _exact("imag", lambda m, x: x.imag, INEXACT, result=real_part),
    _exact("conj", lambda m, x: m.conj(x), NUMBERS, derivatives=[one]),
    _exact("conjugate", lambda m, x: m.conj(x), NUMBERS, derivatives=[one]),
    _exact("complex", lambda m, x, y: m.complex(x, y), (FLOAT32, FLOAT64),
           result=lambda dtype: BY_NAME[f"complex{2 * dtype.bits}"]),
    Elementwise("angle", lambda m, x: m.angle(x), INEXACT, opencl(6), result=real_part,
                meanings={"pi below zero, else 0": {
                    "free": lambda m, x: ((x == 0) | m.isnan(x)) & (not m.dtype.is_complex)}}),
    Conversion("astype", _convert, ALL, ROUNDED, native=True, result=lambda source, dtype: dtype,
               free=out_of_range, meanings={"the real part alone": {"formula": _convert_real_part}}),
)
# fmt: on
