"""Reductions, scans and sorting. Each formula gets one lane per row."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from opgauge.dtypes import (
    ALL,
    BFLOAT16,
    BOOL,
    FLOAT32,
    FLOATS,
    INEXACT,
    INT8,
    INT32,
    INT64,
    NUMBERS,
    ORDERED,
    REALS,
    WIDE_FLOATS,
    Array,
)
from opgauge.program import Shape
from opgauge.table.budgets import EXACT, FUNCTION_OF_SUM, SUM
from opgauge.table.layout import Draw, Layout, Samples
from opgauge.table.record import Lanewise, along_an_axis, always, boolean, index, real_part

# Past where float32 stops counting.
_PAST_COUNTING = 2**24 + 2**20 + 3
_HUGE = [
    Layout([(_PAST_COUNTING, 2)], {"axis": 0}, families=["offset"]),
    Layout([(1, _PAST_COUNTING)], {"axis": 1}, families=["offset"]),
]
_FEATURE_MAPS = [Layout([(8, 56, 56, 16)], {"axis": (0, 1, 2)}, families=["whole", "offset"])]
_SCAN = Samples(along_an_axis, large_families=("whole", "one_nan"))
_REDUCTION = replace(_SCAN, ranks=(1, 2, 3, 4), variants=("drawn", "several_axes"), layers=_FEATURE_MAPS)
_LONG_REDUCTION = replace(_REDUCTION, layers=[*_FEATURE_MAPS, *_HUGE])
_STATISTIC = replace(_REDUCTION, large_families=("offset", "one_nan"))
_LOGITS = replace(
    _SCAN,
    large_families=("typical", "one_minus_infinity"),
    layers=[Layout([(4, 50257)], {"axis": -1}, families=["typical"])],
)
_FAMILIES = ("whole", "typical", "offset", "one_nan", "one_infinity")

_selection = partial(
    Lanewise, budget=EXACT, native=True, free_sign=always, structure="monotone", families=_FAMILIES
)
_TOP_K_OUTPUTS = {"values": [0], "indices": [1], "both": [0, 1]}
_computed = partial(Lanewise, free_sign=always, families=_FAMILIES, differentiable=1)


def _magnitudes(m: Any, x: Array) -> Any:
    sizes = np.array(m.abs(x), copy=None)
    sizes[~m.isfinite(x)] = 0
    return sizes


def _sum(name: str, total: Callable[..., Any], **fields: Any) -> Lanewise:
    def may_overflow(m: Any, x: Array) -> Any:
        """Terms of one sign overflow in any order or in none; for others the order decides."""
        mixed = m.dtype.is_complex or (total(x > 0, -1) > 0) & (total(x < 0, -1) > 0)
        return mixed & (total(_magnitudes(m, x), -1) > m.dtype.max)

    return _computed(
        name,
        lambda m, x: total(x, -1),
        NUMBERS,
        SUM,
        scale=lambda m, result, x: total(m.abs(x), -1),
        free=may_overflow,
        has_identity=True,
        whole=True,
        structure="multilinear",
        **fields,
    )


def _may_leave_range(m: Any, x: Array, product: Callable[..., Any] = np.prod) -> Any:
    """Some order of the factors overflows or underflows on the way."""
    size = m.where(m.isfinite(x) & (x != 0), m.abs(x), m.exp(0))
    overflows = product(m.maximum(size, m.exp(0)), -1) > m.dtype.max / 2
    return overflows | (product(m.minimum(size, m.exp(0)), -1) < 2 * m.dtype.tiny)


def _mean(m: Any, x: Array) -> Any:
    return x.sum(-1) / x.shape[-1]


def _deviations(m: Any, x: Array) -> Any:
    return x - _mean(m, x)[:, None]


def _variance(m: Any, x: Array) -> Any:
    return _mean(m, m.abs(_deviations(m, x)) ** 2)


def _variance_scale(m: Any, result: Array, x: Array) -> Any:
    """Welford's method loses a factor of the condition number, and the mean's error comes back squared."""
    squares = _mean(m, m.abs(x) ** 2)
    return m.sqrt(result) * m.sqrt(squares) + squares * (4 * SUM.ulps(m.dtype, x.shape[-1]) * m.dtype.eps)


def _total_overflows(m: Any, x: Array) -> Any:
    """In the accumulator, which for a narrow float is a float32."""
    return _magnitudes(m, x).sum(-1) > max(m.dtype.max, FLOAT32.max) * (1 - m.dtype.eps)


def _squares_overflow(m: Any, x: Array) -> Any:
    return _total_overflows(m, x) | _total_overflows(m, m.abs(_deviations(m, x)) ** 2)


def _peak(m: Any, x: Array) -> Any:
    """The largest finite element of each lane, as a column."""
    peak = m.where(m.isfinite(x), x, -math.inf).max(-1, keepdims=True)
    return m.where(m.isfinite(peak), peak, 0)


def _logsumexp(m: Any, x: Array) -> Any:
    return _peak(m, x)[:, 0] + m.log(m.exp(x - _peak(m, x)).sum(-1))


def _logsumexp_scale(m: Any, result: Array, x: Array) -> Any:
    """The sum's relative error is the logarithm's absolute error."""
    return m.abs(_peak(m, x)[:, 0]) + 1


def _softmax(m: Any, x: Array) -> Any:
    weights = m.exp(x - _peak(m, x))
    return weights / weights.sum(-1, keepdims=True)


def _softmax_scale(m: Any, result: Array, x: Array) -> Any:
    """Rounding x - max moves its exponential by that many ULPs."""
    return m.where(result == 0, 0, result * (1 + m.abs(x - _peak(m, x)) / 2))


def _no_finite_total(m: Any, x: Array) -> Any:
    return (x == math.inf).any(-1) | (x == -math.inf).all(-1)


def _log_softmax_scale(m: Any, result: Array, x: Array) -> Any:
    """The difference from the peak is rounded, and the sum's relative error is an absolute one."""
    return m.abs(x - _peak(m, x)) + 1


