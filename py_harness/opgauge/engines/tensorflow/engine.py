"""TensorFlow's eager kernels, and TensorFlow through XLA."""

import re
from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from opgauge.cases.call import Call
from opgauge.dtypes import BFLOAT16, FLOAT32, FLOAT64, Array
from opgauge.engines.base import Engine, Program, Unsupported
from opgauge.engines.spelling import Function
from opgauge.engines.tensorflow import spelling as tf_spelling
from opgauge.errors import UsageError

_NO_KERNEL = re.compile(
    r"not in (the )?list of allowed values|No (registered '\w+' )?OpKernel"
    r"|Could not find (valid )?device for node|Invalid dtype|must be a (floating point|numeric)"
    r"|was expected to be a bool tensor|does not match expected type of bool"
    r"|Cast \w+ to \w+ is not supported"
    r"|Expected numeric|No gradient defined|has no gradient|gradient registry has no entry"
)


class TensorFlowEngine(Engine):
    features = frozenset(["gradients", "any_shape"])
    meanings = tf_spelling.MEANINGS

    def __init__(self, backend: str = "cpu", plugin: str | None = None) -> None:
        super().__init__(backend, plugin)
        devices = tf.config.list_physical_devices(backend.upper())
        if not devices:
            raise UsageError(f"TensorFlow {tf.__version__} finds no {backend} device")
        tf.get_logger().setLevel("ERROR")
        tf.config.set_soft_device_placement(False)
        tf.config.experimental.enable_tensor_float_32_execution(False)
        self._place = f"/device:{backend.upper()}:0"
        self.device = tf.config.experimental.get_device_details(devices[0]).get("device_name", backend)
        if backend != "gpu":
            self.flushes = frozenset([BFLOAT16, FLOAT32, FLOAT64])

    def versions(self) -> dict[str, str]:
        return {"tensorflow": tf.__version__}

    def spelling(self, name: str) -> Function:
        return self.own_functions.get(name) or tf_spelling.spelling(name)

    def compile(self, calls: Sequence[Call]) -> Program:
        main = self._main(calls)

        def program(arguments: Sequence[Sequence[Array]]) -> Any:
            with tf.device(self._place):
                results = main(*(tf.constant(operand) for of_call in arguments for operand in of_call))
            return [self._fetch(result) for result in results]

        return program

    def is_unsupported(self, error: Exception) -> bool:
        lacks_kernel = Unsupported | tf.errors.NotFoundError | tf.errors.UnimplementedError
        return isinstance(error, lacks_kernel) or _NO_KERNEL.search(str(error)) is not None

    def _main(self, calls: Sequence[Call]) -> Function:
        functions = [
            (tf_spelling.traceable(call, call.function(self.spelling)), len(call.parameters))
            for call in calls
        ]

        def main(*arguments: Any) -> list[Any]:
            remaining = iter(arguments)
            return [function(*(next(remaining) for _ in range(count))) for function, count in functions]

        return main

    def _fetch(self, result: Any) -> Any:
        if isinstance(result, list):
            return [self._fetch(piece) for piece in result]
        if not result.device.endswith(self._place):
            raise RuntimeError(f"the op ran on {result.device}, not on {self._place}")
        return result.numpy()


class TensorFlowXlaEngine(TensorFlowEngine):
    features = frozenset(["gradients"])
    batches = True

    def stablehlo(self, call: Call) -> str:
        specs = _specs([call])
        return str(
            self._jitted([call]).experimental_get_compiler_ir(*specs)(
                stage="stablehlo", device_name=self._place
            )
        )

    def _jitted(self, calls: Sequence[Call]) -> Any:
        return tf.function(super()._main(calls), jit_compile=True, autograph=False)

    def _main(self, calls: Sequence[Call]) -> Function:
        return self._jitted(calls).get_concrete_function(*_specs(calls))  # type: ignore[no-any-return]


def _specs(calls: Sequence[Call]) -> list[Any]:
    return [tf.TensorSpec(each.shape, each.dtype.name) for call in calls for each in call.parameters]
