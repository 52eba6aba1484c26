"""Activation functions. No standard fixes the sign of their zeros."""

import math
from functools import partial
from typing import Any

from opgauge.dtypes import FLOATS, INEXACT, REALS, Array
from opgauge.table.budgets import EXACT
from opgauge.table.record import Elementwise, always
from opgauge.table.special import ndtr, normal_density, normal_tail_scale

LEAKY_SLOPE = 0.25
_SELU_ALPHA = 1.6732632423543772
_SELU_SCALE = 1.0507009873554805

_activation = partial(Elementwise, free_sign=always)


def _expit(m: Any, x: Array) -> Any:
    left = m.real(x) < 0
    decay = m.exp(m.where(left, x, -x))
    return m.where(left, decay, 1) / (1 + decay)


def _expit_scale(m: Any, result: Array, x: Array) -> Any:
    # Near a complex pole, 1 + exp(-x) cancels.
    return m.abs(result * (1 - result)) if m.dtype.is_complex else 0


def _softplus(m: Any, x: Array) -> Any:
    return m.maximum(x, 0) + m.log1p(m.exp(-m.abs(x)))


def _kinked(m: Any, x: Array, left: Any, right: Any) -> Any:
    return m.where(x == 0, math.nan, m.where(x < 0, left, right))


def _infinite(m: Any, x: Array) -> Any:
    """The definition reads infinity times zero, or over infinity."""
    return m.isinf(x)


def _minus_infinity(m: Any, x: Array) -> Any:
    return x == -math.inf


# fmt: off
OPS = (
    _activation("relu", lambda m, x: m.maximum(x, 0), REALS, EXACT, native=True,
                derivatives=[lambda m, x: _kinked(m, x, 0.0, 1.0)]),
    _activation("relu6", lambda m, x: m.minimum(m.maximum(x, 0), 6), FLOATS, EXACT, native=True,
                landmarks=[6], derivatives=[lambda m, x: _kinked(m, x, 0.0, _kinked(m, x - 6, 1.0, 0.0))]),
    _activation("leaky_relu", lambda m, x: m.where(x < 0, LEAKY_SLOPE * x, x),
                derivatives=[lambda m, x: _kinked(m, x, LEAKY_SLOPE, 1.0)]),
    _activation("elu", lambda m, x: m.where(x > 0, x, m.expm1(x)),
                derivatives=[lambda m, x: m.exp(m.minimum(x, 0))]),
    _activation("selu", lambda m, x: _SELU_SCALE * m.where(x > 0, x, _SELU_ALPHA * m.expm1(x)),
                derivatives=[lambda m, x: _SELU_SCALE * _kinked(m, x, _SELU_ALPHA * m.exp(x), 1.0)]),
    _activation("expit", _expit, INEXACT, scale=_expit_scale,
                derivatives=[lambda m, x: _expit(m, x) * _expit(m, -x)]),
    _activation("log_expit", lambda m, x: -_softplus(m, -x), derivatives=[lambda m, x: _expit(m, -x)]),
    _activation("softplus", _softplus, derivatives=[_expit], differentiable=2),
    _activation("softsign", lambda m, x: x / (1 + m.abs(x)), free=_infinite,
                derivatives=[lambda m, x: 1 / (1 + m.abs(x)) ** 2]),
    _activation("silu", lambda m, x: x * _expit(m, x), free=_minus_infinity,
                slope_scale=lambda m, slope, x: _expit(m, x),
                derivatives=[lambda m, x: _expit(m, x) * (1 + x * _expit(m, -x))]),
    _activation("gelu", lambda m, x: x * ndtr(m, x), scale=normal_tail_scale, free=_minus_infinity,
                slope_scale=lambda m, slope, x: ndtr(m, x),
                derivatives=[lambda m, x: ndtr(m, x) + x * normal_density(m, x)], differentiable=2),
    _activation("mish", lambda m, x: x * m.tanh(_softplus(m, x)), free=_minus_infinity, differentiable=1),
)
# fmt: on
