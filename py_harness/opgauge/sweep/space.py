"""The inputs of a sweep, in chunks that fit the cache."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from typing import Any

import numpy as np

from opgauge.cases.families.draws import generator
from opgauge.cases.pool import admit
from opgauge.dtypes import Array, DType, dtype_of
from opgauge.judge.elements.building import ordinary_rows
from opgauge.numerics.rounding import as_dtype, is_subnormal, join_parts
from opgauge.table.record import Elementwise, of_output

MOST_EXHAUSTIVE_BITS = 32
_CHUNK_BITS = 16
# Smaller, since the oracle may need a Python object for each value.
_SAMPLE_CHUNK = 2**13
_MODERATE_BINADES = 24
_NOWHERE = np.zeros(1, bool)
# XLA copies an operand that is not aligned to this.
_ALIGNMENT = 64
# Primes. Stepping through the strata by one of them pairs the operands' strata evenly.
_STRIDES = (1, 2654435761, 2246822519, 3266489917, 668265263, 374761393)


@dataclass(frozen=True, eq=False)
class Column:
    """One operand of a chunk. All but `values` may hold one element that stands for all."""

    values: Array
    # Inputs that the op's record leaves open or out. They are fed as 1, and not judged.
    withheld: Array
    is_constant: bool = False
    is_one_binade: bool = False

    @cached_property
    def wide(self) -> Array:
        return dtype_of(self.values).widen(self.values[:1] if self.is_constant else self.values)

    @cached_property
    def subnormal(self) -> Array:
        dtype = dtype_of(self.values)
        if not dtype.is_inexact or (self.is_one_binade and abs(self.wide[-1]) >= dtype.tiny):
            return _NOWHERE
        return is_subnormal(self.wide, dtype)


def bits_of(dtype: DType) -> int:
    return 1 if dtype.kind == "bool" else dtype.bits


def operand_bits(op: Elementwise, dtype: DType) -> int:
    return sum(map(bits_of, op.dtypes_of_operands(dtype)))


class Space:
    """Every combination of the operands' bit patterns or, given a size, a stratified sample of them."""

    def __init__(self, op: Elementwise, dtype: DType, samples: int | None, seed: int) -> None:
        self.op, self.dtype, self._seed = op, dtype, seed
        self.dtypes = op.dtypes_of_operands(dtype)
        # Of an op with several results, a sweep judges the first.
        self.result: DType = of_output(op.result(dtype), 0)
        self.exhaustive = samples is None
        self.size = 2 ** operand_bits(op, dtype) if samples is None else samples
        self.chunk_size = min(self.size, 2**_CHUNK_BITS if self.exhaustive else _SAMPLE_CHUNK)
        self.chunks = -(-self.size // self.chunk_size)
        self._offsets = np.arange(self.chunk_size, dtype=np.uint32)
        self._buffers = [
            _aligned(self.chunk_size, np.dtype(f"uint{min(each.bits, 64)}")) for each in self.dtypes
        ]
        # An operand that is the same as in the last chunk is not made again.
        self._patterns = [lru_cache(1)(partial(self._pattern_column, at)) for at in range(len(self.dtypes))]

    def columns(self, chunk: int) -> Sequence[Column]:
        """Valid until the next call. A sample's last chunk may be shorter than the others."""
        if not self.exhaustive:
            return self._sampled(chunk)
        columns, shift = [], operand_bits(self.op, self.dtype)
        for position, dtype in enumerate(self.dtypes):
            shift -= bits_of(dtype)
            first = (chunk * self.chunk_size >> shift) % 2 ** bits_of(dtype)
            columns.append(self._patterns[position](shift, first))
        return columns

    def ordinary_share(self, columns: Sequence[Column]) -> float:
        """Over all chunks, it averages to the share of the inputs that are ordinary."""
        if self.exhaustive:
            return math.prod(map(_ordinary_patterns, self.dtypes))
        return float(ordinary_rows([column.values for column in columns]).mean())

    def _pattern_column(self, position: int, shift: int, first: int) -> Column:
        dtype, bits = self.dtypes[position], self._buffers[position]
        if shift >= _CHUNK_BITS:
            bits.fill(first)
            return self._column(position, bits.view(dtype.numpy), is_constant=True)
        if dtype.bits > _CHUNK_BITS:
            np.add(self._offsets, first, out=bits)
            return self._column(position, bits.view(dtype.numpy), is_one_binade=dtype.is_inexact)
        bits[:] = ((self._offsets >> shift) + first) % 2 ** bits_of(dtype)
        return self._column(position, bits.view(dtype.numpy))

    def columns_of(self, operands: Sequence[Array]) -> Sequence[Column]:
        """For inputs that came from chunks, and were not withheld."""
        return [Column(values, _NOWHERE) for values in operands]

    def _column(
        self, position: int, values: Array, is_constant: bool = False, is_one_binade: bool = False
    ) -> Column:
        dtype, withheld = self.dtypes[position], _NOWHERE
        if position in self.op.limits or (position in self.op.left_open and dtype.is_integer):
            distinct = values[:1] if is_constant else values
            taken, admitted = admit(self.op, dtype, position, distinct)
            with np.errstate(invalid="ignore"):
                withheld = ~admitted | ((taken != distinct) & (taken == taken))
            np.copyto(values, 1, casting="unsafe", where=withheld)
        return Column(values, withheld, is_constant, is_one_binade)

    def _sampled(self, chunk: int) -> Sequence[Column]:
        """Each real number of an input falls once into each of `size` strata."""
        rng = generator(self._seed, "sample", self.dtype, chunk)
        indices = np.arange(
            chunk * self.chunk_size, min((chunk + 1) * self.chunk_size, self.size), dtype="u8"
        )
        strides = iter(_STRIDES)

        def drawn(dtype: DType) -> Array:
            if dtype.is_complex:
                return as_dtype(join_parts(*(dtype.real.widen(drawn(dtype.real)) for _ in "ri")), dtype)
            strata = indices * np.uint64(next(strides)) % np.uint64(self.size)
            return _at_quantiles(
                (strata + rng.random(indices.size)) / self.size, indices % 2 == 1, dtype, rng
            )

        return [self._column(position, drawn(dtype)) for position, dtype in enumerate(self.dtypes)]


@cache
def _ordinary_patterns(dtype: DType) -> float:
    """An odd step meets every exponent evenly."""
    step = 2 ** max(bits_of(dtype) - _CHUNK_BITS, 0) | 1
    patterns = np.arange(0, 2 ** bits_of(dtype), step).astype(f"uint{dtype.bits}")
    return float(ordinary_rows([patterns.view(dtype.numpy)]).mean())


def _aligned(size: int, dtype: np.dtype[Any]) -> Array:
    raw = np.empty(size * dtype.itemsize + _ALIGNMENT, np.uint8)
    start = -raw.ctypes.data % _ALIGNMENT
    return raw[start : start - _ALIGNMENT].view(dtype)


def _at_quantiles(quantiles: Array, moderate: Array, dtype: DType, rng: np.random.Generator) -> Array:
    """Values spread over all bit patterns or, since most of those are huge or tiny, `moderate` ones."""
    patterns = (quantiles * 2.0**52).astype(np.uint64) << 12 | rng.integers(
        0, 2**12, quantiles.size, np.uint64
    )
    values: Array = (patterns >> (64 - bits_of(dtype))).astype(f"uint{dtype.bits}").view(dtype.numpy)
    if dtype.bits < 32:
        return values
    if dtype.is_integer:
        return np.where(moderate, values >> rng.integers(0, dtype.bits, values.size, dtype.numpy), values)
    magnitudes = np.exp2((2 * (2 * quantiles % 1) - 1) * _MODERATE_BINADES)
    return np.where(moderate, as_dtype(np.where(quantiles < 0.5, magnitudes, -magnitudes), dtype), values)
