"""TensorFlow's ops through the TFLite converter, on LiteRT's interpreter with its default delegate."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter

from opgauge.cases.call import Call
from opgauge.dtypes import Array
from opgauge.engines.base import Compiled, Unsupported, by_call, flat_operands
from opgauge.engines.refusals import Refusal, is_refusal
from opgauge.engines.spelling import Dialect
from opgauge.engines.tensorflow.engine import TensorFlowGraphEngine, specs_of
from opgauge.errors import UsageError

# The converter lets through many pairs of op and dtype that a kernel then declines, before it runs anything.
_DECLINES = (
    r"(?i:unsupported|not (currently |yet )?supported|only supports?|does ?n[o']t support|supports only)"
)
_REFUSALS = (
    Refusal(
        "RuntimeError",
        rf".*({_DECLINES}|type != kTfLite\w+ ).*Node number \d+ \(\w+\) failed to (prepare|invoke)",
    ),
    Refusal("ValueError", r"(Cannot set tensor: )?(Unsupported data type|Unknown tensor type)"),
)
# How the converter's diagnostic starts where it has no builtin for an op or a dtype.
_NO_BUILTIN = re.compile(
    r"'tfl?\.\w+' op (is neither a custom op nor a flex op|(operand|result) #\d+ must be )|failed to legalize"
    r"|Converting \w+ to DataType$|Unsupported TensorFlow type `.*` provided for the (in|out)put type"
)


class TfliteEngine(TensorFlowGraphEngine):
    features = frozenset()

    def __init__(self, backend: str = "cpu", plugin: str | None = None) -> None:
        if backend != "cpu":
            raise UsageError(f"the tflite engine runs on the cpu, not on a {backend}")
        super().__init__(backend, plugin)

    def versions(self) -> dict[str, str]:
        return {"ai-edge-litert": metadata.version("ai-edge-litert"), **super().versions()}

    def dialect(self) -> Dialect:
        return replace(super().dialect(), template=Path(__file__).with_name("repro.py.jinja"))

    def compile(self, calls: Sequence[Call]) -> Compiled:
        specs = specs_of(calls)
        function = tf.function(self._main(calls), autograph=False).get_concrete_function(*specs)
        model = Model(converted(tf.lite.TFLiteConverter.from_concrete_functions([function])))

        def run(arguments: Sequence[Sequence[Array]]) -> Any:
            outputs = model.run(
                {spec.name: x for spec, x in zip(specs, flat_operands(arguments), strict=True)}
            )
            # The Python binding hands 8-bit floats over as their bytes.
            outputs = [
                output.view(due.dtype.as_numpy_dtype) if due.dtype.name.startswith("float8") else output
                for output, due in zip(outputs, function.outputs, strict=True)
            ]
            return by_call(calls, outputs)

        return run

    def is_unsupported(self, error: Exception) -> bool:
        return super().is_unsupported(error) or is_refusal(error, _REFUSALS)


def converted(converter: Any) -> bytes:
    """Raises with the converter's reason, without the Python stack that it comes in."""
    try:
        return bytes(converter.convert())
    except Exception as error:
        diagnostic = re.search(r"error: (?:loc\(.*?\): )?(.*)", str(error))
        reason = diagnostic[1] if diagnostic else str(error).partition("\n")[0]
        if _NO_BUILTIN.match(reason):
            raise Unsupported(f"the converter refuses it: {reason}") from error
        raise RuntimeError(f"the converter failed: {reason}") from error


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
