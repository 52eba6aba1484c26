"""Makes Elements from what the judge has at hand."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from opgauge.dtypes import Array
from opgauge.judge.elements.magnitudes import are_ordinary_operands, are_ordinary_rows, extremes, parts_of
from opgauge.judge.elements.record import Elements, wide

_LONGEST_ATTRIBUTE = 80


def of_elementwise(operands: Sequence[Array], got: Array, want: Array, ulps: Array, **call: Any) -> Elements:
    """Each array has one entry for each element. `call` is Elements' `attributes`, `by` and `note`."""
    is_ordinary = are_ordinary_operands(list(map(wide, operands)), wide(want))
    return _elements(got, want, ulps, is_ordinary, operands=list(operands), **call)


def of_arrays(
    operands: Sequence[Array],
    rows: Array,
    got: Array,
    want: Array,
    ulps: Array,
    length: int | None = None,
    shown: Callable[[int], list[str]] = lambda row: [],
    **call: Any,
) -> Elements:
    """Element i is made from `operand[rows[i]]` of each operand: a lane, or a whole array.

    `length` is a lane's. `shown` gives a row's operands as text, or nothing if they are too large.
    """
    used, rows = np.unique(rows, return_inverse=True)
    operands = [operand[used] for operand in operands]
    numbers = _numbers(operands, used.size)
    size = max((operand[0].size for operand in operands), default=0)
    measures = dict(zip(("largest", "smallest"), (each[rows] for each in extremes(numbers)), strict=True))
    measures["size"] = np.full(rows.size, float(size))
    if length is not None:
        measures["length"] = np.full(rows.size, float(length))
    texts = np.array(["\n".join(shown(row)) for row in used], object)
    is_ordinary = are_ordinary_rows(numbers)[rows]
    return _elements(got, want, ulps, is_ordinary, measures=measures, texts=texts[rows], **call)


def of_call(size: int | None, **call: Any) -> Elements:
    """A call that gave no result to judge. `size` is the number of elements of its largest operand."""
    nothing = np.zeros(1, bool)
    measures = {} if size is None else {"size": np.array([float(size)])}
    return _elements(nothing, nothing, np.zeros(1), ~nothing, measures=measures, **call)


def ordinary_rows(operands: Sequence[Array]) -> Array:
    """For operands whose first axis counts lanes, whole arrays or single numbers."""
    return are_ordinary_rows(_numbers(operands, len(operands[0])))


def _numbers(operands: Sequence[Array], rows: int) -> Array:
    """The real numbers in each row. Indices and conditions count only where there is nothing else."""
    values = [operand for operand in operands if operand.dtype.kind not in "biu"] or operands
    parts = [part for operand in values for part in parts_of(wide(operand)).values()]
    return np.hstack([np.empty((rows, 0)), *(part.reshape(rows, part.size // rows) for part in parts)])


def _elements(
    got: Array,
    want: Array,
    ulps: Array,
    is_ordinary: Array,
    attributes: Mapping[str, Any] | None = None,
    **fields: Any,
) -> Elements:
    shown = {name: str(value)[:_LONGEST_ATTRIBUTE] for name, value in (attributes or {}).items()}
    counts = np.ones(len(ulps), np.int64)
    return Elements(got, want, ulps.astype(float), is_ordinary, counts, attributes=shown, **fields)
