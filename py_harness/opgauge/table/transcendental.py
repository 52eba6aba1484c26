"""Exponentials, logarithms, and the circular and hyperbolic functions."""

from typing import Any

from opgauge.dtypes import FLOATS, INEXACT, Array
from opgauge.table.budgets import OTHER, opencl
from opgauge.table.record import Elementwise, Formula, always

_UNIT = (-1, 1)
# OpenCL C has no complex functions. These are the natural ones with a factor, so they count as others.
_OTHER_BASE = opencl(3, complex=OTHER.float32)


def _log_of_sum(name: str, base_log: Formula) -> Elementwise:
    def weight(m: Any, x: Array, y: Array) -> Any:
        return 1 / (1 + m.exp((y - x) * base_log(m)))

    def formula(m: Any, x: Array, y: Array) -> Any:
        gap = m.where(x == y, 0, -m.abs(x - y))
        return m.maximum(x, y) + m.log1p(m.exp(gap * base_log(m))) / base_log(m)

    def scale(m: Any, result: Array, x: Array, y: Array) -> Any:
        # Each operand's own rounding reaches the result, by its weight, even where the result is near 0.
        return m.where(m.isinf(x) | m.isinf(y), 0, m.abs(x) * weight(m, x, y) + m.abs(y) * weight(m, y, x))

    derivatives = [weight, lambda m, x, y: weight(m, y, x)]
    return Elementwise(name, formula, FLOATS, scale=scale, free_sign=always, derivatives=derivatives)


def _times_logarithm(name: str, logarithm: Formula, shift: int) -> Elementwise:
    return Elementwise(
        name,
        lambda m, x, y: m.where(x == 0, 0, x * logarithm(m, y)),
        INEXACT,
        landmarks=(1 - shift, -shift),
        free=lambda m, x, y: (x == 0) & m.isnan(y),
        free_sign=lambda m, x, y: x == 0,
        derivatives=[
            lambda m, x, y: logarithm(m, y),
            lambda m, x, y: x / (y + shift) + 0 * logarithm(m, y),
        ],
    )


def _arcsin_slope(m: Any, x: Array) -> Any:
    return 1 / (m.sqrt(1 - x) * m.sqrt(1 + x))


def _arcsinh_slope(m: Any, x: Array) -> Any:
    return _arcsin_slope(m, 1j * x) if m.dtype.is_complex else 1 / m.hypot(x, 1)


def _arctan_slope(m: Any, x: Array) -> Any:
    return 1 / ((x + 1j) * (x - 1j)) if m.dtype.is_complex else 1 / (1 + x * x)


def _sech_squared(m: Any, x: Array) -> Any:
    decay = m.exp(m.where(m.real(x) > 0, -2 * x, 2 * x))
    return 4 * decay / (1 + decay) / (1 + decay)


def _sec_squared(m: Any, x: Array) -> Any:
    return _sech_squared(m, 1j * x) if m.dtype.is_complex else 1 / m.cos(x) ** 2


def _off_the_cut(m: Any, y: Array, x: Array) -> Any:
    return m.where((y == 0) & (x <= 0), float("nan"), 1 / (x * x + y * y))


def _exp2_scale(m: Any, result: Array, x: Array) -> Any:
    # Complex 2 ** x is a complex power, with its conditioning.
    return m.abs(result) * m.maximum(m.abs(x), 1) if m.dtype.is_complex else 0


