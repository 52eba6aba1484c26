"""What a program of several ops may give, and what it may not."""

import numpy as np
import pytest

from opgauge.cases.case import Trial
from opgauge.dtypes import BY_NAME, FLOAT32
from opgauge.judge.assessing import assess
from opgauge.judge.verdicts import Rules
from opgauge.program import Builder, Parameter
from opgauge.table.registry import OPS
from opgauge.table.transforms import differentiated

f32 = np.float32


def program_of(steps, count):
    builder = Builder()

    def call(name, *operands, **attributes):
        return builder.node(OPS[name], operands, attributes)[0]

    return builder.program([steps(call, *(builder.operand(Parameter((), FLOAT32)) for _ in range(count)))])


def verdict(program, inputs, got):
    trial = Trial(program, [np.array([each], f32) for each in inputs])
    assessment = assess(trial, [np.array([got], program.output_types[0].dtype.numpy)], Rules())
    return "undecided" if assessment.undecided else "right" if assessment.is_right else "wrong"


SUM = program_of(lambda call, a, b, c: call("add", call("subtract", a, b), c), 3)


@pytest.mark.parametrize("terms", [(4, 4, 0.1), (1.8267254, 1.5101365, 0.3), (1, 0.99, 0.01), (8, 0.2, 0.1)])
def test_a_sum_may_be_taken_in_any_order(terms):
    a, b, c = map(f32, terms)
    assert {verdict(SUM, terms, got) for got in ((a - b) + c, (a + c) - b, a + (c - b))} == {"right"}
    assert verdict(SUM, terms, ((a - b) + c) * f32(1.001)) == "wrong"


@pytest.mark.parametrize("epsilon", [1e-10, 1e-7, 1e-6])
def test_but_not_in_one_that_loses_most_of_the_digits(epsilon):
    assert verdict(SUM, (1, 1, epsilon), epsilon) == "right"
    assert verdict(SUM, (1, 1, epsilon), (f32(1) + f32(epsilon)) - f32(1)) == "wrong"


def test_whole_numbers_stay_exact():
    assert verdict(SUM, (7, 3, 1), np.nextafter(f32(5), f32(6))) == "wrong"


def test_a_step_may_round_onto_a_pole():
    program = program_of(lambda call, x, y: call("gammaln", call("add", x, y)), 2)
    assert verdict(program, (1e-10, -1), np.inf) == "undecided"
    assert verdict(program, (0.5, -1), np.inf) == "wrong"


def test_a_complex_step_may_round_onto_zero():
    def steps(call, x, y):
        z = call("complex", call("subtract", call("add", x, y), x), call("subtract", x, x))
        return call("logical_not", z)

    assert verdict(program_of(steps, 2), (1, 1e-10), True) == "undecided"
    assert verdict(program_of(steps, 2), (1, 0.5), True) == "wrong"


def test_a_computed_zero_may_have_either_sign_bit():
    program = program_of(
        lambda call, x, y: call("bitcast", call("remainder", x, y), dtype=BY_NAME["uint32"]), 2
    )
    assert verdict(program, (-1, 1), 2**31) == "undecided"
    assert verdict(program, (3, 2), 2**31) == "wrong"


def test_a_format_with_no_infinity_may_give_anything_for_one():
    narrow = BY_NAME["float8_e4m3fn"]
    program = program_of(lambda call, x: call("astype", call("astype", x, dtype=narrow), dtype=FLOAT32), 1)
    assert verdict(program, [np.inf], np.nan) == "undecided"
    assert verdict(program, [2], np.nan) == "wrong"


def test_a_gradient_through_a_step_with_no_slope_is_undecided():
    gradient = differentiated(program_of(lambda call, x: call("sqrt", call("relu", x)), 1), "reverse", 0)
    assert verdict(gradient, (-1, 1), np.nan) == "undecided"
    assert [verdict(gradient, (4, 1), got) for got in (0.25, 0.26, np.nan)] == ["right", "wrong", "wrong"]


def test_slopes_along_two_uses_of_a_value_may_cancel():
    gradient = differentiated(program_of(lambda call, x: call("abs", call("divide", x, x)), 1), "reverse", 0)
    x = f32(0.003)
    assert verdict(gradient, (x, 1), np.spacing(1 / x)) == "right"
    assert verdict(gradient, (x, 1), 1 / x) == "wrong"
