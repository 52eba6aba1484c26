"""A value with a bound on how far an honest engine may be from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from opgauge.dtypes import Array, DType, dtype_of


class Undecided(Exception):
    """A branch or a trip count depends on a value that rounding may change."""


@dataclass(frozen=True, eq=False)
class Bounded:
    """A float is held in float64. An infinite radius says that the element is undecided."""

    value: Array
    radius: Array
    dtype: DType
    # Of a float that adding and subtracting made: the sum of the magnitudes of all its terms.
    terms: Array | None = None

    @classmethod
    def exactly(cls, values: Array) -> "Bounded":
        dtype = dtype_of(values)
        return cls(dtype.widen(values), np.broadcast_to(0.0, values.shape), dtype)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.value.shape

    @property
    def unknown(self) -> Array:
        return np.asarray(self.radius == np.inf)


def deviation(moved: Array, value: Array) -> Array:
    """How far apart two results are. It is infinite where that is no number, and for integers that differ."""
    same = (moved == value) | ((moved != moved) & (value != value))
    if value.dtype.kind not in "fc":
        return np.where(same, 0.0, np.inf)
    gap = np.abs(moved - value)
    return np.where(same, 0.0, np.where(gap == gap, gap, np.inf))


def stacked(values: Sequence[Bounded]) -> Bounded:
    arrays: list[Any] = [np.stack([getattr(each, name) for each in values]) for name in ("value", "radius")]
    return Bounded(arrays[0], arrays[1], values[0].dtype)
