"""What a program of several ops may give, and what it may not."""

import numpy as np
import pytest

from opgauge.cases.case import Trial
from opgauge.dtypes import BY_NAME, FLOAT32
from opgauge.judge.assessing import assess
from opgauge.judge.verdicts import Rules
from opgauge.oracle.bounded import Bounded
from opgauge.oracle.carrying import Carrier
from opgauge.program import Builder, Parameter
from opgauge.table.record import Elementwise
from opgauge.table.registry import OPS
from opgauge.table.transforms import differentiated

f32, UINT64 = np.float32, BY_NAME["uint64"]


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


def test_a_step_may_round_out_of_an_integer_s_range():
    program = program_of(lambda call, x, y: call("astype", call("add", x, y), dtype=BY_NAME["uint8"]), 2)
    assert verdict(program, (1e-10, -1), 255) == "undecided"
    assert verdict(program, (0.5, -1), 255) == "wrong"


def test_a_bound_with_whole_ends_hides_no_step():
    narrow = BY_NAME["float8_e4m3fn"]

    def steps(call, *operands):
        a, b, c = (call("astype", x, dtype=narrow) for x in operands)
        return call("modf", call("subtract", call("add", a, b), c))

    # 3.25 + 3 rounds to 6.
    assert verdict(program_of(steps, 3), (3.25, 3, 2.25), 0.75) != "wrong"
    assert verdict(program_of(steps, 3), (3, 3, 2), 0.75) == "wrong"


@pytest.mark.parametrize(
    "op",
    [op for op in OPS.values() if isinstance(op, Elementwise) and UINT64 in op.dtypes],
    ids=lambda op: op.name,
)
def test_a_huge_integer_scalar_gets_what_it_gets_in_a_vector(op):
    def value(shape):
        attributes = {"dtype": FLOAT32} if op.name == "astype" else {}
        program = op.program(
            [Parameter(shape, op.operand_dtypes.get(at, UINT64)) for at in range(op.arity)], attributes
        )
        operands = [
            np.full(shape, 2**64 - 2, "uint64").astype(each.dtype.numpy) for each in program.parameters
        ]
        return Carrier().run(program, list(map(Bounded.exactly, operands)))[0].value

    assert value(()).tolist() == value((1,)).item()


def test_two_steps_may_round_onto_one_number():
    program = program_of(lambda call, x, y, big: call("equal", call("add", x, big), call("add", y, big)), 3)
    assert verdict(program, (-0.7, 1.1, 2**33), True) == "undecided"
    assert verdict(program, (-0.7, 1.1, 8), True) == "wrong"


def test_the_spacing_of_a_step_is_that_of_its_rounded_result():
    def steps(call, x):
        return call("spacing", call("exp", call("astype", x, dtype=BY_NAME["float16"])))

    assert [verdict(program_of(steps, 1), [3], got) for got in (2**-6, 2**-7)] == ["right", "wrong"]


@pytest.mark.parametrize("test", ["equal", "isreal"])
def test_a_complex_step_may_round_onto_another_number_or_the_real_axis(test):
    def steps(call, x, small):
        z = call("complex", x, x)
        w = call("add", z, call("complex", small, small))
        return call("equal", w, z) if test == "equal" else call("isreal", call("subtract", w, z))

    assert verdict(program_of(steps, 2), (1, 1e-10), True) == "undecided"
    assert verdict(program_of(steps, 2), (1, 0.5), True) == "wrong"


def test_minus_infinity_to_the_half_is_infinity():
    program = program_of(lambda call, x, y: call("negative", call("power", x, y)), 2)
    assert [verdict(program, (-np.inf, 0.5), got) for got in (-np.inf, np.nan)] == ["right", "wrong"]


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
