"""The ops as a module with NumPy's function names spells them."""

from collections.abc import Callable, Mapping
from typing import Any

from opgauge.engines.base import Unsupported

type Function = Callable[..., Any]


def numpy_spelling(xp: Any) -> Callable[[str], Function]:
    """A function for each op name. It raises Unsupported for one that the module lacks."""

    def find(name: str) -> Function:
        if not callable(function := getattr(xp, name, None)):
            raise Unsupported(f"{xp.__name__} has no function {name}")
        return function  # type: ignore[no-any-return]

    def in_own_dtype(name: str) -> Function:
        # NumPy would widen a narrow integer.
        return lambda x, axis: find(name)(x, axis=axis, dtype=x.dtype)

    def pad(x: Any, *fill: Any, pad_width: Any) -> Any:
        return find("pad")(x, pad_width, **({"constant_values": fill[0]} if fill else {}))

    adapters: Mapping[str, Function] = {
        **{name: in_own_dtype(name) for name in ("sum", "prod", "cumsum", "cumprod")},
        "argsort": lambda x, axis: find("argsort")(x, axis=axis, stable=True),
        "astype": lambda x, dtype: find("astype")(x, find("asarray")(dtype.numpy.type(0)).dtype),
        "concatenate": lambda *arrays, axis: find("concatenate")(arrays, axis=axis),
        "frexp": lambda x: find("frexp")(x)[0],
        "frexp_exponent": lambda x: find("frexp")(x)[1],
        "modf": lambda x: find("modf")(x)[0],
        "pad": pad,
        "reshape": lambda x, shape: find("reshape")(x, shape),
        "stack": lambda *arrays, axis: find("stack")(arrays, axis=axis),
        "top_k": lambda x, k, output: find("top_k")(x, k)[output == "indices"],
        "transpose": lambda x, axes: find("transpose")(x, axes),
    }
    return lambda name: adapters.get(name) or find(name)
