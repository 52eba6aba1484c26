"""Families of whole arrays."""

import math

import numpy as np

from opgauge.cases.families.draws import random_signs
from opgauge.cases.families.values import families_of
from opgauge.dtypes import Array, DType
from opgauge.numerics.rounding import as_dtype, join_parts
from opgauge.oracle.answer import exact_range
from opgauge.program import Shape

_LARGEST_WHOLE = 7
# These put a special value in one element of the first operand, and ordinary values everywhere else.
_LONE_VALUES = {"one_nan": math.nan, "one_infinity": math.inf, "one_minus_infinity": -math.inf}
_OF_ANY_DTYPE = ("whole", "unit", "offset")


def has_family(dtype: DType, family: str) -> bool:
    if family in _LONE_VALUES:
        return dtype.kind == "float" and (dtype.has_infinity or family == "one_nan")
    return family in _OF_ANY_DTYPE or family in families_of(dtype, 0)


def mixed_with_typical(
    rng: np.random.Generator, dtype: DType, shape: Shape, family: str, seed: int, share: float = 1
) -> Array:
    values = families_of(dtype, seed)
    typical = rng.choice(values["typical"], shape)
    return np.where(rng.random(shape) < share, rng.choice(values[family], shape), typical)


def small_whole_numbers(
    rng: np.random.Generator, dtype: DType, shape: Shape, terms: float, factors: int
) -> Array:
    """As large and as dense as lets a sum of `terms` products of `factors` of them stay exact."""
    room = (exact_range(dtype) / max(terms, 1)) ** (1 / factors) if dtype.is_inexact else math.inf
    largest = int(min(max(room, 1), _LARGEST_WHOLE))
    parts = rng.integers(-largest, largest + 1, (1 + dtype.is_complex, *shape), np.int8)
    if room < 1:
        parts *= rng.random(shape, np.float32) < room
    if dtype.kind in ("unsigned", "bool"):
        parts = np.abs(parts) % (2 if dtype.kind == "bool" else _LARGEST_WHOLE + 1)
    return np.asarray(join_parts(*parts) if dtype.is_complex else parts[0]).astype(dtype.numpy)


def unit_values(rng: np.random.Generator, dtype: DType, shape: Shape) -> Array:
    """Between -2 and 2, and distinct as far as the dtype allows, so that none meets a tie or a kink at 0."""
    steps = (np.arange(64) + 0.5) / 32
    parts = [
        np.resize(rng.permutation(steps), shape) * random_signs(rng, shape)
        for _ in range(1 + dtype.is_complex)
    ]
    return as_dtype(join_parts(*parts) if dtype.is_complex else parts[0], dtype)


def offset_values(rng: np.random.Generator, dtype: DType, shape: Shape) -> Array:
    """A large common offset, which leaves the values' differences a little under half of the digits."""
    offset = min(dtype.eps**-0.6, math.sqrt(dtype.max) / 4) if dtype.is_inexact else 100
    values = rng.random(shape, np.float64 if dtype.real.bits == 64 else np.float32) + np.float32(offset)
    return np.asarray(values).astype(dtype.numpy)


def with_lone_value(rng: np.random.Generator, values: Array, family: str) -> Array:
    """Kernels treat the end of an array apart, so that is where it stands half of the time."""
    if family not in _LONE_VALUES or not values.size:
        return values
    values = np.array(values)
    reach = values.size if rng.random() < 0.5 else min(values.size, 4)
    values.flat[-1 - rng.integers(0, reach)] = _LONE_VALUES[family]
    return values
