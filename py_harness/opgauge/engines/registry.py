"""Engines by name. A framework is imported only when its engine starts."""

import importlib
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from types import ModuleType

from opgauge.backends import BACKENDS
from opgauge.engines.base import Engine
from opgauge.engines.float_mode import default_mode, engines_mode
from opgauge.errors import UsageError, unknown_name
from opgauge.table.registry import add_own
from opgauge.table.transforms import DEVICES

# Each engine's module and class, and the extra that installs its framework.
_BUILT_IN = {
    "jax": ("jax_engine", "JaxEngine", "jax"),
    "tf": ("tensorflow.engine", "TensorFlowEngine", "tf"),
    "tf-graph": ("tensorflow.engine", "TensorFlowGraphEngine", "tf"),
    "tf-xla": ("tensorflow.engine", "TensorFlowXlaEngine", "tf"),
    "tflite": ("tflite", "TfliteEngine", "tflite"),
    "iree": ("iree", "IreeEngine", "iree"),
}
THREAD_VARIABLES = ("PJRT_NPROC", "TF_NUM_INTRAOP_THREADS")
NAMES = (*_BUILT_IN, "numpy", "module:NAME", "class:MODULE.CLASS")


@dataclass(frozen=True)
class EngineSpec:
    """All that a process needs to start an engine."""

    name: str = "jax"
    backend: str = "cpu"
    plugin: str | None = None
    # How a long array is split among threads decides its tails and its order of summation, so the number
    # is the same on every machine.
    threads: int = 2
    # The pickled records of the user's own kernels. They hold the framework's objects, so they wait for it.
    kernels: bytes = field(default=b"", repr=False)
    kernels_file: str | None = None

    def __post_init__(self) -> None:
        kind, _, target = self.name.partition(":")
        if self.name not in NAMES and not (kind in ("module", "class") and target):
            raise unknown_name("engine", self.name, NAMES)
        if self.backend not in BACKENDS:
            raise unknown_name("backend", self.backend, BACKENDS)
        if self.plugin and kind not in ("jax", "class"):
            raise UsageError(f"--plugin runs through JAX; the {self.name} engine cannot load one")

    def start(self) -> Engine:
        """For a process that the engine has to itself."""
        # TensorFlow reads this at import, and otherwise logs several lines for each missing kernel.
        os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
        for variable in THREAD_VARIABLES:
            os.environ.setdefault(variable, str(self.threads))
        if self.backend == "cpu" and not self.plugin:
            os.environ.setdefault("JAX_NUM_CPU_DEVICES", str(DEVICES))
        # Another platform would take time to start, and memory on a device that was not asked for.
        if self.backend != "gpu" and not self.plugin and self.name in _BUILT_IN:
            os.environ["JAX_PLATFORMS"] = self.backend
        return self._start()

    @contextmanager
    def borrowed(self) -> Iterator[Engine]:
        """For a process that is someone else's: it is left as it was found."""
        variables, path = dict(os.environ), list(sys.path)
        try:
            with default_mode(), closing(self._start()) as engine:
                yield engine
        finally:
            sys.path[:] = path
            for name in os.environ.keys() - variables.keys():
                del os.environ[name]
            os.environ.update(variables)

    def _start(self) -> Engine:
        with engines_mode(starting=True):
            engine = self._construct()
            for op in pickle.loads(self.kernels) if self.kernels else ():
                add_own(op)
        return engine

    def _construct(self) -> Engine:
        if self.name in _BUILT_IN:
            module, class_name, extra = _BUILT_IN[self.name]
            remedy = f"install it with: pip install 'opgauge[{extra}]'"
            engine_class = getattr(_import(f"opgauge.engines.{module}", self.name, remedy), class_name)
            return engine_class(self.backend, self.plugin)  # type: ignore[no-any-return]
        kind, _, target = self.name.rpartition(":")
        # As under `python -m`, a module in the current directory can be named.
        sys.path.append(os.getcwd())
        remedy = "install it, or put it on PYTHONPATH"
        if kind != "class":
            from opgauge.engines.module import ModuleEngine

            return ModuleEngine(_import(target, self.name, remedy), self.backend)
        module, _, class_name = target.rpartition(".")
        engine_class = getattr(_import(module or class_name, self.name, remedy), class_name, None)
        if not (isinstance(engine_class, type) and issubclass(engine_class, Engine)):
            raise UsageError(f"{target} is not a subclass of opgauge.engines.base.Engine")
        return engine_class(self.backend, self.plugin)


def _import(module: str, engine: str, remedy: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise UsageError(f"the {engine} engine needs the module {error.name}; {remedy}") from error
    except Exception as error:
        raise UsageError(f"the {engine} engine failed at import: {type(error).__name__}: {error}") from error
