"""Operands that are computed inside the program, where a record would have a parameter."""

import math
from collections.abc import Iterator

import numpy as np

from opgauge.fuzz.drawing.calls import Call
from opgauge.fuzz.drawing.inputs import Source
from opgauge.program import Shape
from opgauge.table.layout import Draw

# An op's name, and its call.
type Step = tuple[str, Call]


def moved(d: Draw, value: int, shape: Shape, due: Shape) -> Step | None:
    """A value's own elements in the shape that is due. An op that works in place must not overwrite them."""
    steps = list(_ways(d, shape, due))
    name, attributes = d.one_of(*steps) if steps else (None, {})
    return None if name is None else (name, Call([value], attributes))


def _ways(d: Draw, shape: Shape, due: Shape) -> Iterator[tuple[str, dict[str, object]]]:
    if not shape:
        return
    if shape == due:
        yield "flip", {"axis": d.axis(shape)}
        yield "roll", {"shift": d.one_of(1, -1, d.length()), "axis": d.axis(shape)}
    elif len(shape) == len(due) and all(part <= size for part, size in zip(due, shape, strict=True)):
        start = tuple(d.one_of(0, d.integer(0, size - part)) for part, size in zip(due, shape, strict=True))
        limit = tuple(low + part for low, part in zip(start, due, strict=True))
        yield "slice", {"start": start, "limit": limit, "strides": (1,) * len(shape)}
    elif math.prod(shape) == math.prod(due):
        yield "reshape", {"shape": due}
    if len(shape) > 1 and shape[::-1] == due:
        yield "transpose", {"axes": tuple(range(len(shape)))[::-1]}


def computed_indices(d: Draw, indices: Source) -> Step:
    """Indices as a sum, or through a clamp, from which a compiler may work out their range."""
    dtype = indices.operand.dtype
    name, number = d.one_of(("add", 1), ("add", 2), ("minimum", d.length()), ("remainder", d.length()))
    constant = np.array(min(number, dtype.max), dtype.numpy)
    source = indices.changed(lambda values: np.asarray(values - constant)) if name == "add" else indices
    return name, Call([source, Source.fixed(constant)], {})
