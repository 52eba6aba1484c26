"""The functions of a formula in float64, from NumPy and SciPy. They screen; they do not decide."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opgauge.dtypes import Array, DType
from opgauge.numerics.rounding import join_parts


def _special() -> Any:
    # Importing it takes as long as all else that `diff` or `accept` does with a small file.
    import scipy.special

    return scipy.special


def _log1p(x: Array) -> Any:
    # NumPy's complex log1p is log(1 + x).
    return _special().log1p(x) if np.iscomplexobj(x) else np.log1p(x)


def _power(x: Array, y: Array) -> Any:
    power = np.power(x, y)
    if np.iscomplexobj(power) or not np.any(y == 0.5):
        return power
    # NumPy takes a square root for a scalar exponent of one half, which differs at -0 and minus infinity.
    return np.where((y == 0.5) & ((x == 0) | np.isinf(x)), np.abs(x), power)


def _sinpi(x: Array) -> Any:
    nearest = np.rint(x)
    return np.sin(np.pi * (x - nearest)) * (1 - 2 * np.abs(np.fmod(nearest, 2)))


def _erfinv(x: Array) -> Any:
    # SciPy takes microseconds to refuse each value outside the domain.
    inside = np.abs(x) <= 1
    return np.where(inside, np.copysign(_special().erfinv(np.where(inside, x, 0)), x), np.nan)


def _gammaln(x: Array) -> Any:
    return np.where(np.isinf(x), np.inf, _special().gammaln(x))


def _skipping_flat_ends(function: np.ufunc) -> Callable[[Array], Any]:
    """For a function that is monotonic on each side of 0. NumPy is up to ten times slower out of range."""

    def evaluate(x: Array) -> Any:
        if np.ndim(x) == 1 and x.size and x.dtype == float and not 0 < abs(function(x[0])) < np.inf:
            ends = np.array([x.min(), x.max()])
            low, high = function(ends)
            if np.sign(ends).prod() > 0 and np.array_equal(low, high, equal_nan=True):
                return np.full_like(x, low)
        return function(x)

    return evaluate


_OWN: dict[str, Callable[..., Any]] = {
    **{
        name: _skipping_flat_ends(getattr(np, name))
        for name in ("cosh", "exp", "exp2", "expm1", "log", "log2", "log10", "sinh")
    },
    "complex": join_parts,
    "erfinv": _erfinv,
    "gammaln": _gammaln,
    "log1p": _log1p,
    "power": _power,
    "sinpi": _sinpi,
}


class FastMath:
    def __init__(self, dtype: DType) -> None:
        self.dtype = dtype

    def __getattr__(self, name: str) -> Any:
        return _OWN.get(name) or getattr(np if hasattr(np, name) else _special(), name)
