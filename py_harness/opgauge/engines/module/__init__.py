"""NumPy, and any importable module with `asarray` and the function names of NumPy or of the Array API."""

import importlib
import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import array_api_compat
import numpy as np

from opgauge.cases.call import Call
from opgauge.dtypes import BFLOAT16, FLOAT8, Array, dtype_named
from opgauge.engines.base import Compiled, Engine, Unsupported
from opgauge.engines.module.refusals import REFUSALS
from opgauge.engines.module.spelling import spellings_of
from opgauge.engines.module.transfer import dtype_name, from_numpy, to_numpy
from opgauge.engines.refusals import is_refusal
from opgauge.engines.spelling import Dialect, Function
from opgauge.errors import UsageError

_ML_DTYPES = [dtype.numpy for dtype in (*FLOAT8, BFLOAT16)]
# Libraries whose own functions take other keywords than the standard's. array-api-compat wraps them.
_WRAPPED = ("torch", "cupy", "dask.array")
_MEANINGS = {"torch": {"angle": "pi below zero, else 0"}}


class ModuleEngine(Engine):
    """A module declares the dtypes whose subnormals it flushes in a list of names, `FLUSHES_SUBNORMALS`."""

    features = frozenset(["any_shape"])

    def __init__(self, module: ModuleType, backend: str = "cpu", plugin: str | None = None) -> None:
        super().__init__(backend, plugin)
        if not hasattr(module, "asarray"):
            raise UsageError(f"module {module.__name__} has no `asarray`, so it cannot be an engine")
        probe = module.asarray(np.zeros(1, np.float32))
        self._name = module.__name__
        self._xp = array_api_compat.array_namespace(probe) if self._name in _WRAPPED else module
        self._spellings = spellings_of(self._xp, self._name)
        self.meanings = _MEANINGS.get(self._name, {})
        self.flushes = frozenset(map(dtype_named, getattr(module, "FLUSHES_SUBNORMALS", ())))
        default_device = getattr(module, "default_device", lambda: "cpu")
        self.device = str(probe.device if hasattr(probe, "device") else default_device())
        if backend != _backend_of(self.device):
            raise UsageError(f"{self._name} puts its arrays on {self.device}, not on a {backend}")

    def versions(self) -> dict[str, str]:
        package = self._name.partition(".")[0]
        versions = (
            getattr(importlib.import_module(name), "__version__", None) for name in (package, self._name)
        )
        return {package: str(next(filter(None, versions), "unknown"))}

    def spelling(self, name: str) -> Function:
        return self._spellings.function(name)

    def dialect(self) -> Dialect:
        template = Path(__file__).with_name("repro.py.jinja")
        if isinstance(self._xp.asarray(np.zeros(1, np.float32)), np.ndarray):
            return Dialect(template, self._spellings, "xp.asarray")
        return Dialect(template, self._spellings, from_numpy, to_numpy)

    def compile(self, calls: Sequence[Call]) -> Compiled:
        functions = [call.function(self.spelling) for call in calls]

        def run(arguments: Sequence[Sequence[Array]]) -> list[Any]:
            # Overflows and NaNs are what the inputs are for.
            with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                return [self._apply(*each) for each in zip(calls, functions, arguments, strict=True)]

        return run

    def is_unsupported(self, error: Exception) -> bool:
        lacks_function = (
            isinstance(error, AttributeError) and error.obj is not None and _is_namespace(error.obj, self._xp)
        )
        return (
            lacks_function
            or isinstance(error, Unsupported | NotImplementedError)
            or is_refusal(error, REFUSALS)
        )

    def _apply(self, call: Call, function: Function, arguments: Sequence[Array]) -> Any:
        result = function(*call.bind([self._array(argument) for argument in arguments], self._array))
        outputs = [to_numpy(self._xp, each) for each in (result if len(call.outputs) > 1 else [result])]
        # Where ml_dtypes has no loop for one of its types, NumPy borrows a wider type's.
        for output, due in zip(outputs, call.output_types, strict=True):
            is_widened = isinstance(output, np.ndarray) and output.dtype.char in "efd"
            if (
                is_widened
                and due.dtype.numpy in _ML_DTYPES
                and isinstance(result, np.ndarray | np.generic | tuple)
            ):
                raise Unsupported(f"NumPy has no loop for {due.dtype}, and widens it")
        return outputs if len(outputs) > 1 else outputs[0]

    def _array(self, values: Array) -> Any:
        # A copy, since the module may write to its operand.
        array = from_numpy(self._xp, values.copy())
        if dtype_name(array) != values.dtype.name:
            raise Unsupported(f"{self._name} turns {values.dtype} into {array.dtype}")
        return array


def _is_namespace(candidate: object, xp: Any) -> bool:
    """The module itself, or one of the parts into which NumPy and the standard sort their functions."""
    return any(candidate is each for each in (xp, getattr(xp, "linalg", None), getattr(xp, "fft", None)))


def _backend_of(device: str) -> str:
    kinds = {"tpu": "tpu", "gpu": "gpu|cuda|rocm|mps|metal|xpu"}
    return next((backend for backend, words in kinds.items() if re.search(words, device.lower())), "cpu")
