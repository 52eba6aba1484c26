"""Families of whole arrays."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from opgauge.cases.families.draws import random_signs
from opgauge.cases.families.values import families_of
from opgauge.dtypes import Array, DType
from opgauge.numerics.rounding import as_dtype, join_parts
from opgauge.oracle.answer import exact_range
from opgauge.program import Shape

_LARGEST_WHOLE = 7
_LARGE = 4096
# These put a special value in one element of the first operand, and ordinary values everywhere else.
_LONE_VALUES = {"one_nan": math.nan, "one_infinity": math.inf, "one_minus_infinity": -math.inf}


def has_family(dtype: DType, family: str) -> bool:
    if family in _LONE_VALUES:
        return dtype.kind == "float" and (dtype.has_infinity or family == "one_nan")
    return family in OF_ANY_DTYPE or family == "whole" or family in families_of(dtype, 0)


def mixed_with_typical(
    rng: np.random.Generator, dtype: DType, shape: Shape, family: str, seed: int, share: float = 1
) -> Array:
    values = families_of(dtype, seed)
    typical = rng.choice(values["typical"], shape)
    if family == "typical" and typical.size > _LARGE:
        return typical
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


def near_one(rng: np.random.Generator, dtype: DType, shape: Shape) -> Array:
    """So near that the product of them all stays in range."""
    return as_dtype(1 + rng.uniform(-1, 1, shape) / math.sqrt(math.prod(shape) + 16), dtype)


def _one_differs(usual: int, rng: np.random.Generator, dtype: DType, shape: Shape) -> Array:
    values = np.full(shape, usual, dtype.numpy)
    values.flat[_lone_place(rng, values.size)] = 1 - usual
    return values


def _lone_place(rng: np.random.Generator, size: int) -> int:
    """Kernels treat the end of an array apart, so that is where it is half of the time."""
    return int(-1 - rng.integers(0, size if rng.random() < 0.5 else min(size, 4)))


OF_ANY_DTYPE: dict[str, Callable[[np.random.Generator, DType, Shape], Array]] = {
    "unit": unit_values,
    "offset": offset_values,
    "near_one": near_one,
    "one_zero": partial(_one_differs, 1),
    "one_nonzero": partial(_one_differs, 0),
}


def with_lone_value(rng: np.random.Generator, values: Array, family: str) -> Array:
    if family not in _LONE_VALUES or not values.size:
        return values
    values = np.array(values)
    values.flat[_lone_place(rng, values.size)] = _LONE_VALUES[family]
    return values
