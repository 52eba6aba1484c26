import json

import numpy as np

from opgauge.dtypes import FLOAT16, FLOAT32
from opgauge.oracle.results import right_results
from opgauge.program import Builder, Constant, Parameter
from opgauge.program.storing import from_data, to_data
from opgauge.table.registry import OPS


def test_a_program_comes_back_from_json_and_gives_the_same_values():
    builder = Builder()
    x = builder.operand(Parameter((2, 3), FLOAT32))
    (scaled,) = builder.node(OPS["multiply"], [x, builder.operand(Constant(np.array(-0.5, np.float32)))])
    values, indices = builder.node(OPS["top_k"], [scaled], {"k": 2})
    (narrow,) = builder.node(OPS["astype"], [values], {"dtype": FLOAT16})
    text = json.dumps(to_data(builder.program([narrow, indices])))

    program = from_data(json.loads(text), OPS.__getitem__)
    operands = [np.array([[[2, -4, 6], [0, 8, -2]]], np.float32), np.array([-0.5], np.float32)]
    got = right_results(program, operands)
    assert got[0].dtype == np.float16
    assert [each[0].tolist() for each in got] == [[[2, -1], [1, 0]], [[1, 0], [2, 0]]]
    assert json.dumps(to_data(program)) == text
