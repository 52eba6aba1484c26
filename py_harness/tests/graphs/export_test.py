from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter
from google.protobuf import text_format

from opgauge.errors import UsageError
from opgauge.graphs.discovery import graph_cases
from opgauge.graphs.export import export_cases
from opgauge.graphs.freezing import FrozenCase

EXAMPLE = Path(__file__).parents[3] / "examples" / "graph_generators.py"
GENERATOR = """\
import numpy as np
import tensorflow as tf
from opgauge.graphs import GraphCaseGenerator, Tensor

class Mine(GraphCaseGenerator):
    op = {op!r}

    def getTestCases(self):
        return {{"fine": [Tensor([2])] * self.record.arity, {case}}}
"""


@pytest.fixture
def export(tmp_path):
    def export_case(case, op="mul"):
        (tmp_path / "mine.py").write_text(GENERATOR.format(op=op, case=case), "utf-8-sig", newline="\r\n")
        return export_cases(tmp_path / "out", [], tmp_path / "mine.py")

    return export_case


def test_the_example_s_files_load_without_opgauge(tmp_path):
    assert export_cases(tmp_path, [], EXAMPLE) == [f"Wrote 15 files for 3 cases to {tmp_path}"]
    arrays = dict(np.load(tmp_path / "sub_4d_mean.npz"))
    assert list(arrays) == ["input_0", "sub_4d_mean"]
    assert np.array_equal(arrays["sub_4d_mean"], arrays["input_0"] - np.float32([0.485, 0.456, 0.406]))

    graph_def = tf.compat.v1.GraphDef.FromString((tmp_path / "sub_4d_mean.pb").read_bytes())
    assert graph_def == text_format.Parse(
        (tmp_path / "sub_4d_mean.pbtxt").read_text(), tf.compat.v1.GraphDef()
    )
    assert {node.name: node.op for node in graph_def.node} == {
        "input_0": "Placeholder",
        "const_0": "Const",
        "sub_4d_mean": "Sub",
    }

    interpreter = Interpreter(str(tmp_path / "sub_4d_mean.tflite"))
    interpreter.allocate_tensors()
    (given,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
    interpreter.set_tensor(given["index"], arrays[given["name"]])
    interpreter.invoke()
    assert np.array_equal(interpreter.get_tensor(result["index"]), arrays[result["name"]])
    assert "stablehlo.subtract" in (tmp_path / "sub_4d_mean.stablehlo.mlir").read_text()


def test_a_node_s_further_outputs_have_tensorflow_s_names_and_are_judged():
    frozen = FrozenCase(next(case for case in graph_cases(["TopK"]) if case.name == "top_k_2d_k_3"))
    right, lanes = frozen.right_outputs, frozen.case.inputs["input_0"]
    assert np.array_equal(right["top_k_2d_k_3"], -np.sort(-lanes)[:, :3])
    assert right["top_k_2d_k_3:1"].dtype == np.int32
    assert frozen.judge(right).status == "pass"
    for name in right:
        assert frozen.judge(right | {name: right[name][:, ::-1]}).status == "fail"


def test_any_spelling_of_a_dtype_and_of_a_constant(export, tmp_path):
    export('"file": [Tensor((2, 2), np.int32, [1, 2, 3, 4]), Tensor([2], tf.int32, 3)]')
    assert np.load(tmp_path / "out" / "file.npz")["file"].tolist() == [[3, 6], [9, 12]]


def test_a_case_that_the_converter_refuses_gets_its_other_files(export, tmp_path):
    lines = export('"wide": [Tensor([2], "f64")]', op="exp")
    assert lines[0].startswith("No wide.tflite: the converter refuses it")
    assert len(list((tmp_path / "out").glob("wide.*"))) == 4


@pytest.mark.parametrize(
    ("case", "complaint"),
    [
        ('"../up": [Tensor([2])] * 2', "'../up' is no safe name"),
        ('"two words": [Tensor([2])] * 2', "no safe name"),
        ('"input_0": [Tensor([2])] * 2', "no safe name"),
        ('"FINE": [Tensor([2])] * 2', "two cases are named 'FINE'"),
        ('"c": [Tensor([2]), Tensor([2, 2], const_val=[1, 2, 3])]', r"case c, input 1: .*\[3\] does not fit"),
        ('"c": [Tensor([2, 3], const_val=np.ones((3, 2)))] * 2', "does not fit the shape"),
        ('"c": [Tensor([2], "int8", [1, 300])] * 2', "300 in const_val is no int8"),
        ('"c": [Tensor([], "float16", 1e6)] * 2', "1000000.0 in const_val is no float16"),
        ('"c": [Tensor([None, 2])] * 2', "a list of known sizes"),
        ('"c": [Tensor([2], "float33")] * 2', "unknown dtype"),
        ('"c": [Tensor([2]), Tensor([3])]', "case c cannot be built"),
        ('"c": [Tensr([2])]', r"mine\.py, line 9: NameError"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(export, tmp_path, case, complaint):
    with pytest.raises(UsageError, match=complaint):
        export(case)
    assert not (tmp_path / "out").exists()


def test_inputs_with_no_one_right_result_are_refused(export):
    with pytest.raises(UsageError, match="no one right result"):
        export('"c": [Tensor([2], "int32"), Tensor([], "int32", 0)]', op="floor_divide")


def test_selecting_an_op_with_no_generator_is_refused():
    with pytest.raises(UsageError, match="no generator for exp"):
        graph_cases(["exp"])
