"""`judge` from Python."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from opgauge.engines.float_mode import default_mode
from opgauge.engines.registry import EngineSpec
from opgauge.errors import UsageError
from opgauge.expectations import load
from opgauge.models.arrays import fitted
from opgauge.models.device import Device
from opgauge.models.frameworks import from_jax, from_tensorflow, is_tensorflows
from opgauge.models.judging import Request, judge_on_device
from opgauge.models.limits import DEFAULT_TIMEOUT
from opgauge.models.module import Module
from opgauge.models.progress import Progress, on_standard_error
from opgauge.models.steps import types_of
from opgauge.models.verdict import Verdict
from opgauge.runner.workers import Workers

# For a platform that JAX does not know, it writes plain StableHLO in place of a device's custom calls.
_ANY_PLATFORM = "other"


def judge(
    function: Callable[..., Any],
    /,
    *args: Any,
    kwargs: dict[str, Any] | None = None,
    engine: str | None = None,
    backend: str | None = None,
    plugin: str | None = None,
    expectations: Sequence[str | Path] = (),
    timeout: float = DEFAULT_TIMEOUT,
) -> Verdict:
    """Judges `function(*args, **kwargs)`, for a JAX function or a `tf.function`.

    The engine is by default `jax` or `tf-xla`, on the device of OPGAUGE_BACKEND and OPGAUGE_PLUGIN.
    """
    engine = engine or ("tf-xla" if is_tensorflows(function) else "jax")
    plugin = plugin or (engine == "jax" and os.environ.get("OPGAUGE_PLUGIN")) or None
    spec = EngineSpec(engine, backend or os.environ.get("OPGAUGE_BACKEND") or "cpu", plugin)
    known = load(spec.name, spec.backend, list(map(Path, expectations)), plugin)
    with Workers(spec, 1, timeout) as workers:
        if is_tensorflows(function):
            text, arrays = from_tensorflow(function, args, kwargs or {})
        else:
            is_jaxs_own_cpu = (engine, spec.backend, plugin) == ("jax", "cpu", None)
            text, arrays = from_jax(function, args, kwargs or {}, "cpu" if is_jaxs_own_cpu else _ANY_PLATFORM)
        module = Module(text, getattr(function, "__name__", type(function).__name__))
        types = types_of(module.main.parameters)
        if len(types) != len(arrays):
            raise UsageError(
                f"{module.name} became a module of {len(types)} inputs, for {len(arrays)} arguments"
            )
        inputs = [fitted(*pair, f"input {at}") for at, pair in enumerate(zip(arrays, types, strict=True))]
        with default_mode():
            request = Request(module, known, inputs, backend=spec.backend)
            return judge_on_device(request, Device(workers), Progress(on_standard_error))


def assert_within_rounding(function: Callable[..., Any], /, *args: Any, **options: Any) -> Verdict:
    """As `judge`, for a test: it fails with the verdict's text unless that is a pass."""
    if not (verdict := judge(function, *args, **options)):
        raise AssertionError(verdict)
    return verdict
