"""A trial from operands that someone gives, rather than from the families."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from opgauge.cases import promotion
from opgauge.cases.call import Call, Constant, Parameter
from opgauge.cases.case import Sample, Trial
from opgauge.cases.families.draws import row_keys
from opgauge.cases.lanewise import lane_positions
from opgauge.cases.pool import left_open
from opgauge.dtypes import Array, DType, dtype_of
from opgauge.oracle.reference import Reference
from opgauge.table.gradients import derivative_of
from opgauge.table.record import Elementwise, Lanewise, Op

GIVEN = "given"


def trial_of_arrays(op: Op, operands: Sequence[Array], attributes: Mapping[str, Any] | None = None) -> Trial:
    """One execution with every operand a parameter. `right_results()[0]` is what it should give."""
    parameters = tuple(Parameter(operand.shape, dtype_of(operand)) for operand in operands)
    return given_trial(Call(op, parameters, attributes or {}), [operand[None] for operand in operands])


def given_trial(call: Call, feeds: Sequence[Array], families: Any = GIVEN) -> Trial:
    """`families` names the family of all executions or, for an op on whole arrays, of each."""
    executions = len(feeds[0]) if feeds else 1
    remaining = iter(feeds)
    operands = [
        np.broadcast_to(operand.value, (executions, *operand.value.shape))
        if isinstance(operand, Constant)
        else next(remaining)
        for operand in call.operands
    ]
    op = derivative_of(call.op, call.gradient.mode, call.gradient.operand) if call.gradient else call.op
    if isinstance(op, Elementwise):
        return Trial(call, feeds, *_elementwise(call, op, operands, families))
    dtype = dtype_of(operands[0])
    if isinstance(op, Lanewise):
        reference, positions = _lanewise(op, dtype, operands, call.attributes)
    else:
        reference = Reference(op, dtype, operands, call.attributes)
        positions = np.arange(reference.high.size).reshape(reference.high.shape)
    labels = np.broadcast_to(np.asarray(families, object), len(reference.high))
    return Trial(call, feeds, Sample(reference, labels), positions)


def _elementwise(call: Call, op: Elementwise, operands: Sequence[Array], family: str) -> tuple[Sample, Array]:
    rank = max(operand.ndim for operand in operands)
    aligned = np.broadcast_arrays(
        *(np.expand_dims(operand, tuple(range(1, 1 + rank - operand.ndim))) for operand in operands)
    )
    _, firsts, positions = np.unique(row_keys(*aligned), return_index=True, return_inverse=True)
    columns = [np.ravel(operand)[firsts] for operand in aligned]
    families = np.full(firsts.size, family, object)
    positions = positions.reshape(aligned[0].shape)
    names = [promotion.type_name(operand) for operand in call.operands]
    needs_promotion = len(set(names)) > 1 or dtype_of(columns[0]) not in op.dtypes
    if op.promotes and needs_promotion and (target := promotion.promoted(op, names)):
        return promotion.promoted_sample(op, target, columns, families), positions
    dtype = next(dtype_of(column) for at, column in enumerate(columns) if at not in op.operand_dtypes)
    is_open = np.logical_or.reduce([left_open(op, dtype, at, column) for at, column in enumerate(columns)])
    # The formulas need not survive inputs that have no right result.
    harmless = [np.where(is_open, np.ones_like(column), column) for column in columns]
    reference = Reference(op, dtype, harmless, call.attributes)
    if is_open.any():
        reference.free = is_open
    return Sample(reference, families, columns), positions


def _lanewise(
    op: Lanewise, dtype: DType, operands: Sequence[Array], attributes: Mapping[str, Any]
) -> tuple[Reference, Array]:
    axis = attributes.get("axis", -1)
    along = axis + 1 if axis >= 0 else axis
    *shape, length = np.moveaxis(operands[0], along, -1).shape
    count = int(np.prod(shape))
    rows = [
        np.moveaxis(operand, along, -1).reshape(count, length)
        if operand.ndim == operands[0].ndim
        else operand.ravel()
        for operand in operands
    ]
    reference = Reference(
        op, dtype, rows, {name: value for name, value in attributes.items() if name != "axis"}
    )
    return reference, lane_positions(reference, np.arange(count).reshape(shape), along)
