"""How far from the exact result an op may be, and who says so."""

import math
from dataclasses import dataclass

from opgauge.dtypes import DType

_OPENCL = "OpenCL C"
_LEAST_FOR_COMPLEX = 4.0


@dataclass(frozen=True)
class Budget:
    """Errors allowed, in ULPs. 0 means exact and 0.5 correctly rounded."""

    float32: float
    source: str
    float64: float | None = None
    # For 8- and 16-bit floats, where the op is not exact or correctly rounded.
    narrow: float = 2.0
    # Each part of a complex result is held to the real budget, rather than the whole to its norm.
    by_parts: bool = False
    # Each of the op's terms adds a rounding error.
    accumulates: bool = False

    def ulps(self, dtype: DType, terms: int = 1) -> float:
        if not dtype.is_inexact:
            return 0.0
        if dtype.is_complex:
            real = self.ulps(dtype.real, terms)
            return real if self.by_parts else max(real, _LEAST_FOR_COMPLEX)
        if self.float32 <= 0.5:
            return self.float32
        base = {32: self.float32, 64: self.float64 or self.float32}.get(dtype.bits, self.narrow)
        if not self.accumulates:
            return base
        # Independent rounding errors grow as the root of their number. The cap, a sixteenth of the
        # result, keeps an accumulator that stalls in a narrow type from passing.
        return max(base, min(base + math.ceil(2 * math.sqrt(terms)), 1 / (16 * dtype.eps)))


def opencl(ulps: float) -> Budget:
    return Budget(ulps, _OPENCL)


def gradient_of(budget: Budget) -> Budget:
    """A derivative is a short formula that may hold the function itself twice."""
    ulps = max(16.0, 2 * budget.float32)
    return Budget(ulps, "twice the op's, and at least 16", narrow=8, accumulates=budget.accumulates)


EXACT = Budget(0, "exact", by_parts=True)
EXACT_IF_REAL = Budget(0, "exact")
ROUNDED = Budget(0.5, "IEEE 754", by_parts=True)
ROUNDED_IF_REAL = Budget(0.5, "IEEE 754")
DIVIDE = Budget(2.5, _OPENCL, float64=0.5)
SQRT = Budget(3, _OPENCL, float64=0.5)
OTHER = Budget(16, "the largest of OpenCL C's")
SUM = Budget(2, "2 + 2 sqrt(terms)", accumulates=True)
FUNCTION_OF_SUM = Budget(16, "16 + 2 sqrt(terms)", accumulates=True)
