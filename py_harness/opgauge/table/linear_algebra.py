"""Factorisations and solvers, judged by residual and structure, and the functions of a matrix.

In float64 a formula calls LAPACK. That only screens, or gives one right answer of many.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from opgauge.dtypes import COMPLEX, FLOAT32, FLOAT64, INT64, Array
from opgauge.numerics import matrices as exact
from opgauge.numerics.exact import to_exact
from opgauge.numerics.matrices import each_matrix
from opgauge.program import Shape
from opgauge.table.budgets import Budget
from opgauge.table.layout import Draw, Layout, Samples
from opgauge.table.matrix_families import FAMILIES, Kind, adjoint, matrices, right_hand_sides
from opgauge.table.record import always, real_part
from opgauge.table.structured import Factorisation, Identity, Structured

type _Identities = Mapping[str, Identity]

_BUDGET = Budget(30, "the threshold of LAPACK's tests, plus 2 sqrt(n), of a norm", accumulates=True)
_IN_RANGE = FAMILIES[:3]


def _norm(a: Array) -> Any:
    """The largest sum of a row or a column, with the matrix's axes kept. It squares nothing."""
    sizes = np.abs(a)
    return np.maximum(sizes.sum(-1).max(-1), sizes.sum(-2).max(-1))[..., None, None]


def _condition(m: Any, a: Array, *others: Array, **attributes: Any) -> Any:
    values = np.linalg.svd(np.where(np.isfinite(a), a, 0), compute_uv=False)
    return values[..., 0] / values[..., -1]


def _identity(shape: Shape) -> Array:
    if len(shape) < 2:
        raise ValueError("the operand must be a matrix, or a batch of them")
    return np.broadcast_to(np.eye(shape[-2], shape[-1]), shape)


def _either(lapack: Callable[..., Any], own: Callable[..., Any], *stacks: Array) -> Any:
    return each_matrix(own, *stacks) if stacks[0].dtype == object else lapack(*stacks)


def _hermitian(m: Any, a: Array) -> Any:
    return (a + m.conj(np.swapaxes(a, -1, -2))) / 2


def _from_lower_triangle(formula: Callable[[Any, Array], Any]) -> Mapping[str, Mapping[str, Any]]:
    """The meaning makes no difference to a Hermitian matrix, but does to the gradient."""
    return {"the lower triangle alone": {"formula": lambda m, a: formula(m, np.tril(a) + np.tril(a, -1))}}


def _orthonormal(columns: Array) -> Identity:
    """Each column has met some n rotations, and LAPACK's tests allow for that factor."""
    return Identity(adjoint(columns) @ columns, np.eye(columns.shape[-1]), float(columns.shape[-2]))


def _holds(condition: Array) -> Identity:
    return Identity(condition, 1.0)


def _solved(a: Array, x: Array, b: Array) -> Identity:
    return Identity(a @ x, b, _norm(a) * np.abs(x).max(-2, keepdims=True) + np.abs(b))


def _cholesky_identities(results: Sequence[Array], a: Array) -> _Identities:
    (lower,) = results
    return {
        "L L* = A": Identity(lower @ adjoint(lower), a, _norm(a)),
        "L's upper triangle": Identity(np.triu(lower, 1), 0.0),
        "a positive diagonal": _holds(np.diagonal(lower, 0, -2, -1).real > 0),
    }


def _triangle(m: Any, a: Array, lower: bool, transpose: bool, unit_diagonal: bool) -> Array:
    """The other triangle is not read. `transpose` conjugates too."""
    triangle = np.tril(a) if lower else np.triu(a)
    triangle = np.where(np.eye(a.shape[-1], dtype=bool), 1, triangle) if unit_diagonal else triangle
    return m.conj(np.swapaxes(triangle, -1, -2)) if transpose else triangle


def _solve(m: Any, a: Array, b: Array) -> Any:
    if a.shape[:-1] != b.shape[:-1]:
        raise ValueError("the right-hand sides do not fit")
    return _either(np.linalg.solve, exact.solve, a, b)


def _inverse_identities(results: Sequence[Array], a: Array) -> _Identities:
    """Depending on the method, only one of the two residuals is small."""
    (x,), identity = results, np.eye(a.shape[-1])
    left, right = x @ a, a @ x
    better = np.where(_norm(left - identity) < _norm(right - identity), left, right)
    return {"A X = I": Identity(better, identity, _norm(a) * _norm(x))}


def _determinant(m: Any, a: Array) -> Any:
    return _either(np.linalg.det, exact.determinant, a)


