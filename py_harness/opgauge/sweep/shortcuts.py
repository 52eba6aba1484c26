"""Quick ways to clear most results of a large sweep. What they do not clear is screened in full."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from opgauge.dtypes import FLOAT32, Array
from opgauge.judge.verdicts import Rules
from opgauge.numerics.rounding import wrap_to
from opgauge.results.model import HISTOGRAM_EDGES
from opgauge.sweep import polynomials
from opgauge.sweep.polynomials import BLOCK, FREE, MEASURED, UNFIT
from opgauge.sweep.reference import reference_of
from opgauge.sweep.space import MOST_EXHAUSTIVE_BITS, Column, Space
from opgauge.sweep.stepping import SteppingMath
from opgauge.table.record import of_output

_NONE = np.empty(0, np.intp)
_EDGES = np.array(HISTOGRAM_EDGES, np.float32)


class Cleared(NamedTuple):
    """Of one chunk, whose first operand stays in one binade."""

    # The indices of the results that are left to screen. The others are right, or `unjudged`.
    left: Array
    unjudged: int
    # The largest error among the finite right ones, or -1, and a way to find its index.
    largest: float
    worst: Callable[[], int]
    # How many are above each edge of the histogram, if any is.
    above: Array | None = None


type Shortcut = Callable[[int, Sequence[Column], Array], Cleared]


def shortcut_for(space: Space, rules: Rules, chunks: range) -> Shortcut | None:
    op, dtype, result = space.op, space.dtype, space.result
    if not (space.exhaustive and space.size == 2**MOST_EXHAUSTIVE_BITS and space.dtypes[0].bits >= 16):
        return None
    if op.tolerance or op.limits or result.is_complex:
        return None
    if not result.is_inexact:
        return lambda chunk, columns, got: _clear_whole_numbers(space, columns, got)
    if not dtype.is_inexact:
        return None
    if op.budget.ulps(dtype) <= 0.5:
        return _Rounded(space)
    return _Smooth(space, rules, chunks) if dtype == result == FLOAT32 else None


def _exact(differs: Array, is_unjudged: Any, has_finite: bool, got: Array) -> Cleared:
    unjudged = 0
    if np.any(is_unjudged):
        is_unjudged = np.broadcast_to(is_unjudged, got.shape)
        differs, unjudged = differs & ~is_unjudged, int(np.count_nonzero(is_unjudged))
        has_finite = bool((np.isfinite(got) & ~differs & ~is_unjudged).any())
    left = np.flatnonzero(differs) if differs.any() else _NONE

    def first_right() -> int:
        return int((np.isfinite(got) & ~differs & np.logical_not(is_unjudged)).argmax())

    return Cleared(left, unjudged, 0.0 if has_finite and left.size < got.size else -1.0, first_right)


def _withheld(columns: Sequence[Column]) -> Any:
    return reduce(np.logical_or, (column.withheld for column in columns))


def _clear_whole_numbers(space: Space, columns: Sequence[Column], got: Array) -> Cleared:
    """For integers and truth values."""
    op, m = space.op, SteppingMath(space.dtype)
    is_native = op.native or space.dtype.is_inexact
    # int64 wraps modulo 2**64, which every narrower type's modulus divides.
    operands = [column.wide if is_native else column.wide.astype(np.int64) for column in columns]
    rule = op.free if is_native else op.integer_free
    with np.errstate(all="ignore"):
        right = op.values(m, operands, {})[0]
        free = of_output(rule(m, *operands), 0) if rule else False
        differs = got != wrap_to(right, space.result)
    return _exact(differs, _withheld(columns) | free, True, got)


class _Rounded:
    """For an op whose results are correctly rounded."""

    def __init__(self, space: Space) -> None:
        from opgauge.sweep import loops

        self._space, self._loops = space, loops
        self._differs = np.empty(space.chunk_size, bool)

    def __call__(self, chunk: int, columns: Sequence[Column], got: Array) -> Cleared:
        space, result = self._space, self._space.result
        reference = reference_of(space.op, space.dtype, [column.wide for column in columns])
        finite = self._loops.mark_differences(
            got, reference.right, result.tiny, result.eps, result.max, self._differs
        )
        return _exact(self._differs, reference.free, finite > 0, got)


class _Smooth:
    """For an op of one float32 operand."""

    def __init__(self, space: Space, rules: Rules, chunks: range) -> None:
        from opgauge.sweep import loops

        self._loops, self._first = loops, chunks.start
        patterns = range(chunks.start * space.chunk_size, chunks.stop * space.chunk_size)
        self._stand_ins = polynomials.stand_ins(space.op, rules, patterns).reshape(len(chunks), -1)
        sorts = self._stand_ins["sort"]
        self._allowed = np.select([sorts == UNFIT, sorts == FREE], [-1, np.inf], self._stand_ins["allowed"])
        self._is_measured, self._is_free = sorts == MEASURED, sorts == FREE
        self._errors = np.empty((sorts.shape[1], BLOCK), np.float32)
        self._largest = np.empty(sorts.shape[1], np.float32)
        self._error_bits, self._largest_bits = self._errors.view(np.uint32), self._largest.view(np.uint32)
        self._indices = np.arange(space.chunk_size).reshape(self._errors.shape)

    def __call__(self, chunk: int, columns: Sequence[Column], got: Array) -> Cleared:
        row, blocks = chunk - self._first, got.reshape(self._errors.shape)
        self._loops.measure(
            blocks,
            blocks.view(np.uint32),
            self._stand_ins[row],
            self._errors,
            self._error_bits,
            self._largest_bits,
        )
        is_cleared = (self._largest <= self._allowed[row]) | self._is_free[row]
        largest = np.where(is_cleared & self._is_measured[row], self._largest, np.float32(-1))
        block, above = int(largest.argmax()), None
        if largest[block] > _EDGES[0]:
            above = np.zeros(_EDGES.size, np.int64)
            self._loops.count_above(self._errors, largest, _EDGES, above)
        return Cleared(
            _NONE if is_cleared.all() else self._indices[~is_cleared].ravel(),
            int(np.count_nonzero(self._is_free[row])) * BLOCK,
            float(largest[block]),
            lambda: block * BLOCK + int(self._errors[block].argmax()),
            above,
        )
