"""Results that tensorflow-cpu 2.22.1 and jax 0.12.2 really gave. The labels are model-labelled."""

from typing import NamedTuple

import numpy as np
import pytest

from given import right_outputs
from opgauge.cases.case import Case
from opgauge.cases.pasted import pasted_forms
from opgauge.dtypes import BFLOAT16, BY_NAME, FLOAT32, FLOAT64
from opgauge.expectations import load
from opgauge.judge.findings import Tally
from opgauge.judge.verdicts import Rules
from opgauge.table.registry import OPS
from opgauge.text import from_text


class Row(NamedTuple):
    engine: str
    case: str
    inputs: tuple[str, ...]
    got: str
    right: str = ""


WRONG = [
    Row("tf", "elu/float32/array", ("-1e-10",), "0.0", "-1e-10"),
    Row("tf", "i0/float64/array", ("713",), "inf", "6.705128263670996e307"),
    Row("tf", "gammainc/float32/array", ("1e6", "1e6"), "1.0", "0.500133"),
    Row("tf", "log/complex64/array", ("1e20+0j",), "nan+0j", "46.0517+0j"),
    Row("tf", "sqrt/complex64/array", ("-4-0j",), "2j", "-2j"),
    Row("tf", "rsqrt/complex64/array", ("3e38+0j",), "inf-0j", "5.773503e-20+0j"),
    Row("tf", "divide_no_nan/complex64/array", ("1e-25+0j", "1e-25+0j"), "0j", "1+0j"),
    Row("tf", "sort/float32/vector", ("[3, nan, 1, 2]",), "[1, 3, nan, 2]", "[1, 2, 3, nan]"),
    Row("tf", "arctan2/float32/reverse", ("1e-25", "1e-25"), "inf", "5e24"),
    Row("tf", "xdivy/float64/reverse", ("0", "4"), "0", "0.25"),
    Row("tf-xla", "max/float32/vector", ("[2, nan, 5, 1]",), "5", "nan"),
    Row("tf-xla", "argmax/float32/vector", ("[9, nan, 1]",), "2", "1"),
    Row("tf-xla", "divide/float32/scalar_second", ("1.5e38", "3e38"), "0", "0.5"),
    Row("tf-xla", "sin/complex64/array", ("1e-8j",), "0j", "1e-8j"),
    Row("tf-xla", "erfcinv/float64/array", ("1e-20",), "inf", "6.601580622355143"),
    Row("tf-xla", "log_of_power/float32/array", ("-2", "3"), "2.0794415", "nan"),
    Row("jax", "sqrt/complex64/array", ("-4-0j",), "2j", "-2j"),
    Row("jax", "arcsin/complex64/array", ("2-0j",), "1.5707964+1.316958j", "1.5707964-1.316958j"),
    Row("jax", "sin/complex64/array", ("89j",), "infj", "2.2448064e38j"),
    Row("jax", "sign/complex64/array", ("3e38+3e38j",), "0j", "0.70710677+0.70710677j"),
    Row("jax", "remainder/float32/array", ("-3", "3"), "-0.0", "0.0"),
    Row("jax", "divide/float32/constant_second", ("3e38", "3e38"), "0", "1"),
]
BY_DESIGN = [
    Row("tf", "sign/float32/array", ("1e-40",), "0"),
    Row("tf", "argmax/float32/vector", ("[-2, 0, 1e-44]",), "1"),
    Row("tf-xla", "argmax/float32/vector", ("[9, nan, 1]",), "0"),
    Row("tf-xla", "left_shift/int32/array", ("1", "32"), "0"),
    Row("tf-xla", "astype/float32/to_int32", ("nan",), "0"),
    Row("tf-xla", "astype/float32/to_uint8", ("[-1, 256]",), "255"),
    Row("jax", "floor_divide/int32/array", ("5", "0"), "-2"),
    Row("jax", "argsort/float32/vector", ("[1e-44, 0]",), "[0, 1]"),
    Row("jax", "divide/float32/constant_second", ("41", "41"), "0.99999994"),
    Row("jax", "sqrt/float64/reverse", ("1e-320",), "inf"),
]


def each_of(rows):
    return pytest.mark.parametrize("row", rows, ids=lambda row: f"{row.engine}-{row.case}")


def trial_of(row):
    op, dtype, form = row.case.split("/")
    case = Case(OPS[op], BY_NAME[dtype], form)
    return case, pasted_forms(case.op, case.dtype, row.inputs, form, frozenset(["gradients"]))[form]()[0]


def as_result(trial, text):
    return np.broadcast_to(from_text(text, trial.program.output_types[0].dtype), trial.positions.shape).copy()


def result_of(row, text):
    case, trial = trial_of(row)
    tally = Tally(case, Rules(frozenset([BFLOAT16, FLOAT32, FLOAT64])))
    tally.add(trial, [as_result(trial, text)])
    return tally.result()


@each_of(WRONG)
def test_the_oracle_gives_the_right_value(row):
    _, trial = trial_of(row)
    right = as_result(trial, row.right)
    np.testing.assert_allclose(
        right_outputs(trial)[0], right, rtol=2e-7 if right.real.itemsize < 8 else 3e-16
    )
    assert result_of(row, row.right).findings == []


@each_of(WRONG)
def test_the_judge_rejects_it_and_a_default_run_has_found_it(row):
    # The shipped expectations are what a default run finds, and the suites keep them so.
    result = result_of(row, row.got)
    assert (result.status, load(row.engine, "cpu").apply(result).status) == ("fail", "known")


@each_of(BY_DESIGN)
def test_what_is_by_design_is_no_finding(row):
    assert result_of(row, row.got).findings == []
