"""A graph case as a frozen GraphDef, with the oracle's outputs and the judge for any others."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import tensorflow as tf

from opgauge.cases.case import Case, trial_of
from opgauge.dtypes import Array
from opgauge.engines.base import Unsupported
from opgauge.engines.tensorflow.spelling import MEANINGS
from opgauge.engines.tflite import converted
from opgauge.errors import UsageError
from opgauge.graphs.case import GraphCase
from opgauge.judge.findings import Tally
from opgauge.judge.verdicts import Rules
from opgauge.oracle.results import decided_answers
from opgauge.results.model import CaseResult


class FrozenCase:
    """Outputs go by TensorFlow's names: the case's name for the first, then `NAME:1` and so on."""

    def __init__(self, case: GraphCase) -> None:
        self.case = case
        try:
            self.graph_def, outputs = _freeze(case)
            # A graph of one's own may give just the first of an op's results.
            program = replace(case.program, outputs=case.program.outputs[: len(outputs)])
            self._trial = trial_of(
                program, [value[None] for value in case.inputs.values()], meanings=MEANINGS
            )
            answers = decided_answers(program, self._trial.operands, MEANINGS)
        except Exception as error:
            reason = str(error).strip().partition("\n")[0]
            raise UsageError(f"case {case.name} cannot be built: {type(error).__name__}: {reason}") from error
        if any(np.any(answer.free | answer.undecided) for answer in answers):
            raise UsageError(f"case {case.name}: the oracle has no one right result for some of its inputs")
        if len(answers) != len(outputs):
            raise UsageError(f"case {case.name} has {len(outputs)} outputs, and its op has {len(answers)}")
        self.output_names = [case.name, *(f"{case.name}:{index}" for index in range(1, len(outputs)))]
        results = [
            answer.rounded().reshape(of.shape)
            for answer, of in zip(answers, program.output_types, strict=True)
        ]
        self.right_outputs = dict(zip(self.output_names, map(self._as_output, results, outputs), strict=True))

    def _as_output(self, result: Array, output: Any) -> Array:
        # How wide an index is, is the framework's choice.
        if result.dtype == np.int64 and output.dtype.is_integer:
            result = result.astype(output.dtype.as_numpy_dtype)
        if output.dtype != tf.as_dtype(result.dtype) or not output.shape.is_compatible_with(result.shape):
            raise UsageError(
                f"case {self.case.name}: the graph gives {output.dtype.name} {output.shape},"
                f" but {self.case.generator.record.name} gives {result.dtype} {result.shape}"
            )
        return result

    def judge(self, outputs: Mapping[str, Array]) -> CaseResult:
        """Judges what a runtime gave, by the op table's rules."""
        case = Case(self.case.generator.record, self._trial.program.operands[0].dtype, self.case.name)
        tally = Tally(case, Rules(meanings=MEANINGS))
        tally.add(self._trial, [np.asarray(outputs[name])[None] for name in self.output_names])
        return tally.result()

    def tflite(self) -> bytes:
        with tf.Graph().as_default():
            tensors = tf.graph_util.import_graph_def(
                self.graph_def,
                return_elements=list(map(tensor_name, [*self.case.inputs, *self.output_names])),
                name="",
            )
        count = len(self.case.inputs)
        try:
            return converted(
                tf.compat.v1.lite.TFLiteConverter(self.graph_def, tensors[:count], tensors[count:])
            )
        except RuntimeError as error:
            raise Unsupported(str(error)) from error

    def stablehlo(self) -> str:
        def main(*inputs: Any) -> Any:
            feeds = dict(zip(self.case.inputs, inputs, strict=True))
            return tf.graph_util.import_graph_def(
                self.graph_def, feeds, list(map(tensor_name, self.output_names))
            )

        specs = [tf.TensorSpec(value.shape, value.dtype) for value in self.case.inputs.values()]
        try:
            with tf.device("CPU:0"):
                jitted = tf.function(main, jit_compile=True, autograph=False)
                return str(jitted.experimental_get_compiler_ir(*specs)(stage="stablehlo"))
        except (ValueError, tf.errors.OpError) as error:
            raise Unsupported(f"XLA refuses it: {str(error).strip().partition('\n')[0]}") from error


def tensor_name(name: str) -> str:
    return name if ":" in name else f"{name}:0"


def _freeze(case: GraphCase) -> tuple[Any, list[Any]]:
    """The GraphDef, and its output tensors."""
    with tf.Graph().as_default() as graph:
        operands = [
            tf.compat.v1.placeholder(value.dtype, value.shape, name)
            if name in case.inputs
            else tf.constant(value, name=name)
            for name, value in case.operands.items()
        ]
        with tf.name_scope(f"{case.name}/"):
            built = case.generator.build(*operands, **case.attributes)
            outputs = tf.nest.flatten(built)
            node = outputs[0].op
            is_whole_node = [each.name for each in node.outputs] == [each.name for each in outputs]
            if not is_whole_node or node.name in case.operands or any(each.consumers() for each in outputs):
                node = (tf.identity_n(outputs)[0] if len(outputs) > 1 else tf.identity(outputs[0])).op
    graph_def = graph.as_graph_def()
    next(each for each in graph_def.node if each.name == node.name).name = case.name
    return graph_def, outputs
