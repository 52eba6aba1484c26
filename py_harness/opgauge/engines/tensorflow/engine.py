"""TensorFlow's eager kernels, its graphs under their default optimiser, and TensorFlow through XLA."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import tensorflow as tf

from opgauge.cases.call import Call
from opgauge.dtypes import Array
from opgauge.engines.base import (
    Compiled,
    CompiledModule,
    Engine,
    Unsupported,
    by_call,
    flat_operands,
    joined_function,
)
from opgauge.engines.flushing import TF_KERNEL_FLUSHES, XLA_FLUSHES
from opgauge.engines.spelling import Dialect, Function
from opgauge.engines.tensorflow.refusals import is_tensorflow_refusal
from opgauge.engines.tensorflow.spelling import MEANINGS, SPELLINGS
from opgauge.errors import UsageError


class TensorFlowEngine(Engine):
    features = frozenset(["gradients", "vmap", "any_shape"])
    meanings = MEANINGS
    # What to give `tf.function`. None runs the ops eagerly.
    function_options: ClassVar[Mapping[str, Any] | None] = None

    def __init__(self, backend: str = "cpu", plugin: str | None = None) -> None:
        super().__init__(backend, plugin)
        devices = tf.config.list_physical_devices(backend.upper())
        if not devices:
            raise UsageError(f"TensorFlow {tf.__version__} finds no {backend} device")
        self._earlier = _configure("ERROR", soft_placement=False, tensor_float_32=False)
        self._place = f"/device:{backend.upper()}:0"
        self.device = tf.config.experimental.get_device_details(devices[0]).get("device_name", backend)
        self.flushes = TF_KERNEL_FLUSHES[backend]

    def close(self) -> None:
        _configure(*self._earlier)

    def versions(self) -> dict[str, str]:
        return {"tensorflow": tf.__version__}

    def spelling(self, name: str) -> Function:
        return SPELLINGS.function(name)

    def dialect(self) -> Dialect:
        return Dialect(Path(__file__).with_name("repro.py.jinja"), SPELLINGS, "tf.constant")

    def compile(self, calls: Sequence[Call]) -> Compiled:
        main = self._main(calls)
        if self.function_options is not None:
            with tf.device(self._place):
                main = tf.function(main, **self.function_options).get_concrete_function(*specs_of(calls))

        def run(arguments: Sequence[Sequence[Array]]) -> Any:
            operands = list(map(_on_host, flat_operands(arguments)))
            with tf.device(self._place):
                results = main(*operands)
            return by_call(calls, [self._fetch(result, operands) for result in results])

        return run

    def is_unsupported(self, error: Exception) -> bool:
        return isinstance(error, Unsupported | NotImplementedError) or is_tensorflow_refusal(error)

    def _main(self, calls: Sequence[Call]) -> Function:
        def traceable(call: Call) -> Function:
            function = call.function(self.spelling)
            constant = _on_host if self.function_options is None else tf.constant
            return lambda *arguments: function(*call.bind(arguments, constant))

        return joined_function(calls, list(map(traceable, calls)))

    def _fetch(self, result: Any, operands: Sequence[Any]) -> Any:
        # An op that has nothing to do may hand its operand back.
        if not result.device.endswith(self._place) and not any(result is operand for operand in operands):
            raise RuntimeError(f"the op ran on {result.device}, not on {self._place}")
        return result.numpy()


class TensorFlowGraphEngine(TensorFlowEngine):
    features = frozenset(["gradients", "vmap"])
    batches = True
    function_options: ClassVar = {"autograph": False}


class TensorFlowXlaEngine(TensorFlowGraphEngine):
    packs_constants = True
    function_options: ClassVar = {"autograph": False, "jit_compile": True}

    def __init__(self, backend: str = "cpu", plugin: str | None = None) -> None:
        super().__init__(backend, plugin)
        self.flushes = XLA_FLUSHES[backend]

    def compile_module(self, text: str) -> CompiledModule:
        from opgauge.engines.tensorflow.modules import compiled_module  # Only this needs JAX.

        return compiled_module(text, self.backend, self._place)

    def stablehlo(self, call: Call) -> str:
        jitted = tf.function(self._main([call]), **self.function_options)
        return str(
            jitted.experimental_get_compiler_ir(*specs_of([call]))(stage="stablehlo", device_name=self._place)
        )


def specs_of(calls: Sequence[Call]) -> list[Any]:
    parameters = (parameter for call in calls for parameter in call.parameters)
    return [tf.TensorSpec(each.shape, each.dtype.name, f"input_{at}") for at, each in enumerate(parameters)]


def _on_host(values: Array) -> Any:
    """A GPU has no kernel that makes a constant of every dtype. The op copies its operands over by itself."""
    with tf.device("/device:CPU:0"):
        return tf.constant(values)


def _configure(log_level: Any, soft_placement: bool, tensor_float_32: bool) -> tuple[Any, bool, bool]:
    """Gives the earlier settings."""
    earlier = (
        tf.get_logger().level,
        tf.config.get_soft_device_placement(),
        tf.config.experimental.tensor_float_32_execution_enabled(),
    )
    tf.get_logger().setLevel(log_level)
    tf.config.set_soft_device_placement(soft_placement)
    tf.config.experimental.enable_tensor_float_32_execution(tensor_float_32)
    return earlier