def _running(function: Any, x: Array) -> Any:
    """NumPy's own function can accumulate. One on MPFR numbers must be made a ufunc first."""
    return (function if x.dtype != object else np.frompyfunc(function, 2, 1)).accumulate(x, -1)


def _cumlogsumexp_scale(m: Any, result: Array, x: Array) -> Any:
    return m.abs(_running(m.maximum, m.where(m.isfinite(x), x, -math.inf))) + 1


def _norm(m: Any, x: Array) -> Any:
    return m.sqrt((m.abs(x) ** 2).sum(-1))


def _std_scale(m: Any, result: Array, x: Array) -> Any:
    """The root of the variance's own allowance, or its slope times that allowance where that is less."""
    allowed = FUNCTION_OF_SUM.ulps(m.dtype, x.shape[-1]) * m.dtype.eps
    variance = _variance_scale(m, result**2, x)
    return m.where(variance == 0, 0, variance / m.maximum(result, m.sqrt(variance * allowed)))


def _draw_top_k(d: Draw, shape: Shape) -> Layout:
    return Layout([shape], {"k": d.integer(1, min(shape[-1], 70))})


def _product_of_others(m: Any, x: Array) -> Any:
    others = m.where(np.eye(x.shape[-1], dtype=bool), 1, x[:, None, :]).prod(-1)
    return m.where(_may_leave_range(m, x)[:, None], math.nan, others)


def _at_sole(m: Any, x: Array, extreme: Array) -> Any:
    hits = x == extreme[:, None]
    return m.where((hits.sum(-1) == 1)[:, None], m.where(hits, 1.0, 0.0), math.nan)


def _take(lanes: Array, indices: Array) -> Any:
    return np.take_along_axis(lanes, np.clip(indices, 0, lanes.shape[-1] - 1).astype(np.intp), -1)


def _in_range(lanes: Array, indices: Array) -> Any:
    return (indices >= 0) & (indices < lanes.shape[-1])


def _names_extreme(extreme: Callable[..., Any]) -> Callable[[Array, Array, Array], Any]:
    def accepts(lanes: Array, got: Array, want: Array) -> Any:
        """With a NaN present, it or the extreme number will do. So will either zero."""
        named = _take(lanes, got)
        is_extreme = named == extreme.reduce(lanes, -1, keepdims=True)  # type: ignore[attr-defined]
        has_nan = np.isnan(lanes).any(-1, keepdims=True)
        other_zero = is_extreme & (np.signbit(named) != np.signbit(_take(lanes, want)))
        return _in_range(lanes, got) & (np.isnan(named) | (has_nan & is_extreme) | other_zero)

    return accepts


def _orders_alike(lanes: Array, got: Array, want: Array) -> Any:
    """A stable order is fixed but for the two zeros, and for NaNs among themselves."""
    named, due = _take(lanes, got), _take(lanes, want)
    interchangeable = (np.isnan(named) & np.isnan(due)) | (
        (named == 0) & (due == 0) & (lanes.dtype.kind == "f")
    )
    distinct = (np.diff(np.sort(got, -1), axis=-1) != 0).all(-1, keepdims=True)
    return _in_range(lanes, got) & interchangeable & distinct


def _top_k(m: Any, x: Array, *, k: int) -> Any:
    if k > x.shape[-1]:
        raise ValueError(f"a lane of {x.shape[-1]} has no {k} largest")
    # Sorting the reversed lane upwards and reading it backwards keeps the lower index first among equals.
    indices = (x.shape[-1] - 1 - np.argsort(x[:, ::-1], -1, stable=True))[:, ::-1][:, :k]
    return _take(x, indices), indices


