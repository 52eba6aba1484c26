"""What a sweep keeps of its chunks: counts, a histogram, maxima, and a few results as witnesses."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from opgauge.dtypes import Array
from opgauge.judge.elements.building import of_elementwise
from opgauge.judge.elements.record import Elements
from opgauge.judge.elements.thinning import thinned
from opgauge.judge.grading import (
    ACCURACY,
    ANNEX_G,
    SPECIAL,
    SUBNORMAL,
    UNJUDGED,
    UNMEASURED,
    VALUE,
    ZERO_SIGN,
)
from opgauge.numerics.rounding import row_keys, spacing
from opgauge.results.model import HISTOGRAM_EDGES, ExponentError, Sweep
from opgauge.sweep.screening import Screened
from opgauge.sweep.shortcuts import Cleared
from opgauge.sweep.space import Column, Space

# Besides the worst of each kind, this many wrong results go before the multiple-precision oracle.
_FIRST_WRONG = 32
_LARGEST = "largest"


class Witness(NamedTuple):
    """Operands and then the result, as arrays of equal length."""

    error: float
    arrays: list[Array]


def _joined(witnesses: Sequence[Witness]) -> list[Array]:
    return [np.concatenate(column) for column in zip(*(each.arrays for each in witnesses), strict=True)]


def _elements(columns: Sequence[Column], got: Array, screened: Screened, indices: Array) -> Elements:
    errors = screened.errors[indices]
    operands = [column.values[indices] for column in columns]
    return thinned(
        of_elementwise(operands, got[indices], screened.want(indices), np.where(errors < 0, np.inf, errors))
    )


class Totals:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._lowest = space.dtypes[0].tiny / 2 if space.dtypes[0].is_inexact else 1
        self.size = self.undecided = self.digest = 0
        self.verdicts: Counter[int] = Counter()
        # How many errors are larger than each edge of the histogram.
        self._above = np.zeros(len(HISTOGRAM_EDGES), np.int64)
        self._by_exponent: dict[tuple[bool, int], float] = {}
        self._worst: dict[int | str, Witness] = {}
        self._first_wrong: list[Witness] = []
        self.elements: dict[int, list[Elements]] = defaultdict(list)
        self.ordinary = 0.0

    @property
    def judged(self) -> int:
        return self.size - self.verdicts[UNJUDGED]

    @property
    def wrong(self) -> int:
        return sum(count for verdict, count in self.verdicts.items() if verdict >= ZERO_SIGN)

    def count(self, chunk: int, columns: Sequence[Column], digest: int) -> None:
        """Once for each chunk, however its results are judged."""
        self.size += columns[0].values.size
        self.ordinary += columns[0].values.size * self._space.ordinary_share(columns)
        self.digest += int.from_bytes(hashlib.sha256(b"%d %d" % (chunk, digest)).digest()[:8])

    def add_cleared(self, columns: Sequence[Column], got: Array, cleared: Cleared) -> None:
        self.verdicts[UNJUDGED] += cleared.unjudged
        if cleared.above is not None:
            self._above += cleared.above
        if cleared.largest < 0:
            return
        if self._beats(_LARGEST, cleared.largest):
            at = [cleared.worst()]
            self._worst[_LARGEST] = Witness(
                cleared.largest, [*(each.values[at] for each in columns), got[at]]
            )
        # A chunk of negative integers may start with a power of two, whose exponent is the next.
        for end in (0, -1):
            self._add_at_exponent(float(columns[0].values[end]), cleared.largest)

    def _beats(self, key: int | str, error: float) -> bool:
        return key not in self._worst or error > self._worst[key].error

    def add(self, columns: Sequence[Column], got: Array, screened: Screened) -> None:
        errors, verdicts = screened.errors, screened.verdicts

        def witness(indices: Array | list[int]) -> Witness:
            arrays = [*(column.values[indices] for column in columns), got[indices]]
            return Witness(float(errors[indices[0]]), arrays)

        self.undecided += screened.undecided
        largest = float(errors.max())
        if largest >= 0:
            if self._beats(_LARGEST, largest):
                self._worst[_LARGEST] = witness([int(errors.argmax())])
            self._add_to_histogram(errors, largest)
            self._add_by_exponent(columns[0], errors, largest)
        worst_verdict = int(verdicts.max())
        if worst_verdict >= ZERO_SIGN and (room := _FIRST_WRONG - self.wrong) > 0:
            self._first_wrong.append(witness(np.flatnonzero(verdicts >= ZERO_SIGN)[:room]))
        remaining = np.count_nonzero(verdicts) if worst_verdict else 0
        for verdict in range(worst_verdict, 0, -1):
            if not remaining:
                break
            members = verdicts == verdict
            count = np.count_nonzero(members)
            self.verdicts[verdict] += int(count)
            remaining -= count
            if count and verdict >= ZERO_SIGN:
                self.elements[verdict].append(_elements(columns, got, screened, np.flatnonzero(members)))
            has_error = verdict in (ACCURACY, VALUE)
            if count and verdict >= ZERO_SIGN and self._beats(verdict, largest if has_error else -math.inf):
                found = witness([int(((errors + 2) * members if has_error else members).argmax())])
                if self._beats(verdict, found.error):
                    self._worst[verdict] = found

    @property
    def first_wrong(self) -> int:
        """How many distinct inputs are among the first wrong ones."""
        columns = _joined(self._first_wrong)[:-1]
        return np.unique(row_keys(*columns)).size if columns else 0

    def witnesses(self) -> list[Array]:
        """A column for each operand, and one of results."""
        return _joined([*self._worst.values(), *self._first_wrong])

    def record(self) -> Sweep:
        """NaN or infinity on one side only goes in the last bin; what is set apart goes in none."""
        binned = self.judged - sum(self.verdicts[apart] for apart in (UNMEASURED, SUBNORMAL, ANNEX_G))
        above = [binned, *(self._above + self.verdicts[SPECIAL]).tolist(), 0]
        return Sweep(
            exhaustive=self._space.exhaustive,
            histogram=(-np.diff(above)).tolist(),
            by_exponent=[ExponentError(*key, error) for key, error in sorted(self._by_exponent.items())],
        )

    def _add_to_histogram(self, errors: Array, largest: float) -> None:
        smallest = float(errors.min()) if largest > HISTOGRAM_EDGES[3] else 0
        for bin_, edge in enumerate(HISTOGRAM_EDGES):
            if edge < largest:
                self._above[bin_] += errors.size if edge < smallest else int(np.count_nonzero(errors > edge))

    def _add_by_exponent(self, first: Column, errors: Array, largest: float) -> None:
        if first.is_constant or first.is_one_binade:
            self._add_at_exponent(float(first.values[-1]), largest)
            return
        measured = np.flatnonzero(errors >= 0)
        wide = first.wide[measured]
        with np.errstate(all="ignore"):
            signed = np.copysign(np.abs(wide), wide.real) if wide.dtype.kind == "c" else wide.astype(float)
            binades = np.copysign(spacing(np.abs(signed), self._lowest, 1) * (signed != 0), signed)
        # Neighbours mostly share their binade.
        starts = np.flatnonzero(np.append(True, binades[1:] != binades[:-1]))
        distinct, members = np.unique(binades[starts], return_inverse=True)
        maxima = np.full(distinct.size, -1.0)
        np.maximum.at(maxima, members, np.maximum.reduceat(errors[measured], starts).astype(float))
        for value, error in zip(distinct.tolist(), maxima.tolist(), strict=True):
            self._add_at_exponent(value, error)

    def _add_at_exponent(self, value: float, error: float) -> None:
        if value and math.isfinite(value):
            # All subnormals share one place.
            place = value < 0, math.frexp(max(abs(value), self._lowest))[1] - 1
            self._by_exponent[place] = max(error, self._by_exponent.get(place, 0.0))
