"""IREE on the CPU. It compiles the StableHLO that JAX emits."""

import re
import warnings
from collections.abc import Sequence
from importlib import metadata
from typing import Any, ClassVar

import jax
from iree import compiler, runtime

from opgauge.cases.call import Call
from opgauge.dtypes import Array
from opgauge.engines.base import Program, Unsupported
from opgauge.engines.jax_engine import JaxEngine, traceable
from opgauge.errors import UsageError

# IREE lacks a lowering, or the maths library that it links lacks a function.
_NO_KERNEL = re.compile(r"failed to legalize|undefined symbol|unsupported|not supported", re.IGNORECASE)


class IreeEngine(JaxEngine):
    # Gradients and promotion are worked out by JAX, and would only test that again.
    features = frozenset()
    driver = "local-sync"
    compiler_flags: ClassVar = [
        "--iree-hal-target-device=local",
        "--iree-hal-local-target-device-backends=llvm-cpu",
        "--iree-llvmcpu-target-cpu=host",
        # By default IREE computes float64 in float32.
        "--iree-input-demote-f64-to-f32=false",
    ]

    def __init__(self, backend: str = "cpu", plugin: str | None = None) -> None:
        if backend != "cpu":
            raise UsageError(f"the iree engine runs on the cpu, not on a {backend}")
        super().__init__(backend, plugin)
        # Newer versions of JAX would turn a large constant into a parameter.
        if "jax_embedded_constants_max_bytes" in jax.config.values:
            jax.config.update("jax_embedded_constants_max_bytes", 2**30)
        self._config = runtime.Config(self.driver)
        self.device = f"llvm-cpu ({self.driver})"

    def versions(self) -> dict[str, str]:
        return {"iree": metadata.version("iree-base-compiler"), **super().versions()}

    def compile(self, calls: Sequence[Call]) -> Program:
        bytecode = _compile(self._lower(calls).as_text(), self.compiler_flags)
        module = runtime.load_vm_module(
            runtime.VmModule.copy_buffer(self._config.vm_instance, bytecode), self._config
        )

        def program(arguments: Sequence[Sequence[Array]]) -> list[Any]:
            results = module.main(*(operand for of_call in arguments for operand in of_call))
            return [result.to_host().copy() for result in (results if len(calls) > 1 else [results])]

        return program

    def _lower(self, calls: Sequence[Call]) -> Any:
        functions = [traceable(call, call.function(self.spelling)) for call in calls]

        def main(arguments: Sequence[Sequence[Any]]) -> list[Any]:
            results = (function(*operands) for function, operands in zip(functions, arguments, strict=True))
            # One result for each call, also where the op gives several pieces.
            return [jax.numpy.asarray(result) for result in results]

        shapes = [
            [jax.ShapeDtypeStruct(each.shape, each.dtype.numpy) for each in call.parameters] for call in calls
        ]
        with warnings.catch_warnings(action="ignore"):
            return jax.jit(main, keep_unused=True).lower(shapes)


def _compile(stablehlo: str, flags: list[str]) -> bytes:
    try:
        return bytes(compiler.compile_str(stablehlo, input_type="stablehlo", extra_args=flags))
    except compiler.CompilerToolError as error:
        # The rest of the message is the command line, and the paths of temporary files.
        diagnostic = re.search(r"error: (.*)", str(error))
        reason = diagnostic[1] if diagnostic else f"iree-compile died: {str(error).splitlines()[1]}"
        raise (Unsupported if _NO_KERNEL.search(reason) else RuntimeError)(reason) from error
