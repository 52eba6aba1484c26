"""What an op's rule gives for one result: an array where nothing is rounded, else a Due or a Sum."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from opgauge.dtypes import Array, DType, dtype_of
from opgauge.oracle.answer import exact_range, is_whole
from opgauge.table.budgets import SUM
from opgauge.table.record import Due

type Outcome = Array | Due | Sum


def wide(values: Any) -> Any:
    """Floats as float64. Until an op computes on them, they may stay in their own dtype."""
    return values if isinstance(values, tuple) else dtype_of(values).widen(values)


def narrow(values: Array, dtype: DType) -> Array:
    with np.errstate(all="ignore"):
        return values.astype(dtype.numpy, copy=False)


def on_grid(values: Array, dtype: DType) -> Array:
    return dtype.widen(narrow(values, dtype))


def flushed(values: Array, dtype: DType) -> Array:
    """With subnormals as zeros."""
    if dtype.is_complex:
        return np.asarray(flushed(values.real, dtype.real) + 1j * flushed(values.imag, dtype.real))
    is_subnormal = (np.abs(values) < dtype.tiny) & (values != 0)
    return np.where(is_subnormal, values * 0, values).astype(values.dtype) if is_subnormal.any() else values


def finite(values: Array) -> Array:
    is_finite = np.isfinite(values)
    return values if is_finite.all() else np.where(is_finite, values, 0)


@dataclass(frozen=True, eq=False)
class Sum:
    """Each element adds up to `terms` products of the operands' elements, in any order."""

    function: Callable[..., Array]
    operands: Sequence[Array]
    terms: int
    # Sums of narrow floats are usually formed in float32, and rounded once.
    may_add_narrowly: bool = False
    # By backend, the relative error that the op's precision allows each product.
    coarseness: Mapping[str, float] = field(default_factory=dict)
    free: Any = False

    @cached_property
    def value(self) -> Array:
        return np.asarray(self.function(*self.operands))

    def of_terms(self, measure: Callable[[Array], Array]) -> Array:
        """The sum of a measure of the terms, which must be multiplicative."""
        return finite(np.asarray(self.function(*(finite(measure(operand)) for operand in self.operands))))

    def is_of_whole_numbers(self) -> bool:
        return all(is_whole(each.flat[:64]).all() and is_whole(each).all() for each in self.operands)

    def due(self, dtype: DType, backend: str) -> Due:
        """By the op table's rule for sums."""
        sizes = self.of_terms(np.abs)
        ulps = SUM.ulps(dtype, self.terms) + 2 * self.coarseness.get(backend, 0) / dtype.eps
        if (
            self.is_of_whole_numbers()
            and backend not in self.coarseness
            and np.all(sizes <= exact_range(dtype))
        ):
            ulps = 0
        return Due(self.value, ulps, sizes, self.free | (sizes > dtype.max))
