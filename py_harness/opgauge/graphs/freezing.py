"""A graph case as a frozen GraphDef, with the oracle's outputs and the judge for any others."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from opgauge.cases.case import Case
from opgauge.cases.given import trial_of_arrays
from opgauge.dtypes import Array, dtype_of
from opgauge.engines.base import Unsupported
from opgauge.engines.tensorflow.spelling import MEANINGS
from opgauge.engines.tflite import refusal_in
from opgauge.errors import UsageError
from opgauge.graphs.case import GraphCase
from opgauge.judge.findings import Tally
from opgauge.judge.verdicts import Rules
from opgauge.results.model import CaseResult


class FrozenCase:
    """Outputs go by TensorFlow's names: the case's name for the first, then `NAME:1` and so on."""

    def __init__(self, case: GraphCase) -> None:
        self.case = case
        record, operands = case.generator.record, list(case.operands.values())
        self._op = record.meaning(MEANINGS.get(record.name))
        try:
            self.graph_def, outputs, self._in_pieces = _freeze(case)
            self._trials = [
                trial_of_arrays(self._op, operands, {**case.attributes, **selection})
                for selection in case.generator.results
            ]
        except Exception as error:
            reason = str(error).strip().partition("\n")[0]
            raise UsageError(f"case {case.name} cannot be built: {type(error).__name__}: {reason}") from error
        self.output_names = [case.name, *(f"{case.name}:{index}" for index in range(1, len(outputs)))]
        self.right_outputs = self._right_outputs(outputs)

    def _right_outputs(self, outputs: Sequence[Any]) -> dict[str, Array]:
        references = [trial.sample.reference for trial in self._trials if trial.sample is not None]
        if any(each.undecided.any() or (each.free is not None and each.free.any()) for each in references):
            raise UsageError(
                f"case {self.case.name}: the oracle has no one right result for some of its inputs"
            )
        results = [np.asarray(trial.right_results()[0]) for trial in self._trials]
        results = [np.asarray(piece) for piece in results[0]] if self._in_pieces else results
        if len(results) != len(outputs):
            raise UsageError(
                f"case {self.case.name} has {len(outputs)} outputs, and its op has {len(results)}"
            )
        right = {}
        for name, result, output in zip(self.output_names, results, outputs, strict=True):
            # How wide an index is, is the framework's choice.
            is_index = result.dtype == np.int64 and output.dtype.is_integer
            right[name] = result.astype(output.dtype.as_numpy_dtype) if is_index else result
            if output.dtype != tf.as_dtype(right[name].dtype) or not output.shape.is_compatible_with(
                result.shape
            ):
                raise UsageError(
                    f"case {self.case.name}: the graph gives {output.dtype.name} {output.shape},"
                    f" but {self._op.name} gives {result.dtype} {result.shape}"
                )
        return right

    def judge(self, outputs: Mapping[str, Array]) -> CaseResult:
        """Judges what a runtime gave, by the op table's rules."""
        results = [np.asarray(outputs[name]) for name in self.output_names]
        first_operand = next(iter(self.case.operands.values()))
        tally = Tally(Case(self._op, dtype_of(first_operand), self.case.name), Rules())
        for trial, got in zip(self._trials, [np.stack(results)] if self._in_pieces else results, strict=True):
            tally.add(trial, got[None])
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
            return bytes(
                tf.compat.v1.lite.TFLiteConverter(self.graph_def, tensors[:count], tensors[count:]).convert()
            )
        except Exception as error:
            raise Unsupported(refusal_in(error)) from error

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


def _freeze(case: GraphCase) -> tuple[Any, list[Any], bool]:
    """The GraphDef, its output tensors, and whether those are the pieces of one result."""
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
    return graph_def, outputs, tf.nest.is_nested(built) and len(case.generator.results) == 1
