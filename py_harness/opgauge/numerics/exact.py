"""The functions of a formula on arrays of MPFR and MPC numbers, at the precision in force."""

import math
from collections.abc import Callable
from typing import Any

import gmpy2
import numpy as np

from opgauge.dtypes import Array, DType
from opgauge.numerics import special
from opgauge.numerics.rounding import join_parts, ulp_at

# Holds the sum of any two float64 numbers exactly.
FULL_PRECISION = 2200
WORKING_PRECISION = 128
_FULL = gmpy2.context(precision=FULL_PRECISION)
# Past this, exp is out of every format's range, and MPC is slow on parts so far apart.
_FAR_OUT = 4000


def _by_kind(real: Callable[..., Any], complex_: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, *others: (complex_ if isinstance(x, gmpy2.mpc) else real)(x, *others)


def _on_parts(test: Callable[[Any], bool]) -> Callable[..., Any]:
    return _by_kind(test, lambda z: test(z.real) or test(z.imag))


def _complex_exp(z: Any) -> Any:
    if _FAR_OUT < abs(z.real) < math.inf:
        z = gmpy2.mpc(math.copysign(_FAR_OUT, z.real), z.imag)
    return gmpy2.exp(z)


def _complex_expm1(z: Any) -> Any:
    if not gmpy2.is_finite(z) or abs(z.real) > 1:
        return _complex_exp(z) - 1
    real = gmpy2.expm1(z.real) * gmpy2.cos(z.imag) - 2 * gmpy2.sin(z.imag / 2) ** 2
    return gmpy2.mpc(real, gmpy2.exp(z.real) * gmpy2.sin(z.imag))


def _complex_tanh(z: Any) -> Any:
    if not gmpy2.is_finite(z):
        return gmpy2.tanh(z)
    x = min(max(z.real, gmpy2.mpfr(-_FAR_OUT)), gmpy2.mpfr(_FAR_OUT))
    sinh, cosh = gmpy2.sinh_cosh(x)
    sin, cos = gmpy2.sin_cos(z.imag)
    denominator = sinh**2 + cos**2
    return gmpy2.mpc(sinh * cosh / denominator, sin * cos / denominator)


def _complex_tan(z: Any) -> Any:
    turned = _complex_tanh(gmpy2.mpc(z.imag, z.real))
    return gmpy2.mpc(turned.imag, turned.real)


def _complex_log1p(z: Any) -> Any:
    shifted = _FULL.add(z.real, 1)
    if not abs(z) < 0.5:
        return gmpy2.log(gmpy2.mpc(shifted, z.imag, precision=FULL_PRECISION))
    # |1 + z|**2 - 1, without forming the 1.
    excess = _FULL.add(_FULL.mul(z.real, _FULL.add(shifted, 1)), _FULL.mul(z.imag, z.imag))
    return gmpy2.mpc(gmpy2.log1p(excess) / 2, gmpy2.atan2(z.imag, shifted))


def _sinpi(x: Any) -> Any:
    if not gmpy2.is_finite(x):
        return gmpy2.nan()
    nearest = gmpy2.rint(x)
    return gmpy2.sin(gmpy2.const_pi() * (x - nearest)) * (-1 if gmpy2.fmod(nearest, 2) else 1)


def _expit(x: Any) -> Any:
    return 1 / (1 + gmpy2.exp(-x))


def _logaddexp(x: Any, y: Any) -> Any:
    return max(x, y) + gmpy2.log1p(gmpy2.exp(0 if x == y else -abs(x - y)))


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(gmpy2, name)
        for name in (
            *("sqrt", "cbrt", "log", "sin", "cos", "sinh", "cosh", "hypot", "fmod", "rint"),
            *("erf", "erfc", "gamma", "digamma"),
        )
    },
    **{f"arc{name}": getattr(gmpy2, f"a{name}") for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{
        name: getattr(special, name)
        for name in ("erfinv", "erfcinv", "i0e", "i1e", "zeta", "polygamma", "gammainc", "gammaincc")
    },
    "abs": abs,
    "angle": lambda z: gmpy2.atan2(z.imag, z.real),
    "arctan2": gmpy2.atan2,
    "ceil": gmpy2.rint_ceil,
    "complex": gmpy2.mpc,
    "conj": lambda z: z.conjugate(),
    "copysign": lambda x, y: gmpy2.copy_sign(gmpy2.mpfr(x), gmpy2.mpfr(y)),
    "exp": _by_kind(gmpy2.exp, _complex_exp),
    "exp2": _by_kind(gmpy2.exp2, lambda z: _complex_exp(z * gmpy2.const_log2())),
    "expm1": _by_kind(gmpy2.expm1, _complex_expm1),
    "floor": gmpy2.rint_floor,
    "gammaln": lambda x: gmpy2.lgamma(x)[0],
    "imag": lambda z: z.imag,
    "isfinite": gmpy2.is_finite,
    "isinf": _on_parts(gmpy2.is_infinite),
    "isnan": _on_parts(gmpy2.is_nan),
    "log10": gmpy2.log10,
    "log1p": _by_kind(gmpy2.log1p, _complex_log1p),
    "log2": _by_kind(gmpy2.log2, lambda z: gmpy2.log(z) / gmpy2.const_log2()),
    "maximum": lambda x, y: x if x > y or x != x else y,
    "minimum": lambda x, y: x if x < y or x != x else y,
    "power": _by_kind(lambda x, y: gmpy2.mpfr(x) ** y, lambda x, y: _complex_exp(y * gmpy2.log(x))),
    "real": lambda z: z.real,
    "sinpi": _sinpi,
    "tan": _by_kind(gmpy2.tan, _complex_tan),
    "tanh": _by_kind(gmpy2.tanh, _complex_tanh),
    "trunc": gmpy2.rint_trunc,
    "absolute": abs,
    "expit": _expit,
    "fabs": abs,
    "i0": lambda x: special.i0e(x) * gmpy2.exp(abs(x)),
    "i1": lambda x: special.i1e(x) * gmpy2.exp(abs(x)),
    "log_expit": lambda x: -_logaddexp(0, -x),
    "logaddexp": _logaddexp,
    "logit": lambda p: gmpy2.log(p / (1 - p)),
    "ndtr": lambda x: gmpy2.erfc(-x / gmpy2.sqrt(2)) / 2,
    "ndtri": lambda p: -gmpy2.sqrt(2) * special.erfcinv(2 * p),
    "psi": gmpy2.digamma,
    "reciprocal": lambda x: 1 / x,
    "sign": lambda x: gmpy2.mpfr(gmpy2.sign(x)) if x == x else x,
    "signbit": gmpy2.is_signed,
    "softplus": lambda x: _logaddexp(0, x),
    "square": lambda x: x * x,
    "xlog1py": lambda x, y: x if x == 0 and y == y else x * gmpy2.log1p(y),
    "xlogy": lambda x, y: x if x == 0 and y == y else x * gmpy2.log(y),
}


