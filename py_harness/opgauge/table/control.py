"""Loops and branches. Their bodies add and multiply, so whole numbers show any trip too many or too few."""

from collections.abc import Callable
from functools import partial
from typing import Any

from opgauge.dtypes import BFLOAT16, BOOL, COMPLEX64, FLOAT32, FLOAT64, INT32, INT64
from opgauge.program import Builder, Parameter, Program, Shape, Type
from opgauge.program.model import Typed
from opgauge.table import arithmetic, movement, representation
from opgauge.table.budgets import EXACT
from opgauge.table.layout import Draw, Indices, Layout, Samples
from opgauge.table.structured import HigherOrder

_STEPS = {op.name: op for family in (arithmetic, movement, representation) for op in family.OPS}
_COUNTER = Type((), INT32)
# The range of each of start, stop and step, both ends included.
_BOUNDS = {
    "run_time_bounds": ((-2, 2), (3, 9), (1, 4)),
    "constant_bounds": ((-2, 2), (3, 9), (1, 4)),
    "no_trip": ((3, 5), (0, 3), (1, 2)),
    "one_trip": ((0, 0), (1, 3), (3, 5)),
}
_MOST_TRIPS = 10_000


def _body(steps: Callable[..., int], *parameters: Typed) -> Program:
    """`steps` takes a function that applies an op by name, and the parameters."""
    builder = Builder()

    def apply(name: str, *operands: int, **attributes: Any) -> int:
        return builder.node(_STEPS[name], operands, attributes)[0]

    return builder.program(
        [steps(apply, *(builder.operand(Parameter(each.shape, each.dtype)) for each in parameters))]
    )


def _mixing(d: Draw, of: Type) -> Callable[..., int]:
    """A step from two values to one, in which their order and their places matter."""
    name, axis = d.one_of("add", "subtract"), d.axis(of.shape)
    if d.coin():
        return lambda apply, x, y: apply(name, y, apply("flip", x, axis=axis))
    return lambda apply, x, y: apply(name, apply("negative", x), y)


def _while_loop(m: Any, carry: Any, other: Any, start: Any, stop: Any, step: Any, *, body: Any) -> Any:
    if (
        m.scalar(step) < 1
        or len(counts := range(m.scalar(start), m.scalar(stop), m.scalar(step))) > _MOST_TRIPS
    ):
        raise ValueError(f"a loop counts upwards, for {_MOST_TRIPS:,} trips at most")
    for count in counts:
        (carry,) = body(carry, other, m.integer(count))
    return carry


def _draw_while_loop(d: Draw, shape: Shape) -> Layout:
    of = Type(shape, d.dtype)
    mix = _mixing(d, of)

    def steps(apply: Any, carry: int, other: int, count: int) -> int:
        return mix(apply, carry, apply("multiply", other, apply("astype", count, dtype=d.dtype)))

    bounds = [Indices((), low, high + 1) for low, high in _BOUNDS[d.variant]]
    constants = (
        (2, 3, 4) if d.variant == "constant_bounds" or (d.variant != "run_time_bounds" and d.coin()) else ()
    )
    return Layout([shape, shape, *bounds], {"body": _body(steps, of, of, _COUNTER)}, constants=constants)


def _branches(d: Draw, of: Type, *names: str) -> dict[str, Program]:
    steps = [
        _mixing(d, of),
        lambda apply, x, y: apply("multiply", x, y),
        lambda apply, x, y: apply("negative", y),
    ]
    return {name: _body(each, of, of) for name, each in zip(names, steps, strict=False)}


def _cond(m: Any, x: Any, y: Any, which: Any, *, if_true: Any, if_false: Any) -> Any:
    return (if_true if m.scalar(which) else if_false)(x, y)[0]


def _draw_cond(d: Draw, shape: Shape) -> Layout:
    branches = _branches(d, Type(shape, d.dtype), "if_true", "if_false")
    return Layout(
        [shape, shape, Indices((), 0, 2, BOOL)], branches, constants=[2] * (d.variant == "constant")
    )


def _switch(m: Any, x: Any, y: Any, which: Any, *, first: Any, second: Any, last: Any) -> Any:
    """An index past the end takes the last branch."""
    if m.scalar(which) < 0:
        raise ValueError("frameworks differ on a negative index")
    return (first, second, last)[min(m.scalar(which), 2)](x, y)[0]


def _draw_switch(d: Draw, shape: Shape) -> Layout:
    branches = _branches(d, Type(shape, d.dtype), "first", "second", "last")
    return Layout([shape, shape, Indices((), 0, 5)], branches, constants=[2] * (d.variant == "constant"))


def _scan(m: Any, xs: Any, carry: Any, *, body: Any, reverse: bool) -> Any:
    """Gives each step's carry, in the place of that step's element."""
    carries = []
    for at in range(xs.shape[0])[:: -1 if reverse else 1]:
        (carry,) = body(carry, m.take(xs, at))
        carries.append(carry)
    return m.stack(carries[:: -1 if reverse else 1]) if carries else xs


def _draw_scan(d: Draw, shape: Shape) -> Layout:
    shape = ({"no_trip": 0, "one_trip": 1}.get(d.variant, shape[0]), *shape[1:])
    of = Type(shape[1:], d.dtype)
    return Layout(
        [shape, of.shape], {"body": _body(_mixing(d, of), of, of), "reverse": d.variant == "backwards"}
    )


def _draw_composite(d: Draw, shape: Shape) -> Layout:
    return Layout([shape, shape], _branches(d, Type(shape, d.dtype), "body"))


def _like_first(first: Typed, /, *others: Typed, **attributes: Any) -> list[Typed]:
    if any(
        isinstance(body, Program) and body.output_types[0].shape != body.parameters[0].shape
        for body in attributes.values()
    ):
        raise ValueError("a body must give a value like its first operand")
    return [first]


_control = partial(
    HigherOrder,
    dtypes=(INT32, INT64, BFLOAT16, FLOAT32, FLOAT64, COMPLEX64),
    budget=EXACT,
    whole=True,
    type_rule=_like_first,
    families=("whole", "whole", "whole", "unit"),
    differentiable=1,
)
_samples = partial(Samples, large_families=["whole"])
_branching = partial(_control, body_rule=lambda x, y, which, **bodies: [x, y])

# fmt: off
OPS = (
    # JAX has no reverse mode for a loop whose trips are not known.
    _control("while_loop", _while_loop, body_rule=lambda x, y, *bounds, body: [x, y, _COUNTER],
             modes=["forward"],
             samples=_samples(_draw_while_loop, variants=list(_BOUNDS))),
    _branching("cond", _cond,
               samples=_samples(_draw_cond, variants=("drawn", "constant")), differentiable=2),
    _branching("switch", _switch, samples=_samples(_draw_switch, variants=("drawn", "constant"))),
    # A backend that does not know a composite's name must run its body.
    _control("composite", lambda m, x, y, *, body: body(x, y)[0], body_rule=lambda x, y, body: [x, y],
             differentiable=0, samples=_samples(_draw_composite, longest=0, maps=False)),
    _control("scan", _scan, body_rule=lambda xs, carry, **attributes: [carry, Type(xs.shape[1:], xs.dtype)],
             samples=_samples(_draw_scan, ranks=(2, 3), longest=512, without_gradient=["no_trip"],
                              variants=("forwards", "backwards", "one_trip", "no_trip"))),
)
# fmt: on
