"""Families of real floating-point values."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from opgauge.cases.families.draws import (
    Families,
    both_signs,
    distinct,
    exponent_range,
    flat,
    generator,
    in_binades,
    neighbours,
    random_signs,
)
from opgauge.dtypes import Array, DType
from opgauge.numerics.rounding import round_wide


def specials(dtype: DType) -> Array:
    infinity = [math.inf] if dtype.has_infinity else []
    return flat(both_signs(0, 1, dtype.max, dtype.tiny, infinity), math.nan)


def subnormals(dtype: DType) -> Array:
    return both_signs(dtype.tiny * np.array([dtype.eps, 0.375, 1 - dtype.eps]))


def inexact_reciprocal(dtype: DType) -> float:
    """The first whole number that, times its own rounded reciprocal, is not 1."""
    wholes = np.arange(3.0, 256)
    return float(wholes[np.argmax(round_wide(wholes * round_wide(1 / wholes, dtype), dtype) != 1)])


def _near_range_end(end: float, dtype: DType) -> Array:
    """Where x, its square or cube, or an exponential of it or of its square reaches `end`."""
    log = abs(math.log(end))
    roots = np.array([math.sqrt(end), math.cbrt(end)])
    thresholds = flat(
        roots, log, log + math.log(2), log / 2, math.log2(end), math.sqrt(log), math.sqrt(2 * log)
    )
    # A factor in front of an exponential moves its threshold by a few units.
    band = flat(log + np.linspace(-4, 7, 34), math.sqrt(log) * np.linspace(0.9, 1.05, 7))
    return flat(neighbours(thresholds, dtype, 1), np.outer(roots, [2**-8, 0.3, 0.75, 1.5, 5, 2**8]), band)


def _in_range(values: Array, dtype: DType) -> Array:
    return values[np.abs(values) <= dtype.max]


@cache
def float_families(dtype: DType, seed: int) -> Families:
    rng = generator(seed, "floats", dtype)
    exponents = exponent_range(dtype)
    whole = 1 / dtype.eps
    families = {
        "typical": flat(rng.normal(0, 3, 192), rng.uniform(-1, 1, 192), rng.uniform(0, 10, 128)),
        "moderate": _in_range(
            flat(
                in_binades(rng, np.resize(np.arange(-16, 17), 264)),
                rng.uniform(-1, 1, 248) * math.log(dtype.max),
            ),
            dtype,
        ),
        "random_bits": _in_range(in_binades(rng, np.resize(exponents, max(1024, exponents.size))), dtype),
        "specials": specials(dtype),
        "subnormals": subnormals(dtype),
        "near_overflow": _in_range(
            both_signs(
                _near_range_end(dtype.max, dtype), dtype.max * np.array([0.26, 0.4, 0.51, 0.9, 1 - dtype.eps])
            ),
            dtype,
        ),
        "near_underflow": both_signs(
            _near_range_end(dtype.tiny, dtype), dtype.tiny * np.array([1 + dtype.eps, 1.5, 2, 3, 40])
        ),
        "tiny": both_signs(
            dtype.eps ** np.linspace(0.125, 2.5, 20) * 0.9, dtype.eps * np.array([0.25, 0.5, 1])
        ),
        "ties": both_signs(
            neighbours([0.5, 1.5, 2.5, 3.5, whole / 2 - 0.5, whole - 0.5, whole, 2 * whole], dtype, 1)
        ),
        "whole_numbers": _in_range(
            both_signs(
                np.arange(2, 21), 63, 64, 65, 127, 128, 255, 256, 2.0 ** np.array([15, 31, 32, 63, 64])
            ),
            dtype,
        ),
    }
    return {name: distinct(values, dtype) for name, values in families.items()}


def near_landmarks(landmarks: Sequence[float], dtype: DType) -> Array:
    offsets = both_signs(1.3 * 2.0 ** -np.linspace(2, dtype.precision - 2, 10))
    return distinct(flat(neighbours(landmarks, dtype), np.outer(landmarks, 1 + offsets)), dtype)


def huge_periodic(dtype: DType, seed: int) -> Array:
    """Multiples of pi / 2, whose reduction cancels most, and plain numbers too large for a short pi."""
    rng = generator(seed, "periodic", dtype)
    turns = flat(np.arange(1, 17), np.rint(2 ** rng.uniform(4, dtype.precision + 4, 96)))
    huge = in_binades(rng, np.linspace(6, exponent_range(dtype)[-1], 64).astype(int))
    return distinct(_in_range(flat(turns * np.pi / 2 * random_signs(rng, turns.size), huge), dtype), dtype)


def float_core(dtype: DType) -> Families:
    """The few edge values that meet each other in every combination."""
    big, small = math.sqrt(dtype.max), math.sqrt(dtype.tiny)
    families = {
        "typical": flat(both_signs(0.5, 2, 3), 0.1, -2.5, inexact_reciprocal(dtype)),
        "tiny": flat(both_signs(0.3 * dtype.eps), math.sqrt(dtype.eps)),
        "near_underflow": flat(both_signs(small * dtype.eps**0.5), 0.7 * small, 1.5 * dtype.tiny),
        "near_overflow": flat(both_signs(1.5 * big, 0.9 * dtype.max), 0.7 * big, 0.45 * dtype.max),
        "specials": specials(dtype),
        "subnormals": both_signs(0.375 * dtype.tiny),
    }
    return {name: distinct(values, dtype) for name, values in families.items()}


def float_constants(dtype: DType) -> Families:
    """Constants that compilers single out, and those whose reciprocal is inexact or out of range."""
    return {
        "typical": distinct([2, 0.5, -0.5, 3, inexact_reciprocal(dtype)], dtype),
        "near_overflow": distinct([0.9 * dtype.max], dtype),
        "specials": distinct([0.0, -0.0, 1, -1, math.inf, math.nan], dtype),
    }
