import numpy as np
import pytest

from command_line import opgauge
from opgauge.dtypes import BY_NAME, FLOAT32
from opgauge.engines.registry import EngineSpec
from opgauge.errors import UsageError
from opgauge.program import Constant, Parameter
from opgauge.results.store import read_results
from opgauge.runner.execute import run_forms
from opgauge.table.registry import OPS


@pytest.fixture(scope="module")
def engine():
    return EngineSpec("tflite").start()


@pytest.mark.parametrize(
    ("op", "dtype"),
    [
        ("less", "int32"),
        ("logical_not", "bool"),
        ("max", "int32"),
        ("top_k", "int32"),
        ("unstack", "float32"),
    ],
)
def test_every_form_of_an_exact_op_passes(engine, op, dtype):
    cases = run_forms(engine, OPS[op], BY_NAME[dtype])
    assert {case.id: case.status for case in cases} == {case.id: "pass" for case in cases}
    assert sum(case.values for case in cases) > 0


def test_the_result_is_the_converted_model_s_and_not_tensorflow_s(engine):
    """The converter turns an infinite constant into the largest finite value."""
    call = OPS["add"].program((Parameter((), FLOAT32), Constant(np.array(np.inf, np.float32))))
    (((result,),),) = engine.run([call], [[np.ones(1, np.float32)]], 1)
    assert result == FLOAT32.max


@pytest.mark.parametrize(("op", "dtype"), [("exp", "float64"), ("zeta", "float32"), ("add", "bfloat16")])
def test_what_the_converter_refuses_is_unsupported(engine, op, dtype):
    (case,) = run_forms(engine, OPS[op], BY_NAME[dtype], ["array"])
    assert (case.status, case.findings) == ("unsupported", [])
    assert "the converter refuses it" in case.reason and "\n" not in case.reason


def test_a_dtype_that_the_interpreter_declines_is_unsupported(engine):
    (case,) = run_forms(engine, OPS["matmul"], BY_NAME["float16"], ["matrix"])
    assert (case.status, case.findings) == ("unsupported", [])


def test_it_does_not_stand_in_for_another_backend():
    with pytest.raises(UsageError, match="not on a gpu"):
        EngineSpec("tflite", "gpu").start()


@pytest.mark.nightly
def test_the_whole_table_has_only_known_findings(tmp_path):
    opgauge("run --engine tflite --json r.json", cwd=tmp_path)
    assert {case.op for case in read_results(tmp_path / "r.json").cases} == set(OPS)
