"""Reads one number, and refuses one that would come out as another."""

import math
import re
from decimal import Decimal

import numpy as np

from opgauge.dtypes import Array, DType
from opgauge.numerics.rounding import join_parts, round_to

UNSIGNED = r"(?:0x[0-9a-f.]+(?:p[-+]?\d+)?|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?|nan)"
HINT = "write a number such as 1.5, -0.0, nan, inf, 1+2j or 0x1.8p3, or a list of them in brackets"
_COMPLEX = re.compile(rf"(?:(?P<real>[-+]?{UNSIGNED})(?=[-+]))?(?P<imag>[-+]?{UNSIGNED}?)[ji]")
_BOOLEANS = {"true": 1, "false": 0}


def number_from(text: str, dtype: DType) -> Array:
    """Takes lower-case text with no spaces, and raises ValueError with the cause."""
    if re.match(r"[-+]?0\d", text):
        raise ValueError(f"{text} starts with a zero; write numbers with no separator of thousands")
    parts = _COMPLEX.fullmatch(text)
    if parts and not dtype.is_complex:
        raise ValueError(f"{text} is complex")
    if not dtype.is_inexact:
        return _whole(text, dtype)
    if not dtype.is_complex:
        return round_to(_real(text, dtype), dtype)
    if parts is None:
        return complex_from(text, "0", dtype)
    return complex_from(parts["real"] or "0", parts["imag"] + ("1" if parts["imag"] in "+-" else ""), dtype)


def complex_from(real: str, imag: str, dtype: DType) -> Array:
    return round_to(join_parts(_real(real, dtype.real), _real(imag, dtype.real)), dtype)


def _whole(text: str, dtype: DType) -> Array:
    if not (text in _BOOLEANS or re.fullmatch(r"[-+]?(\d+|0x[0-9a-f]+)", text)):
        raise ValueError(f"{text} is not a whole number")
    whole = _BOOLEANS[text] if text in _BOOLEANS else int(text, 0)
    if not dtype.min <= whole <= dtype.max:
        raise ValueError(f"the range is {dtype.min} to {dtype.max}")
    return np.array(whole, dtype.numpy)


def _real(text: str, dtype: DType) -> float:
    if not re.fullmatch(rf"[-+]?{UNSIGNED}", text):
        raise ValueError(HINT)
    if "n" in text:
        if "inf" in text and not dtype.has_infinity:
            raise ValueError(f"{dtype} has no infinity")
        return float(text)
    value = _hexadecimal(text, dtype) if "0x" in text else _decimal(text, dtype)
    rounded = dtype.widen(round_to(value, dtype))
    if not np.isfinite(rounded):
        raise ValueError(f"the largest is {dtype.max:g}")
    digits = text.partition("p" if "0x" in text else "e")[0]
    if rounded == 0 and re.search("[1-9a-f]", digits):
        raise ValueError(f"{text} would be 0: the smallest is {dtype.tiny * dtype.eps:g}")
    return value


def _hexadecimal(text: str, dtype: DType) -> float:
    if "p" in text or "." in text:
        return float.fromhex(text)
    bits, advice = int(text, 16), f"for the number, write {text}p0"
    if 0 <= bits < 2**dtype.bits:
        value = dtype.widen(np.array(bits, f"uint{dtype.bits}").view(dtype.numpy))
        advice += f"; for those bits, write {float(value)!r}"
    raise ValueError(f"{text} may be a number or a bit pattern: {advice}")


def _decimal(text: str, dtype: DType) -> float:
    """For a narrow dtype it rounds to odd, so that the second rounding gives what a single one would."""
    value = float(text)
    if dtype.bits == 64 or not value or math.isinf(value) or np.float64(value).view(np.uint64) & 1:
        return value
    exact = Decimal(text)
    if exact == Decimal(value):
        return value
    return math.nextafter(value, math.inf if exact > Decimal(value) else -math.inf)
