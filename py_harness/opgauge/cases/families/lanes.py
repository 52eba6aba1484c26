"""Families of lanes, for ops that act along an axis. Each is a matrix with one lane per row."""

import math
from functools import cache
from typing import Any

import numpy as np

from opgauge.cases.families.draws import Families, generator, random_signs
from opgauge.cases.families.values import core_of, families_of
from opgauge.dtypes import Array, DType
from opgauge.numerics.rounding import as_dtype


def _planted(lanes: Array, value: Any) -> Array:
    """Lane i has the value in position i."""
    planted = lanes[: lanes.shape[1]].copy()
    np.fill_diagonal(planted, value)
    return planted


@cache
def short_lanes(dtype: DType, length: int, seed: int) -> Families:
    rng = generator(seed, "lanes", dtype, length)
    values = families_of(dtype, seed)

    def drawn(family: str, count: int) -> Array:
        return np.asarray(rng.choice(values[family], (count, length)))

    typical = drawn("typical", max(length, 16))
    zeros, ones = np.zeros_like(typical), np.ones_like(typical)
    edges = core_of(dtype)[0] if dtype.kind == "bool" else values["specials"]
    lanes = {
        "typical": typical,
        "ties": rng.choice(rng.choice(values["typical"], 3), (8, length)),
        "one_differs": np.vstack([_planted(zeros, 1), _planted(ones, 0)]),
        "specials": np.vstack([np.repeat(edges[:, None], length, 1), rng.choice(edges, (8, length))]),
    }
    if dtype.kind == "bool":
        return lanes
    lanes["random_bits"] = drawn("random_bits", 12)
    if dtype.is_integer:
        lanes["extreme_in_each_position"] = np.vstack(
            [_planted(typical, end) for end in (dtype.min, dtype.max)]
        )
        # Neighbours that a float cannot tell apart.
        lanes["close_together"] = as_dtype(
            int(dtype.max) - rng.integers(0, 9, (4, length)).astype(object), dtype
        )
        return lanes
    wide = dtype.widen(typical)
    noise = rng.uniform(-1, 1, (4, length))
    infinities = [_planted(wide, sign * math.inf)[::2] for sign in (1, -1)]
    inexact = {
        "negative": -np.abs(wide[:4]) - 1,
        "nan_in_each_position": _planted(wide, math.nan),
        "infinities": np.vstack([*infinities, np.where(noise > 0, -math.inf, wide[:4])]),
        "near_one": 1 + wide[:8] / 64,
        "close_together": (1 + noise * dtype.eps**0.6) * min(dtype.eps**-0.6, dtype.max / 32),
        "moderate": dtype.widen(drawn("moderate", 8)),
        "near_overflow": np.vstack(
            [(0.7 + noise / 4) * size for size in (dtype.max, -dtype.max, 1.5 * math.log(dtype.max))]
            + [noise * math.sqrt(dtype.max), (noise - 3) * math.log(dtype.max)]
        ),
        "subnormals": dtype.widen(drawn("subnormals", 2)),
    }
    return lanes | {name: as_dtype(rows, dtype) for name, rows in inexact.items()}


@cache
def long_lanes(dtype: DType, length: int, seed: int) -> Families:
    """Lanes on which an accumulator that is too narrow stalls or overflows, though the result fits."""
    rng = generator(seed, "long lanes", dtype, length)
    if not dtype.is_inexact:
        last_differs = np.zeros((1, length), dtype.numpy)
        last_differs[0, -1] = 1
        drawn = rng.choice(families_of(dtype, seed)["typical"], (1, length))
        return {"long": np.vstack([drawn, last_differs, np.ones_like(last_differs)])}
    # Scaled so that the total stays finite.
    unit = min(1.0, 2.0 ** math.floor(math.log2(dtype.max / length / 2)))
    rows = [np.ones(length), rng.uniform(0.5, 1.5, length) * unit, rng.uniform(0.5, 1.5, length)]
    rows[-1] *= random_signs(rng, length) * unit
    return {"long": as_dtype(np.vstack(rows), dtype)}
