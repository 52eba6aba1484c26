"""Error, gamma and Bessel functions, and their relatives."""

import math
from typing import Any

import numpy as np

from opgauge.dtypes import FLOATS, Array
from opgauge.table.budgets import OTHER, opencl
from opgauge.table.record import Elementwise, Limit, always

_HARD = opencl(16, float16=4)
_GAMMA_POLES = (-1, -2, -3, -10)
_DIGAMMA_ZERO = 1.4616321449683623
# Engines take time in proportion to these operands, or to their roots.
_GAMMAINC_LIMIT = Limit(-4, 2**22)
_POLYGAMMA_LIMITS = {0: Limit(0, 8, whole=True), 1: Limit(-64, math.inf)}
_ZETA_LIMITS = {0: Limit(-4, 128), 1: Limit(-64, math.inf)}


def _is_pole(m: Any, x: Array) -> Any:
    """Which infinity or NaN stands at a pole, or at minus infinity, is a convention."""
    return (x <= 0) & (m.floor(x) == x)


def ndtr(m: Any, x: Array) -> Any:
    return m.erfc(-x / m.sqrt(2)) / 2


def normal_density(m: Any, x: Array) -> Any:
    return m.exp(-x * x / 2) / m.sqrt(2 * m.pi)


def normal_tail_scale(m: Any, result: Array, x: Array) -> Any:
    """The lower tail's condition number is x**2, and x / sqrt(2) in float32 or wider has two roundings.

    They move the result by up to 2 x**2 ULPs, which the budget spans at this magnitude.
    """
    return m.where((x < 0) & (result != 0), m.abs(result) * 2 * x * x / OTHER.float32, 0)


def _ndtri(m: Any, p: Array) -> Any:
    return -m.sqrt(2) * m.erfcinv(2 * p)


def _erf_slope(m: Any, x: Array) -> Any:
    return 2 / m.sqrt(m.pi) * m.exp(-x * x)


def _inverse_slope_scale(m: Any, slope: Array, x: Array) -> Any:
    """The slope is exp(y**2), so the result's own error comes back 2 y**2 times. The budget has the 2."""
    return m.minimum(m.abs(slope) * m.abs(m.log(m.abs(slope))), m.dtype.max)


def _gammaln_scale(m: Any, result: Array, x: Array) -> Any:
    """Near its zeros the result is a difference of terms of this size: 1, or those of the reflection."""
    return m.where(x < 0, m.maximum(m.gammaln(1 - x), 1), 1)


def _polygamma_scale(m: Any, result: Array, n: Array, x: Array) -> Any:
    """Terms of both signs meet below zero, and near digamma's zero."""
    terms = m.where(x < 0, m.gamma(n + 1) * m.power(2, n + 1), 0)
    return m.where(n == 0, _digamma_scale(m, result, x), terms)


def _digamma_scale(m: Any, result: Array, x: Array) -> Any:
    return m.maximum(m.log1p(m.abs(x)), 1)


def _trigamma(m: Any, x: Array) -> Any:
    right = m.polygamma(1, m.where(x < 0, 1 - x, x))
    return m.where(x < 0, (m.pi / m.sinpi(x)) ** 2 - right, right)


def _zeta_halves(m: Any, s: Array, q: Array) -> tuple[Any, Any]:
    """The sum of (k + q) ** -s over the positive bases, and of its magnitudes over the negative ones."""
    below = (q < 0) & m.isfinite(q)
    first = m.where(below, q - m.floor(q), q)
    nearest = m.where(below, m.ceil(q) - q, 1)
    negative = m.zeta(s, nearest) - m.zeta(s, m.where(below, 1 - q, 1))
    return m.where((q == math.inf) & (s > 1), 0, m.zeta(s, first)), m.where(below, negative, 0)


def _zeta(m: Any, s: Array, q: Array) -> Any:
    positive, negative = _zeta_halves(m, s, q)
    # Only a whole power of a negative base is real.
    sign = m.where(m.floor(s) == s, 1 - 2 * m.fmod(s, 2), math.nan)
    return m.where((q < 0) & (s != 1), positive + sign * negative, positive)


def _whole_powers_of_negatives(rng: np.random.Generator, count: int) -> list[Array]:
    """Below q = 0, zeta is real at whole s alone."""
    return [rng.integers(2, 13, count), -np.exp2(rng.uniform(-2, math.log2(-_ZETA_LIMITS[1].low), count))]


def _zeta_scale(m: Any, result: Array, s: Array, q: Array) -> Any:
    """For an odd power, the two halves cancel."""
    return m.where(q < 0, sum(_zeta_halves(m, s, q)), 0)


def _gamma_density(m: Any, a: Array, x: Array) -> Any:
    return m.exp((a - 1) * m.log(x) - x - m.gammaln(a))


def _gammainc_scale(m: Any, result: Array, a: Array, x: Array) -> Any:
    """How far one rounding of x, or of the result's logarithm, moves it."""
    moved = x * _gamma_density(m, a, x) + result * m.abs(m.log(result))
    return m.where(m.isfinite(moved), moved, 0)


