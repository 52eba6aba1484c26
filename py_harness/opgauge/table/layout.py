"""A sample call on whole arrays, and the random choices that it is drawn with."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from opgauge.dtypes import BFLOAT16, COMPLEX64, FLOAT32, INT32, DType
from opgauge.program import Shape


@dataclass(frozen=True)
class Made:
    """An operand whose values the op's record makes, from a generator and the name of a family."""

    shape: Shape
    make: Callable[[np.random.Generator, str], Any]
    # By default the case's.
    dtype: DType | None = None


@dataclass(frozen=True)
class Indices:
    """An operand of whole numbers from `low` to just under `high`."""

    shape: Shape
    low: int
    high: int
    dtype: DType = INT32


@dataclass(frozen=True)
class Layout:
    """One way to call an op. An operand that is a plain shape takes the values of each family in turn."""

    operands: Sequence[Shape | Indices | Made]
    attributes: Mapping[str, Any] = field(default_factory=dict)
    invalid: bool = False
    # The positions of the operands that the compiler sees.
    constants: Sequence[int] = ()
    # By default the op's.
    families: Sequence[str] | None = None
    # One more operand: each edge value in turn, at run time, as a constant or as a Python scalar.
    fill: Literal["scalar", "constant", "python"] | None = None
    # How many terms the longest sum has. By default as many as the largest operand has elements.
    terms: int | None = None
    # The outputs that the program keeps. By default all.
    outputs: Sequence[int] | None = None

    @property
    def shapes(self) -> list[Shape]:
        return [operand if isinstance(operand, tuple) else operand.shape for operand in self.operands]


@dataclass(frozen=True)
class Draw:
    """The choices of one sample call, as plain Python values."""

    rng: np.random.Generator
    dtype: DType
    # Which of the record's variants to draw.
    variant: str
    # The lengths from which to take any that the first operand leaves open.
    lengths: Sequence[int]

    def integer(self, low: int, high: int) -> int:
        """Both ends included."""
        return int(self.rng.integers(low, max(low, high) + 1))

    def integers(self, low: int, high: int, count: int) -> tuple[int, ...]:
        return tuple(self.integer(low, high) for _ in range(count))

    def one_of[T](self, *choices: T) -> T:
        return choices[self.integer(0, len(choices) - 1)]

    def coin(self) -> bool:
        return self.one_of(False, True)

    def length(self) -> int:
        return self.one_of(*self.lengths)

    def shape(self, rank: int) -> Shape:
        return tuple(self.length() for _ in range(rank))

    def axis(self, shape: Shape) -> int:
        return self.integer(0, len(shape) - 1)

    def order(self, count: int) -> tuple[int, ...]:
        return tuple(self.rng.permutation(count).tolist())

    def axes(self, shape: Shape, least: int = 1) -> tuple[int, ...]:
        return tuple(sorted(self.order(len(shape))[: self.integer(least, len(shape))]))


# Draws the other operands and the attributes for a first operand of this shape, or of the nearest that fits.
type Sampler = Callable[[Draw, Shape], Layout]


@dataclass(frozen=True)
class Samples:
    """How an op's sample calls are drawn. Each variant is a form of its own."""

    sampler: Sampler
    ranks: Sequence[int] = (1, 2, 3)
    variants: Sequence[str] = ("drawn",)
    # Common dtypes meet every variant, and others the first. These variants are for these dtypes alone.
    only_for: Mapping[str, Sequence[DType]] = field(default_factory=dict)
    # The first operand's shape for two lengths near the thresholds of kernels, and the longest that it takes.
    sized: Callable[[int, int], Shape] = lambda rows, columns: (rows, columns)
    longest: int = 2**17
    large_families: Sequence[str] = ("whole", "typical", "one_nan")
    # Calls at the sizes of real layers.
    layers: Sequence[Layout] = ()
    # The dtypes, beyond the op's usual one, that meet the large sizes.
    large_dtypes: Sequence[DType] = ()
    # Whether the op has the forms `vmap` and `sharded`, and the variants to shard. By default the first.
    maps: bool = True
    sharded: Sequence[str] = ()
    # The variants that have no gradient forms.
    without_gradient: Sequence[str] = ()
    # The attributes that hold lengths, and for others their plainest value. The shrinker uses both.
    lengths: Sequence[str] = ()
    plain: Mapping[str, Any] = field(default_factory=dict)

    def variants_for(self, dtype: DType) -> list[str]:
        general = [each for each in self.variants if each not in self.only_for]
        own = [each for each, dtypes in self.only_for.items() if dtype in dtypes]
        return general[: None if dtype in (FLOAT32, BFLOAT16, INT32, COMPLEX64) else 1] + own