def _slogdet(m: Any, a: Array) -> Any:
    if a.dtype != object:
        return tuple(np.linalg.slogdet(a))
    determinant = _determinant(m, a)
    return determinant / m.abs(determinant), m.log(m.abs(determinant))


def _slogdet_scale(m: Any, results: Any, a: Array) -> Any:
    """The determinant's relative error is the logarithm's absolute one. Each pivot's logarithm is rounded."""
    condition = _condition(m, a)
    return condition, condition + a.shape[-1] * np.abs(np.log(_norm(a)[..., 0, 0]))


def _lu(m: Any, a: Array) -> Any:
    if a.shape[-1] != a.shape[-2]:
        raise ValueError("the matrix must be square")
    if a.dtype == object:
        return each_matrix(lambda each: exact.eliminate(each)[0], a), np.zeros(a.shape[:-1], int)
    import scipy.linalg

    places, lower, upper = scipy.linalg.lu(a, p_indices=True, check_finite=False)
    return np.tril(lower, -1) + upper, np.argsort(places, -1)


def _lu_identities(results: Sequence[Array], a: Array) -> _Identities:
    packed, order = results
    count = a.shape[-1]
    lower, upper = np.tril(packed, -1) + np.eye(count), np.triu(packed)
    rows = np.take_along_axis(a, np.clip(order, 0, count - 1)[..., None], -2)
    return {
        "L U = P A": Identity(
            lower @ upper, rows, (np.abs(lower) @ np.abs(upper)).max((-2, -1), keepdims=True)
        ),
        "a permutation": _holds(np.sort(order, -1) == np.arange(count)),
        # LAPACK compares complex pivots by the sums of their parts, which can be sqrt(2) off.
        "partial pivoting": _holds(np.abs(lower) <= 1.5),
    }


def _qr(m: Any, a: Array) -> Any:
    if a.dtype != object:
        return tuple(np.linalg.qr(a))
    return tuple(each_matrix(lambda each, at=at: exact.qr(m, each)[at], a) for at in range(2))


def _qr_identities(results: Sequence[Array], a: Array) -> _Identities:
    q, r = results
    return {
        "Q R = A": Identity(q @ r, a, _norm(a)),
        "Q* Q = I": _orthonormal(q),
        "R's lower triangle": Identity(np.tril(r, -1), 0.0),
    }


def _eigenvalues(m: Any, a: Array) -> Any:
    return _either(np.linalg.eigvalsh, partial(exact.eigenvalues, m), _hermitian(m, a))


def _in_float64(m: Any, a: Array) -> Array:
    return a.astype(np.complex128 if m.dtype.is_complex else np.float64)


def _svd(m: Any, a: Array) -> Any:
    """Only the singular values are unique, so only they come in multiple precision."""
    if a.dtype != object:
        return tuple(np.linalg.svd(a, full_matrices=False))
    other = m.conj(np.swapaxes(a, -1, -2))
    values = m.sqrt(_eigenvalues(m, other @ a if a.shape[-1] < a.shape[-2] else a @ other))[..., ::-1]
    u, _, vh = _svd(m, _in_float64(m, a))
    return to_exact(u), values, to_exact(vh)


def _svd_identities(results: Sequence[Array], a: Array) -> _Identities:
    u, values, vh = results
    return {
        "U S V* = A": Identity((u * values[..., None, :]) @ vh, a, _norm(a)),
        "U* U = I": _orthonormal(u),
        "V* V = I": _orthonormal(adjoint(vh)),
        "descending singular values": _holds(np.diff(values, append=0) <= 0),
    }


def _eigh(m: Any, a: Array) -> Any:
    """Only the eigenvalues are unique, so only they come in multiple precision."""
    if a.dtype != object:
        return tuple(np.linalg.eigh(_hermitian(m, a)))
    return _eigenvalues(m, a), to_exact(np.linalg.eigh(_hermitian(np, _in_float64(m, a)))[1])


def _eigh_identities(results: Sequence[Array], a: Array) -> _Identities:
    values, vectors = results
    return {
        "A V = V W": Identity(vectors * values[..., None, :], a @ vectors, _norm(a)),
        "V* V = I": _orthonormal(vectors),
        "ascending eigenvalues": _holds(np.diff(values, append=np.inf) >= 0),
    }


def _square(shape: Shape) -> Shape:
    return (*shape[:-1], shape[-2])


def _of_square(kind: Kind) -> Callable[[Draw, Shape], Layout]:
    return lambda d, shape: Layout([matrices(_square(shape), d.dtype, kind)])


def _draw_rectangle(d: Draw, shape: Shape) -> Layout:
    return Layout([matrices(shape, d.dtype)])


