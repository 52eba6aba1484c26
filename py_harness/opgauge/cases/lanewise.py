"""The forms of an op that acts along an axis."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from opgauge.cases.case import Forms, Trial, family_labels, parameters_for
from opgauge.cases.families.draws import Families, generator, random_signs
from opgauge.cases.families.lanes import long_lanes, short_lanes
from opgauge.cases.families.values import families_of
from opgauge.dtypes import WIDE_FLOATS, Array, DType
from opgauge.numerics.rounding import as_dtype
from opgauge.program import Feature, Parameter, Type, single
from opgauge.table.gradients import derivative_of
from opgauge.table.record import Attributes, Lanewise, Mode
from opgauge.table.rows import Rows
from opgauge.table.transforms import differentiated

# Past one 16-wide vector, with a tail.
LENGTH = 19
_SHORT_LENGTH = 3
# Past where bfloat16 and float16 stop counting, and past float16's largest number.
_LONG_LENGTHS = (259, 2051, 65539)


def lanewise_forms(op: Lanewise, dtype: DType, features: frozenset[Feature], seed: int) -> Forms:
    def rows(families: Families, attributes: Attributes | None = None, outputs: Sequence[int] = (0,)) -> Rows:
        labels = family_labels({name: len(lanes) for name, lanes in families.items()})
        return Rows(op, dtype, [np.vstack(list(families.values()))], labels, attributes or {}, outputs)

    def on_last_axis(attributes: Attributes, outputs: Sequence[int]) -> list[Trial]:
        both = short_lanes(dtype, LENGTH, seed), long_lanes(dtype, _LONG_LENGTHS[1], seed)
        return [_matrix(op, rows(families, attributes, outputs), None) for families in both]

    if op.last_axis_forms:
        return {name: partial(on_last_axis, *form) for name, form in op.last_axis_forms.items()}
    short = cache(lambda length: rows(short_lanes(dtype, length, seed)))
    long = cache(lambda length: rows(long_lanes(dtype, length, seed)))
    # Only sums and their like can stall; one length shows that the others cope with a long axis.
    long_lengths = _LONG_LENGTHS if op.budget.accumulates and dtype.is_inexact else _LONG_LENGTHS[1:2]
    forms: dict[str, Callable[[], Sequence[Trial]]] = {
        "vector": lambda: [_vector(op, short(length)) for length in (LENGTH, _SHORT_LENGTH)],
        "first_axis": lambda: [_matrix(op, short(LENGTH), 0)],
        "middle_axis": lambda: [_middle(op, short(LENGTH))],
        "last_axis": lambda: [_matrix(op, short(LENGTH), -1)],
        "long_first_axis": lambda: [_matrix(op, long(length), 0) for length in long_lengths],
        "long_last_axis": lambda: [_matrix(op, long(length), -1) for length in long_lengths],
        "empty": lambda: [
            _matrix(op, rows({"empty": np.zeros((3, 0), dtype.numpy)}), -1)
            if op.has_identity
            else _trial(op, short(LENGTH), np.zeros((1, 0), int), -1)
        ],
        "invalid_axis": lambda: [_invalid_axis(op, dtype)],
    }
    if dtype.kind == "float":
        forms["pairs"] = lambda: [_matrix(op, rows({"specials": _pairs_of_specials(dtype)}), -1)]
    if "gradients" in features and op.derivatives and dtype in WIDE_FLOATS:
        forms |= {
            mode: partial(lambda mode: [_gradient(op, short(LENGTH), mode, seed)], mode) for mode in op.modes
        }
    return forms


def _pairs_of_specials(dtype: DType) -> Array:
    return np.array(list(itertools.product(families_of(dtype, 0)["specials"], repeat=2)), dtype.numpy)


def _invalid_axis(op: Lanewise, dtype: DType) -> Trial:
    program = single(op, [Parameter((2, 3), dtype)], {"axis": 2}, [Type((), dtype)])
    return Trial(program, [np.ones((1, 2, 3), dtype.numpy)], expects="error")


def _trial(op: Lanewise, rows: Rows, lanes: Array, axis: int | None, mode: Mode | None = None) -> Trial:
    """Lays the rows numbered `lanes` along `axis`. None is for an op that only takes the last axis."""
    along = -1 if axis in (None, -1) else 1 + (axis or 0)
    feeds = [
        np.ascontiguousarray(np.moveaxis(operand[lanes], -1, along) if operand.ndim > 1 else operand[lanes])
        for operand in rows.operands
    ]
    program = op.program(parameters_for(feeds[:1]), rows.attributes if axis is None else {"axis": axis})
    program = replace(program, outputs=tuple(program.outputs[at] for at in rows.outputs))
    program = differentiated(program, mode, 0) if mode else program
    shape = (len(lanes), *program.output_types[0].shape)
    if len(shape) == lanes.ndim:
        return Trial(program, feeds, rows, lanes)
    positions = lanes[..., None] * shape[along] + np.arange(shape[along])
    return Trial(program, feeds, rows, np.moveaxis(positions, -1, along))


def _vector(op: Lanewise, rows: Rows) -> Trial:
    return _trial(op, rows, np.arange(rows.families.size), 0)


def _matrix(op: Lanewise, rows: Rows, axis: int | None, mode: Mode | None = None) -> Trial:
    return _trial(op, rows, np.arange(rows.families.size)[None], axis, mode)


def _middle(op: Lanewise, rows: Rows) -> Trial:
    count = rows.families.size
    return _trial(op, rows, np.resize(np.arange(count), (1, 3, -(-count // 3))), 1)


def _gradient(op: Lanewise, rows: Rows, mode: Mode, seed: int) -> Trial:
    (lanes,) = rows.operands
    signs = random_signs(generator(seed, "seeds"), len(lanes) if mode == "reverse" else lanes.shape)
    derived = Rows(
        derivative_of(op, mode, 0), rows.dtype, [lanes, as_dtype(signs, rows.dtype)], rows.families
    )
    return _matrix(op, derived, -1, mode)
