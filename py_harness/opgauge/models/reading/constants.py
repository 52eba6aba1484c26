"""The value of a constant. MLIR's bindings give no array of narrow floats or complex numbers."""

import functools
import re
from typing import Any

import numpy as np

from opgauge.dtypes import Array, DType
from opgauge.program import Type

_NUMBER = re.compile(r"true|false|0x[0-9A-F]+|-?\d[\d.]*(?:[eE][-+]?\d+)?")
# A resource's data follows its alignment.
_RESOURCE = re.compile(r'^\s*"?([^\s"]+)"?: "0x[0-9A-F]{8}([0-9A-F]*)"', re.MULTILINE)


class Constants:
    def __init__(self, module: Any) -> None:
        self._module = module

    @functools.cached_property
    def _resources(self) -> dict[str, str]:
        return dict(_RESOURCE.findall(str(self._module).partition("{-#")[2]))

    def value(self, op: Any, of: Type) -> Array:
        """Raises ValueError if the module leaves the value out."""
        flat = self._elements(op, of.dtype)
        return np.broadcast_to(flat.reshape(()), of.shape) if flat.size == 1 else flat.reshape(of.shape)

    def _elements(self, op: Any, dtype: DType) -> Array:
        if dtype.is_integer or dtype.name in ("bool", "float32", "float64"):
            attribute = op.attributes["value"]
            if hasattr(attribute, "is_splat") and not attribute.is_splat:
                return np.asarray(memoryview(attribute)).view(dtype.numpy)
        text = op.get_asm(use_local_scope=True, assume_verified=True, print_generic_op_form=True)
        form, _, rest = text.partition("value = ")[2].partition("<")
        literal = rest.partition(">")[0].strip('"')
        if form == "dense_resource" and literal in self._resources:
            return np.frombuffer(bytes.fromhex(self._resources[literal]), dtype.numpy)
        if form != "dense":
            raise ValueError(f"the value of a constant is left out, as {form}<{literal[:40]}>")
        if rest.startswith('"'):
            return np.frombuffer(bytes.fromhex(literal[2:]), dtype.numpy)
        parts = [_number(word, dtype.real) for word in _NUMBER.findall(literal)]
        return np.array(parts, dtype.real.numpy).view(dtype.numpy)


def _number(word: str, dtype: DType) -> Any:
    if word.startswith("0x"):
        return np.array(int(word, 16), f"u{dtype.numpy.itemsize}").view(dtype.numpy)[()]
    if word in ("true", "false"):
        return word == "true"
    return float(word) if dtype.is_inexact else int(word)
