"""TensorFlow's ops through the TFLite converter, on LiteRT's interpreter with its default delegate."""

import re
from collections.abc import Mapping, Sequence
from importlib import metadata
from typing import Any

import numpy as np
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter

from opgauge.cases.call import Call
from opgauge.dtypes import Array
from opgauge.engines.base import Program, Unsupported
from opgauge.engines.tensorflow.engine import TensorFlowEngine
from opgauge.errors import UsageError

# The converter lets through many pairs of op and dtype that the interpreter then declines.
_NO_KERNEL = re.compile(
    r"unsupported|not (currently |yet )?supported|only supports?|does ?n[o']t support|supports only"
    r"|type != kTfLite\w+ .*failed to prepare",
    re.IGNORECASE,
)


class TfliteEngine(TensorFlowEngine):
    features = frozenset()
    batches = True

    def __init__(self, backend: str = "cpu", plugin: str | None = None) -> None:
        if backend != "cpu":
            raise UsageError(f"the tflite engine runs on the cpu, not on a {backend}")
        super().__init__(backend, plugin)

    def versions(self) -> dict[str, str]:
        return {"ai-edge-litert": metadata.version("ai-edge-litert"), **super().versions()}

    def compile(self, calls: Sequence[Call]) -> Program:
        parameters = [parameter for call in calls for parameter in call.parameters]
        specs = [
            tf.TensorSpec(each.shape, each.dtype.name, f"input_{at}") for at, each in enumerate(parameters)
        ]
        function = tf.function(self._main(calls), autograph=False).get_concrete_function(*specs)
        model = Model(_convert(function))

        def program(arguments: Sequence[Sequence[Array]]) -> Any:
            operands = (operand for of_call in arguments for operand in of_call)
            outputs = model.run({spec.name: operand for spec, operand in zip(specs, operands, strict=True)})
            # The Python binding hands 8-bit floats over as their bytes.
            outputs = [
                output.view(due.dtype.as_numpy_dtype) if due.dtype.name.startswith("float8") else output
                for output, due in zip(outputs, function.outputs, strict=True)
            ]
            return tf.nest.pack_sequence_as(function.structured_outputs, outputs)

        return program

    def is_unsupported(self, error: Exception) -> bool:
        return super().is_unsupported(error) or _NO_KERNEL.search(str(error)) is not None


def _convert(function: Any) -> bytes:
    try:
        return bytes(tf.lite.TFLiteConverter.from_concrete_functions([function]).convert())
    except Exception as error:
        raise Unsupported(refusal_in(error)) from error


def refusal_in(error: Exception) -> str:
    """The converter's reason, without the Python stack that it comes in."""
    diagnostic = re.search(r"error: (.*)", str(error))
    return f"the converter refuses it: {diagnostic[1] if diagnostic else str(error).partition('\n')[0]}"


class Model:
    def __init__(self, flatbuffer: bytes) -> None:
        self._interpreter = Interpreter(model_content=flatbuffer)
        self._interpreter.allocate_tensors()
        self._inputs = {each["name"]: each["index"] for each in self._interpreter.get_input_details()}

    def run(self, inputs: Mapping[str, Array]) -> list[Array]:
        """Takes the inputs by name, and gives the outputs in order."""
        # The Python binding can neither write nor read a tensor of no elements.
        for name, index in self._inputs.items():
            if inputs[name].size:
                self._interpreter.set_tensor(index, inputs[name])
        self._interpreter.invoke()
        return [
            np.zeros(each["shape"], each["dtype"])
            if 0 in each["shape"]
            else np.asarray(self._interpreter.get_tensor(each["index"]))
            for each in self._interpreter.get_output_details()
        ]
