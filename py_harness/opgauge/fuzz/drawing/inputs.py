"""The shapes, parameters and constants of drawn programs."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from opgauge.cases.families.arrays import small_whole_numbers, unit_values
from opgauge.dtypes import Array, DType
from opgauge.numerics.rounding import as_dtype, join_parts
from opgauge.program import Constant, Parameter, Shape, Type

# A program runs once on each. Whole numbers come twice, since they are judged exactly.
WHOLE, TYPICAL, SPECIALS = "whole", "typical", "specials"
FAMILIES = (WHOLE, WHOLE, TYPICAL, SPECIALS)
# Distinct values between -2 and 2, which meet no tie or kink. Gradients take them.
UNIT = "unit"

_SMALL = (1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 9, 12)
_MEDIUM = (2, 3, 15, 16, 17, 31, 32, 33, 63, 64, 65, 100, 127, 128, 129)
_LONG = (255, 256, 257, 1000, 1023, 1024, 1025, 4095, 4096, 4097, 10000, 16384, 32769, 65537)
_MOST_SPECIALS = 3


@dataclass(frozen=True)
class Scale:
    """The sizes of one program's arrays."""

    lengths: Sequence[int]
    most_elements: int
    # If there are any, one axis of a first operand takes one of these.
    long: Sequence[int] = ()

    def shape(self, rng: np.random.Generator, rank: int) -> Shape:
        shape = [int(rng.choice(self.lengths)) for _ in range(rank)]
        order = rng.permutation(rank)
        if self.long and rank:
            shape[order[-1]] = int(rng.choice(self.long))
        for axis in order:
            if math.prod(shape) > self.most_elements // 2:
                shape[axis] = min(shape[axis], 2)
        return tuple(shape)


TINY, SMALL = Scale((1, 2, 2, 3), 12), Scale(_SMALL, 2**11)
MEDIUM, LARGE = Scale(_MEDIUM, 2**16), Scale((1, 2, 3, 4), 2**18, _LONG)


@dataclass(frozen=True, eq=False)
class Source:
    """An operand, and a function that gives it values of a family."""

    operand: Parameter | Constant
    values: Callable[[str], Array]

    @classmethod
    def fixed(cls, value: Array) -> "Source":
        return cls(Constant(value), lambda family: value)

    def frozen(self) -> "Source":
        """As a constant."""
        return Source.fixed(self.values(WHOLE))

    def changed(self, change: Callable[[Array], Array]) -> "Source":
        if isinstance(self.operand, Constant):
            return Source.fixed(change(self.operand.value))
        return Source(self.operand, lambda family: change(self.values(family)))


def parameter(rng: np.random.Generator, of: Type) -> Source:
    # Many ops have no result for a negative number.
    is_positive = rng.random() < 0.25 and not of.dtype.is_complex

    def values(family: str) -> Array:
        drawn = _plain(rng, of, WHOLE if family == SPECIALS and rng.random() < 0.5 else family)
        if is_positive and of.dtype.kind != "bool":
            drawn = np.where(drawn == 0, np.ones_like(drawn), np.abs(drawn))
        return _with_specials(rng, drawn, of.dtype) if family == SPECIALS else np.asarray(drawn)

    return Source(Parameter(of.shape, of.dtype), values)


def constant(rng: np.random.Generator, of: Type) -> Source:
    """Mostly one value throughout, as compilers look for; otherwise a count, or whole numbers."""
    kind = rng.random()
    if kind < 0.7 or not of.shape:
        return Source.fixed(np.full(of.shape, _notable(rng, of.dtype), of.dtype.numpy))
    if kind < 0.8:
        return Source.fixed(as_dtype(np.arange(math.prod(of.shape)).reshape(of.shape) % 100, of.dtype))
    return parameter(rng, of).frozen()


def _notable(rng: np.random.Generator, dtype: DType) -> Array:
    """Identities and small numbers half of the time. Otherwise the ends of what the dtype can tell apart."""
    if rng.random() < 0.55 or dtype.kind == "bool":
        values: Sequence[float] = (0, 1, 1, 2, 3, 4, 8) if dtype.min == 0 else (0, 1, 1, -1, 2, -2, 3, 4, 8)
    elif dtype.is_integer:
        values = (5, 7, 10, 16, 64, 100, dtype.bits - 1, dtype.bits, dtype.max, dtype.min, dtype.max // 2 + 1)
    else:
        slight, great = max(dtype.eps / 1024, 16 * dtype.tiny), min(1024 / dtype.eps, dtype.max / 16)
        infinities = (math.inf, -math.inf) if dtype.has_infinity and not dtype.is_complex else ()
        values = (0.5, 0.5, 0.25, -0.5, 0.1, 1.5, 10, *[slight] * 6, great, *infinities)
    value = values[int(rng.integers(len(values)))]
    return as_dtype(np.array(value, float), dtype) if dtype.is_inexact else np.array(value, dtype.numpy)


def _plain(rng: np.random.Generator, of: Type, family: str) -> Array:
    dtype = of.dtype
    if family == WHOLE or dtype.kind == "bool":
        # In a narrow range, elements often equal each other and the constants.
        terms = 2**dtype.precision / rng.choice([2, 7]) if dtype.is_inexact else 1
        return small_whole_numbers(rng, dtype, of.shape, terms, 1)
    if dtype.is_integer:
        reach = int(dtype.max if rng.random() < 0.3 else min(dtype.max, 100))
        return np.asarray(
            rng.integers(max(int(dtype.min), -reach), reach, of.shape, dtype.numpy, endpoint=True)
        )
    if family == UNIT:
        return np.asarray(unit_values(rng, dtype, of.shape))
    parts = rng.standard_normal((1 + dtype.is_complex, *of.shape)) * rng.choice([0.3, 1, 1, 5])
    return as_dtype(np.asarray(join_parts(*parts) if dtype.is_complex else parts[0]), dtype)


def _with_specials(rng: np.random.Generator, values: Array, dtype: DType) -> Array:
    """Few, since one NaN in a sum hides all its other terms."""
    values = np.array(values)
    if dtype.kind == "float":
        specials = [math.nan, math.nan, *([math.inf, -math.inf] if dtype.has_infinity else []), 0, 1]
    else:
        specials = [dtype.min, dtype.max, 0, 1] if dtype.is_integer else [0, 1]
    for _ in range(rng.integers(values.size > 1, _MOST_SPECIALS + 1)):
        values.flat[rng.integers(values.size)] = specials[rng.integers(len(specials))]
    return values
