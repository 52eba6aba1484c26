"""Cholesky and triangular solves. An honest result is the right one for slightly different operands."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.linalg

from opgauge.dtypes import Array
from opgauge.models.arithmetic import Arithmetic
from opgauge.models.meaning.outcomes import Outcome
from opgauge.models.steps import Step
from opgauge.table.record import Due


def _slightly_off(arithmetic: Arithmetic, step: Step, x: Array) -> Array:
    return arithmetic.settle(Due(x, 2 + math.sqrt(max(x.shape[-2:]))), step.dtype, step)


def _rounded(value: Array, free: Any = False) -> Due:
    """A small element is a difference of terms as large as its neighbours."""
    return Due(
        value, 2, np.broadcast_to(np.abs(value).max((-2, -1), keepdims=True, initial=0), value.shape), free
    )


def _cholesky(arithmetic: Arithmetic, step: Step, a: Array) -> Outcome:
    """The other triangle is open, and so is the whole result for a matrix that is not positive definite."""
    lower, a = step.attributes.get("lower", False), _slightly_off(arithmetic, step, a)
    factor, free = np.zeros_like(a), np.ones(a.shape, bool)
    other_triangle = ~np.tri(a.shape[-1], dtype=bool)
    for matrix in np.ndindex(a.shape[:-2]):
        try:
            factor[matrix] = np.linalg.cholesky(a[matrix], upper=not lower)
            free[matrix] = other_triangle if lower else other_triangle.T
        except np.linalg.LinAlgError:
            factor[matrix] = np.nan
    return _rounded(factor, free)


def _triangular_solve(arithmetic: Arithmetic, step: Step, a: Array, b: Array) -> Outcome:
    a, b = (_slightly_off(arithmetic, step, each) for each in (a, b))
    attributes, way = step.attributes, step.attributes["transpose_a"]
    a = a.conj() if way == "ADJOINT" else a
    # x a = b is a' x' = b'.
    options = {
        "lower": attributes["lower"],
        "unit_diagonal": attributes["unit_diagonal"],
        "check_finite": False,
    }
    is_transposed = (way != "NO_TRANSPOSE") == attributes["left_side"]
    b = b if attributes["left_side"] else b.mT
    x = np.full(b.shape, np.nan, b.dtype)
    for matrix in np.ndindex(a.shape[:-2]):
        if attributes["unit_diagonal"] or np.diagonal(a[matrix]).all():
            x[matrix] = scipy.linalg.solve_triangular(a[matrix], b[matrix], int(is_transposed), **options)
    x = x if attributes["left_side"] else x.mT
    return _rounded(x, ~np.isfinite(x))


SOLVERS: dict[str, Callable[..., Outcome]] = {"cholesky": _cholesky, "triangular_solve": _triangular_solve}
