"""Faults inside a transform are shrunk too."""

import numpy as np
import pytest

from opgauge.dtypes import FLOAT32
from opgauge.judge.findings import failure
from opgauge.program import Builder, Parameter
from opgauge.shrink import Example, Witness, shrink
from opgauge.table import transforms
from opgauge.table.registry import OPS


def chain():
    builder = Builder()
    x, y = (builder.operand(Parameter((2, 4), FLOAT32)) for _ in range(2))
    (value,) = builder.node(OPS["multiply"], [x, y])
    for name, attributes in [
        ("sum", {"axis": 0}),
        ("tanh", {}),
        ("tile", {"reps": (2,)}),
        ("max", {"axis": 0}),
    ]:
        (value,) = builder.node(OPS[name], [value], attributes)
    return builder.program([value])


@pytest.mark.parametrize(
    "program",
    [
        transforms.differentiated(chain(), "reverse", 0),
        transforms.differentiated(chain(), "forward", 1),
        transforms.mapped(chain(), [1, None], 3),
        transforms.sharded(chain(), [0, None]),
    ],
    ids=lambda program: program.nodes[0].op.name,
)
def test_the_body_is_cut_down_to_the_op_at_fault(program):
    due = ["tanh", program.nodes[0].op.name]

    def attempt(example):
        names = [node.op.name for node in example.program.all_nodes()]
        return Witness(example, failure("error", "", "")) if set(due) <= set(names) else None

    start = attempt(Example(program, [np.full(each.shape, 0.5, np.float32) for each in program.parameters]))
    smallest = shrink(start, attempt, lambda: True).example
    assert [node.op.name for node in smallest.program.all_nodes()] == due
    assert max(operand.size for operand in smallest.operands) <= 2
