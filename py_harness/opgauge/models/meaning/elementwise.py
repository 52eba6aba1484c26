"""Elementwise ops. Floats follow the op table's records; integers follow StableHLO's own text."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opgauge.dtypes import Array, DType
from opgauge.models.meaning.outcomes import Outcome, narrow, on_grid, wide
from opgauge.models.steps import Step
from opgauge.numerics.fast import FastMath
from opgauge.numerics.rounding import join_parts
from opgauge.table.record import Due, Op
from opgauge.table.registry import OPS
from opgauge.table.representation import out_of_range

_SAME_NAME = """
    abs add cbrt ceil conj cosh digamma divide erf erfc exp2 floor imag log log2 maximum minimum multiply
    polygamma power real rsqrt sign sinh sqrt square subtract tan tanh zeta
"""
_OTHER_NAME = """
    acos=arccos acosh=arccosh asin=arcsin asinh=arcsinh atan=arctan atan2=arctan2 atanh=arctanh bessel_i1e=i1e
    cosine=cos erf_inv=erfinv exponential=exp exponential_minus_one=expm1 is_finite=isfinite is_inf=isinf
    is_neg_inf=isneginf is_pos_inf=isposinf lgamma=gammaln log_plus_one=log1p logistic=expit negate=negative
    next_after=nextafter remainder=fmod round_nearest_even=rint sine=sin
"""
TABLE_NAMES = {name: name for name in _SAME_NAME.split()} | dict(
    pair.split("=") for pair in _OTHER_NAME.split()
)


def _unsigned(x: Array) -> Array:
    return x.astype(f"u{x.itemsize}")


def _divide(x: Array, y: Array, rest: bool) -> Due:
    is_open = (y == 0) | ((x == np.iinfo(x.dtype).min) & (y.astype(np.int64) == -1) & (x < 0))
    y = np.where(is_open, 1, y)
    remainder = np.fmod(x, y)
    return Due(remainder if rest else (x - remainder) // y, 0, free=is_open)


def _power(x: Array, y: Array) -> Array:
    """A negative power of anything but 1 and -1 is zero."""
    return np.where((y < 0) & (np.abs(x) != 1), 0, x ** np.where(y < 0, y & 1, y))


def _leading_zeros(x: Array) -> Array:
    smeared = _unsigned(x)
    for shift in (1, 2, 4, 8, 16, 32):
        smeared = smeared | smeared >> shift
    return np.asarray(np.bitwise_count(~smeared))


def _shift_right_arithmetic(x: Array, y: Array) -> Array:
    signed = f"i{x.itemsize}"
    return np.asarray(x.astype(signed) >> np.minimum(_unsigned(y), 8 * x.itemsize - 1).astype(signed))


# NumPy shifts an unsigned number out altogether when the count is too large, as XLA does.
_ON_INTEGERS: dict[str, Callable[..., Any]] = {
    "abs": np.abs,
    "add": np.add,
    "and": np.bitwise_and,
    "count_leading_zeros": _leading_zeros,
    "divide": lambda x, y: _divide(x, y, rest=False),
    "maximum": np.maximum,
    "minimum": np.minimum,
    "mulhi": lambda x, y: np.asarray(x.astype(object) * y.astype(object) >> 8 * x.itemsize, object),
    "multiply": np.multiply,
    "negate": np.negative,
    "not": np.invert,
    "or": np.bitwise_or,
    "popcnt": lambda x: np.bitwise_count(_unsigned(x)),
    "power": _power,
    "remainder": lambda x, y: _divide(x, y, rest=True),
    "shift_left": lambda x, y: _unsigned(x) << _unsigned(y),
    "shift_right_arithmetic": _shift_right_arithmetic,
    "shift_right_logical": lambda x, y: _unsigned(x) >> _unsigned(y),
    "sign": np.sign,
    "square": np.square,
    "subtract": np.subtract,
    "xor": np.bitwise_xor,
}
_COMPARISONS = {
    "EQ": "equal",
    "NE": "not_equal",
    "LT": "less",
    "LE": "less_equal",
    "GT": "greater",
    "GE": "greater_equal",
}


def total_order(x: Array) -> Array:
    """Integers that rank as IEEE 754's total order ranks the floats."""
    if x.dtype.kind != "f":
        return x
    bits = np.array(x).view(np.int64)
    return np.where(bits < 0, bits ^ np.iinfo(np.int64).max, bits)


def _compare(step: Step, x: Array, y: Array) -> Outcome:
    if step.attributes.get("compare_type") == "TOTALORDER":
        x, y = total_order(x), total_order(y)
    return np.asarray(getattr(np, _COMPARISONS[step.attributes["comparison_direction"]])(x, y))


