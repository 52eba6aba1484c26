"""Gradients, vmap and sharding: each turns a program into one whose node holds it as `body`."""

from collections.abc import Sequence
from typing import Any

from opgauge.program import Constant, Parameter, Program, Type, single
from opgauge.program.model import Typed
from opgauge.table.record import Mode
from opgauge.table.structured import Derivative, Transform

# How many devices a sharded form takes.
DEVICES = 2


def _derivative(mode: Mode) -> Derivative:
    def type_rule(*operands: Typed, body: Program, operand: int) -> list[Typed]:
        varied, (output,) = body.parameters[operand], body.output_types
        tangent, result = (output, varied) if mode == "reverse" else (varied, output)
        if (operands[-1].shape, operands[-1].dtype) != (tangent.shape, tangent.dtype):
            raise ValueError(f"the tangent must be {tangent}")
        return [result]

    def formula(m: Any, *operands: Any, body: Any, operand: int) -> Any:
        return m.derivative(mode, body, operands, operand)

    return Derivative(
        mode, formula, body_rule=lambda *operands, **_: operands[:-1], type_rule=type_rule, mode=mode
    )


def _mapped(m: Any, *operands: Any, body: Any, axes: Sequence[int | None]) -> Any:
    count = next(x.shape[axis] for x, axis in zip(operands, axes, strict=True) if axis is not None)
    results = [
        body(*(x if axis is None else m.take(x, at, axis) for x, axis in zip(operands, axes, strict=True)))
        for at in range(count)
    ]
    return [m.stack(pieces) for pieces in zip(*results, strict=True)]


def _unmapped(*operands: Typed, body: Program, axes: Sequence[int | None]) -> list[Type]:
    pairs = zip(operands, axes, strict=True)
    return [Type(tuple(size for at, size in enumerate(x.shape) if at != axis), x.dtype) for x, axis in pairs]


def _mapped_types(*operands: Typed, body: Program, axes: Sequence[int | None]) -> list[Type]:
    (count,) = {x.shape[axis] for x, axis in zip(operands, axes, strict=True) if axis is not None}
    return [Type((count, *each.shape), each.dtype) for each in body.output_types]


def _sharded_types(*operands: Typed, body: Program, axes: Sequence[int | None]) -> list[Type]:
    if any(axis is not None and x.shape[axis] % DEVICES for x, axis in zip(operands, axes, strict=True)):
        raise ValueError(f"a sharded axis must divide among {DEVICES} devices")
    return body.output_types


DERIVATIVES = {mode: _derivative(mode) for mode in ("reverse", "forward")}
VMAP = Transform("vmap", _mapped, several=True, body_rule=_unmapped, type_rule=_mapped_types)
SHARDED = Transform(
    "sharded",
    lambda m, *operands, body, axes: body(*operands),
    several=True,
    body_rule=lambda *operands, **_: operands,
    type_rule=_sharded_types,
    devices=DEVICES,
)
OPS = (*DERIVATIVES.values(), VMAP, SHARDED)


def as_body(program: Program) -> Program:
    """The program with a parameter in place of each constant."""
    steps = (Parameter(s.shape, s.dtype) if isinstance(s, Constant) else s for s in program.steps)
    return Program(tuple(steps), program.outputs)


def differentiated(program: Program, mode: Mode, operand: int) -> Program:
    """Takes one more operand, the tangent."""
    like = program.output_types[0] if mode == "reverse" else program.operands[operand]
    operands = [*program.operands, Parameter(like.shape, like.dtype)]
    return single(DERIVATIVES[mode], operands, {"body": as_body(program), "operand": operand})


def mapped(program: Program, axes: Sequence[int | None], count: int) -> Program:
    """Each operand that has an axis here gains it. The outputs gain a first axis."""
    operands = [
        each if axis is None else Parameter((*each.shape[:axis], count, *each.shape[axis:]), each.dtype)
        for each, axis in zip(program.operands, axes, strict=True)
    ]
    return single(VMAP, operands, {"body": as_body(program), "axes": tuple(axes)})


def sharded(program: Program, axes: Sequence[int | None]) -> Program:
    """Each operand that has an axis here is split along it, as is each output of the first's shape."""
    return single(SHARDED, program.operands, {"body": as_body(program), "axes": tuple(axes)})
