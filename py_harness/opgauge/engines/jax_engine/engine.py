"""The `jax` engine."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import jaxlib
import numpy as np
from jax._src import compiler

from opgauge.cases.call import Call
from opgauge.dtypes import Array
from opgauge.engines.base import Compiled, CompiledModule, Engine, by_call, flat_operands
from opgauge.engines.flushing import XLA_FLUSHES
from opgauge.engines.jax_engine.devices import description, find_devices
from opgauge.engines.jax_engine.lowering import configure, is_jax_refusal, lowered
from opgauge.engines.jax_engine.spelling import MEANINGS, SPELLINGS
from opgauge.engines.spelling import Dialect, Function
from opgauge.table.transforms import DEVICES

# JAX keeps what it has traced for each shape, and a run meets thousands.
_MODULES_PER_CLEARING = 256
_SETTINGS = {
    "jax_enable_x64": True,
    "jax_cpu_enable_async_dispatch": False,
    # No one reads these tracebacks, and they take a tenth of the time of tracing and lowering.
    "jax_traceback_filtering": "off",
    "jax_traceback_in_locations_limit": 0,
}


class JaxEngine(Engine):
    features = frozenset(["gradients", "vmap", "devices", "jax_promotion"])
    batches = True
    packs_constants = True

    def __init__(self, backend: str = "cpu", plugin: str | None = None) -> None:
        super().__init__(backend, plugin)
        self._earlier = configure(_SETTINGS | {"jax_platforms": jax.config.jax_platforms})
        try:
            self._devices = find_devices(backend, plugin)[:DEVICES]
        except Exception:
            self.close()
            raise
        self._compiled = 0
        self.is_backend = plugin is not None
        self.device = description(self._devices[0])
        self.flushes = XLA_FLUSHES[backend]
        self.meanings = {**MEANINGS[backend], **self.meanings}
        if len(self._devices) < DEVICES:
            self.features -= {"devices"}

    def close(self) -> None:
        configure(self._earlier)

    def versions(self) -> dict[str, str]:
        return {"jax": jax.__version__, "jaxlib": jaxlib.__version__}

    def spelling(self, name: str) -> Function:
        return SPELLINGS.function(name)

    def dialect(self) -> Dialect:
        return Dialect(Path(__file__).with_name("repro.py.jinja"), SPELLINGS, "jnp.asarray")

    def compile(self, calls: Sequence[Call]) -> Compiled:
        self._compiled += 1
        if self._compiled % _MODULES_PER_CLEARING == 0:
            jax.clear_caches()
        compiled = self._lower(calls).compile()
        shardings = jax.tree.leaves(compiled.output_shardings)
        placed = {device for sharding in shardings for device in sharding.device_set}
        if not placed or not placed.issubset(self._devices):
            raise RuntimeError(f"the program was placed on {placed}, not on {self._devices[0]}")
        return lambda arguments: by_call(calls, compiled(*flat_operands(arguments)))

    def compile_module(self, text: str) -> CompiledModule:
        device = self._devices[0]
        # With bare options, `maximum` drops NaN on the CPU.
        options = compiler.get_compile_options(1, 1, np.array([[device.id]]))
        executable = device.client.compile_and_load(text, [device], options)

        def run(arguments: Sequence[Array]) -> list[Array]:
            results = executable.execute([jax.device_put(argument, device) for argument in arguments])
            return [np.asarray(result) for result in results]

        return run

    def stablehlo(self, call: Call) -> str:
        return str(self._lower([call]).as_text())

    def is_unsupported(self, error: Exception) -> bool:
        return is_jax_refusal(error)

    def _lower(self, calls: Sequence[Call]) -> Any:
        with jax.default_device(self._devices[0]):
            return lowered(calls, lambda call: self.spelling)
