"""Matrix products and contractions."""

import math
from functools import partial
from string import ascii_lowercase
from typing import Any

import numpy as np

from opgauge.dtypes import BFLOAT16, FLOAT8, FLOAT16, FLOAT32, INT8, INT32, NUMBERS, Array, DType
from opgauge.numerics import structured
from opgauge.program import Shape
from opgauge.table.budgets import SUM
from opgauge.table.layout import Draw, Layout, Samples
from opgauge.table.record import always
from opgauge.table.structured import Structured

type _Axes = tuple[tuple[int, ...], tuple[int, ...]]

PRODUCT_FAMILIES = ("whole", "typical", "one_nan", "one_infinity")
_WIDER = {INT8: INT32, BFLOAT16: FLOAT32, FLOAT16: FLOAT32, **dict.fromkeys(FLOAT8, FLOAT32)}
# What JAX documents for the default precision of float32: the significand that each operand keeps.
_DEFAULT_PRECISIONS = {
    "tensorfloat32 by default": {"coarse_products": 2.0**-10},
    "bfloat16 by default": {"coarse_products": 2.0**-7},
}

product = partial(
    Structured, budget=SUM, structure="multilinear", whole=True, factors=2, free_sign=always, differentiable=1
)


def _draw_matmul(d: Draw, shape: Shape) -> Layout:
    batch = tuple(d.one_of(size, 1) for size in shape[:-2])[d.integer(0, len(shape) - 2) :]
    constants = [1] * (d.variant == "constant")
    return Layout(
        [shape, (*batch, shape[-1], d.length())],
        constants=constants,
        families=PRODUCT_FAMILIES[: 2 if shape[-1] > 9 else None],
        terms=shape[-1],
    )


def _contraction(d: Draw, shape: Shape) -> tuple[Shape, _Axes, _Axes]:
    """The second operand's shape, and the contracting and the batch axes of both."""
    order, is_large = d.order(len(shape)), max(shape) > 9
    contracted = d.integer(1, 1 if is_large else min(2, len(shape)))
    batched = 0 if is_large else d.integer(0, min(2, len(shape) - contracted))
    own = [shape[axis] for axis in order[: contracted + batched]] + list(
        d.shape(d.integer(int(is_large), 1 if is_large else 2))
    )
    places = d.order(len(own))
    second = tuple(own[places.index(axis)] for axis in range(len(own)))
    shared = slice(contracted, contracted + batched)
    return second, (order[:contracted], places[:contracted]), (order[shared], places[shared])


def _draw_dot_general(d: Draw, shape: Shape) -> Layout:
    second, contracting, batch = _contraction(d, shape)
    precision = "default" if d.variant == "default_precision" else "highest"
    attributes: dict[str, Any] = {"contracting": contracting, "batch": batch, "precision": precision}
    attributes |= {"dtype": _WIDER[d.dtype]} if d.variant == "widening" else {}
    terms = math.prod(shape[axis] for axis in contracting[0])
    return Layout(
        [shape, second], attributes, constants=[d.integer(0, 1)] * (d.variant == "constant"), terms=terms
    )


def _dot_general(
    m: Any,
    x: Array,
    y: Array,
    *,
    contracting: _Axes,
    batch: _Axes,
    precision: str = "highest",
    dtype: DType | None = None,
) -> Array:
    if any(x.shape[a] != y.shape[b] for pair in (contracting, batch) for a, b in zip(*pair, strict=True)):
        raise ValueError("the paired axes differ in length")
    return structured.dot_general(x, y, contracting, batch)


def _draw_einsum(d: Draw, shape: Shape) -> Layout:
    second, contracting, batch = _contraction(d, shape)
    first = ascii_lowercase[: len(shape)]
    shared = {b: first[a] for pair in (contracting, batch) for a, b in zip(*pair, strict=True)}
    letters = "".join(shared.get(axis, ascii_lowercase[-1 - axis]) for axis in range(len(second)))
    kept = [
        each
        for each in dict.fromkeys(first + letters)
        if each not in (first[axis] for axis in contracting[0])
    ]
    result = "".join(kept[at] for at in d.order(len(kept)))
    terms = math.prod(shape[axis] for axis in contracting[0])
    return Layout([shape, second], {"subscripts": f"{first},{letters}->{result}"}, terms=terms)


def _einsum(m: Any, x: Array, y: Array, *, subscripts: str) -> Any:
    first, second = subscripts.partition("->")[0].split(",")
    lengths = dict(zip(first, x.shape, strict=True))
    if any(lengths.get(letter, size) != size for letter, size in zip(second, y.shape, strict=True)):
        raise ValueError("the axes of one letter differ in length")
    return np.einsum(subscripts, x, y, optimize=x.size > 4096)


def _dense(rows: int, inner: int, columns: int) -> Layout:
    return Layout([(rows, inner), (inner, columns)], families=("whole", "typical"), terms=inner)


_contracting = partial(Samples, ranks=(1, 2, 3, 4), large_families=PRODUCT_FAMILIES[:3])

# fmt: off
OPS = (
    product("matmul", lambda m, x, y: x @ y, NUMBERS, differentiable=2, samples=Samples(
        _draw_matmul, ranks=(2, 3, 4), variants=("drawn", "constant"), large_dtypes=[BFLOAT16],
        layers=[_dense(128, 768, 768), _dense(1, 4096, 512), _dense(32, 3072, 64)]), layouts={
        "matrix": [Layout([(17, 35), (35, 19)])],
        "vector": [Layout([(5, 19), (19, 1)]), Layout([(1, 19), (19, 5)])],
        "batched": [Layout([(2, 3, 7), (2, 7, 5)])],
        "long_inner": [Layout([(2, 2051), (2051, 2)], families=["long"]),
                       Layout([(1, 65539), (65539, 1)], families=["long"])],
        "empty": [Layout([(3, 0), (0, 2)])],
        "invalid_shapes": [Layout([(2, 3), (4, 2)], invalid=True)],
    }),
    product("dot_general", _dot_general, NUMBERS, families=PRODUCT_FAMILIES, meanings=_DEFAULT_PRECISIONS,
            result=lambda own, dtype=None, **attributes: dtype or own,
            samples=_contracting(_draw_dot_general,
                                 variants=("drawn", "default_precision", "constant", "widening"),
                                 only_for={"widening": list(_WIDER)},
                                 without_gradient=("default_precision", "constant", "widening"))),
    product("einsum", _einsum, NUMBERS, families=PRODUCT_FAMILIES, samples=_contracting(_draw_einsum)),
)
# fmt: on
