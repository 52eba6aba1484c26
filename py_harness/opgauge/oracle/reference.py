"""The right results of one op on rows of operands."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import gmpy2
import numpy as np

from opgauge.dtypes import Array, DType, dtype_of
from opgauge.numerics import exact
from opgauge.numerics.fast import FastMath
from opgauge.numerics.rounding import canonical_bits, is_subnormal, join_parts, round_wide, wrap_to
from opgauge.table.record import Op


class Reference:
    """The first axis of every operand counts rows; a row is what one result, or one lane of them, needs.

    A result is `high + low * ulp`. It is first screened in float64 where that is wider than the dtype,
    and `refine` replaces chosen rows with multiple-precision values. For an op that must be correctly
    rounded, `high` is the correctly rounded result.
    """

    def __init__(
        self, op: Op, dtype: DType, operands: Sequence[Array], attributes: Mapping[str, Any] | None = None
    ) -> None:
        self.op, self.dtype, self.operands = op, dtype, operands
        self.attributes = attributes or {}
        self.result = op.result(dtype, **self.attributes)
        terms = operands[0].shape[-1] if operands[0].ndim > 1 else 1
        self.budget = float(op.budget.ulps(dtype if dtype.is_inexact else self.result, terms))
        self.wide = [dtype_of(operand).widen(operand) for operand in operands]
        self._precision = np.zeros(len(operands[0]), np.int16)
        self.scale: Array | None = None
        self.free: Array | None = None
        with np.errstate(all="ignore"):
            if op.native or not dtype.is_inexact:
                self._precision[:] = exact.FULL_PRECISION
                self._start(FastMath(dtype), self.wide if op.native else self._as_integers())
            elif dtype.real.bits < 64 and self.result.real.bits < 64:
                self._start(FastMath(dtype), self.wide)
            else:
                self._precision[:] = exact.WORKING_PRECISION
                with gmpy2.context(precision=exact.WORKING_PRECISION):
                    self._start(exact.ExactMath(dtype), [exact.to_exact(wide) for wide in self.wide])

    @property
    def correctly_rounded(self) -> bool:
        return self.budget <= 0.5

    @property
    def width(self) -> int:
        """Results per row."""
        return int(np.prod(self.high.shape[1:]))

    def refine(self, rows: Array, precision: int = exact.WORKING_PRECISION) -> bool:
        """Works the rows out at `precision` bits or more. Says whether that moved any float64 result."""
        rows = np.unique(rows[self._precision[rows] < precision])
        if not rows.size:
            return False
        self._precision[rows] = precision
        with np.errstate(all="ignore"), gmpy2.context(precision=precision):
            operands = [exact.to_exact(wide[rows]) for wide in self.wide]
            high, low, undecided = self._evaluate(exact.ExactMath(self.dtype), operands)[1:]
        moved = not np.array_equal(canonical_bits(high), canonical_bits(self.high[rows]))
        self.high[rows], self.low[rows], self.undecided[rows] = high, low, undecided
        return moved

    def rounded(self, positions: Any = ...) -> Array:
        """The results at flat `positions`, rounded once to the result's dtype."""
        high: Array = self.high.reshape(-1)[positions]
        if not self.result.is_inexact:
            return high
        with np.errstate(all="ignore"):
            return self._round(high, self.low.reshape(-1)[positions]).astype(self.result.numpy)

    def rows_with_subnormals(self, flushed: frozenset[DType]) -> Array:
        rows = np.zeros(len(self.high), bool)
        for dtype, subnormal in self._subnormals:
            if dtype.real in flushed:
                rows |= subnormal
        return rows

    @cached_property
    def rows_with_complex_infinity(self) -> Array:
        rows = np.zeros(len(self.high), bool)
        for wide in filter(np.iscomplexobj, self.wide):
            rows |= _in_row(np.isinf(wide))
        return rows

    @cached_property
    def free_sign(self) -> Array:
        free = self.op.free_sign(FastMath(self.dtype), *self.wide) if self.op.free_sign else False
        return self._spread(free, self.high.shape)

    @cached_property
    def _subnormals(self) -> list[tuple[DType, Array]]:
        return [
            (dtype, _in_row(is_subnormal(wide, dtype)))
            for dtype, wide in zip(map(dtype_of, self.operands), self.wide, strict=True)
            if dtype.is_inexact
        ]

    def _as_integers(self) -> list[Array]:
        # int64 wraps modulo 2**64, which every narrower type's modulus divides.
        return [operand.astype(np.int64 if self.dtype.bits <= 32 else object) for operand in self.operands]

    def _start(self, math: Any, operands: Sequence[Array]) -> None:
        values, self.high, self.low, self.undecided = self._evaluate(math, operands)
        if not (self.dtype.is_inexact or self.op.native):
            return
        if self.op.free:
            self.free = self._spread(self.op.free(math, *operands, **self.attributes), values.shape)
        if self.op.scale and self.result.is_inexact:
            scale = np.asarray(self.op.scale(math, values, *operands)).astype(np.float64)
            self.scale, unbounded = usable_scale(self._spread(scale, values.shape), self.high)
            self.free = unbounded if self.free is None else self.free | unbounded

    def _evaluate(self, math: Any, operands: Sequence[Array]) -> tuple[Array, Array, Array, Array]:
        formula = self.op.formula if self.dtype.is_inexact else self.op.integer or self.op.formula
        values = np.asarray(formula(math, *operands, **self.attributes))
        undecided = np.zeros(values.shape, bool)
        if not self.result.is_inexact:
            return values, wrap_to(values, self.result), undecided, undecided
        if isinstance(math, exact.ExactMath):
            undecided |= math.undecided
            high, low = exact.split(values, self.result)
        else:
            high = np.array(values, np.complex128 if self.result.is_complex else np.float64, order="C")
            low = np.zeros(high.shape, high.dtype)
        if self.correctly_rounded:
            high, low = self._round(high, low), np.zeros(high.shape, high.dtype)
        return values, np.ascontiguousarray(high), np.ascontiguousarray(low), undecided

    def _round(self, high: Array, low: Array) -> Array:
        def part(high: Array, low: Array) -> Array:
            overflows = (np.abs(high) == self.result.max) & (low * np.sign(high) >= 0.5)
            return round_wide(np.where(overflows, high * np.inf, high), self.result.real)

        if self.result.is_complex:
            return join_parts(part(high.real, low.real), part(high.imag, low.imag))
        return part(high, low)

    @staticmethod
    def _spread(values: Any, shape: tuple[int, ...]) -> Array:
        """One value per result, from one per result, per row or for all."""
        given = np.asarray(values)
        given = given.reshape(given.shape + (1,) * (len(shape) - given.ndim))
        return np.broadcast_to(given, shape).copy()


def usable_scale(scale: Array, results: Array) -> tuple[Array, Array]:
    """The scale of each finite result, and where it is unbounded so that any result will do."""
    scale = np.where(np.isfinite(results), scale, 0)
    unbounded = ~np.isfinite(scale)
    return np.where(unbounded, 0, scale), unbounded


def _in_row(mask: Array) -> Array:
    return np.asarray(mask.any(axis=tuple(range(1, mask.ndim))))
