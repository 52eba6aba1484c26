"""Values as decimal text that reads back bit for bit."""

from typing import Any

import numpy as np

from opgauge.dtypes import dtype_of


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
