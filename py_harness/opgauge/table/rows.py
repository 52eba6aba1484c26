"""The fast path: a call whose results fall into independent rows, each an element or a lane."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from opgauge.dtypes import FLOAT32, Array, DType, dtype_of
from opgauge.numerics.rounding import row_keys
from opgauge.program import Node, Parameter, Program
from opgauge.table.gradients import derivative_of
from opgauge.table.record import Attributes, Elementwise, Lanes, Lanewise, Op, on_lane
from opgauge.table.registry import OPS
from opgauge.table.structured import Derivative


@dataclass(frozen=True, eq=False)
class Rows:
    """Operands whose first axis counts rows. The trials of several forms share them, and their answers."""

    op: Op
    # Operands of another dtype are converted to this one first, if the op promotes.
    dtype: DType
    operands: Sequence[Array]
    # The family of each row.
    families: Array
    attributes: Attributes = field(default_factory=dict)
    # Which of the op's results the program's outputs are.
    outputs: Sequence[int] = (0,)


def rows_of(
    program: Program, operands: Sequence[Array], families: Array, meanings: Mapping[str, str] | None = None
) -> tuple[Rows, Array] | None:
    """Takes all operands by execution, and each execution's family.

    Gives the rows and, for each execution and element of an output, its flat position among their results.
    """
    if (found := _row_op(program)) is None:
        return None
    op, node, outputs = found
    op = op.as_meant(meanings or {})
    dtype = op.dtype_for(program.operands[:-1] if node is not program.nodes[-1] else program.operands)
    if isinstance(op, Elementwise):
        rank = max(operand.ndim for operand in operands)
        aligned = np.broadcast_arrays(
            *(np.expand_dims(operand, tuple(range(1, 1 + rank - operand.ndim))) for operand in operands)
        )
        _, firsts, positions = np.unique(row_keys(*aligned), return_index=True, return_inverse=True)
        columns = [np.ravel(operand)[firsts] for operand in aligned]
        labels = families[firsts // max(aligned[0][0].size, 1)]
        return Rows(op, dtype, columns, labels, node.attributes, outputs), positions.reshape(aligned[0].shape)
    inner = Lanes.along(operands[0].shape[1:], node.attributes.get("axis", -1))
    lanes = Lanes(operands[0].shape, tuple(axis + 1 for axis in inner.axes))
    columns = [lanes.rows(x) if x.ndim == operands[0].ndim else x.ravel() for x in operands]
    shape, count = program.output_types[0].shape, len(columns[0])
    width = [shape[inner.axes[0]]] if len(shape) == len(inner.shape) else []
    positions = lanes.restore(np.arange(count * int(np.prod(width))).reshape(count, *width))
    labels = np.repeat(families, count // len(families))
    return Rows(op, dtype_of(operands[0]), columns, labels, on_lane(node.attributes), outputs), positions


def record_of(program: Program) -> Op | None:
    """The record that the program is one call of, if it is."""
    operands = len(program.operands)
    if len(program.nodes) == 1 and program.nodes[0].operands == tuple(range(operands)):
        op = program.nodes[0].op
        assert isinstance(op, Op)
        return op if min(program.outputs) >= operands else None
    return _composites().get(_outline(program))


def _row_op(program: Program) -> tuple[Op, Node, list[int]] | None:
    op, node = record_of(program), program.nodes[-1]
    if isinstance(op, Derivative):
        body, at = node.attributes["body"], node.attributes["operand"]
        inner = record_of(body)
        if inner is None or at >= len(inner.derivatives) or not inner.derivatives[at]:
            return None
        # The gradient by an operand that is broadcast is a sum.
        if isinstance(inner, Elementwise) and body.operands[at].shape != body.output_types[0].shape:
            return None
        if isinstance(body.last.attributes.get("axis"), tuple):
            return None
        return derivative_of(inner, op.mode, at), body.last, [0]
    if not isinstance(op, Elementwise | Lanewise):
        return None
    return op, node, [output - len(program.operands) for output in program.outputs] if op.several else [0]


def _outline(program: Program) -> object:
    return tuple((node.op.name, node.operands) for node in program.nodes), program.outputs


@cache
def _composites() -> dict[object, Op]:
    return {_outline(op.program([Parameter((), FLOAT32)] * op.arity)): op for op in OPS.values() if op.body}
