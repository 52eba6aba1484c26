import contextlib

import pytest

from opgauge.engines.registry import EngineSpec
from opgauge.expectations import load
from opgauge.models.device import Device
from opgauge.models.frameworks import from_jax
from opgauge.models.judging import Request, judge_on_device
from opgauge.models.module import Module
from opgauge.models.progress import Progress
from opgauge.runner.workers import Workers


@pytest.fixture(scope="session")
def judged():
    """Takes a module's text or a JAX function. Each engine starts once."""
    devices = {}

    def judged(model, *arguments, engine="jax", platform="other", timeout=120):
        name = engine if engine.islower() else f"class:planted_modules.{engine}"
        if name not in devices:
            devices[name] = Device(stack.enter_context(Workers(EngineSpec(name), 1, timeout)))
        text, inputs = (
            from_jax(model, arguments, {}, platform) if callable(model) else (model, arguments or None)
        )
        request = Request(Module(text, "m.mlir"), load(name, "cpu"), inputs)
        return judge_on_device(request, devices[name], Progress())

    with contextlib.ExitStack() as stack:
        yield judged