# fmt: off
OPS = (
    _sum("sum", np.sum, derivatives=[lambda m, x: 0 * x + 1],
         samples=replace(_LONG_REDUCTION, large_dtypes=[BFLOAT16])),
    _sum("cumsum", np.cumsum, samples=_SCAN),
    _computed("prod", lambda m, x: x.prod(-1), NUMBERS, SUM, free=_may_leave_range, has_identity=True,
              whole=True, derivatives=[_product_of_others], differentiable=2, gradient_divides=True,
              samples=replace(_REDUCTION, large_families=("near_one",), layers=())),
    _computed("cumprod", lambda m, x: x.cumprod(-1), NUMBERS, SUM, has_identity=True, whole=True,
              free=partial(_may_leave_range, product=np.cumprod), gradient_divides=True,
              samples=replace(_SCAN, large_families=("near_one",))),
    _computed("mean", _mean, INEXACT, SUM, scale=lambda m, result, x: _mean(m, m.abs(x)),
              structure="multilinear", may_overflow=_total_overflows, samples=_LONG_REDUCTION,
              derivatives=[lambda m, x: (0 * x + 1) / x.shape[-1]]),
    _computed("var", _variance, INEXACT, FUNCTION_OF_SUM, result=real_part, scale=_variance_scale,
              may_overflow=_squares_overflow, samples=_STATISTIC, differentiable=2),
    _computed("std", lambda m, x: m.sqrt(_variance(m, x)), INEXACT, FUNCTION_OF_SUM, result=real_part,
              scale=_std_scale, may_overflow=_squares_overflow, samples=_STATISTIC),
    _computed("norm", _norm, INEXACT, FUNCTION_OF_SUM, result=real_part, samples=_STATISTIC,
              may_overflow=lambda m, x: _total_overflows(m, m.abs(x) ** 2)),
    _computed("logsumexp", _logsumexp, FLOATS, FUNCTION_OF_SUM, scale=_logsumexp_scale,
              derivatives=[_softmax], samples=_STATISTIC),
    _computed("cumlogsumexp", lambda m, x: _running(m.logaddexp, x), WIDE_FLOATS, FUNCTION_OF_SUM,
              scale=_cumlogsumexp_scale, samples=replace(_LOGITS, layers=())),
    _computed("softmax", _softmax, FLOATS, FUNCTION_OF_SUM, scale=_softmax_scale, free=_no_finite_total,
              samples=_LOGITS, differentiable=2),
    _computed("log_softmax", lambda m, x: x - _peak(m, x) - _logsumexp(m, x - _peak(m, x))[:, None],
              WIDE_FLOATS,
              FUNCTION_OF_SUM, scale=_log_softmax_scale, free=_no_finite_total, samples=_LOGITS),
    _selection("max", lambda m, x: x.max(-1), ORDERED, derivatives=[lambda m, x: _at_sole(m, x, x.max(-1))],
               samples=_LONG_REDUCTION),
    _selection("min", lambda m, x: x.min(-1), ORDERED, derivatives=[lambda m, x: _at_sole(m, x, x.min(-1))],
               samples=_REDUCTION),
    _selection("cummax", lambda m, x: np.maximum.accumulate(x, -1), (INT8, INT32, *WIDE_FLOATS),
               samples=_SCAN,
               differentiable=1),
    _selection("argmax", lambda m, x: x.argmax(-1), ORDERED, result=index, gives_indices=True,
               accepts=_names_extreme(np.fmax), samples=_SCAN),
    _selection("argmin", lambda m, x: x.argmin(-1), ORDERED, result=index, gives_indices=True,
               accepts=_names_extreme(np.fmin), samples=_SCAN),
    _selection("all", lambda m, x: (x != 0).all(-1), ALL, result=boolean, has_identity=True,
               samples=replace(_REDUCTION, large_families=("one_zero",), layers=(), large_dtypes=[BOOL])),
    _selection("any", lambda m, x: (x != 0).any(-1), ALL, result=boolean, has_identity=True,
               samples=replace(_REDUCTION, large_families=("one_nonzero",), layers=(), large_dtypes=[BOOL])),
    _selection("sort", lambda m, x: np.sort(x, -1), ORDERED, samples=_SCAN, differentiable=1),
    _selection("argsort", lambda m, x: np.argsort(x, -1, stable=True), ORDERED, result=index,
               gives_indices=True, accepts=_orders_alike, samples=_SCAN),
    # No framework says where NaN ranks.
    _selection("top_k", _top_k, REALS, several=True, result=lambda dtype, k: (dtype, INT64),
               gives_indices=True, accepts=_orders_alike, free=lambda m, x, k: m.isnan(x).any(-1),
               last_axis_forms={name: ({"k": 5}, outputs) for name, outputs in _TOP_K_OUTPUTS.items()},
               samples=Samples(_draw_top_k, large_families=("whole", "typical"), plain={"k": 1}),
               differentiable=1),
)
# fmt: on