def _convert(step: Step, x: Array) -> Outcome:
    target = step.types[0].dtype
    if target.kind == "bool":
        return np.asarray(x != 0)
    x = x if target.is_complex else x.real
    if target.is_inexact:
        value = x.astype(np.complex128 if target.is_complex else np.float64, copy=False)
        source = step.dtype
        if source.is_inexact and source.precision <= target.precision and source.max <= target.max:
            return value
        # float64 has rounded a 64-bit integer once already.
        return Due(
            value, 1 if source.is_integer and source.bits == 64 and np.any(np.abs(value) > 2**53) else 0.5
        )
    if not step.dtype.is_inexact:
        return x.astype(target.numpy)
    is_open = out_of_range(FastMath(step.dtype), x, dtype=target)
    return Due(np.where(is_open, 0, x).astype(target.numpy), 0, free=is_open)


def _round_half_away(step: Step, x: Array) -> Outcome:
    whole = np.trunc(x)
    return np.where(np.abs(x - whole) >= 0.5, whole + np.sign(x), whole)


def _reduce_precision(step: Step, x: Array) -> Outcome:
    """The narrower format has no subnormals."""
    dtype, x = step.dtype, on_grid(x, step.dtype)
    digits, bias = step.attributes["mantissa_bits"] + 1, 2 ** (step.attributes["exponent_bits"] - 1) - 1
    if digits < dtype.precision:
        exponent = np.frexp(np.maximum(np.abs(x), dtype.tiny))[1]
        x = np.ldexp(np.rint(np.ldexp(x, digits - exponent)), exponent - digits)
    if 1 - bias > np.log2(dtype.tiny):
        x = np.where(
            np.abs(x) >= 2.0 ** (bias + 1), x * np.inf, np.where(np.abs(x) < 2.0 ** (1 - bias), x * 0, x)
        )
    return on_grid(np.asarray(x), dtype)


def _bitcast(step: Step, x: Array) -> Outcome:
    """The sign and payload of a NaN are open, unless it is only being renamed."""
    (result,), source = step.types, step.dtype
    bits = np.ascontiguousarray(narrow(x, source)).reshape(-1).view(result.dtype.numpy)
    shape = x.shape if result.dtype.bits == source.bits else result.shape
    is_nan = np.isnan(x) if source.is_inexact and result.dtype != source else np.False_
    if not is_nan.any():
        return wide(bits.reshape(shape))  # type: ignore[no-any-return]
    free = np.repeat(is_nan, source.bits).reshape(*shape, -1).any(-1)
    return Due(wide(bits.reshape(shape)), 0, free=free)


_OWN_RULES: dict[str, Callable[..., Outcome]] = {
    "bitcast_convert": _bitcast,
    "clamp": lambda step, low, x, high: np.minimum(np.maximum(x, low), high),
    "compare": _compare,
    "complex": lambda step, x, y: join_parts(x, y),
    "convert": _convert,
    # An engine may round the product.
    "fma": lambda step, x, y, z: Due(x * y + z, 1.5, np.abs(x * y)),
    "reduce_precision": _reduce_precision,
    "round_nearest_afz": _round_half_away,
    "select": lambda step, condition, x, y: np.asarray(np.where(condition, x, y)),
}


def record_of(step: Step) -> Op | None:
    """The op table's record that gives the step's rule."""
    record = OPS.get(TABLE_NAMES.get(step.meaning, "")) if step.meaning not in _OWN_RULES else None
    return record if record and step.dtype.is_inexact and step.dtype in record.dtypes else None


def table_name(step: Step) -> str:
    """What the op table, and so an expectation, calls it."""
    if step.meaning == "compare":
        return _COMPARISONS[step.attributes["comparison_direction"]]
    others = {"convert": "astype", "select": "where", "clamp": "clip"}
    return others.get(step.meaning) or TABLE_NAMES.get(step.meaning, step.meaning)


def is_elementwise(step: Step) -> bool:
    if step.meaning in _OWN_RULES:
        return not (step.meaning == "clamp" and step.dtype.is_complex)
    is_integral = step.meaning in _ON_INTEGERS and not step.dtype.is_inexact
    return is_integral or (step.meaning in TABLE_NAMES and record_of(step) is not None)


def _on_integers(name: str, dtype: DType, operands: Any) -> Outcome:
    result = _ON_INTEGERS[name](*operands)
    if isinstance(result, Due):
        return Due(np.asarray(result.value).astype(dtype.numpy), 0, free=result.free)
    return np.asarray(result).astype(dtype.numpy, copy=False)


def elementwise(step: Step, *operands: Array) -> Outcome:
    if step.meaning in _OWN_RULES:
        return _OWN_RULES[step.meaning](step, *operands)
    if (record := record_of(step)) is None:
        return _on_integers(step.meaning, step.dtype, operands)
    if step.meaning == "next_after":
        operands = tuple(on_grid(each, step.dtype) for each in operands)
    (due,) = record.due(FastMath(step.dtype), operands, {})
    return due
