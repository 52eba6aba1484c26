"""JAX, jitted, on any of its platforms or a PJRT plugin."""

import os
import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import jaxlib
from jax import lax
from jax.scipy import special

from opgauge.cases.call import Call
from opgauge.dtypes import BFLOAT16, FLOAT32, FLOAT64, Array
from opgauge.engines.base import Engine, Program, Unsupported
from opgauge.engines.spelling import Function, numpy_spelling
from opgauge.errors import UsageError
from opgauge.table.activations import LEAKY_SLOPE

_PLUGIN_PLATFORM = "opgauge_plugin"
_NO_KERNEL = re.compile(
    r"UNIMPLEMENTED|not implemented|does not accept dtype|unsupported (\w+ )?(d?type|element)"
    r"|is not supported|only supports"
    r"|(f64|float64|c128|complex128|double)\b.{0,40}\b(not |un)supported",
    re.IGNORECASE,
)
_NUMPY_NAMES = numpy_spelling(jnp)
_OWN_NAMES: dict[str, Function] = {
    **{name: getattr(jax.nn, name) for name in ("relu", "relu6", "elu", "selu", "softplus", "silu", "mish")},
    "complex": lambda x, y: lax.complex(*jnp.broadcast_arrays(x, y)),
    "expit": jax.nn.sigmoid,
    "gelu": lambda x: jax.nn.gelu(x, approximate=False),
    "leaky_relu": lambda x: jax.nn.leaky_relu(x, LEAKY_SLOPE),
    "log_expit": jax.nn.log_sigmoid,
    "matmul": lambda x, y: jnp.matmul(x, y, precision=lax.Precision.HIGHEST),
    "polygamma": lambda n, x: lax.polygamma(*jnp.broadcast_arrays(n, x)),
    "rsqrt": lax.rsqrt,
    "softmax": jax.nn.softmax,
    "softsign": jax.nn.soft_sign,
    "top_k": lambda x, k, output: lax.top_k(x, k)[output == "indices"],
    "truncate_divide": lambda x, y: _truncate_divide(x, y),
}


def _truncate_divide(x: Any, y: Any) -> Any:
    if not jnp.issubdtype(x.dtype, jnp.integer):
        raise Unsupported("JAX truncates the quotient of integers only")
    return lax.div(*jnp.broadcast_arrays(x, y))


def spelling(name: str) -> Function:
    if name in _OWN_NAMES:
        return _OWN_NAMES[name]
    return getattr(special, name) if hasattr(special, name) and not hasattr(jnp, name) else _NUMPY_NAMES(name)


def traceable(call: Call, function: Function) -> Function:
    """The call as a JAX function of its run-time operands."""

    def apply(*arguments: Any) -> Any:
        for argument, parameter in zip(arguments, call.parameters, strict=True):
            if argument.dtype != parameter.dtype.numpy:
                raise Unsupported(f"JAX turns {parameter.dtype} into {argument.dtype} here")
        operands = call.bind(arguments, jnp.asarray)
        if call.gradient is None:
            return function(*operands)
        *inputs, seed = operands
        at = call.gradient.operand

        def of_one(varied: Any) -> Any:
            return function(*inputs[:at], varied, *inputs[at + 1 :])

        if call.gradient.mode == "forward":
            return jax.jvp(of_one, [inputs[at]], [seed])[1]
        return jax.vjp(of_one, inputs[at])[1](seed)[0]

    return apply


class JaxEngine(Engine):
    features = frozenset(["gradients", "jax_promotion"])
    batches = True

    def __init__(self, backend: str = "cpu", plugin: str | None = None) -> None:
        super().__init__(backend, plugin)
        jax.config.update("jax_enable_x64", True)
        jax.config.update("jax_cpu_enable_async_dispatch", False)
        self._device = _find_device(backend, plugin)
        kind, version = self._device.device_kind, self._device.client.platform_version.splitlines()[-1]
        self.device = kind if version == kind else f"{kind}, {version}"
        # A GPU keeps subnormals. A CPU flushes them in the types that it computes in, and so does a TPU.
        if backend != "gpu":
            self.flushes = frozenset([BFLOAT16, FLOAT32, FLOAT64])

    def versions(self) -> dict[str, str]:
        return {"jax": jax.__version__, "jaxlib": jaxlib.__version__}

    def spelling(self, name: str) -> Function:
        return self.own_functions.get(name) or spelling(name)

    def compile(self, calls: Sequence[Call]) -> Program:
        compiled = self._lower(calls).compile()
        placed = {
            device
            for sharding in jax.tree.leaves(compiled.output_shardings)
            for device in sharding.device_set
        }
        if placed != {self._device}:
            raise RuntimeError(f"the program was placed on {placed}, not on {self._device}")

        def program(arguments: Sequence[Sequence[Array]]) -> Any:
            return compiled(*(operand for of_call in arguments for operand in of_call))

        return program

    def stablehlo(self, call: Call) -> str:
        return str(self._lower([call]).as_text())

    def is_unsupported(self, error: Exception) -> bool:
        return (
            isinstance(error, Unsupported | NotImplementedError) or _NO_KERNEL.search(str(error)) is not None
        )

    def _lower(self, calls: Sequence[Call]) -> Any:
        functions = [traceable(call, call.function(self.spelling)) for call in calls]

        def main(*arguments: Any) -> list[Any]:
            remaining = iter(arguments)
            return [
                function(*(next(remaining) for _ in call.parameters))
                for call, function in zip(calls, functions, strict=True)
            ]

        shapes = [
            jax.ShapeDtypeStruct(each.shape, each.dtype.numpy) for call in calls for each in call.parameters
        ]
        with jax.default_device(self._device), warnings.catch_warnings(action="ignore"):
            return jax.jit(main).lower(*shapes)


def _find_device(backend: str, plugin: str | None) -> Any:
    platform = plugin or backend
    if plugin and (os.sep in plugin or plugin.endswith((".so", ".dylib"))):
        if not Path(plugin).is_file():
            raise UsageError(f"no PJRT plugin at {plugin}")
        platform = _PLUGIN_PLATFORM
        os.environ["PJRT_NAMES_AND_LIBRARY_PATHS"] = f"{platform}:{Path(plugin).resolve()}"
    # Start no other platform: that takes time, and memory on a device that was not asked for.
    if platform != "gpu":
        jax.config.update("jax_platforms", platform)
    try:
        device = jax.devices(platform)[0]
    except Exception as error:
        wanted = f"plugin {plugin}" if plugin else f"a {backend} device"
        raise UsageError(f"JAX cannot start {wanted}: {str(error).splitlines()[0]}") from error
    is_cpu = "cpu" in (device.platform.lower(), device.device_kind.lower())
    if is_cpu != (backend == "cpu"):
        raise UsageError(
            f"{platform} runs on {device.device_kind}, not on a {backend}; say which with --backend"
        )
    return device
