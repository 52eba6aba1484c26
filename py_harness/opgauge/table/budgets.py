"""How far from the exact result an op may be, and who says so."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from opgauge.dtypes import FLOAT16, DType

_OPENCL = "OpenCL C"
_LEAST_FOR_COMPLEX = 4.0
# What OpenCL C allows most functions in float16. The other narrow floats have no standard, and take it too.
_NARROW = 2.0


@dataclass(frozen=True)
class Budget:
    """Errors allowed, in ULPs. 0 means exact and 0.5 correctly rounded. The first figure is the default."""

    float32: float
    source: str
    float64: float | None = None
    # For 8- and 16-bit floats, where the op is not exact or correctly rounded.
    narrow: float | None = None
    # Each part of a complex result is held to the real budget, rather than the whole to its norm.
    by_parts: bool = False
    # Each of the op's terms adds a rounding error.
    accumulates: bool = False
    float16: float | None = None
    complex: float | None = None

    def ulps(self, dtype: DType, terms: int = 1) -> float:
        return float(self.ulps_of_sums(dtype, terms))

    def ulps_of_sums(self, dtype: DType, terms: Any) -> Any:
        """As `ulps`, for an array with each result's number of terms."""
        if not dtype.is_inexact:
            return 0.0
        if dtype.is_complex:
            real = self.ulps_of_sums(dtype.real, terms)
            return real if self.by_parts else np.maximum(real, self.complex or _LEAST_FOR_COMPLEX)
        if self.float32 <= 0.5:
            return self.float32
        narrow = (dtype == FLOAT16 and self.float16) or self.narrow
        base = {32: self.float32, 64: self.float64}.get(dtype.bits, narrow) or self.float32
        if not self.accumulates:
            return base
        # Independent rounding errors grow as the root of their number. The cap, a sixteenth of the
        # result, keeps an accumulator that stalls in a narrow type from passing.
        return np.maximum(base, np.minimum(base + np.ceil(2 * np.sqrt(terms)), 1 / (16 * dtype.eps)))


@dataclass(frozen=True)
class Tolerance:
    """A result is right within `atol + rtol * |right value|`, or if it is the right value rounded."""

    rtol: float
    atol: float


def opencl(ulps: float, **others: Any) -> Budget:
    return Budget(ulps, _OPENCL, narrow=_NARROW, **others)


def gradient_of(budget: Budget) -> Budget:
    """A derivative is a short formula that may hold the function itself twice."""
    ulps = max(16.0, 2 * budget.float32)
    complex_ = budget.complex and 2 * budget.complex
    source = "twice the op's, and at least 16"
    return Budget(ulps, source, narrow=8, accumulates=budget.accumulates, complex=complex_)


EXACT = Budget(0, "exact", by_parts=True)
EXACT_IF_REAL = Budget(0, "exact")
ROUNDED = Budget(0.5, "IEEE 754", by_parts=True)
ROUNDED_IF_REAL = Budget(0.5, "IEEE 754")
DIVIDE = opencl(2.5, float64=0.5, float16=1)
SQRT = opencl(3, float64=0.5, float16=1.5)
QUOTIENT = Budget(2.5, "divide's", narrow=_NARROW)
OTHER = Budget(16, "the largest of OpenCL C's", narrow=_NARROW)
SUM = Budget(2, "2 + 2 sqrt(terms)", accumulates=True)
FUNCTION_OF_SUM = Budget(16, "16 + 2 sqrt(terms)", narrow=_NARROW, accumulates=True)
