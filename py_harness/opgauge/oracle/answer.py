"""What the oracle says of each element of a result."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from opgauge.dtypes import Array, DType
from opgauge.numerics.rounding import join_parts, round_wide, ulp_at
from opgauge.table.budgets import Tolerance


@dataclass(frozen=True, eq=False)
class Answer:
    """The right value is `high + low * ulp`. Every field after `high` may be one value for all elements.

    Where the budget is half an ULP or less, `high` is the correctly rounded result.
    """

    dtype: DType
    high: Array
    low: Any = 0.0
    # In ULPs of the value, or of `scale` where that is larger.
    budget: Any = 0.0
    scale: Any = 0.0
    # Any result will do; the oracle cannot tell; a zero may have either sign; a result need not be finite.
    free: Any = False
    undecided: Any = False
    free_sign: Any = False
    may_overflow: Any = False
    # The element depends on an infinite complex operand, whose results only C99's Annex G pins down.
    complex_infinity: Any = False
    # The sign of a zero is one of that annex's finer points.
    finer_zeros: bool = False

    def flat(self) -> "Answer":
        return self.at(slice(None))

    def at(self, chosen: Array | slice) -> "Answer":
        """Of the elements at these flat positions."""
        arrays: dict[str, Any] = {each.name: getattr(self, each.name) for each in fields(self)}
        per_element = [name for name, value in arrays.items() if name == "high" or np.ndim(value)]
        arrays.update({name: np.ravel(arrays[name])[chosen] for name in per_element})
        return Answer(**arrays)

    def rounded(self) -> Array:
        """The right values, rounded once."""
        if not self.dtype.is_inexact:
            return self.high
        with np.errstate(all="ignore"):
            return rounded_wide(self.high, self.low, self.dtype).astype(self.dtype.numpy)

    def within(self, tolerance: Tolerance | None) -> "Answer":
        """With a user's tolerance in place of the budget."""
        if tolerance is None or not self.dtype.is_inexact:
            return self
        size = np.where(np.isfinite(self.high), np.abs(self.high), 0)
        with np.errstate(over="ignore"):
            ulps = (tolerance.atol + tolerance.rtol * size) / ulp_at(size, self.dtype)
        budget = np.clip(ulps, np.nextafter(0.5, 1), 1e300)
        return replace(self, budget=budget, scale=0.0, free_sign=True)


def joined(answers: Sequence[Answer]) -> Answer:
    """The answers for several executions, as one with a new first axis."""

    def stacked(name: str) -> Any:
        values = [getattr(answer, name) for answer in answers]
        if name != "high" and not any(map(np.ndim, values)) and len(set(map(complex, values))) == 1:
            return values[0]
        return np.stack([np.broadcast_to(value, answers[0].high.shape) for value in values])

    return Answer(answers[0].dtype, **{each.name: stacked(each.name) for each in fields(Answer)[1:]})


def rounded_wide(high: Array, low: Any, dtype: DType) -> Array:
    def part(high: Array, low: Any) -> Array:
        overflows = (np.abs(high) == dtype.max) & (low * np.sign(high) >= 0.5)
        return round_wide(np.where(overflows, high * np.inf, high), dtype.real)

    if dtype.is_complex:
        return join_parts(part(high.real, np.real(low)), part(high.imag, np.imag(low)))
    return part(high, low)


def usable_scale(scale: Any, results: Array) -> tuple[Array, Array]:
    """The scale of each finite result, and where it is unbounded so that any result will do."""
    scale = np.where(np.isfinite(results), scale, 0)
    unbounded = ~np.isfinite(scale)
    return np.where(unbounded, 0, scale), unbounded


def is_whole(values: Array) -> Array:
    return np.asarray(np.isfinite(values) & (np.round(values) == values))


def exact_range(dtype: DType) -> float:
    """Up to here every whole number is exact. A complex product may be formed from sums of parts."""
    return float(min(2**dtype.precision, dtype.max) / (4 if dtype.is_complex else 1))