# fmt: off
OPS = (
    Elementwise("exp", lambda m, x: m.exp(x), INEXACT, opencl(3), derivatives=[lambda m, x: m.exp(x)]),
    Elementwise("exp2", lambda m, x: m.exp2(x), INEXACT, _OTHER_BASE, scale=_exp2_scale,
                free=lambda m, x: m.dtype.is_complex and m.abs(x) * 16 * m.dtype.eps > 1,
                derivatives=[lambda m, x: m.exp2(x) * m.log(2)]),
    Elementwise("expm1", lambda m, x: m.expm1(x), INEXACT, opencl(3), derivatives=[lambda m, x: m.exp(x)],
                differentiable=2),
    Elementwise("log", lambda m, x: m.log(x), INEXACT, opencl(3), landmarks=[1],
                derivatives=[lambda m, x: 1 / x]),
    Elementwise("log2", lambda m, x: m.log2(x), INEXACT, _OTHER_BASE, landmarks=[1],
                derivatives=[lambda m, x: 1 / x / m.log(2)]),
    Elementwise("log10", lambda m, x: m.log10(x), INEXACT, _OTHER_BASE, landmarks=[1],
                derivatives=[lambda m, x: 1 / x / m.log(10)]),
    Elementwise("log1p", lambda m, x: m.log1p(x), INEXACT, opencl(2), landmarks=[-1],
                derivatives=[lambda m, x: 1 / (1 + x)]),
    _log_of_sum("logaddexp", lambda m: 1),
    _log_of_sum("logaddexp2", lambda m: m.log(2)),
    _times_logarithm("xlogy", lambda m, y: m.log(y), shift=0),
    _times_logarithm("xlog1py", lambda m, y: m.log1p(y), shift=1),
    Elementwise("sin", lambda m, x: m.sin(x), INEXACT, opencl(4), periodic=True,
                derivatives=[lambda m, x: m.cos(x)], differentiable=2),
    Elementwise("cos", lambda m, x: m.cos(x), INEXACT, opencl(4), periodic=True,
                derivatives=[lambda m, x: -m.sin(x)]),
    Elementwise("tan", lambda m, x: m.tan(x), INEXACT, opencl(5, float16=2.5), periodic=True,
                derivatives=[_sec_squared]),
    # Near its zeros sinc is as uncertain as pi x, so the error is measured against 1.
    Elementwise("sinc", lambda m, x: m.where(x == 0, 1, m.sinpi(x) / x / m.pi), FLOATS, landmarks=(-1, 1, 2),
                scale=lambda m, result, x: 1, free=lambda m, x: m.isinf(x), free_sign=always,
                differentiable=1),
    Elementwise("arcsin", lambda m, x: m.arcsin(x), INEXACT, opencl(4), landmarks=_UNIT,
                derivatives=[_arcsin_slope]),
    Elementwise("arccos", lambda m, x: m.arccos(x), INEXACT, opencl(4), landmarks=_UNIT,
                derivatives=[lambda m, x: -_arcsin_slope(m, x)]),
    Elementwise("arctan", lambda m, x: m.arctan(x), INEXACT, opencl(5), derivatives=[_arctan_slope]),
    Elementwise("arctan2", lambda m, y, x: m.arctan2(y, x), FLOATS, opencl(6),
                derivatives=[lambda m, y, x: x * _off_the_cut(m, y, x),
                             lambda m, y, x: -y * _off_the_cut(m, y, x)]),
    Elementwise("sinh", lambda m, x: m.sinh(x), INEXACT, opencl(4), derivatives=[lambda m, x: m.cosh(x)]),
    Elementwise("cosh", lambda m, x: m.cosh(x), INEXACT, opencl(4), derivatives=[lambda m, x: m.sinh(x)]),
    Elementwise("tanh", lambda m, x: m.tanh(x), INEXACT, opencl(5), derivatives=[_sech_squared],
                differentiable=2),
    Elementwise("arcsinh", lambda m, x: m.arcsinh(x), INEXACT, opencl(4), derivatives=[_arcsinh_slope]),
    Elementwise("arccosh", lambda m, x: m.arccosh(x), INEXACT, opencl(4), landmarks=_UNIT,
                derivatives=[lambda m, x: 1 / (m.sqrt(x - 1) * m.sqrt(x + 1))]),
    Elementwise("arctanh", lambda m, x: m.arctanh(x), INEXACT, opencl(5), landmarks=_UNIT,
                derivatives=[lambda m, x: 1 / ((1 - x) * (1 + x))]),
    Elementwise("deg2rad", lambda m, x: x * (m.pi / 180), FLOATS, opencl(2), differentiable=1),
    Elementwise("rad2deg", lambda m, x: x * (180 / m.pi), FLOATS, opencl(2), differentiable=1),
)
# fmt: on
