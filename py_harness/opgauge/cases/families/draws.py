"""Seeded random numbers, and small tools for building lists of values."""

import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from opgauge.dtypes import Array, DType
from opgauge.numerics.rounding import as_dtype, round_wide, row_keys, ulp_at

type Families = Mapping[str, Array]


def generator(seed: int, *purpose: object) -> np.random.Generator:
    """A stream that depends on nothing but its arguments, so no case changes another's inputs."""
    return np.random.default_rng([seed, zlib.crc32(repr(purpose).encode())])


def flat(*groups: Any) -> Array:
    return np.concatenate([np.ravel(group) for group in groups])


def both_signs(*groups: Any) -> Array:
    values = flat(*groups).astype(np.float64)
    return np.concatenate([values, -values])


def random_signs(rng: np.random.Generator, shape: Any) -> Array:
    return np.asarray(rng.integers(0, 2, shape) * 2.0 - 1)


def neighbours(values: Any, dtype: DType, reach: int = 2) -> Array:
    """The values as `dtype` has them, and those up to `reach` steps to either side."""
    centres = round_wide(np.ravel(values).astype(np.float64), dtype)
    halves = np.arange(-2 * reach, 2 * reach + 1) / 2  # Below a power of two, the steps are half as long.
    return np.ravel(centres[:, None] + ulp_at(centres, dtype)[:, None] * halves)


def in_binades(rng: np.random.Generator, exponents: Array) -> Array:
    """A random significand and sign for each exponent."""
    shape = exponents.shape
    return np.asarray(np.ldexp(rng.uniform(1, 2, shape), exponents) * random_signs(rng, shape))


def exponent_range(dtype: DType) -> Array:
    return np.arange(np.frexp(dtype.tiny)[1] - 1, np.frexp(dtype.max)[1])


def distinct(values: Any, dtype: DType) -> Array:
    """The values in `dtype`, in order, without repeats."""
    typed = as_dtype(values, dtype)
    return typed[np.sort(np.unique(row_keys(typed), return_index=True)[1])]


def every_value(dtype: DType) -> Array:
    return np.arange(2**dtype.bits, dtype=f"uint{dtype.bits}").view(dtype.numpy)
