"""The ops as NumPy and the Array API spell them. Each function takes the library's namespace first."""

from types import ModuleType
from typing import Any

from opgauge.engines.module.transfer import converted, dtype_in
from opgauge.engines.spelling import Spelling, Spellings
from opgauge.table.record import BY_NAME, Elementwise, Lanewise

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
_IN_LINALG = ("cholesky", "det", "eigh", "eigvalsh", "inv", "qr", "slogdet", "solve")
_BY_OWN_NAME = ("flip", "matmul", "squeeze", "unstack")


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


def _only(**others: Any) -> None:
    if others:
        raise NotImplementedError(f"the library has no such {' or '.join(others)}")


def _pad(xp: Any, x: Any, *fill: Any, pad_width: Any, mode: str = "constant", **others: Any) -> Any:
    _only(**others)
    return xp.pad(x, pad_width, mode=mode, **({"constant_values": fill[0]} if fill else {}))


def _take(xp: Any, x: Any, at: Any, axis: int, mode: str = "in_range") -> Any:
    """Only NumPy has modes beyond negative indices, and the standard takes a vector of indices alone."""
    if hasattr(xp, "ndarray") and mode in ("clip", "wrap"):
        return xp.take(x, at, axis=axis, mode=mode)
    _only(**({} if mode in ("in_range", "negative") else {"mode": mode}))
    if hasattr(xp, "ndarray") or at.ndim == 1:
        return xp.take(x, at, axis=axis)
    taken = xp.take(x, xp.reshape(at, (-1,)), axis=axis)
    return xp.reshape(taken, (*x.shape[:axis], *at.shape, *x.shape[axis % x.ndim + 1 :]))


def _take_along_axis(xp: Any, x: Any, at: Any, axis: int, mode: str = "in_range") -> Any:
    _only(**({} if mode in ("in_range", "negative") else {"mode": mode}))
    return xp.take_along_axis(x, at, axis=axis)


def _cummax(xp: Any, x: Any, axis: int) -> Any:
    if not hasattr(xp, "cummax") and hasattr(xp.maximum, "accumulate"):
        return xp.maximum.accumulate(x, axis)
    result = xp.cummax(x, axis)
    return result[0] if isinstance(result, tuple) else result


def _svd(xp: Any, a: Any) -> Any:
    # MLX gives the full matrices only.
    count = min(a.shape[-2:])
    u, values, vh = xp.linalg.svd(a, **({} if xp.__name__.startswith("mlx") else {"full_matrices": False}))
    return u[..., :count], values, vh[..., :count, :]


_TABLE: dict[str, Spelling] = {
    "argsort": _argsort,
    "astype": lambda xp, x, dtype: converted(xp, x, dtype_in(xp, dtype.name)),
    "concatenate": lambda xp, *arrays, axis: named(xp, "concat", "concatenate")(list(arrays), axis=axis),
    "cumprod": lambda xp, x, axis: _in_own_dtype(xp, named(xp, "cumprod", "cumulative_prod"), x, axis),
    "cumsum": lambda xp, x, axis: _in_own_dtype(xp, named(xp, "cumsum", "cumulative_sum"), x, axis),
    "cummax": _cummax,
    "einsum": lambda xp, x, y, subscripts: xp.einsum(subscripts, x, y),
    "fft": lambda xp, x, count: xp.fft.fftn(x, axes=tuple(range(-count, 0))),
    "ifft": lambda xp, x, count: xp.fft.ifftn(x, axes=tuple(range(-count, 0))),
    "irfft": lambda xp, x, lengths: xp.fft.irfftn(x, s=lengths, axes=tuple(range(-len(lengths), 0))),
    "rfft": lambda xp, x, count: xp.fft.rfftn(x, axes=tuple(range(-count, 0))),
    "broadcast_to": lambda xp, x, shape: xp.broadcast_to(x, shape),
    "norm": lambda xp, x, axis: xp.linalg.vector_norm(x, axis=axis),
    "roll": lambda xp, x, shift, axis: xp.roll(x, shift, axis=axis),
    "searchsorted": lambda xp, keys, x, side: xp.searchsorted(keys, x, side=side),
    "slice": lambda xp, x, start, limit, strides: x[tuple(map(slice, start, limit, strides))],
    "svd": _svd,
    "take_along_axis": _take_along_axis,
    "tile": lambda xp, x, reps: xp.tile(x, reps),
    "tril": lambda xp, x, k: xp.tril(x, k=k),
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
        if name in _IN_LINALG:
            return f"xp.linalg.{name}" if hasattr(getattr(xp, "linalg", None), name) else None
        # Beyond these, an op on whole arrays that has the table's name means something else in each library.
        if not (isinstance(BY_NAME.get(name), Elementwise | Lanewise) or name in _BY_OWN_NAME):
            return None
        names = (each for each in [name, *_OTHER_NAMES.get(name, ())] if callable(getattr(xp, each, None)))
        return next((f"xp.{each}" for each in names), None)

    return Spellings(library, {"xp": xp}, find, first_argument="xp")
