"""How one array of results compares with the right one."""

from dataclasses import dataclass, field

import numpy as np

from opgauge.dtypes import Array
from opgauge.program import Type


@dataclass(frozen=True, eq=False)
class Wrong:
    """The wrong elements. `places` are flat indices, and `excess` is each error over what is allowed."""

    places: Array = field(default_factory=lambda: np.zeros(0, np.intp))
    got: Array = field(default_factory=lambda: np.zeros(0))
    want: Array = field(default_factory=lambda: np.zeros(0))
    ulps: Array = field(default_factory=lambda: np.zeros(0))
    excess: Array = field(default_factory=lambda: np.zeros(0))
    verdicts: Array = field(default_factory=lambda: np.zeros(0, int))

    def __len__(self) -> int:
        return len(self.places)


@dataclass(frozen=True, eq=False)
class Measurement:
    type: Type
    # Elements that the oracle cannot pin down, and others whose right value is NaN. The rest are judged.
    undecided: int = 0
    nans: int = 0
    # Among the finite ones that are judged: the largest error, and the most that rounding explains.
    largest_error: float = 0.0
    largest_allowed: float = 0.0
    largest_ulps: float = 0.0
    wrong: Wrong = field(default_factory=Wrong)

    @property
    def size(self) -> int:
        return int(np.prod(self.type.shape))

    @property
    def judged(self) -> int:
        return self.size - self.undecided - self.nans


def measurement(
    of: Type, undecided: Array, is_nan: Array, error: Array, allowed: Array, ulp: Array, wrong: Wrong
) -> Measurement:
    def largest(values: Array) -> float:
        counts = ~undecided & ~is_nan & np.isfinite(values)
        return float(np.max(np.broadcast_to(values, of.shape), where=counts, initial=0))

    counts = int(np.sum(undecided)), int(np.sum(is_nan))
    return Measurement(of, *counts, largest(error), largest(allowed), largest(error / ulp), wrong)
