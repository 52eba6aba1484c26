"""Values as decimal text that reads back bit for bit, and such text as values."""

import re
from typing import Any

import numpy as np

from opgauge.dtypes import Array, DType, dtype_of
from opgauge.errors import UsageError
from opgauge.numerics.rounding import join_parts, round_to

_NUMBER = r"(?:0x[0-9a-f.]+(?:p[-+]?\d+)?|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?|nan)"
_COMPLEX = re.compile(rf"(?:(?P<real>[-+]?{_NUMBER})(?=[-+]))?(?P<imag>[-+]?{_NUMBER}?)[ji]")
_BOOLEANS = {"true": 1, "false": 0}


def _real_text(value: Any) -> str:
    # float32's shortest digits also pin down every narrower type.
    return repr(float(value)) if value.dtype == np.float64 else str(np.float32(value))


def to_text(values: Any) -> str:
    values = np.asarray(values)
    if values.ndim:
        return f"[{', '.join(map(to_text, values))}]"
    dtype = dtype_of(values)
    if not dtype.is_inexact:
        return str(values.item())
    if not dtype.is_complex:
        return _real_text(values)
    real, imag = (_real_text(part).removesuffix(".0") for part in (values.real, values.imag))
    return f"{imag}j" if real == "0" else f"{real}{'' if imag[0] == '-' else '+'}{imag}j"


def from_text(text: str, dtype: DType) -> Array:
    """Reads one number, or a list of them in brackets."""
    plain = re.sub(r"\b(?:np|jnp|numpy|math)\.", "", text.strip().lower().replace("\N{MINUS SIGN}", "-"))
    try:
        if not plain.startswith("["):
            return _scalar(plain, dtype)
        items = re.findall(r"complex\([^)]*\)|[^,\s]+", plain.removeprefix("[").removesuffix("]"))
        return np.array([_scalar(item, dtype) for item in items], dtype.numpy)
    except (ValueError, OverflowError) as error:
        raise UsageError(f"cannot read {text!r} as {dtype.name}: {error}") from None


def _scalar(text: str, dtype: DType) -> Array:
    text = re.sub(r"\s", "", text)
    if not dtype.is_inexact:
        whole = _BOOLEANS[text] if text in _BOOLEANS else int(text, 16 if "0x" in text else 10)
        if not dtype.min <= whole <= dtype.max:
            raise ValueError(f"the range is {dtype.min} to {dtype.max}")
        return np.array(whole, dtype.numpy)
    if not dtype.is_complex:
        return round_to(_real(text, dtype), dtype)
    if call := re.fullmatch(r"complex\((.*),(.*)\)", text):
        real, imag = call.groups()
    elif parts := _COMPLEX.fullmatch(text.strip("()")):
        real, imag = parts["real"] or "0", parts["imag"] + ("1" if parts["imag"] in "+-" else "")
    else:
        real, imag = text.strip("()"), "0"
    return round_to(join_parts(_real(real, dtype.real), _real(imag, dtype.real)), dtype)


def _real(text: str, dtype: DType) -> float:
    if not re.fullmatch(rf"[-+]?{_NUMBER}", text):
        raise ValueError("write a number such as 1.5, -0.0, nan, inf or 0x1.8p3")
    value = float.fromhex(text) if "0x" in text else float(text)
    if "n" not in text and not np.isfinite(dtype.widen(round_to(value, dtype))):
        raise ValueError(f"the largest is {dtype.max:g}")
    return value
