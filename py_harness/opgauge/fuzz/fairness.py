"""Which operands an op may be given inside a program: those for which the table says what is right."""

from collections.abc import Mapping, Sequence

import numpy as np

from opgauge.numerics.rounding import is_subnormal
from opgauge.oracle.bounded import Bounded
from opgauge.oracle.carrying import Carrier
from opgauge.program import Node
from opgauge.shrink import Example
from opgauge.table.record import Elementwise, Limit, Op
from opgauge.table.structured import HigherOrder


class Unfair(ValueError):
    """An engine could refuse these operands, hang on them, or soundly give anything."""


class FairCarrier(Carrier):
    """The oracle, which here raises Unfair at the first op that gets such operands."""

    def apply(self, node: Node, operands: Sequence[Bounded]) -> list[Bounded]:
        op = self.record(node)
        if isinstance(op, Elementwise):
            is_fair = _is_within_limits(op, operands)
        else:
            is_fair = _has_known_indices(operands) and _knows_specials(op, operands)
        if not is_fair:
            raise Unfair(op.name)
        return super().apply(node, operands)


def require_fair(example: Example, meanings: Mapping[str, str]) -> None:
    FairCarrier(meanings).run(example.program, list(map(Bounded.exactly, example.operands)))


def _is_within_limits(op: Elementwise, operands: Sequence[Bounded]) -> bool:
    dtype = op.dtype_for(operands)
    for at, operand in enumerate(operands):
        may_be_open = at in op.left_open and dtype.is_integer
        if may_be_open and (operand.unknown | op.is_left_open(dtype, at, operand.value)).any():
            return False
        limit = op.limits.get(at) or op.gradient_limits.get(at)
        if limit and not _is_within(limit, operand):
            return False
    return True


def _is_within(limit: Limit, operand: Bounded) -> bool:
    x, radius = operand.value, operand.radius
    with np.errstate(invalid="ignore"):
        is_inside = (x - radius >= limit.low) & (x + radius <= limit.high)
    return bool((is_inside & ((radius == 0) & (np.floor(x) == x) if limit.whole else True)).all())


def _has_known_indices(operands: Sequence[Bounded]) -> bool:
    return not any(each.unknown.any() for each in operands if not each.dtype.is_inexact)


def _knows_specials(op: Op, operands: Sequence[Bounded]) -> bool:
    """What an FFT makes of an infinity hangs on its algorithm. A record lists the specials that it pins."""
    floats = [each for each in operands if each.dtype.is_inexact]
    if isinstance(op, HigherOrder):
        return True
    # An engine that flushes may compare a subnormal as zero, and still move it.
    if any(is_subnormal(each.value, each.dtype).any() for each in floats):
        return False
    if "specials" in op.families:
        return True
    # These families put their special value into the first operand alone.
    first, others = (floats[:1], floats[1:]) if "one_nan" in op.families else ([], floats)
    if any(each.unknown.any() or not np.isfinite(each.value).all() for each in others):
        return False
    return "one_infinity" in op.families or not any(np.isinf(each.value).any() for each in first)
