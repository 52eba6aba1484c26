"""The verdict on each result of a chunk, by the float64 reference where that is wide enough."""

import zlib
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from opgauge.dtypes import BFLOAT16, BOOL, Array, DType
from opgauge.judge import grading
from opgauge.judge.verdicts import Rules, measured_errors, verdicts
from opgauge.numerics.rounding import canonical_bits, round_to
from opgauge.oracle.rowwise import RowOracle
from opgauge.sweep.reference import reference_of
from opgauge.sweep.space import Column, Space

# As numbers, False and True are one ULP apart.
_TRUTH_VALUES = grading.Format(tiny=1.0, eps=1.0, largest=2.0**24, last_step=1.0, has_infinity=True)


class Screened(NamedTuple):
    # In ULPs, and -1 where an error does not count towards the maximum.
    errors: Array
    verdicts: Array
    undecided: int
    # The right results at some indices, rounded.
    want: Callable[[Array], Array]


type Screen = Callable[[Sequence[Column], Array], Screened]


def screen_for(space: Space, rules: Rules, thorough: bool) -> Screen:
    """A `thorough` screen asks the multiple-precision oracle about every result that looks wrong."""
    if _is_narrow(space) and not thorough:
        return _NarrowScreen(space, rules)
    return lambda columns, got: plain_screen(space, rules, thorough, columns, got)


def _is_narrow(space: Space) -> bool:
    """Whether float32 holds every operand and result."""

    def is_narrow_float(dtype: DType) -> bool:
        return dtype.kind == "float" and dtype.bits <= 32

    has_narrow_result = is_narrow_float(space.result) or space.result == BOOL
    return is_narrow_float(space.dtype) and has_narrow_result and not space.op.tolerance


def as_float32(got: Array) -> Array:
    """Always read-only, since numba would compile once more for an array that can be written."""
    if got.dtype == BFLOAT16.numpy:  # Its own cast is not vectorised.
        bits = got.view(np.uint16).astype(np.uint32)
        got = np.left_shift(bits, 16, out=bits).view(np.float32)
    with np.errstate(invalid="ignore"):
        view = np.ascontiguousarray(got, np.float32).view()
    view.flags.writeable = False
    return view


def digester_for(space: Space) -> Callable[[Array], tuple[Array, int]]:
    """It gives a chunk's results as the shortcuts take them, and their digest."""
    if not _is_narrow(space):
        return lambda got: (got, zlib.crc32(canonical_bits(got)))
    # Importing numba takes half a second, which other sweeps need not pay.
    from opgauge.sweep.loops import digest_of

    def digested(got: Array) -> tuple[Array, int]:
        narrow = as_float32(got)
        return got if space.result == BOOL else narrow, digest_of(narrow.view(np.uint32))

    return digested


def plain_screen(
    space: Space, rules: Rules, thorough: bool, columns: Sequence[Column], got: Array
) -> Screened:
    oracle = RowOracle(space.op, space.dtype, [column.values for column in columns])
    flushed_operand = oracle.rows_with_subnormals(rules.excused)
    errors, verdict = verdicts(oracle.answer(), got, rules, flushed_operand)
    if thorough and oracle.decide(np.flatnonzero(verdict >= grading.ZERO_SIGN)):
        errors, verdict = verdicts(oracle.answer(), got, rules, flushed_operand)
    withheld = reduce(np.logical_or, (column.withheld for column in columns))
    verdict = np.where(withheld, grading.UNJUDGED, verdict).astype(np.uint8)
    return Screened(
        measured_errors(oracle.result, got, errors, verdict),
        verdict,
        int(np.count_nonzero(oracle.answer().undecided)),
        lambda indices: oracle.answer(indices).rounded(),
    )


class _NarrowScreen:
    def __init__(self, space: Space, rules: Rules) -> None:
        from opgauge.sweep import kernel

        self._kernel, self._space = kernel, space
        self._rules = (
            float(space.op.budget.ulps(space.dtype)),
            _TRUTH_VALUES if space.result == BOOL else grading.format_of(space.result),
            space.result in rules.excused,
        )
        self._flushed = [dtype in rules.excused for dtype in space.dtypes]
        self._errors = np.empty(space.chunk_size, np.float32)
        self._flags, self._verdicts = np.empty((2, space.chunk_size), np.uint8)

    def __call__(self, columns: Sequence[Column], got: Array) -> Screened:
        space, kernel, size = self._space, self._kernel, got.size
        right, scale, free, free_sign = reference_of(space.op, space.dtype, [each.wide for each in columns])
        flags, errors, verdict = self._flags[:size], self._errors[:size], self._verdicts[:size]
        flags.fill(0)

        def mark(flag: int, where: Any) -> None:
            if np.count_nonzero(where):
                np.bitwise_or(flags, np.asarray(where, bool).view(np.uint8) * np.uint8(flag), out=flags)

        mark(kernel.FREE, free)
        mark(kernel.FREE_SIGN, free_sign)
        for column, is_flushed in zip(columns, self._flushed, strict=True):
            mark(kernel.FREE, column.withheld)
            mark(kernel.FLUSHED_OPERAND, is_flushed and column.subnormal)
        kernel.screen(as_float32(got), right, scale, flags, *self._rules, errors, verdict)

        def want(indices: Array) -> Array:
            return right[indices] != 0 if space.result == BOOL else round_to(right[indices], space.result)

        return Screened(errors, verdict, 0, want)