def _draw_solve(d: Draw, shape: Shape, kind: Kind = "general", **attributes: bool) -> Layout:
    sides = right_hand_sides((*shape[:-1], d.integer(1, 4) if shape[-2] <= 9 else d.length()), d.dtype)
    return Layout([matrices(_square(shape), d.dtype, kind), sides], attributes)


def _draw_triangular(d: Draw, shape: Shape) -> Layout:
    is_unit = d.variant == "unit_diagonal"
    layout = _draw_solve(d, shape, "triangular", lower=d.coin(), transpose=d.coin(), unit_diagonal=is_unit)
    return Layout(layout.operands, layout.attributes, families=_IN_RANGE if is_unit else None)


def _draw_expm(d: Draw, shape: Shape) -> Layout:
    return Layout([matrices(_square(shape), d.dtype, factor=d.one_of(2.0**-6, 0.5, 2.0, 8.0))])


_samples = partial(Samples, ranks=(2, 3, 4), longest=512, large_families=FAMILIES[:1], maps=True)
_common: dict[str, Any] = {
    "dtypes": (FLOAT32, FLOAT64, *COMPLEX),
    "budget": _BUDGET,
    "families": FAMILIES,
    "stand_in": _identity,
    "differentiable": 1,
    "needs_own_module": True,
}
_factorisation: Callable[..., Structured] = partial(Factorisation, **_common, condition=_condition)
_function: Callable[..., Structured] = partial(
    Structured, **_common, structure="smooth", free_sign=always, terms=lambda a: a.shape[-1]
)

# fmt: off
OPS = (
    _factorisation("cholesky",
                   lambda m, a: _either(np.linalg.cholesky, partial(exact.cholesky, m), _hermitian(m, a)),
                   identities=_cholesky_identities, samples=_samples(_of_square("positive"))),
    _factorisation("triangular_solve",
                   lambda m, a, b, **attributes: _solve(m, _triangle(m, a, **attributes), b),
                   identities=lambda results, a, b, **attributes: {
                       "A X = B": _solved(_triangle(np, a, **attributes), results[0], b)},
                   condition=lambda m, a, b, **attributes: _condition(m, _triangle(m, a, **attributes)),
                   samples=_samples(_draw_triangular, variants=("drawn", "unit_diagonal"))),
    _factorisation("solve", _solve, identities=lambda results, a, b: {"A X = B": _solved(a, results[0], b)},
                   samples=_samples(_draw_solve), differentiable=2),
    _factorisation("inv", lambda m, a: _solve(m, a, _identity(a.shape)), identities=_inverse_identities,
                   samples=_samples(_of_square("general"))),
    _function("det", _determinant, scale=lambda m, result, a: np.abs(result) * _condition(m, a),
              families=_IN_RANGE, samples=_samples(_of_square("general"), longest=64), differentiable=2),
    _function("slogdet", _slogdet, several=True, result=lambda dtype: (dtype, dtype.real),
              scale=_slogdet_scale,
              varying_output=1, samples=_samples(_of_square("general"))),
    _factorisation("lu", _lu, several=True, result=lambda dtype: (dtype, INT64), gives_indices=True,
                   identities=_lu_identities, unique_outputs=(), float64_only=True,
                   samples=_samples(_of_square("general"), maps=False)),
    _factorisation("qr", _qr, several=True, identities=_qr_identities,
                   unique_outputs=(), float64_only=True, varying_output=1, varies_in_magnitude=True,
                   samples=_samples(_draw_rectangle, maps=False)),
    _factorisation("svd", _svd, several=True, result=lambda dtype: (dtype, dtype.real, dtype),
                   identities=_svd_identities, unique_outputs=[1], varying_output=1, condition=None,
                   samples=_samples(_draw_rectangle)),
    _factorisation("eigh", _eigh, several=True, result=lambda dtype: (dtype.real, dtype),
                   meanings=_from_lower_triangle(_eigh),
                   identities=_eigh_identities, condition=None, samples=_samples(_of_square("hermitian"))),
    _function("eigvalsh", _eigenvalues, result=real_part, scale=lambda m, result, a: _norm(a)[..., 0],
              meanings=_from_lower_triangle(_eigenvalues), samples=_samples(_of_square("hermitian"))),
    # The exponential's condition number is at least the matrix's norm.
    _function("expm", lambda m, a: exact.exponential(a), families=_IN_RANGE,
              samples=_samples(_draw_expm, longest=256),
              scale=lambda m, result, a: _norm(result) * (1 + _norm(a))),
)
# fmt: on
