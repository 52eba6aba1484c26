"""The forms of an op that acts along an axis."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from opgauge.cases.call import Call, Feature, Gradient, Parameter
from opgauge.cases.case import Sample, Trial, family_labels
from opgauge.cases.elementwise import Forms
from opgauge.cases.families.draws import Families, as_dtype, generator, random_signs
from opgauge.cases.families.lanes import long_lanes, short_lanes
from opgauge.dtypes import WIDE_FLOATS, Array, DType
from opgauge.oracle.reference import Reference
from opgauge.table.gradients import derivative_of
from opgauge.table.record import Lanewise, Mode

# Past one 16-wide vector, with a tail.
LENGTH = 19
_SHORT_LENGTH = 3
# Past where bfloat16 and float16 stop counting, and past float16's largest number.
_LONG_LENGTHS = (259, 2051, 65539)


def lane_positions(reference: Reference, lanes: Array, axis: int) -> Array:
    """Where each result stands, given the row of each lane and the axis, execution included, it lay along."""
    if reference.high.ndim == 1:
        return lanes
    positions: Array = lanes[..., None] * reference.width + np.arange(reference.width)
    return np.moveaxis(positions, -1, axis)


def lanewise_forms(op: Lanewise, dtype: DType, features: frozenset[Feature], seed: int) -> Forms:
    def sample(families: Families, attributes: Mapping[str, Any] | None = None) -> Sample:
        labels = family_labels({name: len(lanes) for name, lanes in families.items()})
        return Sample(Reference(op, dtype, [np.vstack(list(families.values()))], attributes), labels)

    short = cache(lambda length: sample(short_lanes(dtype, length, seed)))
    long = cache(lambda length: sample(long_lanes(dtype, length, seed)))
    if op.last_axis_forms:
        return {
            name: partial(
                lambda attributes: [
                    _matrix(op, sample(families, attributes), None)
                    for families in (
                        short_lanes(dtype, LENGTH, seed),
                        long_lanes(dtype, _LONG_LENGTHS[1], seed),
                    )
                ],
                attributes,
            )
            for name, attributes in op.last_axis_forms.items()
        }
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
            _matrix(op, sample({"empty": np.zeros((3, 0), dtype.numpy)}), -1)
            if op.has_identity
            else _trial(op, short(LENGTH), np.zeros((1, 0), int), -1)
        ],
        "invalid_axis": lambda: [
            Trial(
                Call(op, (Parameter((2, 3), dtype),), {"axis": 2}),
                [np.ones((1, 2, 3), dtype.numpy)],
                expects="error",
            )
        ],
    }
    if "gradients" in features and op.derivatives and dtype in WIDE_FLOATS:
        forms |= {
            mode: partial(lambda mode: [_gradient(op, short(LENGTH), mode, seed)], mode) for mode in op.modes
        }
    return forms


def _trial(
    op: Lanewise, sample: Sample, lanes: Array, axis: int | None, gradient: Gradient | None = None
) -> Trial:
    """Lays the sample's rows `lanes` along `axis`. None is for an op that only takes the last axis."""
    along = -1 if axis in (None, -1) else 1 + (axis or 0)
    feeds = [
        np.ascontiguousarray(np.moveaxis(operand[lanes], -1, along) if operand.ndim > 1 else operand[lanes])
        for operand in sample.operands
    ]
    operands = tuple(Parameter(feed.shape[1:], sample.reference.dtype) for feed in feeds)
    attributes = sample.reference.attributes if axis is None else {"axis": axis}
    positions = lane_positions(sample.reference, lanes, along)
    return Trial(Call(op, operands, attributes, gradient), feeds, sample, positions)


def _vector(op: Lanewise, sample: Sample) -> Trial:
    return _trial(op, sample, np.arange(sample.families.size), 0)


def _matrix(op: Lanewise, sample: Sample, axis: int | None, gradient: Gradient | None = None) -> Trial:
    return _trial(op, sample, np.arange(sample.families.size)[None], axis, gradient)


def _middle(op: Lanewise, sample: Sample) -> Trial:
    rows = sample.families.size
    return _trial(op, sample, np.resize(np.arange(rows), (1, 3, -(-rows // 3))), 1)


def _gradient(op: Lanewise, sample: Sample, mode: Mode, seed: int) -> Trial:
    (lanes,), dtype = sample.operands, sample.reference.dtype
    signs = random_signs(generator(seed, "seeds"), len(lanes) if mode == "reverse" else lanes.shape)
    reference = Reference(derivative_of(op, mode, 0), dtype, [lanes, as_dtype(signs, dtype)])
    return _matrix(op, Sample(reference, sample.families), -1, Gradient(mode, 0))
