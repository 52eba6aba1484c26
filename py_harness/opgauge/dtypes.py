"""The 17 element types, and the facts of their formats."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import ml_dtypes
import numpy as np
import numpy.typing as npt

from opgauge.errors import unknown_name

type Array = npt.NDArray[Any]


@dataclass(frozen=True, repr=False)
class DType:
    """An element type. The floating-point facts of a complex type are those of its parts."""

    name: str
    kind: Literal["bool", "signed", "unsigned", "float", "complex"]

    def __repr__(self) -> str:
        return self.name

    @cached_property
    def numpy(self) -> np.dtype[Any]:
        return np.dtype(getattr(ml_dtypes, self.name, self.name))

    @property
    def bits(self) -> int:
        return 8 * self.numpy.itemsize

    @property
    def is_complex(self) -> bool:
        return self.kind == "complex"

    @property
    def is_integer(self) -> bool:
        return self.kind in ("signed", "unsigned")

    @property
    def is_inexact(self) -> bool:
        return self.kind in ("float", "complex")

    @cached_property
    def real(self) -> "DType":
        return BY_NAME[f"float{self.bits // 2}"] if self.is_complex else self

    @cached_property
    def precision(self) -> int:
        """Bits of significand, the hidden one included."""
        return int(ml_dtypes.finfo(self.real.numpy).nmant) + 1

    @property
    def eps(self) -> float:
        return 2.0 ** (1 - self.precision)

    @cached_property
    def tiny(self) -> float:
        """The smallest normal number."""
        return float(ml_dtypes.finfo(self.real.numpy).tiny)

    @cached_property
    def max(self) -> float:
        if self.is_inexact:
            return float(ml_dtypes.finfo(self.real.numpy).max)
        return int(np.iinfo(self.numpy).max) if self.is_integer else 1

    @cached_property
    def min(self) -> float:
        if self.is_inexact:
            return -self.max
        return int(np.iinfo(self.numpy).min) if self.is_integer else 0

    @property
    def has_infinity(self) -> bool:
        return self.is_inexact and self.name != "float8_e4m3fn"

    def widen(self, values: Array) -> Array:
        """The same numbers as float64 or complex128; integers and booleans stay as they are."""
        if not self.is_inexact:
            return values
        with np.errstate(invalid="ignore"):  # Signalling NaNs.
            return values.astype(np.complex128 if self.is_complex else np.float64, copy=False)


BOOL = DType("bool", "bool")
SIGNED = INT8, INT16, INT32, INT64 = tuple(DType(f"int{bits}", "signed") for bits in (8, 16, 32, 64))
UNSIGNED = tuple(DType(f"uint{bits}", "unsigned") for bits in (8, 16, 32, 64))
FLOAT8 = (DType("float8_e4m3fn", "float"), DType("float8_e5m2", "float"))
BFLOAT16, FLOAT16, FLOAT32, FLOAT64 = (
    DType(name, "float") for name in ("bfloat16", "float16", "float32", "float64")
)
COMPLEX = COMPLEX64, COMPLEX128 = DType("complex64", "complex"), DType("complex128", "complex")

INTEGERS = (*SIGNED, *UNSIGNED)
WIDE_FLOATS = (BFLOAT16, FLOAT16, FLOAT32, FLOAT64)
FLOATS = (*FLOAT8, *WIDE_FLOATS)
INEXACT = (*FLOATS, *COMPLEX)
REALS = (*INTEGERS, *FLOATS)
NUMBERS = (*INTEGERS, *INEXACT)
BITS = (BOOL, *INTEGERS)
ORDERED = (BOOL, *REALS)
ALL = (BOOL, *NUMBERS)
BY_NAME = {dtype.name: dtype for dtype in ALL}

_SPELLINGS = {
    "pred": "bool",
    "boolean": "bool",
    "half": "float16",
    "float": "float32",
    "single": "float32",
    "double": "float64",
    "bf16": "bfloat16",
    "f8e4m3fn": "float8_e4m3fn",
    "f8e5m2": "float8_e5m2",
}
_PREFIXES = {"f": "float", "fp": "float", "s": "int", "i": "int", "u": "uint", "ui": "uint", "c": "complex"}


def dtype_named(spelling: str) -> DType:
    """Accepts NumPy's names and other frameworks' (`f32`, `BF16`, `DT_HALF`, `tf.float32`)."""
    name = spelling.strip().lower().rpartition(".")[2].removeprefix("dt_")
    if (short := re.fullmatch(r"([a-z]+)(\d+)", name)) and short[1] in _PREFIXES:
        name = _PREFIXES[short[1]] + short[2]
    name = _SPELLINGS.get(name, name)
    if name not in BY_NAME:
        raise unknown_name("dtype", spelling, BY_NAME)
    return BY_NAME[name]


def dtype_of_mlir(element_type: str) -> DType:
    special = {"i1": "bool", "complex<f32>": "complex64", "complex<f64>": "complex128"}
    return dtype_named(special.get(element_type, element_type))


_BY_NUMPY = {dtype.numpy: dtype for dtype in ALL}


def dtype_of(values: Array) -> DType:
    return _BY_NUMPY[values.dtype]
