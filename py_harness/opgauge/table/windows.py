"""Reductions over sliding windows. A pool's operand is batch, space, feature; `reduce_window` takes any."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from opgauge.dtypes import INT8, INT32, WIDE_FLOATS, Array
from opgauge.numerics import structured
from opgauge.program import Shape
from opgauge.table.budgets import EXACT, SUM
from opgauge.table.convolution import Padding, explicit, nonempty, spans_of
from opgauge.table.layout import Draw, Layout, Samples
from opgauge.table.record import always
from opgauge.table.structured import Structured

_FAMILIES = ("whole", "typical", "one_nan", "one_infinity")
_DILATIONS = ("window_dilation", "base_dilation")


def _reduced(
    combine: np.ufunc,
    fill: Any,
    x: Array,
    *,
    window: Shape,
    strides: Shape,
    padding: Padding,
    window_dilation: Shape = (),
    base_dilation: Shape = (),
) -> Array:
    """The attributes are for all axes, or for all but the first and the last."""
    ones = (1,) * len(window)
    dilations, outer = [base_dilation or ones, window_dilation or ones], (x.ndim - len(window)) // 2
    pads = explicit(padding, x.shape[outer : x.ndim - outer], spans_of(window, dilations[1]), strides)
    sizes, steps, base, dilation = (
        (*(1,) * outer, *each, *(1,) * outer) for each in (window, strides, *dilations)
    )
    pads = [*[(0, 0)] * outer, *pads, *[(0, 0)] * outer]
    view = nonempty(structured.windows(x, np.array(fill, x.dtype), sizes, steps, pads, base, dilation))
    first: Any = (..., *(0,) * x.ndim)
    result = view[first]
    for place in list(np.ndindex(*sizes))[1:]:
        result = combine(result, view[(..., *place)])
    return np.asarray(result)


def _max_pool(m: Any, x: Array, **attributes: Any) -> Array:
    return _reduced(np.maximum, np.iinfo(x.dtype).min if x.dtype.kind in "iu" else -np.inf, x, **attributes)


def _sum(m: Any, x: Array, **attributes: Any) -> Array:
    return _reduced(np.add, 0, x, **attributes)


def _avg_pool(m: Any, x: Array, **attributes: Any) -> Any:
    """The padding does not count."""
    return _sum(m, x, **attributes) / _sum(m, np.ones((1, *x.shape[1:-1], 1)), **attributes)


def _draw(d: Draw, shape: Shape, sizes: Shape) -> Layout:
    window = tuple(d.integer(min(size, 2), min(size, 3)) for size in sizes)
    attributes: dict[str, Any] = {"window": window, "strides": d.integers(1, 3, len(sizes))}
    if d.variant in ("same", "valid"):
        return Layout([shape], {**attributes, "padding": d.variant.upper()}, terms=math.prod(window))
    # Every window holds an element.
    reach = [size - 1 for size in window]
    attributes["padding"] = tuple(
        (each, each) if d.variant == "window_dilation" else d.integers(0, each, 2) for each in reach
    )
    if d.variant in _DILATIONS:
        attributes[d.variant] = (2, *d.integers(1, 2, len(sizes) - 1))
    return Layout([shape], attributes, terms=math.prod(window))


_POOL = Samples(
    lambda d, shape: _draw(d, shape, shape[1:-1]),
    ranks=(3, 4, 5),
    variants=("same", "valid"),
    sized=lambda rows, columns: (1, 3, rows, columns) if columns <= 513 else (1, rows, columns, 2),
    layers=[Layout([(1, 112, 112, 32)], {"window": (3, 3), "strides": (2, 2), "padding": "SAME"}, terms=9)],
    without_gradient=_DILATIONS,
    plain={"strides": 1},
)
_ALL_VARIANTS = ("same", "valid", "uneven_padding", *_DILATIONS)

# fmt: off
OPS = (
    Structured("max_pool", _max_pool, [INT8, INT32, *WIDE_FLOATS], EXACT, native=True, free_sign=always,
               families=_FAMILIES, differentiable=2, samples=replace(_POOL, variants=_ALL_VARIANTS)),
    Structured("avg_pool", _avg_pool, WIDE_FLOATS, SUM, structure="multilinear", free_sign=always,
               terms=lambda x, window, **attributes: math.prod(window), families=_FAMILIES, differentiable=1,
               samples=_POOL),
    Structured("reduce_window", _sum, [INT8, INT32, *WIDE_FLOATS], SUM, structure="multilinear", whole=True,
               free_sign=always, families=_FAMILIES, differentiable=1,
               samples=Samples(lambda d, shape: _draw(d, shape, shape), variants=_ALL_VARIANTS,
                               plain={"strides": 1})),
)
# fmt: on
