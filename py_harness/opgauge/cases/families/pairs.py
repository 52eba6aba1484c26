"""Families in which two operands of one dtype are related."""

import math
from collections.abc import Mapping
from functools import cache

import numpy as np

from opgauge.cases.families.draws import both_signs, exponent_range, flat, generator, in_binades, random_signs
from opgauge.cases.families.integers import random_integers
from opgauge.cases.families.values import families_of
from opgauge.dtypes import Array, DType
from opgauge.numerics.rounding import as_dtype, join_parts, round_wide, ulp_at

type Pairs = Mapping[str, tuple[Array, Array]]


@cache
def related_pairs(dtype: DType, seed: int) -> Pairs:
    if dtype.kind == "bool":
        return {}
    rng = generator(seed, "pairs", dtype)
    with np.errstate(all="ignore"):
        pairs = _inexact_pairs(rng, dtype, seed) if dtype.is_inexact else _integer_pairs(rng, dtype)
    return {name: (as_dtype(x, dtype), as_dtype(y, dtype)) for name, (x, y) in pairs.items()}


def _integer_pairs(rng: np.random.Generator, dtype: DType) -> Pairs:
    x = random_integers(rng, dtype, 192)
    divisors = x >> dtype.numpy.type(dtype.bits // 2)
    nudges = rng.integers(-1, 2, x.size).astype(dtype.numpy)
    factors = rng.integers(-7, 8, x.size).astype(dtype.numpy)
    return {
        "some_equal": (x, x + nudges),
        "multiples": (divisors * factors + nudges, divisors),
        "large_exponents": (factors, rng.integers(60, min(int(dtype.max), 300) + 1, x.size)),
    }


def _inexact_pairs(rng: np.random.Generator, dtype: DType, seed: int) -> Pairs:
    part = dtype.real

    def at(exponents: Array) -> Array:
        values = round_wide(in_binades(rng, exponents), part)
        return join_parts(values, in_binades(rng, exponents)) if dtype.is_complex else values

    shared = np.resize(rng.permutation(exponent_range(part)), 256)
    # Each binade up to the whole numbers' end, where ops that compare their operands change method.
    equal = flat(at(np.resize(np.arange(-4, min(dtype.precision, shared.max())), 96)), at(shared[:32]))
    nudge = ulp_at(np.abs(equal), part) * rng.choice([0, 0, 1, -1], equal.size)
    divisors = flat(np.arange(1.0, 65), rng.integers(1, 64, 64) / 16) * random_signs(rng, 128)
    exponents = both_signs(63, 64, 65, 100, 127, 255, 1001, 2**15 + 1, 1 / dtype.eps + 1, 2.0**31, 2.0**63)
    exponents = np.resize(exponents[np.abs(exponents) <= dtype.max], 128)
    # Bases whose powers stay in range, so that the exponent's last bit shows.
    bases = np.exp(rng.uniform(-1, 1, 128) * math.log(dtype.max) / exponents) * random_signs(rng, 128)
    pairs = {
        "same_scale": (at(shared), at(shared)),
        "some_equal": (flat(equal, equal[::4]), flat(equal + nudge, -equal[::4])),
        "multiples": (divisors * rng.choice([1, -1, 2, 3, -5, 7, 12], 128), divisors),
        "large_exponents": (bases, exponents),
    }
    if dtype.is_complex:
        return pairs
    x = dtype.widen(rng.choice(families_of(dtype, seed)["typical"], 96))
    half_steps = ulp_at(x, dtype) / 2 * rng.choice(both_signs(1, 1, 1 + dtype.eps, 1 - dtype.eps / 2), 96)
    return {**pairs, "ties": (flat(x, x[:48]), flat(half_steps, np.full(48, 1.5)))}
