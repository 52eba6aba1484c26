"""Comparisons, tests of a value's class, logic, and ops that select an operand."""

import math
from functools import partial
from typing import Any

from opgauge.dtypes import ALL, BOOL, FLOATS, INEXACT, ORDERED, REALS, Array
from opgauge.table.budgets import EXACT
from opgauge.table.record import Elementwise, always, boolean

_exact = partial(Elementwise, budget=EXACT, native=True)
_predicate = partial(_exact, result=boolean)


def _both_zero(m: Any, x: Array, y: Array) -> Any:
    return (x == 0) & (y == 0) & (m.signbit(x) != m.signbit(y))


def _where_greater(m: Any, x: Array, y: Array) -> Any:
    return m.where(x == y, math.nan, m.where(x > y, 1.0, 0.0))


def _where_less(m: Any, x: Array, y: Array) -> Any:
    return _where_greater(m, y, x)


def _clip_slope(m: Any, x: Array, low: Array, high: Array) -> Any:
    return _where_greater(m, x, low) * _where_less(m, x, high)


# fmt: off
OPS = (
    _predicate("equal", lambda m, x, y: x == y, ALL),
    _predicate("not_equal", lambda m, x, y: x != y, ALL),
    _predicate("less", lambda m, x, y: x < y, ORDERED, promotes="plain"),
    _predicate("less_equal", lambda m, x, y: x <= y, ORDERED),
    _predicate("greater", lambda m, x, y: x > y, ORDERED),
    _predicate("greater_equal", lambda m, x, y: x >= y, ORDERED),
    _predicate("isfinite", lambda m, x: m.isfinite(x), ALL),
    _predicate("isinf", lambda m, x: m.isinf(x), ALL),
    _predicate("isnan", lambda m, x: m.isnan(x), ALL),
    _predicate("isposinf", lambda m, x: x == math.inf, FLOATS),
    _predicate("isneginf", lambda m, x: x == -math.inf, FLOATS),
    _predicate("isreal", lambda m, x: m.imag(x) == 0, INEXACT),
    _predicate("iscomplex", lambda m, x: m.imag(x) != 0, INEXACT),
    _predicate("signbit", lambda m, x: m.signbit(x), REALS, free=lambda m, x: m.isnan(x)),
    _predicate("logical_and", lambda m, x, y: (x != 0) & (y != 0), ALL),
    _predicate("logical_or", lambda m, x, y: (x != 0) | (y != 0), ALL),
    _predicate("logical_xor", lambda m, x, y: (x != 0) ^ (y != 0), ALL),
    _predicate("logical_not", lambda m, x: x == 0, ALL),
    _exact("maximum", lambda m, x, y: m.maximum(x, y), ORDERED, free_sign=_both_zero,
           derivatives=[_where_greater, _where_less]),
    _exact("minimum", lambda m, x, y: m.minimum(x, y), ORDERED, free_sign=_both_zero,
           derivatives=[_where_less, _where_greater]),
    _exact("fmax", lambda m, x, y: m.where(m.isnan(y) | (x > y), x, y), REALS, free_sign=_both_zero,
           differentiable=1),
    _exact("fmin", lambda m, x, y: m.where(m.isnan(y) | (x < y), x, y), REALS, free_sign=_both_zero,
           differentiable=1),
    _exact("heaviside", lambda m, x, y: m.where(x == 0, y, m.maximum(m.sign(x), 0)), FLOATS),
    _exact("where", lambda m, condition, x, y: m.where(condition, x, y), ALL, operand_dtypes={0: BOOL},
           differentiable=1),
    # Frameworks disagree on which bound wins when they cross.
    _exact("clip", lambda m, x, low, high: m.minimum(m.maximum(x, low), high), REALS,
           free=lambda m, x, low, high: low > high, free_sign=always, derivatives=[_clip_slope, None, None]),
    _exact("nan_to_num", lambda m, x: m.where(m.isnan(x), 0, m.clip(x, m.dtype.min, m.dtype.max)), FLOATS,
           differentiable=1),
    _exact("zeros_like", lambda m, x: m.zeros_like(x), ALL),
    _exact("ones_like", lambda m, x: m.ones_like(x), ALL),
)
# fmt: on
