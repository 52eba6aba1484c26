import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from given import trial_of_arrays
from opgauge.cases.case import Case
from opgauge.dtypes import BY_NAME, FLOAT32, FLOAT64, FLOATS
from opgauge.judge import grading
from opgauge.judge.findings import Tally
from opgauge.judge.verdicts import Rules
from opgauge.table.registry import OPS
from opgauge.text import from_text

XLA = Rules(frozenset([FLOAT32, FLOAT64]))


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(data=st.data())
def test_distance_is_the_exact_gap_over_the_spacing(dtype, data):
    largest = int(np.array(dtype.max, dtype.numpy).view(f"uint{dtype.bits}"))
    first = data.draw(st.integers(0, largest))
    second = min(largest, first + data.draw(st.integers(0, 1000)))
    right, got = np.array([first, second], f"uint{dtype.bits}").view(dtype.numpy).astype(float)
    spacing = Fraction(2) ** (math.frexp(max(right, dtype.tiny))[1] - dtype.precision)
    for sign in (1, -1):
        error, _ = grading.grade(sign * got, sign * right, 0.0, 0.0, 1, grading.format_of(dtype))
        assert error == pytest.approx(float((Fraction(got) - Fraction(right)) / spacing), rel=1e-12)


@pytest.mark.parametrize(("op", "dtype", "inputs", "got", "kind", "counted"), [
    ("exp", "float32", "1", "2.7182817", None, None),
    ("exp", "float32", "1", "2.718284", "accuracy", None),
    ("exp", "float32", "1", "3", "value", None),
    ("exp", "float32", "1", "nan", "special", None),
    ("exp", "float32", "89", "3.4028235e38", "special", None),
    ("expm1", "float32", "1e-30", "0", "value", None),
    ("sin", "float32", "-0.0", "0", "zero_sign", None),
    ("add", "int8", "127 1", "-128", None, None),
    ("add", "int64", "9007199254740992 1", "9007199254740992", "value", None),
    # Overflow at the very edge, and in a format with no infinity.
    ("divide", "float32", "3.4028235e38 1", "inf", None, None),
    ("multiply", "float32", "3.4028235e38 1", "inf", "special", None),
    ("multiply", "float8_e4m3fn", "448 2", "nan", None, None),
    ("multiply", "float8_e4m3fn", "448 2", "448", None, None),
    ("multiply", "float8_e5m2", "57344 2", "57344", "special", None),
    # What is left open.
    ("maximum", "float32", "-0.0 0.0", "-0.0", None, None),
    ("sign", "float32", "-0.0", "0.0", None, None),
    ("xlogy", "float32", "0 nan", "nan", None, None),
    ("floor_divide", "int32", "5 0", "-2", None, None),
    # What is only counted.
    ("exp", "float32", "-90", "0", None, "subnormal"),
    ("exp", "float32", "-85", "0", "value", None),
    ("exp", "float16", "-11", "0", "value", None),
    ("log", "float32", "1e-40", "-inf", None, "subnormal"),
    ("exp", "complex64", "-inf+1j", "nan+nanj", None, "annex_g"),
    ("sqrt", "complex64", "4-0j", "2+0j", None, "annex_g"),
    ("negative", "complex64", "4+0j", "-4+0j", "zero_sign", None),
    # A complex error is measured by norm, and a zero's sign picks the side of the cut.
    ("exp", "complex64", "1e-20j", "1+0j", None, None),
    ("log", "complex64", "-1-0j", "3.1415927j", "value", None),
])  # fmt: skip
def test_rule(op, dtype, inputs, got, kind, counted):
    op, dtype = OPS[op], BY_NAME[dtype]
    tally = Tally(Case(op, dtype, "array"), XLA)
    trial = trial_of_arrays(op, [from_text(text, dtype) for text in inputs.split()])
    tally.add(trial, [from_text(got, op.result(dtype))[None]])
    result = tally.result()
    assert [finding.kind for finding in result.findings] == [kind] * bool(kind)
    assert list(result.counted) == [counted] * bool(counted)


@pytest.mark.parametrize(
    ("got", "kind"), [(np.ones((1, 2), "f4"), "shape"), (np.ones((1, 3), "f8"), "dtype")]
)
def test_a_result_of_another_shape_or_dtype_is_a_finding(got, kind):
    tally = Tally(Case(OPS["exp"], FLOAT32, "array"), XLA)
    tally.add(trial_of_arrays(OPS["exp"], [np.zeros(3, "f4")]), [got])
    assert [finding.kind for finding in tally.result().findings] == [kind]


def test_the_largest_number_is_no_overflow_where_the_exact_result_rounds_to_it():
    dtype = BY_NAME["float8_e4m3fn"]
    tally = Tally(Case(OPS["hypot"], dtype, "array"), XLA)
    largest = from_text("448", dtype)
    tally.add(trial_of_arrays(OPS["hypot"], [largest, from_text("64", dtype)]), [largest[None]])
    assert tally.result().max_ulp == pytest.approx((math.hypot(448, 64) - 448) / 32)


def test_a_value_that_the_oracle_cannot_decide_is_neither_right_nor_wrong():
    tally = Tally(Case(OPS["gammainc"], FLOAT64, "array"), XLA)
    tally.add(trial_of_arrays(OPS["gammainc"], [np.array([1e18])] * 2), [np.array([[7.0]])])
    result = tally.result()
    assert (result.undecided, result.values, result.findings) == (1, 0, [])
