"""Ops that write at indices, and reductions over segments."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from opgauge.dtypes import ALL, BFLOAT16, COMPLEX64, FLOAT32, FLOAT64, INT32, NUMBERS, REALS, Array
from opgauge.program import Shape
from opgauge.table.budgets import EXACT, SUM
from opgauge.table.indexing import INDEX_DTYPES, fitted, index_vectors, mode_of, resolved
from opgauge.table.layout import Draw, Indices, Layout, Made, Samples
from opgauge.table.record import always
from opgauge.table.structured import Structured

_FAMILIES = ("whole", "typical", "one_nan")


def _targets(x: Array, starts: Array, updates: Array, mode: str) -> tuple[tuple[Array, ...], Array]:
    """Each vector of `starts` indexes the leading axes. One that is outside is dropped."""
    count = starts.shape[-1]
    if starts.ndim != 2 or updates.shape != (len(starts), *x.shape[count:]):
        raise ValueError("the updates do not fit")
    places, inside = resolved(starts, x.shape[:count], mode)
    kept = inside.all(-1) | (mode == "clip")
    return tuple(places[kept].T), updates[kept]


def _combining(combine: np.ufunc) -> Callable[..., Array]:
    def formula(
        m: Any, x: Array, starts: Array, updates: Array, *, mode: str = "in_range", unique: bool = False
    ) -> Array:
        """`unique` promises that no place is hit twice."""
        result = np.array(x)
        combine.at(result, *_targets(x, starts, updates, mode))
        return result

    return formula


def _set(m: Any, x: Array, starts: Array, updates: Array, *, mode: str = "in_range") -> Array:
    result, (places, kept) = np.array(x), _targets(x, starts, updates, mode)
    result[places] = kept
    return result


def _hits(x: Array, starts: Array, updates: Array, **attributes: Any) -> Array:
    return _combining(np.add)(None, np.zeros(x.shape), starts, np.ones(updates.shape), **attributes)


def _undefined_products(m: Any, *operands: Array, **attributes: Any) -> Any:
    promise_is_broken = attributes.get("unique", False) and _hits(*operands, **attributes) > 1
    return _leaves_range(m, *operands, **attributes) | promise_is_broken


def _leaves_range(m: Any, x: Array, starts: Array, updates: Array, **attributes: Any) -> Any:
    """Some order of the factors overflows or underflows on the way."""

    def product(bound: np.ufunc) -> Array:
        x_size, sizes = (bound(np.where(each == 0, 1, np.abs(each)), 1) for each in (x, updates))
        return _combining(np.multiply)(m, x_size, starts, sizes, **attributes)

    return (product(np.fmax) > m.dtype.max / 2) | (product(np.fmin) < 2 * m.dtype.tiny)


def _draw_scatter(d: Draw, shape: Shape, repeats: bool = True) -> Layout:
    shape, count, updates = fitted(d, shape, 0), d.integer(1, min(len(shape), 3)), d.length()
    if not repeats:  # A few places are still hit twice.
        updates = min(updates, max(math.prod(shape[:count]) // 2, 1))
    operands = [shape, index_vectors(d, (updates,), shape[:count]), (updates, *shape[count:])]
    return Layout(operands, mode_of(d), terms=updates + 1)  # type: ignore[arg-type]


def _draw_products(d: Draw, shape: Shape) -> Layout:
    if d.variant != "unique":
        return _draw_scatter(d, shape)
    updates = d.integer(1, shape[0])
    starts = Made((updates, 1), lambda rng, family: rng.permutation(shape[0])[:updates, None], INT32)
    return Layout([shape, starts, (updates, *shape[1:])], {"unique": True}, terms=2)


def _segments(combine: np.ufunc, start: Callable[[Array], Any]) -> Callable[..., Array]:
    def formula(m: Any, x: Array, ids: Array, *, count: int) -> Array:
        """A row whose id is negative is dropped."""
        if ids.shape != x.shape[:1]:
            raise ValueError("there must be an id for each row")
        result = np.full((count, *x.shape[1:]), start(x), x.dtype)
        combine.at(result, ids[ids >= 0], x[ids >= 0])
        return result

    return formula


def _lowest(x: Array) -> Any:
    return np.iinfo(x.dtype).min if x.dtype.kind in "iu" else -np.inf


def _is_empty(m: Any, x: Array, ids: Array, *, count: int) -> Any:
    """Frameworks differ on the maximum of nothing."""
    return np.bincount(ids[ids >= 0], minlength=count) == 0


def _draw_segments(d: Draw, shape: Shape) -> Layout:
    count = d.integer(1, min(shape[0] // 2, 70))
    return Layout(
        [shape, Indices(shape[:1], -(d.variant == "negative"), count)], {"count": count}, terms=shape[0]
    )


_SCATTER = Samples(
    _draw_scatter,
    variants=("in_range", "negative", "drop", "clip", *INDEX_DTYPES),
    large_families=("whole", "one_nan"),
    sharded=("in_range", "drop"),
    without_gradient=list(INDEX_DTYPES),
)
# JAX differentiates a product only if no place is hit twice.
_PRODUCTS = replace(
    _SCATTER,
    sampler=_draw_products,
    variants=(*_SCATTER.variants, "unique"),
    only_for={"unique": (BFLOAT16, FLOAT32, FLOAT64, COMPLEX64)},
    without_gradient=_SCATTER.variants,
)
_SEGMENTS = Samples(_draw_segments, variants=("in_range", "negative"), large_families=("whole", "one_nan"))
_record = partial(Structured, families=_FAMILIES, samples=_SCATTER, free_sign=always, differentiable=1)

# fmt: off
OPS = (
    # Which of several updates to one place wins is left open.
    _record("scatter", _set, ALL, EXACT, native=True, free_sign=None,
            families=("typical", "random_bits", "specials"),
            free=lambda m, *operands, **attributes: _hits(*operands, **attributes) > 1,
            samples=replace(_SCATTER, sampler=partial(_draw_scatter, repeats=False))),
    _record("scatter_add", _combining(np.add), NUMBERS, SUM, structure="multilinear", whole=True,
            differentiable=2),
    _record("scatter_mul", _combining(np.multiply), NUMBERS, SUM, structure="smooth", whole=True,
            families=("whole", "near_one"), free=_undefined_products, samples=_PRODUCTS,
            terms=lambda *operands, **attributes: int(_hits(*operands, **attributes).max(initial=0)) + 1),
    _record("scatter_min", _combining(np.minimum), REALS, EXACT, native=True),
    _record("scatter_max", _combining(np.maximum), REALS, EXACT, native=True),
    _record("segment_sum", _segments(np.add, lambda x: 0), NUMBERS, SUM, structure="multilinear", whole=True,
            samples=_SEGMENTS),
    _record("segment_max", _segments(np.maximum, _lowest), REALS, EXACT, native=True, free=_is_empty,
            samples=_SEGMENTS),
)
# fmt: on
