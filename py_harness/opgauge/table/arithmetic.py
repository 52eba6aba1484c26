"""Arithmetic, division and powers."""

import math
from typing import Any

import numpy as np

from opgauge.dtypes import ALL, FLOAT64, FLOATS, INEXACT, INTEGERS, NUMBERS, REALS, Array, DType
from opgauge.table.budgets import (
    DIVIDE,
    EXACT,
    EXACT_IF_REAL,
    QUOTIENT,
    ROUNDED,
    ROUNDED_IF_REAL,
    SQRT,
    Budget,
    opencl,
)
from opgauge.table.record import Elementwise, always, real_part

NAN = math.nan


def one(m: Any, x: Array, *others: Array) -> Any:
    return 0 * x + 1


def minus_one(m: Any, x: Array, *others: Array) -> Any:
    return 0 * x - 1


def _integer_zero(dtype: DType, values: Array) -> Any:
    return (values == 0) & dtype.is_integer


def _quotient_overflows(m: Any, x: Array, y: Array) -> Any:
    """XLA leaves the lowest integer over -1 to the implementation, and its remainder too."""
    return (x == m.dtype.min) & (y == -1) & (m.dtype.kind == "signed")


def _negative_integer(dtype: DType, values: Array) -> Any:
    return dtype.is_integer and values < 0


def _sign(m: Any, x: Array) -> Any:
    if m.dtype.is_complex:
        return m.where(x == 0, x, x / m.abs(x))
    return m.where(x > 0, 1, m.where(x < 0, -1, x))


def _remainder(m: Any, x: Array, y: Array) -> Any:
    rest = m.fmod(x, y)
    return m.where(rest == 0, m.copysign(0, y), m.where((rest < 0) != (y < 0), rest + y, rest))


def _truncated_quotient(m: Any, x: Array, y: Array) -> Any:
    return abs(x) // abs(y) * (m.sign(x) * m.sign(y))


def _infinite_operand(m: Any, x: Array, y: Array) -> Any:
    return m.isinf(x) | m.isinf(y)


def _rounds_to_whole(m: Any, x: Array, y: Array) -> Any:
    """Where rounding x / y to the dtype can carry it onto a whole number."""
    quotient = m.abs(x / y)
    distance = m.abs(quotient - m.rint(quotient))
    close = (distance <= quotient * m.dtype.eps) | (quotient < m.dtype.tiny)
    return _infinite_operand(m, x, y) | (close & (distance > 0) & (quotient * m.dtype.eps < 1))


def _away_from_steps(m: Any, x: Array, y: Array, slope: Any) -> Any:
    quotient = x / y
    near_step = m.abs(quotient - m.rint(quotient)) <= 4 * m.dtype.eps * m.abs(quotient)
    return m.where(near_step | (m.abs(quotient) < m.dtype.tiny), NAN, slope)


def _integer_power(m: Any, x: Array, y: Array) -> Any:
    return np.frompyfunc(pow, 3, 1)(x, y, 2**64) if x.dtype == object else m.power(x, y)


def power_scale(m: Any, result: Array, x: Array, y: Array) -> Any:
    return m.abs(result) * m.maximum(m.abs(y * m.log(x)), 1) if m.dtype.is_complex else 0


def power_is_free(m: Any, x: Array, y: Array) -> Any:
    """Complex 0 ** y is a convention, and once y log x is uncertain by 1 no digit of the result is known."""
    return m.dtype.is_complex and ~(m.abs(y * m.log(x)) * 16 * m.dtype.eps < 1)


_POWER_DERIVATIVES = (
    lambda m, x, y: m.where((x == 0) & (y == 1), 1, y * m.power(x, y - 1)),
    lambda m, x, y: m.power(x, y) * m.log(x),
)
_QUOTIENT_DERIVATIVES = (lambda m, x, y: 1 / y, lambda m, x, y: -x / y / y)
_PRODUCT_DERIVATIVES = (lambda m, x, y: y, lambda m, x, y: x)


def _gcd_overflows(dtype: DType, values: Array) -> Any:
    # The magnitude of the lowest integer does not fit.
    return (values == dtype.min) & (dtype.kind == "signed")