class ExactMath:
    """`undecided` gathers the elements for which some function could not be pinned down."""

    where = staticmethod(np.where)

    def __init__(self, dtype: DType) -> None:
        self.dtype = dtype
        self.pi, self.e, self.inf = gmpy2.const_pi(), gmpy2.exp(1), math.inf
        self.undecided: Any = False

    def clip(self, x: Any, low: Any, high: Any) -> Any:
        return self.minimum(self.maximum(x, low), high)

    def __getattr__(self, name: str) -> Any:
        if name not in _FUNCTIONS:
            raise AttributeError(
                f"the oracle has no function {name!r}; it has {', '.join(sorted(_FUNCTIONS))}"
            )
        function = _FUNCTIONS[name]

        def or_none(*arguments: Any) -> Any:
            try:
                return function(*arguments)
            except special.Undecided:
                return None

        def over_arrays(*operands: Any) -> Any:
            if not hasattr(special, name):
                values = np.frompyfunc(function, len(operands), 1)(*operands)
                return np.asarray(values, bool) if name.startswith(("is", "signbit")) else values
            values = np.frompyfunc(or_none, len(operands), 1)(*operands)
            undecided = np.equal(values, np.array(None))
            self.undecided = self.undecided | undecided
            return np.where(undecided, gmpy2.nan(), values)

        return over_arrays


def to_exact(wide: Array) -> Array:
    convert = gmpy2.mpc if np.iscomplexobj(wide) else gmpy2.mpfr
    return np.asarray(np.frompyfunc(convert, 1, 1)(wide), object)


def split(values: Array, dtype: DType) -> tuple[Array, Array]:
    """Each value as `high`, the nearest float64, and `low`, the rest in ULPs of a 64-bit `dtype`.

    A finite value past float64's range has the largest float64 as `high`.
    """
    if dtype.is_complex:
        math_ = ExactMath(dtype)
        (real, real_low), (imag, imag_low) = (
            split(part(values), dtype.real) for part in (math_.real, math_.imag)
        )
        return join_parts(real, imag), join_parts(real_low, imag_low)
    high = values.astype(np.float64)
    low = np.zeros_like(high)
    if dtype.bits == 64:
        finite = ExactMath(dtype).isfinite(values)
        anchor = high[finite] = np.clip(high[finite], dtype.min, dtype.max)
        low[finite] = np.clip(
            ((values[finite] - anchor) / ulp_at(anchor, dtype)).astype(np.float64), -1e30, 1e30
        )
    return high, low
