"""Textbook algorithms for one matrix of MPFR or MPC numbers, whose precision makes refinements needless."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opgauge.dtypes import Array

_JACOBI_SWEEPS = 9
_TAYLOR_TERMS, _SQUARINGS = 24, 12


def each_matrix(function: Callable[..., Any], *stacks: Array) -> Array:
    """Applies a function of matrices across the leading axes."""
    batch = stacks[0].shape[:-2]
    results = [np.asarray(function(*(stack[at] for stack in stacks)), object) for at in np.ndindex(*batch)]
    return np.stack(results).reshape(batch + results[0].shape)


def eliminate(a: Array) -> tuple[Array, Array, int]:
    """L and U in one matrix, the order of the rows, and that order's sign."""
    a, order, sign = np.array(a), np.arange(len(a)), 1
    for step in range(len(a)):
        pivot = step + int(np.argmax(np.abs(a[step:, step])))
        if pivot != step:
            a[[step, pivot]], order[[step, pivot]], sign = a[[pivot, step]], order[[pivot, step]], -sign
        if a[step, step] != 0:
            a[step + 1 :, step] /= a[step, step]
        a[step + 1 :, step + 1 :] -= np.outer(a[step + 1 :, step], a[step, step + 1 :])
    return a, order, sign


def solve(a: Array, b: Array) -> Array:
    packed, order, _ = eliminate(a)
    x = np.array(b[order], object)
    for row in range(len(a)):
        x[row + 1 :] -= np.outer(packed[row + 1 :, row], x[row])
    for row in reversed(range(len(a))):
        x[row] /= packed[row, row]
        x[:row] -= np.outer(packed[:row, row], x[row])
    return x


def determinant(a: Array) -> Any:
    packed, _, sign = eliminate(a)
    return sign * np.prod(np.diagonal(packed))


def cholesky(m: Any, a: Array) -> Array:
    a = np.array(a)
    for step in range(len(a)):
        a[step:, step] /= m.sqrt(m.real(a[step, step]))
        a[step + 1 :, step + 1 :] -= np.outer(a[step + 1 :, step], m.conj(a[step + 1 :, step]))
    return np.tril(a)


def qr(m: Any, a: Array) -> tuple[Array, Array]:
    """By Gram and Schmidt, so R's diagonal is positive."""
    q = np.array(a[:, : min(a.shape)])
    for step in range(q.shape[1]):
        q[:, step] /= m.sqrt((abs(q[:, step]) ** 2).sum())
        q[:, step + 1 :] -= np.outer(q[:, step], m.conj(q[:, step]) @ q[:, step + 1 :])
    return q, np.triu(m.conj(q.T) @ a)


def eigenvalues(m: Any, a: Array) -> Array:
    """Of a Hermitian matrix, ascending, by Jacobi's rotations. A complex one is written as a real one."""
    real, imag = m.real(a), m.imag(a)
    is_complex = any(each != 0 for each in imag.flat)
    s = np.block([[real, -imag], [imag, real]]) if is_complex else np.array(real)
    for _ in range(_JACOBI_SWEEPS):
        for p, q in zip(*np.triu_indices(len(s), 1), strict=True):
            if s[p, q] != 0:
                angle = m.arctan2(2 * s[p, q], s[q, q] - s[p, p]) / 2
                angle -= m.rint(angle * 2 / m.pi) * m.pi / 2
                rotation = np.array([[m.cos(angle), m.sin(angle)], [-m.sin(angle), m.cos(angle)]])
                s[:, [p, q]] = s[:, [p, q]] @ rotation
                s[[p, q]] = rotation.T @ s[[p, q]]
    return np.sort(np.diagonal(s))[:: 1 + is_complex]


def exponential(a: Array) -> Array:
    """Taylor's series of a small multiple, squared back. In float64 it takes only the squarings needed."""
    norm = float(np.abs(a).sum(-1).max(initial=0))
    squarings = _SQUARINGS if a.dtype == object else max(int(np.frexp(norm)[1]), 0)
    small, identity = a / 2**squarings, np.eye(a.shape[-1], dtype=int)
    result = identity
    for term in range(_TAYLOR_TERMS, 0, -1):
        result = identity + small @ result / term
    for _ in range(squarings):
        result = result @ result
    return result
