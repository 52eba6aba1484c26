"""The right results of one op on independent rows of operands."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import gmpy2
import numpy as np

from opgauge.dtypes import Array, DType, dtype_of
from opgauge.numerics import exact
from opgauge.numerics.fast import FastMath
from opgauge.numerics.rounding import canonical_bits, is_subnormal, wrap_to
from opgauge.oracle.answer import Answer, exact_range, is_whole, rounded_wide, usable_scale
from opgauge.table.record import Elementwise, Op, of_output, spread
from opgauge.table.registry import OPS
from opgauge.table.rows import Rows

# Along a longer lane multiple precision takes too long, and float64 is far ahead of the budget anyway.
_LONGEST_DECIDED = 4096
_ORACLES: WeakKeyDictionary[Rows, dict[int, "RowOracle"]] = WeakKeyDictionary()


def oracle_of(rows: Rows, output: int = 0) -> "RowOracle":
    """For the program's output of that number. Trials that share their rows share the work."""
    known = _ORACLES.setdefault(rows, {})
    if output not in known:
        known[output] = RowOracle(rows.op, rows.dtype, rows.operands, rows.attributes, rows.outputs[output])
    return known[output]


class RowOracle:
    """The first axis of every operand counts rows; a row is what one result, or one lane of them, needs.

    Results are first screened in float64 where that is wider than the dtype. `decide` works chosen rows
    out in multiple precision, for all later answers.
    """

    def __init__(
        self,
        op: Op,
        dtype: DType,
        operands: Sequence[Array],
        attributes: Mapping[str, Any] | None = None,
        output: int = 0,
    ) -> None:
        self.op, self.dtype, self._attributes, self._output = op, dtype, attributes or {}, output
        self.result: DType = of_output(op.result(dtype, **self._attributes), output)
        terms = operands[0].shape[-1] if operands[0].ndim > 1 else 1
        self.budget = op.budget.ulps(dtype if dtype.is_inexact else self.result, terms)
        self._is_promoted = isinstance(op, Elementwise) and bool(op.promotes) and not _all_of(operands, dtype)
        self._operands = [_converted(x, dtype) for x in operands] if self._is_promoted else operands
        left_open = self._withhold_what_is_left_open()
        self.wide = [dtype_of(operand).widen(operand) for operand in self._operands]
        self._free: Any = False
        self._precision = np.zeros(len(operands[0]), np.int16)
        with np.errstate(all="ignore"):
            if op.native or not dtype.is_inexact:
                self._precision[:] = exact.FULL_PRECISION
                self._start(FastMath(dtype), self.wide if op.native else self._as_integers())
            elif dtype.real.bits < 64 and self.result.real.bits < 64:
                self._precision[:] = exact.FULL_PRECISION if terms > _LONGEST_DECIDED else 0
                self._start(FastMath(dtype), self.wide)
            else:
                self._precision[:] = exact.WORKING_PRECISION
                with gmpy2.context(precision=exact.WORKING_PRECISION):
                    self._start(exact.ExactMath(dtype), [exact.to_exact(wide) for wide in self.wide])
        self._free = self._free | left_open

    @property
    def shape(self) -> tuple[int, ...]:
        """Of all results, rows first."""
        return self._high.shape

    @property
    def is_index(self) -> bool:
        return self.op.gives_indices and self._output == (1 if self.op.several else 0)

    @property
    def width(self) -> int:
        """Results per row."""
        return int(np.prod(self.shape[1:]))

    def answer(self, positions: Array | None = None) -> Answer:
        """For the results at these flat positions, or for all."""
        whole = Answer(self.result, self._high, self._low, undecided=self._undecided, **self._allowances)
        return (whole.flat() if positions is None else whole.at(positions)).within(self.op.tolerance)

    def decide(self, rows: Array, precision: int = exact.WORKING_PRECISION) -> bool:
        """Works the rows out at `precision` bits or more. Says whether that moved any float64 result."""
        rows = np.unique(rows[self._precision[rows] < precision])
        if not rows.size:
            return False
        self._precision[rows] = precision
        with np.errstate(all="ignore"), gmpy2.context(precision=precision):
            operands = [exact.to_exact(wide[rows]) for wide in self.wide]
            high, low, undecided = self._evaluate(exact.ExactMath(self.dtype), operands)[1:]
        moved = not np.array_equal(canonical_bits(high), canonical_bits(self._high[rows]))
        self._high[rows], self._low[rows], self._undecided[rows] = high, low, undecided
        return moved

    def rows_with_subnormals(self, flushed: frozenset[DType]) -> Array:
        rows = np.zeros(len(self._high), bool)
        for dtype, subnormal in self._subnormals:
            if dtype.real in flushed:
                rows |= subnormal
        return rows

    @cached_property
    def _subnormals(self) -> list[tuple[DType, Array]]:
        return [
            (dtype, _in_row(is_subnormal(wide, dtype)))
            for dtype, wide in zip(map(dtype_of, self._operands), self.wide, strict=True)
            if dtype.is_inexact
        ]

    @cached_property
    def _allowances(self) -> dict[str, Any]:
        op, m, is_complex = self.op, FastMath(self.dtype), self.dtype.is_complex or self.result.is_complex
        with np.errstate(all="ignore"):
            stated = {
                "free": self._free,
                "scale": self._scale,
                "budget": np.where(self._is_exact(), 0, self.budget) if op.whole else self.budget,
                "free_sign": op.free_sign(m, *self.wide) if op.free_sign else False,
                "may_overflow": self._may_overflow,
                "complex_infinity": self.dtype.is_complex
                and np.logical_or.reduce([_in_row(np.isinf(x)) for x in self.wide if np.iscomplexobj(x)]),
            }
        # C99 adds a real number to the real part alone, which keeps a sign of zero that converting loses.
        signs_matter = isinstance(op, Elementwise) and op.signed_zero_parts and not self._is_promoted
        spread_out = {name: spread(each, self.shape).copy() for name, each in stated.items() if np.ndim(each)}
        return stated | spread_out | {"finer_zeros": is_complex and not signs_matter}

    def _is_exact(self) -> Any:
        if not self.result.is_inexact:
            return False
        in_range = np.maximum(self._scale, np.abs(self._high)) <= exact_range(self.result)
        return in_range.any() and in_range & spread(is_whole(self.wide[0]).all(-1), self.shape)

    def _withhold_what_is_left_open(self) -> Any:
        """The formulas need not survive inputs that have no right result."""
        if not (isinstance(self.op, Elementwise) and self.op.left_open):
            return False
        masks = [self.op.is_left_open(self.dtype, at, x) for at, x in enumerate(self._operands)]
        is_open = np.logical_or.reduce(masks)
        self._operands = [np.where(is_open, np.ones_like(x), x) for x in self._operands]
        return is_open

    def _as_integers(self) -> list[Array]:
        # int64 wraps modulo 2**64, which every narrower type's modulus divides.
        return [operand.astype(np.int64 if self.dtype.bits <= 32 else object) for operand in self._operands]

    def _start(self, math: Any, operands: Sequence[Array]) -> None:
        values, self._high, self._low, self._undecided = self._evaluate(math, operands)
        op, inexact = self.op, self.dtype.is_inexact

        def stated(rule: Any, *leading: Array) -> Any:
            given = of_output(rule(math, *leading, *operands, **self._attributes), self._output)
            return spread(given, values.shape)

        free_rule = op.free if inexact or op.native else op.integer_free
        self._free = stated(free_rule) if free_rule else False
        self._may_overflow = stated(op.may_overflow) if op.may_overflow and inexact else False
        self._scale: Any = 0.0
        if op.scale and inexact and self.result.is_inexact:
            self._scale, unbounded = usable_scale(stated(op.scale, values).astype(np.float64), self._high)
            self._free = self._free | unbounded

    def _evaluate(self, math: Any, operands: Sequence[Array]) -> tuple[Array, Array, Array, Array]:
        values = Op.values(self.op, math, operands, self._attributes)[self._output]
        undecided = np.zeros(values.shape, bool)
        if not self.result.is_inexact:
            return values, wrap_to(values, self.result), undecided, undecided
        if isinstance(math, exact.ExactMath):
            undecided |= math.undecided
            high, low = exact.split(values, self.result)
        else:
            high = np.array(values, np.complex128 if self.result.is_complex else np.float64, order="C")
            low = np.zeros(high.shape, high.dtype)
        if self.budget <= 0.5 and not self.op.tolerance:
            high, low = rounded_wide(high, low, self.result), np.zeros(high.shape, high.dtype)
        return values, np.ascontiguousarray(high), np.ascontiguousarray(low), undecided


def _all_of(operands: Sequence[Array], dtype: DType) -> bool:
    return all(operand.dtype == dtype.numpy for operand in operands)


def _converted(operand: Array, dtype: DType) -> Array:
    return RowOracle(OPS["astype"], dtype_of(operand), [operand], {"dtype": dtype}).answer().rounded()


def _in_row(mask: Array) -> Array:
    return np.asarray(mask.any(axis=tuple(range(1, mask.ndim))))
