"""The derivative of an op, as a record of its own whose last operand is the tangent."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from opgauge.dtypes import COMPLEX, WIDE_FLOATS, Array
from opgauge.table.budgets import gradient_of
from opgauge.table.record import Elementwise, Formula, Lanewise, Mode, Op, always, same

# An 8-bit float has no digit left after the roundings of a derivative's formula.
GRADIENT_DTYPES = (*WIDE_FLOATS, *COMPLEX)
_LARGEST_NUDGE = 2.0**-30
# The ULPs by which rounding may move each operand on its way through a derivative's formula.
_OPERAND_ULPS = 2


@lru_cache(64)
def derivative_of(op: Op, mode: Mode, operand: int) -> Op:
    slope = op.derivatives[operand]
    assert slope is not None
    build = _of_reduction if isinstance(op, Lanewise) else _of_elementwise
    fields: dict[str, Any] = {
        "native": False,
        "whole": False,
        "meanings": {},
        "may_overflow": None,
        "free_sign": always,
        "budget": gradient_of(op.budget),
    }
    return replace(op, result=same if mode == "reverse" else op.result, **fields, **build(op, mode, slope))


def _of_elementwise(op: Any, mode: Mode, slope: Formula) -> dict[str, Any]:
    assert isinstance(op, Elementwise)

    def formula(m: Any, *operands: Array) -> Any:
        value = slope(m, *operands[:-1]) * operands[-1]
        return m.real(value) if mode == "forward" and not op.result(m.dtype).is_complex else value

    def free(m: Any, *operands: Array) -> Any:
        inputs = operands[:-1]
        exists = (m.abs(op.formula(m, *inputs)) <= m.dtype.max) & m.isfinite(slope(m, *inputs))
        return ~exists | (op.free(m, *inputs) if op.free else False)

    def scale(m: Any, result: Array, *operands: Array) -> Any:
        """Allows for the derivative's own conditioning, as no formula can for a periodic function's."""
        inputs = list(operands[:-1])
        here = slope(m, *inputs)
        moved = 0 * m.abs(here)
        for position in range(0 if op.periodic else len(inputs)):
            nudge = min(_LARGEST_NUDGE, m.dtype.eps)
            nudged = [*inputs[:position], inputs[position] * (1 - nudge), *inputs[position + 1 :]]
            change = m.abs(slope(m, *nudged) - here) / nudge
            moved = moved + m.where(m.isfinite(change), change, 0)
        own = op.slope_scale(m, here, *inputs) if op.slope_scale else 0
        return m.abs(here) + own + moved * (_OPERAND_ULPS / gradient_of(op.budget).ulps(m.dtype))

    return {"formula": formula, "free": free, "scale": scale}


def _of_reduction(op: Op, mode: Mode, slopes: Formula) -> dict[str, Any]:
    def formula(m: Any, x: Array, tangent: Array) -> Any:
        return slopes(m, x) * tangent[:, None] if mode == "reverse" else (slopes(m, x) * tangent).sum(-1)

    def free(m: Any, x: Array, tangent: Array) -> Any:
        return ~(m.isfinite(x) & m.isfinite(slopes(m, x))).all(-1)

    def scale(m: Any, result: Array, x: Array, tangent: Array) -> Any:
        sizes = m.abs(slopes(m, x))
        # A slope that is an exponential moves by as many ULPs as its logarithm is large.
        sizes = sizes * (1 + m.where(sizes == 0, 0, m.abs(m.log(sizes))) / 8)
        return sizes if mode == "reverse" else sizes.sum(-1)

    return {"formula": formula, "free": free, "scale": scale}
