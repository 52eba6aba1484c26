"""Reductions, windows and scatters whose region is one plain op, such as add or maximum."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from opgauge.dtypes import Array, DType
from opgauge.models.meaning.outcomes import Outcome, Sum
from opgauge.models.steps import Step
from opgauge.numerics import structured
from opgauge.numerics.rounding import wrap_to
from opgauge.table.budgets import SUM
from opgauge.table.record import Due

_UFUNCS: dict[str, np.ufunc] = {
    "add": np.add,
    "and": np.bitwise_and,
    "maximum": np.maximum,
    "minimum": np.minimum,
    "multiply": np.multiply,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}
# StableHLO lets an engine apply the initial value any number of times. XLA applies it once to a lane up to
# this long, and once to each part of a longer one.
_LONGEST_UNSPLIT = 32


def combiner_of(step: Step) -> str | None:
    """The name of the one op by which the step combines two elements, if it has such an op."""
    if step.meaning not in FOLDS or len(step.results) != 1 or step.types[0].dtype != step.dtype:
        return None
    (region,) = step.regions
    if len(region.steps) != 1 or list(region.outputs) != list(region.steps[0].results):
        return None
    (only,) = region.steps
    is_ordered = not (step.dtype.is_complex and only.meaning in ("maximum", "minimum"))
    is_plain = only.meaning in _UFUNCS and set(only.operands) == set(region.parameters)
    return only.meaning if is_plain and is_ordered else None


def identity_of(combiner: str, dtype: DType) -> Any:
    largest = math.inf if dtype.has_infinity else dtype.max
    ends = {"minimum": largest, "maximum": -largest if dtype.is_inexact else dtype.min}
    return (ends | {"multiply": 1, "and": -1 if dtype.kind == "signed" else dtype.max}).get(combiner, 0)


def _folded(step: Step, fold: Callable[..., Array], operands: list[Array], terms: int, free: Any) -> Outcome:
    """`fold` takes a ufunc and the operands."""
    combiner, dtype = combiner_of(step), step.dtype
    assert combiner is not None
    ufunc = _UFUNCS[combiner]
    if not dtype.is_inexact:
        return Due(wrap_to(fold(ufunc, *operands), dtype), 0, free=free)
    if combiner == "add":
        return Sum(lambda *each: fold(ufunc, *each), operands, terms, may_add_narrowly=True, free=free)
    if combiner != "multiply":
        return Due(np.asarray(fold(ufunc, *operands)), 0, free=free)
    # In some order, a part of the product leaves the range.
    sizes = [np.abs(np.where(np.isfinite(each) & (each != 0), each, 1)) for each in operands]
    largest, smallest = (
        fold(ufunc, *(bound(each, 1) for each in sizes)) for bound in (np.maximum, np.minimum)
    )
    is_open = free | (largest > dtype.max) | (smallest < dtype.tiny)
    return Due(np.asarray(fold(ufunc, *operands)), SUM.ulps(dtype, terms), free=is_open)


def _repeats_matter(step: Step, initial: Array, terms: int) -> bool:
    combiner = combiner_of(step) or ""
    is_identity = initial == identity_of(combiner, step.dtype)
    return combiner in ("add", "multiply", "xor") and not is_identity and terms > _LONGEST_UNSPLIT


def _reduce(step: Step, x: Array, initial: Array) -> Outcome:
    axes = tuple(step.attributes["dimensions"])
    terms = math.prod(x.shape[axis] for axis in axes)

    def fold(ufunc: np.ufunc, x: Array, initial: Array) -> Any:
        return ufunc.reduce(x, axes, x.dtype, initial=initial)

    return _folded(step, fold, [x, initial], terms, _repeats_matter(step, initial, terms))


def windows_of(step: Step, x: Array, fill: Any) -> Array:
    attributes, ones = step.attributes, [1] * x.ndim
    return structured.windows(
        x,
        fill,
        attributes["window_dimensions"],
        attributes.get("window_strides") or ones,
        attributes.get("padding") or [(0, 0)] * x.ndim,
        attributes.get("base_dilations") or ones,
        attributes.get("window_dilations") or ones,
    )


def running_axis(step: Step) -> tuple[int, bool] | None:
    """For a window that makes a running sum or the like: its axis, and whether it runs backwards."""
    attributes, shape = step.attributes, step.shape
    wide_axes = [axis for axis, size in enumerate(attributes["window_dimensions"]) if size > 1]
    spacings = (
        attributes.get(name) or () for name in ("window_strides", "base_dilations", "window_dilations")
    )
    if len(wide_axes) != 1 or any(each != 1 for spacing in spacings for each in spacing):
        return None
    (axis,), padding = wide_axes, attributes.get("padding") or []
    is_whole_lane = attributes["window_dimensions"][axis] == shape[axis] == np.abs(padding).sum() + 1
    if not is_whole_lane or sorted(padding[axis]) != [0, shape[axis] - 1]:
        return None
    return axis, padding[axis][0] == 0


def _reduce_window(step: Step, x: Array, initial: Array) -> Outcome:
    def fold(ufunc: np.ufunc, x: Array, initial: Array) -> Any:
        if running := running_axis(step):
            turned = running[:1] if running[1] else ()
            return ufunc(np.flip(ufunc.accumulate(np.flip(x, turned), running[0], x.dtype), turned), initial)
        return ufunc.reduce(windows_of(step, x, initial), tuple(range(-x.ndim, 0)), x.dtype, initial=initial)

    # The padding holds the initial value too, and an engine need not add that.
    terms = math.prod(step.attributes["window_dimensions"])
    free: Any = _repeats_matter(step, initial, terms)
    if _repeats_matter(step, initial, _LONGEST_UNSPLIT + 1):
        free |= windows_of(step, np.zeros(x.shape, bool), True).any(tuple(range(-x.ndim, 0)))
    return _folded(step, fold, [x, initial], terms, free)


def targets_of(step: Step, x: Array, indices: Array, updates: Array) -> tuple[Array, Array, Any]:
    """The flat places that are updated, the updates that go there, and the places that are left open."""
    numbers = step.attributes["scatter_dimension_numbers"]
    indexing = structured.Indexing(
        numbers.update_window_dims,
        numbers.inserted_window_dims,
        numbers.scattered_dims_to_operand_dims,
        numbers.index_vector_dim,
        numbers.input_batching_dims,
        numbers.scatter_indices_batching_dims,
    )
    targets = structured.scatter_targets(x.shape, indices, updates.shape, indexing)
    places, free = targets.places[targets.window_inside], np.zeros(x.size, bool)
    free[targets.places[targets.inside & ~targets.window_inside]] = True
    if step.attributes.get("unique_indices"):  # A broken promise leaves the result open.
        free |= np.bincount(places, minlength=x.size) > 1
    return places, np.flatnonzero(targets.window_inside), free.reshape(x.shape)


def _scatter(step: Step, x: Array, indices: Array, updates: Array) -> Outcome:
    places, sources, free = targets_of(step, x, indices, updates)

    def fold(ufunc: np.ufunc, x: Array, updates: Array) -> Array:
        result = np.array(x, order="C")
        ufunc.at(result.reshape(-1), places, updates.reshape(-1)[sources])
        return result

    return _folded(step, fold, [x, updates], 1 + int(np.bincount(places).max(initial=0)), free)


FOLDS: dict[str, Callable[..., Outcome]] = {
    "reduce": _reduce,
    "reduce_window": _reduce_window,
    "scatter": _scatter,
}
