"""Families of integers and booleans."""

from functools import cache

import numpy as np

from opgauge.cases.families.draws import Families, distinct, generator
from opgauge.dtypes import Array, DType

# Where narrower integers end, and where floats stop holding every whole number.
_WIDTHS = (7, 8, 11, 15, 16, 24, 31, 32, 53, 63)


def _fitting(values: list[int], dtype: DType) -> Array:
    return distinct([value for value in values if dtype.min <= value <= dtype.max], dtype)


def _specials(dtype: DType) -> Array:
    lowest, highest = int(dtype.min), int(dtype.max)
    return _fitting([0, 1, -1, lowest, lowest + 1, highest, highest - 1], dtype)


def random_integers(rng: np.random.Generator, dtype: DType, count: int) -> Array:
    """Half of them fill the type; the others have every shorter length."""
    values = np.frombuffer(rng.bytes(count * dtype.numpy.itemsize), dtype.numpy)
    shifts = rng.integers(0, dtype.bits, count) * rng.integers(0, 2, count)
    return np.asarray(values >> shifts.astype(dtype.numpy))


@cache
def integer_families(dtype: DType, seed: int) -> Families:
    if dtype.kind == "bool":
        return {"typical": np.array([False, True])}
    rng = generator(seed, "integers", dtype)
    powers = [sign * 2**width + step for width in range(2, 64) for sign in (1, -1) for step in (-1, 0, 1)]
    return {
        "typical": _fitting(list(range(-100, 101)), dtype),
        "random_bits": distinct(random_integers(rng, dtype, 1024), dtype),
        "specials": _specials(dtype),
        "powers_of_two": _fitting(powers, dtype),
    }


def integer_core(dtype: DType) -> Families:
    if dtype.kind == "bool":
        return integer_families(dtype, 0)
    powers = [value for width in _WIDTHS for value in (2**width, 2**width + 1, -(2**width) - 1)]
    return {
        "typical": _fitting([2, -2, 3, -3, 5, 7, -7, 10, 100, dtype.bits - 1], dtype),
        "powers_of_two": _fitting(powers, dtype),
        "specials": _specials(dtype),
    }


def integer_constants(dtype: DType) -> Families:
    if dtype.kind == "bool":
        return integer_families(dtype, 0)
    return {
        "typical": _fitting([2, -2, 3, 7, -7, 10, 64], dtype),
        "specials": _fitting([0, 1, -1, int(dtype.min), int(dtype.max)], dtype),
    }
