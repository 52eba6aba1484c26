"""The promotion rules that JAX documents for operands of two dtypes, and for Python scalars."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from opgauge.dtypes import BY_NAME, FLOAT8, FLOAT32, FLOAT64, DType
from opgauge.program import Constant

# The lattice: each type, and those just above it. `int`, `float` and `complex` are Python's.
_ABOVE = {
    "bool": ["int"],
    "int": ["uint8", "int8"],
    "uint8": ["uint16", "int16"],
    "uint16": ["uint32", "int32"],
    "uint32": ["uint64", "int64"],
    "uint64": ["float"],
    "int8": ["int16"],
    "int16": ["int32"],
    "int32": ["int64"],
    "int64": ["float"],
    "float": ["complex", "bfloat16", "float16", *(dtype.name for dtype in FLOAT8)],
    "bfloat16": ["float32"],
    "float16": ["float32"],
    "float32": ["float64", "complex64"],
    "float64": ["complex128"],
    "complex": ["complex64"],
    "complex64": ["complex128"],
}
_WIDEST = {"int": "int64", "float": "float64", "complex": "complex128"}


@cache
def _upper_bounds(name: str) -> frozenset[str]:
    return frozenset([name]).union(*map(_upper_bounds, _ABOVE.get(name, [])))


def type_name(operand: Any) -> str:
    is_weak = isinstance(operand, Constant) and operand.weak
    return type(operand.value.item()).__name__ if is_weak else str(operand.dtype.name)


def promoted(operands: Sequence[Any], to_inexact: bool) -> DType | None:
    """The dtype in which the op is computed, or None if the operands' types have none in common."""
    common = frozenset.intersection(*(_upper_bounds(type_name(operand)) for operand in operands))
    least = next((name for name in common if _upper_bounds(name) == common), None)
    if least is None:
        return None
    dtype = BY_NAME[_WIDEST.get(least, least)]
    if to_inexact and not dtype.is_inexact:
        return FLOAT64 if dtype.bits == 64 else FLOAT32
    return dtype
