"""The special functions that MPFR lacks, from Arb, whose results carry a proven error bound."""

import math
from collections.abc import Callable
from typing import Any

import flint
import gmpy2
from flint import acb, arb

# Far past float64's 53 bits, with room for the cancellation in a formula.
_BITS_NEEDED = 90
_PRECISIONS = (128, 320, 1280)
# So far below every format's smallest number that a bound on the magnitude is enough.
_NEGLIGIBLE = arb(2) ** -4400
# The incomplete gamma functions take time in proportion to the root of this.
_LARGEST_SHAPE = 2**32


class Undecided(Exception):
    """No precision that was tried pins the value down."""


def _ball(x: Any) -> Any:
    mantissa, exponent = gmpy2.mpfr(x).as_mantissa_exp()
    return arb((int(mantissa), int(exponent)))


def _decide(*ways: Callable[..., Any]) -> Callable[..., Any]:
    """A function of finite MPFR numbers, from equal Arb expressions of which any may lose accuracy."""

    def function(*arguments: Any) -> Any:
        for precision in _PRECISIONS:
            with flint.ctx.workprec(precision):
                for way in ways:
                    ball = way(*map(_ball, arguments))
                    if abs(ball) < _NEGLIGIBLE:
                        return gmpy2.mpfr(0)
                    if ball.is_finite() and ball.rel_accuracy_bits() >= _BITS_NEEDED:
                        mantissa, exponent = ball.mid().man_exp()
                        return gmpy2.mpfr(int(mantissa)) * gmpy2.exp2(int(exponent))
        raise Undecided

    return function


_erfinv = _decide(arb.erfinv)
_erfcinv = _decide(arb.erfcinv)
_scaled_bessel = _decide(lambda order, x: x.bessel_i(order, scaled=True))
_hurwitz = _decide(arb.zeta)
_polygamma = _decide(lambda n, x: acb(x).polygamma(n).real)
_upper_tail = _decide(
    lambda a, x: x.gamma_upper(a, regularized=1), lambda a, x: 1 - x.gamma_lower(a, regularized=1)
)


def erfinv(x: Any) -> Any:
    if not 0 < abs(x) < 1:
        return x if x == 0 else x * math.inf if abs(x) == 1 else gmpy2.nan()
    return _erfinv(x)


def erfcinv(x: Any) -> Any:
    if not 0 < x < 2:
        return (1 - x) * math.inf if x in (0, 2) else gmpy2.nan()
    return _erfcinv(x)


def i0e(x: Any) -> Any:
    return _scaled_bessel(0, abs(x)) if gmpy2.is_finite(x) else 1 / abs(x)


def i1e(x: Any) -> Any:
    return gmpy2.copy_sign(_scaled_bessel(1, abs(x)), x) if gmpy2.is_finite(x) else 1 / x


def zeta(s: Any, q: Any) -> Any:
    if s == 1:
        return gmpy2.inf()
    return _hurwitz(s, q) if 1 < s < math.inf and 0 < q < math.inf else gmpy2.nan()


def polygamma(n: Any, x: Any) -> Any:
    if n == 0:
        return gmpy2.digamma(x)
    if x == math.inf:
        return gmpy2.mpfr(0)
    is_pole = x <= 0 and gmpy2.is_integer(x)
    return _polygamma(n, x) if gmpy2.is_finite(x) and not is_pole else gmpy2.nan()


def _lower_tail(a: Any, x: Any) -> Any:
    """The power series, whose terms are positive and fall. Arb takes seconds on some of these inputs."""
    term = total = gmpy2.mpfr(1)
    smallest, denominator = gmpy2.exp2(-gmpy2.get_context().precision), a
    while term > smallest:
        denominator += 1
        term *= x / denominator
        total += term
    return gmpy2.exp(a * gmpy2.log(x) - x - gmpy2.lgamma(a + 1)[0]) * total


def _gamma_tails(a: Any, x: Any) -> tuple[Any, Any]:
    if not (a > 0 and x >= 0) or a == x == math.inf:
        return gmpy2.nan(), gmpy2.nan()
    if x == 0 or a == math.inf:
        return gmpy2.mpfr(0), gmpy2.mpfr(1)
    if x == math.inf:
        return gmpy2.mpfr(1), gmpy2.mpfr(0)
    if a > _LARGEST_SHAPE:
        raise Undecided
    # Work out the smaller tail: its complement loses nothing.
    if (x < a - 3 * gmpy2.sqrt(a)) or (x < 1 and a * gmpy2.log(x) < -1):
        lower = _lower_tail(a, x)
        return lower, 1 - lower
    upper = _upper_tail(a, x)
    return 1 - upper, upper


def gammainc(a: Any, x: Any) -> Any:
    return _gamma_tails(a, x)[0]


def gammaincc(a: Any, x: Any) -> Any:
    return _gamma_tails(a, x)[1]
