"""Faults of the sorts that real kernels have. A kernel gets the right result `r`, then the operands."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import ml_dtypes
import numpy as np
import scipy.special

from opgauge.cases.call import Call
from opgauge.dtypes import Array
from opgauge.program import Constant


def _plain(call: Call) -> bool:
    return not call.nodes[-1].op.is_transform


def _is_gradient(mode: str, call: Call) -> bool:
    node = call.nodes[-1]
    return node.op.name == mode and node.attributes["operand"] == 0 and _plain(node.attributes["body"])


_reverse, _forward = partial(_is_gradient, "reverse"), partial(_is_gradient, "forward")


def _constant_second(call: Call) -> bool:
    return len(call.operands) > 1 and isinstance(call.operands[1], Constant)


@dataclass(frozen=True)
class Fault:
    name: str
    op: str
    dtype: str
    kernel: Callable[..., Any]
    applies: Callable[[Call], bool] = _plain


def _off_by(ulps: int, r: Array) -> Any:
    return np.where(np.isfinite(r), r + ulps * np.spacing(r), r)


def _last_element(lengths: Callable[[int], bool]) -> Callable[..., Any]:
    def kernel(r: Array, *operands: Array) -> Any:
        wrong = np.array(r)
        if wrong.ndim and wrong.size and lengths(wrong.shape[-1]):
            wrong[..., -1] = 0
        return wrong

    return kernel


def _in_tail(r: Array, scalar: Array) -> Any:
    """A vector loop of 16 lanes, whose remainder runs other code."""
    length = r.shape[-1] if r.ndim else 1
    return np.where((np.arange(length) >= length // 16 * 16) & (length > 16), scalar, r).reshape(r.shape)


def _truncated(wide: Array) -> Any:
    return (np.asarray(wide, np.float32).view(np.uint32) & np.uint32(0xFFFF0000)).view(np.float32)


def _swapped_axes(r: Array, x: Array, y: Array) -> Any:
    return r.T.reshape(r.shape) if x.shape != y.shape else r


def _in_order(x: Array, axis: int) -> Any:
    return np.cumsum(x, axis, dtype=x.dtype).take(-1, axis) if x.shape[axis] else x.sum(axis)


def _one_pass_variance(r: Array, x: Array, axis: int) -> Any:
    return np.where(np.isfinite(r), (x * x).mean(axis) - x.mean(axis) ** 2, r)


def _bfloat16(x: Array) -> Any:
    return x.astype(ml_dtypes.bfloat16).astype(np.float32)


def _to(name: str, convert: Callable[[Array], Any]) -> Callable[..., Any]:
    return lambda r, x, dtype: convert(x) if dtype.name == name else r


def _textbook_divide(r: Array, x: Array, y: Array) -> Any:
    return np.where(np.isfinite(r), x * np.conj(y) / (y.real * y.real + y.imag * y.imag), r)


def _zero_where(is_hit: Callable[..., Any]) -> Callable[..., Any]:
    """`is_hit` takes the result, the operands and the attributes."""
    return lambda r, *operands, **attributes: np.where(is_hit(r, *operands, **attributes), 0, r)


def _is_last(r: Array, axis: int) -> Any:
    return np.indices(r.shape)[axis] == r.shape[axis] - 1


def _last_update_wins(r: Array, x: Array, starts: Array, updates: Array, mode: str = "in_range") -> Any:
    if mode != "in_range":
        return r
    wrong = np.array(x)
    wrong[tuple(starts.T)] += updates
    return wrong


# fmt: off
FAULTS = (
    Fault("exp 8 ULP off", "exp", "float32", lambda r, x: _off_by(8, r)),
    Fault("exp 8 ULP off in float64", "exp", "float64", lambda r, x: _off_by(8, r)),
    Fault("log off in one range of exponents", "log", "float32",
          lambda r, x: np.where((x >= 2.0**40) & (x < 2.0**41), _off_by(64, r), r)),
    Fault("sqrt off in one range of exponents", "sqrt", "float64",
          lambda r, x: np.where((x >= 2.0**-701) & (x < 2.0**-697), _off_by(2, r), r)),
    Fault("tanh NaN above 20", "tanh", "float32", lambda r, x: np.where(x > 20, np.nan, r)),
    Fault("negative as 0 - x", "negative", "float32", lambda r, x: 0 - x),
    Fault("ceil loses the sign of zero", "ceil", "float32", lambda r, x: r + 0),
    Fault("maximum drops NaN", "maximum", "float32", lambda r, x, y: np.fmax(x, y)),
    Fault("minimum drops NaN on one side", "minimum", "float16", lambda r, x, y: np.where(x < y, x, y)),
    Fault("wrong last element past a vector", "add", "float32",
          _last_element(lambda n: n > 16 and n % 16 == 1)),
    Fault("wrong last element of long tails", "abs", "int16", _last_element(lambda n: n % 32 == 31)),
    Fault("wrong last element of large arrays", "exp", "float32", _last_element(lambda n: n > 2**15)),
    Fault("floor_divide at INT_MIN", "floor_divide", "int32",
          lambda r, x, y: np.where((x == -2**31) & (y > 1), -r, r)),
    Fault("log1p as log(1 + x)", "log1p", "float32", lambda r, x: np.log(1 + x)),
    Fault("expm1 as exp(x) - 1", "expm1", "float64", lambda r, x: np.exp(x) - 1),
    Fault("sin wrong for huge arguments", "sin", "float32",
          lambda r, x: np.where(abs(x) > 1e9, np.sin(np.fmod(x.astype(float), 2 * np.pi)), r)),
    Fault("tan with a short pi", "tan", "float32",
          lambda r, x: np.tan(np.fmod(x.astype(float), 3.14159265358))),
    Fault("bfloat16 multiply truncates", "multiply", "bfloat16",
          lambda r, x, y: _truncated(x.astype(np.float32) * y.astype(np.float32))),
    Fault("wrong side of sqrt's cut", "sqrt", "complex64",
          lambda r, x: np.where((x.imag == 0) & np.signbit(x.imag), np.conj(r), r)),
    Fault("wrong side of log's cut in the tail", "log", "complex64",
          lambda r, x: _in_tail(r, np.where(x.imag == 0, r.real + 1j * abs(r.imag), r))),
    Fault("complex abs overflows", "abs", "complex64", lambda r, x: np.sqrt(x.real**2 + x.imag**2)),
    Fault("complex divide overflows", "divide", "complex128", _textbook_divide),
    Fault("round ties away from zero", "round", "float32",
          lambda r, x: np.where(abs(x - np.trunc(x)) == 0.5, x + np.copysign(0.5, x), r)),
    Fault("rint as floor(x + 0.5) below a half", "rint", "float64",
          lambda r, x: np.where((x > 0) & (x < 0.5), np.floor(x + 0.5), r)),
    Fault("int64 add through float64", "add", "int64",
          lambda r, x, y: np.where(abs(r) < 2**62, r.astype(float).astype(np.int64), r)),
    Fault("int32 equal through float32", "equal", "int32", lambda r, x, y: np.float32(x) == np.float32(y)),
    Fault("swapped broadcast axis", "subtract", "float32", _swapped_axes),
    Fault("tanh gradient as 1 - y * y", "tanh", "float32",
          lambda r, x, s: s * (1 - np.tanh(x) ** 2), _reverse),
    Fault("log gradient with the wrong sign below 1e-6", "log", "float32",
          lambda r, x, s: np.where(x < 1e-6, -r, r), _reverse),
    Fault("hypot gradient overflows", "hypot", "float32",
          lambda r, x, y, s: s * x / np.sqrt(x * x + y * y), _forward),
    Fault("xlogy gradient 0 at x = 0", "xlogy", "float64",
          lambda r, x, y, s: np.where(x == 0, 0, r), _reverse),
    Fault("complex gradient conjugated", "exp", "complex64", lambda r, x, s: np.conj(r), _reverse),
    Fault("float64 sin computed in float32", "sin", "float64", lambda r, x: np.float32(r)),
    Fault("divide by a constant as a product", "divide", "float64",
          lambda r, x, y: x * (1 / y), _constant_second),
    Fault("x * 0 folded to 0", "multiply", "float32",
          lambda r, x, y: np.where(y == 0, 0, r), _constant_second),
    Fault("x + 0 folded to x", "add", "float32", lambda r, x, y: np.where(y == 0, x, r), _constant_second),
    Fault("x ** 0.5 as sqrt", "power", "float32",
          lambda r, x, y: np.where(y == 0.5, np.sqrt(x), r), _constant_second),
    Fault("x / x folded to 1", "divide_by_self", "float32", lambda r, x: np.ones_like(r)),
    Fault("log(pow) as y log |x|", "log_of_power", "float32",
          lambda r, x, y: np.where(x < 0, y * np.log(-x), r)),
    Fault("sqrt(square) as x", "sqrt_of_square", "float64", lambda r, x: x),
    Fault("power keeps six exponent bits", "power", "int64", lambda r, x, y: x ** (y & 63)),
    Fault("power of a negative base is NaN for large exponents", "power", "float32",
          lambda r, x, y: np.where((x < 0) & (abs(y) > 2**24), np.nan, r)),
    Fault("remainder's zero takes the dividend's sign", "remainder", "float32",
          lambda r, x, y: np.where(r == 0, np.copysign(0, x), r)),
    Fault("fmod by way of the quotient", "fmod", "float64",
          lambda r, x, y: np.where(np.isfinite(x / y * y) & (r != 0), x - np.trunc(x / y) * y, r)),
    Fault("unsigned compared as signed", "less", "uint32",
          lambda r, x, y: x.astype(np.int32) < y.astype(np.int32)),
    Fault("less_equal as not greater", "less_equal", "float32", lambda r, x, y: ~(x > y)),
    Fault("right shift fills with zeros", "right_shift", "int16",
          lambda r, x, y: x.astype("u2") >> y.astype("u2")),
    Fault("add saturates", "add", "int8", lambda r, x, y: np.clip(x.astype(int) + y, -128, 127)),
    Fault("hypot underflows", "hypot", "float64", lambda r, x, y: np.where(r < 1, np.sqrt(x * x + y * y), r)),
    Fault("sinh overflows early", "sinh", "float32", lambda r, x: np.where(abs(x) > 88.73, x * np.inf, r)),
    Fault("arcsinh overflows", "arcsinh", "float32", lambda r, x: np.where(np.isinf(x * x), x * np.inf, r)),
    Fault("arctan2 ignores the sign of zero", "arctan2", "float32",
          lambda r, y, x: np.where(y == 0, abs(r), r)),
    Fault("erfc as 1 - erf", "erfc", "float32", lambda r, x: 1 - scipy.special.erf(x)),
    Fault("softplus overflows", "softplus", "float32", lambda r, x: np.where(np.isinf(np.exp(x)), np.inf, r)),
    Fault("relu turns NaN into 0", "relu", "float32", lambda r, x: np.where(x > 0, x, 0)),
    Fault("one wrong float16 input", "exp", "float16", lambda r, x: np.where(x == np.float16(0.2115), 1, r)),
    Fault("subnormals flushed without saying so", "multiply", "float32",
          lambda r, x, y: r * (abs(r) >= 2.0**-126)),
    Fault("conversion rounds twice", "astype", "float64", _to("float16", np.float32)),
    Fault("conversion to bfloat16 truncates", "astype", "float32", _to("bfloat16", _truncated)),
    Fault("uint64 converted as signed", "astype", "uint64", _to("float64", lambda x: x.astype(np.int64))),
    Fault("float16 accumulator stalls", "sum", "float16", lambda r, x, axis: _in_order(x, axis)),
    Fault("max starts from the lowest finite value", "max", "float32",
          lambda r, x, axis: np.maximum(r, np.finfo(np.float32).min)),
    Fault("max skips NaN in first place", "max", "float64",
          lambda r, x, axis: np.where(np.isnan(x.take(0, axis)), np.fmax.reduce(x, axis), r)),
    Fault("argmax names the last of equals", "argmax", "int32",
          lambda r, x, axis: x.shape[axis] - 1 - np.flip(x, axis).argmax(axis)),
    Fault("variance in one pass", "var", "float32", _one_pass_variance),
    Fault("softmax without the shift", "softmax", "float32",
          lambda r, x, axis: np.exp(x) / np.exp(x).sum(axis, keepdims=True)),
    Fault("sort orders negative floats by their bits", "sort", "float32",
          lambda r, x, axis: np.sort(x.view(np.int32), axis).view(np.float32)),
    Fault("pad loses a fill of -0", "pad", "float32", lambda r, x, *fill, pad_width: r + 0 if fill else r),
    Fault("where by arithmetic", "where", "float32", lambda r, c, x, y: c * x + ~c * y),
    Fault("matmul at bfloat16 precision", "matmul", "float32", lambda r, x, y: _bfloat16(x) @ _bfloat16(y)),
    # Faults of size.
    Fault("matmul gives zeros from 20 rows up", "matmul", "float32",
          _zero_where(lambda r, x, y: x.ndim > 1 and x.shape[-2] >= 20)),
    Fault("matmul drops the term past a tile of 64", "matmul", "float32",
          lambda r, x, y: x[..., :-1] @ y[..., :-1,
                                          :] if y.ndim > 1 and x.shape[-1] % 64 == 1 < x.shape[-1] else r),
    Fault("min drops a NaN in a long vector", "min", "float32",
          lambda r, x, axis: np.fmin.reduce(x, axis) if x.size >= 4096 else r),
    Fault("transpose loses the edge of a large array", "transpose", "float32",
          _zero_where(lambda r, x, axes: r.ndim == 2 and r.shape[-1] > 256 and _is_last(r, -1))),
    Fault("take cuts indices to 8 bits", "take", "float32",
          lambda r, x, at, axis, mode="in_range": x.take(at % 256, axis) if mode == "in_range" else r),
    Fault("fft wrong at long odd lengths", "fft", "complex64",
          lambda r, x, count: np.conj(r) if x.shape[-1] > 100 and x.shape[-1] % 2 else r),
    # Faults of structure.
    Fault("dilated convolution loses its last row", "conv", "float32",
          _zero_where(lambda r, x, kernel, kernel_dilation=(1,), **others:
                      max(kernel_dilation) > 1 and _is_last(r, 1))),
    Fault("max_pool pads with zero", "max_pool", "float32",
          lambda r, x, padding, **others: r if padding == "VALID" else np.where(_is_last(r, 1),
                                                                                np.maximum(r, 0), r)),
    Fault("scatter_add keeps one of repeated updates", "scatter_add", "int32", _last_update_wins),
    Fault("dynamic_slice does not clamp", "dynamic_slice", "int32",
          _zero_where(lambda r, x, starts, sizes, mode=None: (starts + sizes > x.shape).any())),
    Fault("qr loses a tiny matrix", "qr", "float32", _zero_where(lambda r, a: abs(a).max() < 1e-20)),
    Fault("while_loop runs once where it must not", "while_loop", "int32",
          lambda r, x, y, start, stop, step, body: r + y if start >= stop else r),
)
# fmt: on
