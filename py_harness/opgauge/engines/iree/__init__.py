"""IREE on the CPU."""

import re
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import ClassVar

import numpy as np
from iree import compiler, runtime

from opgauge.dtypes import Array
from opgauge.engines.base import CompiledModule, Unsupported
from opgauge.engines.flushing import XLA_FLUSHES
from opgauge.engines.jax_engine.spelling import SPELLINGS
from opgauge.engines.spelling import Dialect
from opgauge.engines.stablehlo import StableHloEngine
from opgauge.errors import UsageError

# How the compiler's first diagnostic starts if it lacks a lowering, or its maths library lacks a function.
_NO_KERNEL = re.compile(
    r"failed to legalize (operation|unresolved)|undefined symbol|unsupported "
    r"|'[\w.]+' op (unsupported |.* (is )?not (yet )?supported$)"
)


class IreeEngine(StableHloEngine):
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
        self._config = runtime.Config(self.driver)
        self.device = f"llvm-cpu ({self.driver})"
        self.flushes = XLA_FLUSHES[backend]

    def versions(self) -> dict[str, str]:
        return {"iree": metadata.version("iree-base-compiler"), "jax": metadata.version("jax")}

    def dialect(self) -> Dialect:
        return Dialect(Path(__file__).with_name("repro.py.jinja"), SPELLINGS, "jnp.asarray")

    def compile_module(self, text: str) -> CompiledModule:
        bytecode = _compile(text, self.compiler_flags)
        module = runtime.load_vm_module(
            runtime.VmModule.copy_buffer(self._config.vm_instance, bytecode), self._config
        )

        def run(arguments: Sequence[Array]) -> list[Array]:
            results = module.main(*arguments)
            return [
                np.array(each.to_host()) for each in (results if isinstance(results, tuple) else [results])
            ]

        return run


def _compile(stablehlo: str, flags: list[str]) -> bytes:
    try:
        return bytes(compiler.compile_str(stablehlo, input_type="stablehlo", extra_args=flags))
    except compiler.CompilerToolError as error:
        # The rest of the message is the command line, and the paths of temporary files.
        diagnostic = re.search(r"error: (.*)", str(error))
        reason = diagnostic[1] if diagnostic else f"iree-compile died: {str(error).splitlines()[1]}"
        raise (Unsupported if _NO_KERNEL.match(reason) else RuntimeError)(reason) from error
