"""Whether each step of a program has a slope where it is taken.

Differences of a whole program can be smooth where a step is not: `sqrt(relu(x))` is flat below zero. The
chain rule may then soundly give another number, or NaN.
"""

from collections.abc import Sequence

import numpy as np

from opgauge.numerics.fast import FastMath
from opgauge.oracle.bounded import Bounded
from opgauge.table.record import Attributes, Elementwise, Op
from opgauge.table.structured import Structured

# Where these are flat, a test of their slopes would take them for bent.
_POLYNOMIALS = ("multiply", "square")
_DIRECTIONS = 3
# A move is about this many times an operand's bound, so that a kink inside the bound is near the middle.
_REACH, _LEAST_MOVE = 8, 2.0**-20
# The change of slope, as a share of the slope, that shows a kink; and what float64's own rounding may add.
_BEND, _NOISE = 2.0**-4, 2.0**-44
# Beyond this size, or its reciprocal, the chain rule's products may leave float32's range.
_LARGEST = 2.0**24


def is_smooth(
    op: Op, operands: Sequence[Bounded], attributes: Attributes, results: Sequence[Bounded]
) -> bool:
    """`results` are the op's own, on those operands."""
    if not all(map(_is_moderate, [*operands, *results[:1]])):
        return False
    m, rng = FastMath(op.dtype_for(operands)), np.random.default_rng(0)
    is_polynomial = op.name in _POLYNOMIALS or (isinstance(op, Structured) and op.structure == "multilinear")
    if is_polynomial or not m.dtype.is_inexact:
        return True
    here = results[0].value
    for _ in range(_DIRECTIONS):
        moves = [
            (_REACH * x.radius + _LEAST_MOVE * np.maximum(np.abs(x.value), _LEAST_MOVE))
            * rng.uniform(1, 2, x.shape)
            * rng.choice([-1, 1], x.shape)
            if x.dtype.is_inexact
            else 0
            for x in operands
        ]
        with np.errstate(all="ignore"):
            above, below = (
                op.values(
                    m, [x.value + sign * by for x, by in zip(operands, moves, strict=True)], attributes
                )[0]
                for sign in (1, -1)
            )
            bend, rise = np.abs(above - 2.0 * here + below), np.abs(1.0 * above - below)
        # Where many operands meet in one result, their moves may cancel there by chance.
        rise = rise if isinstance(op, Elementwise) else rise.max()
        if not (bend <= _BEND * rise + _NOISE * np.abs(here)).all():
            return False
    return True


def _is_moderate(x: Bounded) -> bool:
    size = np.abs(x.value[x.value != 0])
    return not x.unknown.any() and bool(((size >= 1 / _LARGEST) & (size <= _LARGEST)).all())
