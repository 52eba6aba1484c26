"""Families of complex values."""

import math
from functools import cache
from typing import Any

import numpy as np

from opgauge.cases.families.draws import (
    Families,
    both_signs,
    distinct,
    exponent_range,
    flat,
    generator,
    in_binades,
)
from opgauge.cases.families.floats import float_core, float_families, huge_periodic, specials, subnormals
from opgauge.dtypes import Array, DType
from opgauge.numerics.rounding import join_parts

_ZEROS = both_signs(0)


def _crossed(first: Any, second: Any) -> Array:
    """Every pair, with either as the real part."""
    column, row = np.ravel(first)[:, None], np.ravel(second)
    return flat(join_parts(column, row), join_parts(row, column))


@cache
def complex_families(dtype: DType, seed: int) -> Families:
    rng = generator(seed, "complexes", dtype)
    part = dtype.real
    reals = {name: part.widen(values) for name, values in float_families(part, seed).items()}
    core = {name: part.widen(values) for name, values in float_core(part).items()}
    exponents = exponent_range(part)

    def mixed(first: str, second: str, count: int) -> Array:
        pairs = rng.choice(reals[first], count), rng.choice(reals[second], count)
        return flat(join_parts(*pairs)[::2], join_parts(*pairs[::-1])[1::2])

    def range_end(name: str, thresholds: Any) -> Array:
        ends = flat(core[name], both_signs(thresholds))
        return flat(
            _crossed(ends, [0, 0.7, -2]), _crossed(core[name], core[name]), mixed(name, "typical", 64)
        )

    def turned(radii: Array) -> Array:
        return np.asarray(radii * np.exp(1j * rng.uniform(-np.pi, np.pi, radii.size)))

    log_max = math.log(dtype.max)
    near_one = 2.0 ** -np.linspace(2, dtype.precision, 12)
    families = {
        "typical": mixed("typical", "typical", 320),
        "moderate": mixed("moderate", "moderate", 160),
        "random_bits": mixed("random_bits", "random_bits", 192),
        "same_scale": join_parts(*in_binades(rng, np.tile(rng.choice(exponents, 192), (2, 1)))),
        "specials": _crossed(specials(part), flat(specials(part), 2.5)),
        "subnormals": _crossed(subnormals(part)[:3], [0, 1, -0.375 * dtype.tiny]),
        "near_overflow": range_end(
            "near_overflow", log_max + np.array([-0.3, 0.15, 0.35, 0.6, 2, -log_max / 2.1])
        ),
        "near_underflow": range_end("near_underflow", -math.log(dtype.tiny) - 5),
        "tiny": flat(turned(reals["tiny"]), _crossed(reals["tiny"][::3], [0.0])),
        # Every cut of the elementary functions lies on an axis, and ends at 0 or at a unit.
        "branch_cut": _crossed(both_signs(0.25, 0.9, 1.1, 2, 4, 1000, 1 / dtype.eps), _ZEROS),
        "near_cut": _crossed(both_signs(0.5, 2, 1000), both_signs(dtype.eps**2, math.sqrt(dtype.eps))),
        "landmarks": flat([unit + turned(near_one) for unit in (1, -1, 1j, -1j)], turned(np.ones(32))),
        "huge_periodic": _crossed(part.widen(huge_periodic(part, seed))[::6], [0.5]),
    }
    return {name: distinct(values, dtype) for name, values in families.items()}


def complex_core(dtype: DType) -> Families:
    big, small = math.sqrt(dtype.max), math.sqrt(dtype.tiny)
    directions = np.array([1, 1j, 1 + 1j, -1 + 0.5j])
    families = {
        "typical": [2, 3, 0.5, -0.5, 0.5 + 1.5j, -3 + 4j, 0.1 - 0.7j, 2j],
        "branch_cut": join_parts(-2.0, _ZEROS),
        "tiny": 0.3 * dtype.eps * directions[2:],
        "near_underflow": flat(small * dtype.eps**0.5 * directions, 1.5 * dtype.tiny * directions[2]),
        "near_overflow": flat(
            1.5 * big * directions, 0.7 * big * directions[2], 0.9 * dtype.max * directions[::2]
        ),
        "specials": flat(
            join_parts(_ZEROS, _ZEROS),
            1,
            -1,
            1j,
            _crossed([math.inf, math.nan], [1.0]),
            complex(math.inf, math.nan),
        ),
        "subnormals": [0.375 * dtype.tiny],
    }
    return {name: distinct(values, dtype) for name, values in families.items()}


def complex_constants(dtype: DType) -> Families:
    return {
        "typical": distinct([2, 0.5, -0.5, 3, -3 + 4j, 2j], dtype),
        "near_overflow": distinct([0.9 * dtype.max, 1.5 * math.sqrt(dtype.max) * (1 + 1j)], dtype),
        "specials": distinct([0, 1, -1, 1j], dtype),
    }
