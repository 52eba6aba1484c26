"""NumPy, and any importable module with NumPy's function names and `asarray`."""

import importlib
import re
import warnings
from collections.abc import Sequence
from types import ModuleType
from typing import Any

import numpy as np

from opgauge.cases.call import Call
from opgauge.dtypes import BFLOAT16, FLOAT8, Array, dtype_named
from opgauge.engines.base import Engine, Program, Unsupported
from opgauge.engines.spelling import Function, numpy_spelling
from opgauge.errors import UsageError

_NO_SUCH_LOOP = re.compile(r"not supported for the input types|did not contain a loop|No loop matching")
_ML_DTYPES = [dtype.numpy for dtype in (*FLOAT8, BFLOAT16)]


class ModuleEngine(Engine):
    """A module declares the dtypes whose subnormals it flushes in a list of names, `FLUSHES_SUBNORMALS`."""

    features = frozenset(["any_shape"])

    def __init__(self, module: ModuleType, backend: str = "cpu", plugin: str | None = None) -> None:
        super().__init__(backend, plugin)
        if not hasattr(module, "asarray"):
            raise UsageError(f"module {module.__name__} has no `asarray`, so it cannot be an engine")
        self._module = module
        self._names = numpy_spelling(module)
        self.flushes = frozenset(map(dtype_named, getattr(module, "FLUSHES_SUBNORMALS", ())))
        self.device = str(getattr(module.asarray(np.zeros(1, np.float32)), "device", "cpu"))
        if backend != _backend_of(self.device):
            raise UsageError(f"{module.__name__} puts its arrays on {self.device}, not on a {backend}")

    def versions(self) -> dict[str, str]:
        package = importlib.import_module(self._module.__name__.partition(".")[0])
        return {package.__name__: str(getattr(package, "__version__", "unknown"))}

    def spelling(self, name: str) -> Function:
        return self.own_functions.get(name) or self._names(name)

    def compile(self, calls: Sequence[Call]) -> Program:
        functions = [call.function(self.spelling) for call in calls]

        def program(arguments: Sequence[Sequence[Array]]) -> list[Any]:
            # Overflows and NaNs are what the inputs are for.
            with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                return [self._apply(*each) for each in zip(calls, functions, arguments, strict=True)]

        return program

    def is_unsupported(self, error: Exception) -> bool:
        no_loop = isinstance(error, TypeError) and _NO_SUCH_LOOP.search(str(error)) is not None
        return no_loop or isinstance(error, Unsupported | NotImplementedError)

    def _apply(self, call: Call, function: Function, arguments: Sequence[Array]) -> Any:
        operands = call.bind([self._array(argument) for argument in arguments], self._array)
        result = function(*operands)
        # Where ml_dtypes has no loop for one of its types, NumPy borrows a wider type's.
        if isinstance(result, np.ndarray | np.generic) and result.dtype.char in "efd":
            for operand in operands:
                if operand.dtype in _ML_DTYPES and "dtype" not in call.attributes:
                    raise Unsupported(f"NumPy has no loop for {operand.dtype}, and widens it")
        return result

    def _array(self, values: Array) -> Any:
        try:
            # A copy, since the module may write to its operand.
            array = self._module.asarray(values.copy())
        except TypeError as error:
            raise Unsupported(f"{self._module.__name__} has no {values.dtype}: {error}") from error
        if array.dtype is not values.dtype and str(array.dtype).rpartition(".")[2] != str(values.dtype):
            raise Unsupported(f"{self._module.__name__} turns {values.dtype} into {array.dtype}")
        return array


def _backend_of(device: str) -> str:
    kinds = {"tpu": "tpu", "gpu": "gpu|cuda|rocm|mps|metal|xpu"}
    return next((backend for backend, words in kinds.items() if re.search(words, device.lower())), "cpu")
