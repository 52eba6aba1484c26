"""Fourier transforms over the last `count` axes, judged by norm."""

import math
from functools import partial
from typing import Any

import numpy as np

from opgauge.dtypes import BY_NAME, COMPLEX, FLOAT32, FLOAT64, Array, DType
from opgauge.program import Shape
from opgauge.table.budgets import Budget
from opgauge.table.layout import Draw, Layout, Made, Samples
from opgauge.table.record import always, real_part
from opgauge.table.structured import Structured

# With this many terms a sum's budget grows by 4 ULPs for each of the log2(n) passes. Higham's bound for the
# radix-2 algorithm is 3.3.
_BUDGET = Budget(4, "4 + 4 log2(n), of the result's norm", accumulates=True)
_LENGTHS = {"powers_of_two": (2, 4, 8, 16), "odd": (3, 9, 15), "prime": (5, 7, 13, 17), "even": (6, 10, 12)}


def _transform(m: Any, x: Array, axes: range, sign: int) -> Array:
    """By its definition in multiple precision. NumPy's screens."""
    if x.dtype != object:
        return np.fft.fftn(x, axes=axes) if sign < 0 else np.fft.ifftn(x, axes=axes)
    for axis in axes:
        length = x.shape[axis]
        angles = np.arange(length).astype(object) * (2 * sign * m.pi / length)
        roots = m.complex(m.cos(angles), m.sin(angles))[
            np.outer(np.arange(length), np.arange(length)) % length
        ]
        x = np.moveaxis(np.moveaxis(x, axis, -1) @ roots, -1, axis) / (length if sign > 0 else 1)
    return x


def _rfft(m: Any, x: Array, *, count: int) -> Array:
    return _transform(m, x, range(-count, 0), -1)[..., : x.shape[-1] // 2 + 1]


def _irfft(m: Any, x: Array, *, lengths: Shape) -> Any:
    if x.shape[-len(lengths) :] != (*lengths[:-1], lengths[-1] // 2 + 1):
        raise ValueError("the spectrum is of other lengths")
    half = _transform(m, x, range(-len(lengths), -1), 1) if lengths[1:] else x
    mirrored = m.conj(half[..., 1 : (lengths[-1] + 1) // 2][..., ::-1])
    return m.real(_transform(m, np.concatenate([half, mirrored], -1), range(-1, 0), 1))


def _norm(m: Any, result: Array, x: Array, count: int = 0, lengths: Shape = ()) -> Any:
    return np.sqrt((np.abs(result) ** 2).sum(tuple(range(-(count or len(lengths)), 0))))


def _terms(x: Array, count: int = 0, lengths: Shape = ()) -> int:
    return int(2 * math.log2(math.prod(lengths or x.shape[-count:]))) ** 2


def _drawn(d: Draw, shape: Shape) -> tuple[Shape, int]:
    """The operand's shape, and how many of its axes to transform."""
    if d.variant in _LENGTHS and max(shape) <= 9:
        return (*shape[:-1], d.one_of(*_LENGTHS[d.variant])), d.integer(1, min(len(shape), 3))
    return shape, d.integer(1, min(len(shape), 3 if max(shape) <= 9 else 1 + (shape[0] > 9)))


def _draw(d: Draw, shape: Shape) -> Layout:
    shape, count = _drawn(d, shape)
    return Layout([shape], {"count": count})


def _draw_inverse(d: Draw, shape: Shape) -> Layout:
    """Only the spectrum of a real array has one right inverse."""
    shape, count = _drawn(d, (*shape[:-1], max(shape[-1], 2)))

    def spectrum(rng: np.random.Generator, family: str) -> Array:
        return np.fft.rfftn(rng.normal(size=shape) + 100 * (family == "offset"), axes=range(-count, 0))

    return Layout([Made((*shape[:-1], shape[-1] // 2 + 1), spectrum)], {"lengths": shape[-count:]})


def _complex_of(dtype: DType, /, **attributes: Any) -> DType:
    return BY_NAME[f"complex{2 * dtype.bits}"]


_samples = partial(
    Samples,
    ranks=(1, 2, 3, 4),
    variants=("drawn", *_LENGTHS),
    large_families=["typical"],
    without_gradient=list(_LENGTHS),
)
_spectrum = partial(
    Structured,
    budget=_BUDGET,
    structure="smooth",
    scale=_norm,
    terms=_terms,
    free_sign=always,
    families=("typical", "offset", "one_nonzero"),
    samples=_samples(_draw),
    differentiable=1,
    needs_own_module=True,
)

# fmt: off
OPS = (
    _spectrum("fft", lambda m, x, *, count: _transform(m, x, range(-count, 0), -1), COMPLEX,
              differentiable=2),
    _spectrum("ifft", lambda m, x, *, count: _transform(m, x, range(-count, 0), 1), COMPLEX),
    _spectrum("rfft", _rfft, [FLOAT32, FLOAT64], result=_complex_of),
    _spectrum("irfft", _irfft, COMPLEX, result=real_part, samples=_samples(_draw_inverse),
              families=("typical", "offset")),
)
# fmt: on
