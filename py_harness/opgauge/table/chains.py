"""Two ops in a row, of the kinds that compilers rewrite.

A chain is held only to what is true whether its steps are rounded one by one or fused.
"""

import inspect
import math
from functools import reduce
from operator import and_, or_
from typing import Any

from opgauge.dtypes import FLOAT64, WIDE_FLOATS, Array
from opgauge.numerics.rounding import FLUSH_ERROR, FLUSH_ZONE
from opgauge.program import Builder
from opgauge.table import arithmetic, transcendental
from opgauge.table.record import Elementwise, Formula, always

_STEPS = {op.name: op for op in (*arithmetic.OPS, *transcendental.OPS)}


def _stepwise(m: Any, steps: Formula, operands: tuple[Array, ...], direction: int) -> Any:
    """The chain with each inner result at the far (1) or near (-1) end of what its own op may give.

    In direction 0, an inner result that may be 1 is 1, where some ops have a rule of their own.
    """
    applied = []

    def call(name: str, *arguments: Any) -> Any:
        step = _STEPS[name]
        exact = step.formula(m, *arguments)
        slack = step.budget.ulps(m.dtype) * m.dtype.eps
        value = exact * (1 + direction * slack)
        if direction == 0:
            value = m.where(m.abs(exact - 1) <= slack, 1, value)
        flushed = m.copysign(m.maximum(m.abs(value) + direction * FLUSH_ERROR * m.dtype.tiny, 0), value)
        value = m.where((m.abs(exact) < FLUSH_ZONE * m.dtype.tiny) & (exact != 0), flushed, value)
        applied.append(exact)
        return m.where(m.abs(value) > m.dtype.max, value * math.inf, value)

    steps(call, *operands)
    return applied[-1]


def _leaves_float64(m: Any, steps: Formula, operands: tuple[Array, ...]) -> Any:
    """Where an inner exponential is out of float64's range, so that the screen cannot fuse the steps."""
    left = []

    def call(name: str, *arguments: Any) -> Any:
        value = _STEPS[name].formula(m, *arguments)
        ordinary = reduce(and_, (m.isfinite(argument) & (argument != 0) for argument in arguments))
        outside = (m.abs(value) > FLOAT64.max) | (m.abs(value) < FLOAT64.tiny)
        left.append(ordinary & outside & (name in ("exp", "power")))
        return value

    steps(call, *operands)
    return reduce(or_, left[:-1], False)


def _chain(name: str, steps: Formula, last: str) -> Elementwise:
    budget = _STEPS[last].budget
    # A rewrite may end in another op than the chain does, so nothing is demanded to the last bit.
    budget = budget if budget.ulps(FLOAT64) > 0.5 else _STEPS["exp"].budget

    def fused(m: Any, *operands: Array) -> Any:
        return steps(lambda step, *arguments: _STEPS[step].formula(m, *arguments), *operands)

    def scale(m: Any, result: Array, *operands: Array) -> Any:
        far, near = (_stepwise(m, steps, operands, direction) for direction in (1, -1))
        spread = m.maximum(m.abs(far - result), m.abs(near - result))
        # Twice over, since an ULP may be half of eps times the magnitude.
        return m.where(spread == 0, 0, 2 * (m.abs(result) + spread / (budget.ulps(m.dtype) * m.dtype.eps)))

    def free(m: Any, *operands: Array) -> Any:
        def kind(values: Any) -> Any:
            return m.where(m.isnan(values), 2, m.where(m.abs(values) > m.dtype.max, 2 * (values > 0) - 1, 0))

        due = kind(fused(m, *operands))
        far, snapped, near = (kind(_stepwise(m, steps, operands, direction)) for direction in (1, 0, -1))
        return (far != due) | (snapped != due) | (near != due) | _leaves_float64(m, steps, operands)

    def body(builder: Builder, *operands: int) -> list[int]:
        return [steps(lambda step, *values: builder.node(_STEPS[step], values)[0], *operands)]

    fused.__signature__ = inspect.signature(steps)  # type: ignore[attr-defined]
    return Elementwise(
        name,
        fused,
        WIDE_FLOATS,
        budget,
        body=body,
        scale=scale,
        free=free,
        free_sign=always,
        landmarks=(-1, 1),
    )


# fmt: off
OPS = (
    _chain("log_of_power", lambda call, x, y: call("log", call("power", x, y)), "log"),
    _chain("log_of_exp", lambda call, x: call("log", call("exp", x)), "log"),
    _chain("log_of_sqrt", lambda call, x: call("log", call("sqrt", x)), "log"),
    _chain("exp_of_log", lambda call, x: call("exp", call("log", x)), "exp"),
    _chain("sqrt_of_square", lambda call, x: call("sqrt", call("square", x)), "sqrt"),
    _chain("square_of_sqrt", lambda call, x: call("square", call("sqrt", x)), "square"),
    _chain("reciprocal_of_sqrt", lambda call, x: call("reciprocal", call("sqrt", x)), "reciprocal"),
    _chain("exp_times_exp", lambda call, x, y: call("multiply", call("exp", x), call("exp", y)), "multiply"),
    _chain("power_of_exp", lambda call, x, y: call("power", call("exp", x), y), "power"),
    _chain("divide_by_exp", lambda call, x, y: call("divide", x, call("exp", y)), "divide"),
    _chain("divide_by_sqrt", lambda call, x, y: call("divide", x, call("sqrt", y)), "divide"),
    _chain("divide_by_self", lambda call, x: call("divide", x, x), "divide"),
    _chain("subtract_self", lambda call, x: call("subtract", x, x), "subtract"),
)
# fmt: on
