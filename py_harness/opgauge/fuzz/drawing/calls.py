"""Draws one call of an op from its record: its attributes, and where its operands come from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from opgauge.cases.layouts import families_for
from opgauge.dtypes import Array, DType
from opgauge.fuzz.drawing import inputs
from opgauge.fuzz.drawing.aim import Aim, chosen
from opgauge.fuzz.drawing.draft import Draft
from opgauge.fuzz.drawing.inputs import Source
from opgauge.numerics.rounding import as_dtype
from opgauge.program import Parameter, Shape, Type
from opgauge.table.layout import Draw, Indices, Layout, Made
from opgauge.table.record import Attributes, Conversion, Elementwise, Op

_ELEMENTWISE_RANKS = (0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4)


class Call(NamedTuple):
    operands: list[int | Source]
    attributes: Attributes


def variants_of(op: Op, dtype: DType, aim: Aim) -> dict[str, float]:
    """By weight. Those of a conversion are its targets."""
    if isinstance(op, Conversion):
        return {target.name: weight for target, weight in aim.dtypes.items()}
    if isinstance(op, Elementwise) or op.samples is None:
        return {"": 1}
    return dict.fromkeys(op.samples.variants_for(dtype), 1)


def drawn_shape(rng: np.random.Generator, draft: Draft, op: Op) -> Shape:
    ranks = op.samples.ranks if op.samples and not isinstance(op, Elementwise) else _ELEMENTWISE_RANKS
    return draft.scale.shape(rng, int(rng.choice(ranks)))


def layout_for(d: Draw, op: Op, shape: Shape, aim: Aim) -> Layout:
    """For a first operand of this shape, or of the nearest that the op takes."""
    if 0 in shape:
        raise ValueError("an empty array has nothing to judge")
    if isinstance(op, Conversion):
        return Layout([shape], {"dtype": next(each for each in aim.dtypes if each.name == d.variant)})
    if isinstance(op, Elementwise):
        shapes = [shape, *(_broadcastable(d, shape) for _ in range(op.arity - 1))]
        return Layout([shapes[at] for at in d.order(op.arity)])
    assert op.samples is not None
    if not min(op.samples.ranks) <= len(shape) <= max(op.samples.ranks):
        raise ValueError("the op takes another rank")
    if op.samples.longest and max(shape, default=0) > op.samples.longest:
        raise ValueError("an axis is too long for the op")
    return op.samples.sampler(d, shape)


def _broadcastable(d: Draw, shape: Shape) -> Shape:
    stretched = tuple(d.one_of(size, 1) for size in shape)[d.integer(0, len(shape) - 1) :]
    return d.one_of(shape, shape, (), (), stretched)


def call_for(d: Draw, draft: Draft, op: Op, layout: Layout, given: int | None) -> Call:
    """`given` is a value that the call must take. Raises ValueError if the layout has no place for it."""
    places = [at for at, each in enumerate(layout.operands) if isinstance(each, tuple)]
    types = {at: Type(layout.shapes[at], _operand_dtype(op, d.dtype, at)) for at in places}
    fitting = [at for at in places if given is not None and types[at] == draft.type_of(given)]
    if given is not None and not fitting:
        raise ValueError("the value fits no operand")
    place = d.one_of(fitting[0], *fitting) if fitting else None
    operands: list[int | Source] = []
    for at, operand in enumerate(layout.operands):
        if given is not None and at == place:
            operands.append(given)
        elif isinstance(operand, tuple):
            is_first = given is None and at == places[0] and at not in layout.constants
            operands.append(_beside(d, draft, op, at, types[at], is_first, at in layout.constants))
        else:
            source = _by_the_record(d, op, layout, operand)
            is_constant = at in layout.constants or (at > 0 and d.rng.random() < 0.25)
            operands.append(source.frozen() if is_constant else source)
    return Call(operands, layout.attributes)


def _operand_dtype(op: Op, dtype: DType, position: int) -> DType:
    return op.operand_dtypes.get(position, dtype) if isinstance(op, Elementwise) else dtype


def _beside(
    d: Draw, draft: Draft, op: Op, position: int, of: Type, is_first: bool, is_constant: bool
) -> int | Source:
    """An operand that may be anything: a value that the program has, a constant or a parameter."""
    alike = [value for value in sorted([*draft.sources, *draft.producers]) if draft.type_of(value) == of]
    if draft.rejoins and not is_constant:
        earlier = [value for value in alike[:-1] if value in draft.producers]
        if earlier:
            return d.one_of(*earlier)
    weights = {"shared": 3 * bool(alike), "constant": 4 if of.shape else 8, "parameter": 3}
    kind = "constant" if is_constant else "parameter" if is_first else chosen(d.rng, weights)
    if kind == "shared":
        return d.one_of(*alike[-4:])
    source = (inputs.constant if kind == "constant" else inputs.parameter)(d.rng, of)
    if isinstance(op, Elementwise) and (position in op.left_open or position in op.limits):
        return source.changed(lambda values: _made_fair(op, d.dtype, position, values))
    return source


def _made_fair(op: Elementwise, dtype: DType, position: int, values: Array) -> Array:
    if limit := op.limits.get(position):
        wide = np.clip(np.nan_to_num(np.abs(dtype.widen(values)), posinf=1), limit.low, limit.high)
        values = as_dtype(np.asarray(np.floor(wide) if limit.whole else wide), dtype)
    return np.where(op.is_left_open(dtype, position, values), np.ones_like(values), values)


def _by_the_record(d: Draw, op: Op, layout: Layout, operand: Indices | Made) -> Source:
    dtype = operand.dtype or d.dtype
    own_family = next(iter(families_for(op, d.dtype, layout)), inputs.TYPICAL)

    def values(family: str) -> Array:
        if isinstance(operand, Indices):
            return np.asarray(d.rng.integers(operand.low, operand.high, operand.shape)).astype(dtype.numpy)
        made = as_dtype(np.asarray(operand.make(d.rng, own_family)), dtype)
        return np.array(np.broadcast_to(made, operand.shape))

    return Source(Parameter(operand.shape, dtype), values)


def index_places(layout: Layout) -> Sequence[int]:
    """The operands that hold indices or counts."""
    return [
        at
        for at, each in enumerate(layout.operands)
        if not isinstance(each, tuple) and each.dtype is not None and each.dtype.is_integer
    ]