# fmt: off
OPS = (
    Elementwise("abs", lambda m, x: m.abs(x), ALL, EXACT_IF_REAL, result=real_part,
                derivatives=[lambda m, x: m.conj(x) / m.abs(x)]),
    Elementwise("fabs", lambda m, x: m.abs(x), FLOATS, EXACT, native=True, differentiable=1),
    Elementwise("negative", lambda m, x: -x, NUMBERS, EXACT, signed_zero_parts=True, derivatives=[minus_one]),
    Elementwise("positive", lambda m, x: x, NUMBERS, EXACT, native=True, differentiable=1),
    Elementwise("sign", _sign, NUMBERS, EXACT_IF_REAL, free_sign=always),
    Elementwise("add", lambda m, x, y: x + y, ALL, ROUNDED, signed_zero_parts=True, promotes="plain",
                derivatives=[one, one]),
    Elementwise("subtract", lambda m, x, y: x - y, NUMBERS, ROUNDED, signed_zero_parts=True,
                derivatives=[one, minus_one]),
    Elementwise("multiply", lambda m, x, y: x * y, ALL, ROUNDED_IF_REAL, promotes="plain",
                derivatives=_PRODUCT_DERIVATIVES),
    Elementwise("multiply_no_nan", lambda m, x, y: m.where(y == 0, 0, x * y), INEXACT, ROUNDED_IF_REAL,
                free_sign=lambda m, x, y: y == 0, derivatives=_PRODUCT_DERIVATIVES),
    Elementwise("square", lambda m, x: x * x, NUMBERS, ROUNDED_IF_REAL, derivatives=[lambda m, x: 2 * x]),
    Elementwise("squared_difference", lambda m, x, y: m.abs(x - y) ** 2, NUMBERS,
                Budget(3, "three roundings"), integer=lambda m, x, y: (x - y) ** 2),
    Elementwise("divide", lambda m, x, y: x / y, INEXACT, DIVIDE, promotes="inexact",
                derivatives=_QUOTIENT_DERIVATIVES, differentiable=2),
    Elementwise("divide_no_nan", lambda m, x, y: m.where(y == 0, 0, x / y), INEXACT, DIVIDE,
                free_sign=lambda m, x, y: y == 0, derivatives=_QUOTIENT_DERIVATIVES),
    Elementwise("xdivy", lambda m, x, y: m.where(x == 0, 0, x / y), INEXACT, DIVIDE,
                free=lambda m, x, y: (x == 0) & m.isnan(y), free_sign=lambda m, x, y: x == 0,
                derivatives=_QUOTIENT_DERIVATIVES),
    Elementwise("reciprocal", lambda m, x: 1 / x, INEXACT, DIVIDE, derivatives=[lambda m, x: -1 / x / x]),
    # NumPy and the array API standard disagree on infinite operands.
    Elementwise("floor_divide", lambda m, x, y: m.floor(x / y), REALS, QUOTIENT, is_coarse_in_float64=True,
                integer_free=_quotient_overflows,
                integer=lambda m, x, y: x // y, left_open={1: _integer_zero}, free=_infinite_operand,
                meanings={"floor of the rounded quotient": {"free": _rounds_to_whole}}),
    Elementwise("truncate_divide", lambda m, x, y: m.trunc(x / y), REALS, QUOTIENT, is_coarse_in_float64=True,
                integer_free=_quotient_overflows,
                integer=_truncated_quotient, left_open={1: _integer_zero}, free=_rounds_to_whole),
    Elementwise("remainder", _remainder, REALS, ROUNDED, integer=lambda m, x, y: x % y,
                left_open={1: _integer_zero}, integer_free=_quotient_overflows,
                derivatives=[lambda m, x, y: _away_from_steps(m, x, y, 1),
                             lambda m, x, y: _away_from_steps(m, x, y, -m.floor(x / y))]),
    Elementwise("fmod", lambda m, x, y: m.fmod(x, y), REALS, ROUNDED, integer_free=_quotient_overflows,
                integer=lambda m, x, y: x - y * _truncated_quotient(m, x, y), left_open={1: _integer_zero},
                differentiable=1),
    Elementwise("gcd", lambda m, x, y: m.gcd(x, y), INTEGERS, EXACT,
                left_open={0: _gcd_overflows, 1: _gcd_overflows}),
    Elementwise("lcm", lambda m, x, y: abs(x) // m.maximum(m.gcd(x, y), 1) * abs(y), INTEGERS, EXACT,
                left_open={0: _gcd_overflows, 1: _gcd_overflows}),
    Elementwise("power", lambda m, x, y: m.power(x, y), NUMBERS, opencl(16, float16=4),
                integer=_integer_power, left_open={1: _negative_integer}, scale=power_scale,
                free=power_is_free, landmarks=(-1, 1), derivatives=_POWER_DERIVATIVES),
    Elementwise("float_power", lambda m, x, y: m.power(x, y), [FLOAT64], opencl(16), landmarks=(-1, 1),
                differentiable=1, domain=(0.25, 2)),
    Elementwise("sqrt", lambda m, x: m.sqrt(x), INEXACT, SQRT, derivatives=[lambda m, x: 0.5 / m.sqrt(x)]),
    Elementwise("rsqrt", lambda m, x: 1 / m.sqrt(x), INEXACT, opencl(2, float16=1),
                derivatives=[lambda m, x: -0.5 / m.sqrt(x) / x]),
    Elementwise("cbrt", lambda m, x: m.cbrt(x), FLOATS,
                Budget(2, "OpenCL C; glibc's for float64", float64=4),
                derivatives=[lambda m, x: m.cbrt(x) / x / 3]),
    Elementwise("hypot", lambda m, x, y: m.hypot(x, y), FLOATS, opencl(4),
                derivatives=[lambda m, x, y: x / m.hypot(x, y), lambda m, x, y: y / m.hypot(x, y)]),
)
# fmt: on
