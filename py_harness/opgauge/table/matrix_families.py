"""Matrices with known singular values or eigenvalues."""

import math
from typing import Literal

import numpy as np

from opgauge.dtypes import Array, DType
from opgauge.program import Shape
from opgauge.table.layout import Made

type Kind = Literal["general", "positive", "hermitian", "triangular"]

FAMILIES = ("well_conditioned", "ill_conditioned", "repeated", "tiny_scale", "huge_scale")
# Past the root of the range by this factor, so that the square of every entry is out of it.
_PAST_THE_ROOT = 2.0**7


def adjoint(a: Array) -> Array:
    return np.conj(np.swapaxes(a, -1, -2))


def _gaussian(rng: np.random.Generator, shape: Shape, dtype: DType) -> Array:
    return rng.normal(size=shape) + (1j * rng.normal(size=shape) if dtype.is_complex else 0)


def _spectrum(count: int, family: str, dtype: DType) -> Array:
    if family == "repeated":
        return np.resize([1.0, 1.0, 0.5], count)
    return np.geomspace(1, math.sqrt(dtype.eps) if family == "ill_conditioned" else 0.25, count)


def _scale(family: str, dtype: DType) -> float:
    scales = {
        "tiny_scale": math.sqrt(dtype.tiny) / _PAST_THE_ROOT,
        "huge_scale": math.sqrt(dtype.max) * _PAST_THE_ROOT,
    }
    return scales.get(family, 1.0)


def matrices(shape: Shape, dtype: DType, kind: Kind = "general", factor: float = 1.0) -> Made:
    *batch, rows, columns = shape
    count = min(rows, columns)

    def make(rng: np.random.Generator, family: str) -> Array:
        values = _spectrum(count, family, dtype)
        left, right = (
            np.linalg.qr(_gaussian(rng, (*batch, size, count), dtype))[0] for size in (rows, columns)
        )
        if kind == "hermitian":
            values = values * (1 if family == "repeated" else rng.choice([-1, 1], count))
        a = (left * values) @ adjoint(right if kind in ("general", "triangular") else left)
        if kind == "triangular":
            # Either triangle is then as well conditioned as the whole, with a diagonal of ones or its own.
            upper = np.linalg.qr(a)[1]
            a = upper + adjoint(np.triu(upper, 1))
        elif kind != "general":
            a = (a + adjoint(a)) / 2
        return np.asarray(a * factor * _scale(family, dtype))

    return Made(shape, make)


def right_hand_sides(shape: Shape, dtype: DType) -> Made:
    return Made(shape, lambda rng, family: _gaussian(rng, shape, dtype) * _scale(family, dtype))