def _incomplete_gamma(name: str, sign: int) -> Elementwise:
    return Elementwise(
        name,
        lambda m, a, x: getattr(m, name)(a, x),
        limits={0: _GAMMAINC_LIMIT, 1: _GAMMAINC_LIMIT},
        scale=_gammainc_scale,
        free=lambda m, a, x: (a <= 0) | m.isinf(a),
        free_sign=always,
        derivatives=[None, lambda m, a, x: sign * _gamma_density(m, a, x)],
    )


def _unscaled(m: Any, scaled: Array, x: Array) -> Any:
    return m.where(m.isinf(x), m.copysign(math.inf, scaled), scaled * m.exp(m.abs(x)))


def _logit(m: Any, p: Array) -> Any:
    return m.where(m.abs(p - 0.5) < 0.25, 2 * m.arctanh(2 * p - 1), m.log(p) - m.log1p(-p))


def _entr(m: Any, x: Array) -> Any:
    return m.where(x == 0, 0, m.where(x < 0, -math.inf, -x * m.log(x)))


# fmt: off
OPS = (
    Elementwise("erf", lambda m, x: m.erf(x), FLOATS, _HARD, derivatives=[_erf_slope], differentiable=2),
    Elementwise("erfc", lambda m, x: m.erfc(x), FLOATS, _HARD, is_coarse_in_float64=True,
                derivatives=[lambda m, x: -_erf_slope(m, x)]),
    Elementwise("erfinv", lambda m, x: m.erfinv(x), landmarks=(-1, 1), slope_scale=_inverse_slope_scale,
                derivatives=[lambda m, x: 1 / _erf_slope(m, m.erfinv(x))]),
    Elementwise("erfcinv", lambda m, x: m.erfcinv(x), landmarks=(1, 2), free_sign=always,
                slope_scale=_inverse_slope_scale,
                derivatives=[lambda m, x: -1 / _erf_slope(m, m.erfcinv(x))]),
    Elementwise("ndtr", ndtr, scale=normal_tail_scale, derivatives=[normal_density]),
    Elementwise("ndtri", _ndtri, landmarks=(0.5, 1), free_sign=always, slope_scale=_inverse_slope_scale,
                derivatives=[lambda m, p: 1 / normal_density(m, _ndtri(m, p))]),
    Elementwise("logit", _logit, landmarks=(0.5, 1), free_sign=always,
                derivatives=[lambda m, p: 1 / (p * (1 - p))]),
    Elementwise("entr", _entr, landmarks=[1], free_sign=always, derivatives=[lambda m, x: -1 - m.log(x)]),
    Elementwise("gamma", lambda m, x: m.gamma(x), FLOATS, _HARD, landmarks=_GAMMA_POLES, free=_is_pole,
                free_sign=always,
                slope_scale=lambda m, slope, x: m.abs(m.gamma(x)) * _digamma_scale(m, slope, x),
                derivatives=[lambda m, x: m.gamma(x) * m.digamma(x)]),
    Elementwise("gammaln", lambda m, x: m.gammaln(x), landmarks=(1, 2, *_GAMMA_POLES), scale=_gammaln_scale,
                free=lambda m, x: x == -math.inf, free_sign=always, slope_scale=_digamma_scale,
                derivatives=[lambda m, x: m.digamma(x)]),
    Elementwise("digamma", lambda m, x: m.digamma(x), landmarks=(_DIGAMMA_ZERO, *_GAMMA_POLES),
                scale=_digamma_scale, free=_is_pole, is_coarse_in_float64=True,
                derivatives=[_trigamma], gradient_limits={0: _POLYGAMMA_LIMITS[1]}),
    Elementwise("polygamma", lambda m, n, x: m.polygamma(n, x), limits=_POLYGAMMA_LIMITS,
                is_coarse_in_float64=True,
                landmarks=_GAMMA_POLES, scale=_polygamma_scale, free=lambda m, n, x: _is_pole(m, x),
                free_sign=always, slope_scale=lambda m, slope, n, x: _polygamma_scale(m, slope, n + 1, x),
                derivatives=[None, lambda m, n, x: m.polygamma(n + 1, x)]),
    Elementwise("zeta", _zeta, limits=_ZETA_LIMITS, landmarks=[1], free_sign=always, scale=_zeta_scale,
                joint_families={"whole_power": _whole_powers_of_negatives},
                free=lambda m, s, q: _is_pole(m, q) | m.isinf(s) | ((s == 1) & ~m.isfinite(q)),
                slope_scale=lambda m, slope, s, q: s * _zeta_scale(m, slope, s + 1, q),
                derivatives=[None, lambda m, s, q: -s * _zeta(m, s + 1, q)]),
    _incomplete_gamma("gammainc", 1),
    _incomplete_gamma("gammaincc", -1),
    # SciPy and NumPy give NaN at infinity, where the limit is infinite.
    Elementwise("i0", lambda m, x: _unscaled(m, m.i0e(x), x), free=lambda m, x: m.isinf(x),
                derivatives=[lambda m, x: _unscaled(m, m.i1e(x), x)]),
    Elementwise("i1", lambda m, x: _unscaled(m, m.i1e(x), x), free=lambda m, x: m.isinf(x), free_sign=always,
                differentiable=1),
    Elementwise("i0e", lambda m, x: m.i0e(x), differentiable=1),
    Elementwise("i1e", lambda m, x: m.i1e(x), free_sign=always, differentiable=1),
)
# fmt: on
