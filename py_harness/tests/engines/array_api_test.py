"""`module:NAME` on a library that has the Array API's names and keywords, and no others."""

import pytest

from opgauge.dtypes import BFLOAT16, FLOAT64, INT32
from opgauge.engines.registry import EngineSpec
from opgauge.runner.execute import run_forms
from opgauge.table.registry import OPS


@pytest.fixture(scope="module")
def strict():
    return EngineSpec("module:array_api_strict").start()


@pytest.mark.parametrize(
    ("op", "dtype"),
    [
        *((name, FLOAT64) for name in ("arccos", "arctan2", "cumsum", "concatenate", "transpose", "conj")),
        *((name, INT32) for name in ("left_shift", "invert", "argsort", "power", "matmul")),
    ],
)
def test_an_op_that_the_standard_spells_in_its_own_way(strict, op, dtype):
    dtype = dtype if dtype in OPS[op].dtypes else OPS[op].dtypes[-1]
    statuses = [case.status for case in run_forms(strict, OPS[op], dtype)]
    assert "fail" not in statuses and statuses[0] == "pass"


@pytest.mark.parametrize(("op", "dtype"), [("exp", BFLOAT16), ("cbrt", FLOAT64)])
def test_a_dtype_or_a_function_that_it_lacks_is_unsupported(strict, op, dtype):
    assert run_forms(strict, OPS[op], dtype, ["array"])[0].status == "unsupported"
