"""The verdict on each result of a chunk, by the float64 reference where that is wide enough."""

import zlib
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from opgauge.dtypes import BOOL, Array, DType
from opgauge.judge import grading
from opgauge.judge.verdicts import Rules, measured_errors, verdicts
from opgauge.numerics.fast import FastMath
from opgauge.numerics.rounding import canonical_bits, round_to
from opgauge.oracle.answer import usable_scale
from opgauge.oracle.rowwise import RowOracle
from opgauge.sweep.space import Column, Space
from opgauge.table.record import of_output

# As numbers, False and True are one ULP apart.
_TRUTH_VALUES = grading.Format(tiny=1.0, eps=1.0, largest=2.0**24, last_step=1.0, has_infinity=True)


class Screened(NamedTuple):
    # In ULPs, and -1 where an error does not count towards the maximum.
    errors: Array
    verdicts: Array
    undecided: int
    digest: int
    # The right results at some indices, rounded.
    want: Callable[[Array], Array]


type Screen = Callable[[Sequence[Column], Array], Screened]


def screen_for(space: Space, rules: Rules, thorough: bool) -> Screen:
    """A `thorough` screen asks the multiple-precision oracle about every result that looks wrong."""
    result = space.result
    if (
        not (thorough or space.op.tolerance)
        and _is_narrow_float(space.dtype)
        and (_is_narrow_float(result) or result == BOOL)
    ):
        return _CompiledScreen(space, rules)
    return lambda columns, got: plain_screen(space, rules, thorough, columns, got)


def _is_narrow_float(dtype: DType) -> bool:
    return dtype.kind == "float" and dtype.bits <= 32


def _withheld(columns: Sequence[Column]) -> Any:
    return reduce(np.logical_or, (column.withheld for column in columns))


def plain_screen(
    space: Space, rules: Rules, thorough: bool, columns: Sequence[Column], got: Array
) -> Screened:
    oracle = RowOracle(space.op, space.dtype, [column.values for column in columns])
    flushed_operand = oracle.rows_with_subnormals(rules.excused)
    errors, verdict = verdicts(oracle.answer(), got, rules, flushed_operand)
    if thorough and oracle.decide(np.flatnonzero(verdict >= grading.ZERO_SIGN)):
        errors, verdict = verdicts(oracle.answer(), got, rules, flushed_operand)
    verdict = np.where(_withheld(columns), grading.UNJUDGED, verdict).astype(np.uint8)
    undecided = np.count_nonzero(oracle.answer().undecided)
    return Screened(
        measured_errors(oracle.result, got, errors, verdict),
        verdict,
        int(undecided),
        zlib.crc32(canonical_bits(got)),
        lambda indices: oracle.answer(indices).rounded(),
    )


class _CompiledScreen:
    def __init__(self, space: Space, rules: Rules) -> None:
        # Importing numba takes half a second, which the other screen need not pay.
        from opgauge.sweep import kernel

        self._kernel, self._op, self._math = kernel, space.op, FastMath(space.dtype)
        self._result = result = space.result
        self._rules = (
            float(space.op.budget.ulps(space.dtype)),
            _TRUTH_VALUES if result == BOOL else grading.format_of(result),
            result in rules.excused,
        )
        self._flushed = [dtype in rules.excused for dtype in space.dtypes]
        self._errors = np.empty(space.chunk_size, np.float32)
        self._flags, self._verdicts = np.empty((2, space.chunk_size), np.uint8)

    def __call__(self, columns: Sequence[Column], got: Array) -> Screened:
        op, m, kernel, size = self._op, self._math, self._kernel, got.size
        wide = [column.wide for column in columns]
        flags, scale = self._flags[:size], np.empty(0)
        flags.fill(0)

        def mark(flag: int, where: Any) -> None:
            if where is not None and np.count_nonzero(where):
                np.bitwise_or(flags, np.asarray(where, bool).view(np.uint8) * np.uint8(flag), out=flags)

        with np.errstate(all="ignore"):
            right = _whole(op.values(m, wide, {})[0], size)
            if op.scale and np.any(stated := op.scale(m, right, *wide)):
                scale, unbounded = usable_scale(_whole(stated, size), right)
                mark(kernel.FREE, unbounded)
            mark(kernel.FREE, op.free and of_output(op.free(m, *wide), 0))
            mark(kernel.FREE_SIGN, op.free_sign and op.free_sign(m, *wide))
            narrow = np.require(got, np.float32, "C")
        for column, is_flushed in zip(columns, self._flushed, strict=True):
            mark(kernel.FREE, column.withheld)
            mark(kernel.FLUSHED_OPERAND, is_flushed and column.subnormal)
        errors, verdict = self._errors[:size], self._verdicts[:size]
        digest = kernel.screen(_read_only(narrow), right, scale, flags, *self._rules, errors, verdict)
        return Screened(errors, verdict, 0, int(digest), lambda indices: self._rounded(right[indices]))

    def _rounded(self, right: Array) -> Array:
        return right != 0 if self._result == BOOL else round_to(right, self._result)


def _whole(values: Any, size: int) -> Array:
    values = np.asarray(values, np.float64)
    return values if values.size == size and values.ndim else np.full(size, values)


def _read_only(values: Array) -> Array:
    """numba compiles once for arrays that can be written, and again for those that cannot."""
    view = values.view()
    view.flags.writeable = False
    return view
