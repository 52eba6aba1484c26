"""The ops as NumPy and the Array API spell them. Each function takes the library's namespace first."""

from types import ModuleType
from typing import Any

from opgauge.engines.module.transfer import converted, dtype_in
from opgauge.engines.spelling import Spelling, Spellings

# Other names for the same function, in the standard or in libraries near it.
_OTHER_NAMES = {
    **{f"arc{name}": [f"a{name}"] for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")},
    "concatenate": ["concat"],
    "conjugate": ["conj"],
    "cumprod": ["cumulative_prod"],
    "cumsum": ["cumulative_sum"],
    "invert": ["bitwise_invert"],
    "left_shift": ["bitwise_left_shift"],
    "power": ["pow"],
    "right_shift": ["bitwise_right_shift"],
}


def named(xp: Any, *names: str) -> Any:
    """The first of these functions that the library has."""
    return getattr(xp, next((name for name in names if hasattr(xp, name)), names[0]))


def _in_own_dtype(xp: Any, function: Any, x: Any, axis: Any) -> Any:
    """Libraries widen a narrow integer, where the table's sums and products wrap around."""
    result = function(x, axis=axis)
    return converted(xp, result, x.dtype) if "int" in str(x.dtype) and result.dtype != x.dtype else result


def _argsort(xp: Any, x: Any, axis: int) -> Any:
    # MLX has no such keyword, and documents that its sort is stable.
    return xp.argsort(x, axis=axis, **({} if xp.__name__.startswith("mlx") else {"stable": True}))


def _pad(xp: Any, x: Any, *fill: Any, pad_width: Any) -> Any:
    return xp.pad(x, pad_width, **({"constant_values": fill[0]} if fill else {}))


def _take(xp: Any, x: Any, indices: Any, axis: int) -> Any:
    # The standard takes a vector of indices only.
    if hasattr(xp, "ndarray") or indices.ndim == 1:
        return xp.take(x, indices, axis=axis)
    taken = xp.take(x, xp.reshape(indices, (-1,)), axis=axis)
    return xp.reshape(taken, (*x.shape[:axis], *indices.shape, *x.shape[axis % x.ndim + 1 :]))


_TABLE: dict[str, Spelling] = {
    "argsort": _argsort,
    "astype": lambda xp, x, dtype: converted(xp, x, dtype_in(xp, dtype.name)),
    "concatenate": lambda xp, *arrays, axis: named(xp, "concat", "concatenate")(list(arrays), axis=axis),
    "cumprod": lambda xp, x, axis: _in_own_dtype(xp, named(xp, "cumprod", "cumulative_prod"), x, axis),
    "cumsum": lambda xp, x, axis: _in_own_dtype(xp, named(xp, "cumsum", "cumulative_sum"), x, axis),
    "modf": lambda xp, x: xp.modf(x)[0],
    "pad": _pad,
    "prod": lambda xp, x, axis: _in_own_dtype(xp, xp.prod, x, axis),
    "reshape": lambda xp, x, shape: xp.reshape(x, shape),
    "stack": lambda xp, *arrays, axis: xp.stack(list(arrays), axis=axis),
    "sum": lambda xp, x, axis: _in_own_dtype(xp, xp.sum, x, axis),
    "take": _take,
    "top_k": lambda xp, x, k: xp.top_k(x, k),
    "transpose": lambda xp, x, axes: named(xp, "permute_dims", "transpose")(x, axes),
}


def spellings_of(xp: ModuleType, library: str) -> Spellings:
    def find(name: str) -> Spelling | None:
        if name in _TABLE:
            return _TABLE[name]
        names = (each for each in [name, *_OTHER_NAMES.get(name, ())] if callable(getattr(xp, each, None)))
        return next((f"xp.{each}" for each in names), None)

    return Spellings(library, {"xp": xp}, find, first_argument="xp")
