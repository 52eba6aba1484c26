"""Runs a StableHLO module on TensorFlow's XLA. That takes only a portable artifact, which jaxlib writes."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf
from jax.interpreters import mlir
from jaxlib import _jax
from tensorflow.compiler.mlir.stablehlo import stablehlo as tensorflows_stablehlo
from tensorflow.compiler.tf2xla.python import xla

from opgauge.dtypes import Array, dtype_of_mlir
from opgauge.engines.base import CompiledModule


def _results(text: str) -> list[tuple[list[int], Any]]:
    with mlir.make_ir_context():
        module = mlir.ir.Module.parse(text)
        types = mlir.ir.SymbolTable(module.operation)["main"].type.results
        return [(each.shape, tf.as_dtype(dtype_of_mlir(str(each.element_type)).numpy)) for each in types]


def compiled_module(text: str, backend: str, place: str) -> CompiledModule:
    shapes, dtypes = zip(*_results(text), strict=True)
    artifact = _jax.mlir.serialize_portable_artifact(text, tensorflows_stablehlo.get_current_version())

    def main(*arguments: Any) -> Any:
        return xla.call_module(
            arguments,
            version=xla.call_module_maximum_supported_version(),
            module=artifact,
            Tout=dtypes,
            Sout=shapes,
            platforms=["CUDA" if backend == "gpu" else backend.upper()],
        )

    compiled = tf.function(main, autograph=False, jit_compile=True)

    def run(arguments: Sequence[Array]) -> list[Array]:
        with tf.device("/device:CPU:0"):
            operands = list(map(tf.constant, arguments))
        with tf.device(place):
            return [each.numpy() for each in compiled(*operands)]

    return run
