"""The ways to make the program inside a gradient, a vmap, a sharding or a loop simpler."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from opgauge.dtypes import Array
from opgauge.oracle.results import right_results
from opgauge.program import Builder, Constant, Node, Parameter, Program, single
from opgauge.shrink.editing import on_operands, operand_numbers, pruned, results_of
from opgauge.shrink.example import Example, Witness
from opgauge.table.record import Attributes
from opgauge.table.structured import Derivative
from opgauge.table.transforms import VMAP


def simpler_bodies(witness: Witness) -> Iterator[Callable[[], Example]]:
    """Takes a transform off its body, or makes the body shorter."""
    example = witness.example
    for node in reversed(list(example.program.all_nodes())):
        if node.op.is_transform and example.program.nodes == [node]:
            yield partial(_body_alone, example, node)
            yield from _shorter_inside(example, node)
        for name, body in node.bodies.items():
            for value, inner in results_of(body):
                for operand in (each for each in inner.operands if body.types[each] == body.types[value]):
                    edit = partial(_with_attribute, node, name, _stepping_over(body, value, operand))
                    yield partial(on_operands, example, example.operands, edit)


def _body_alone(example: Example, node: Node) -> Example:
    """Inside the transform a constant is a parameter. It becomes a constant again."""
    body, pairs = node.attributes["body"], list(zip(example.program.operands, example.operands, strict=True))
    axes = node.attributes.get("axes", [None] * len(node.operands))
    builder, operands, arguments = Builder(), [], []
    for number, due, axis in zip(node.operands, body.parameters, axes, strict=False):
        operand, value = pairs[number]
        value = np.asarray(value if value.shape == due.shape else np.take(value, 0, axis))
        operands.append(builder.operand(Constant(value) if isinstance(operand, Constant) else due))
        arguments += [] if isinstance(operand, Constant) else [value]
    program = builder.program(builder.inline(body, operands))
    return pruned(Example(program, arguments), program.outputs)


def _shorter_inside(example: Example, node: Node) -> Iterator[Callable[[], Example]]:
    """The transform of a body that ends at an earlier value, or starts from a later one."""
    body = node.attributes["body"]
    values = [value for value, _ in results_of(body)]
    for value in values:
        yield partial(_around_part, example, node, value, None)
    for value in reversed(values) if len(body.outputs) == 1 else ():
        if value not in body.outputs:
            yield partial(_around_part, example, node, body.outputs[0], value)


def _around_part(example: Example, node: Node, end: int, start: int | None) -> Example:
    body, is_derivative = node.attributes["body"], isinstance(node.op, Derivative)
    numbers = operand_numbers(body)
    # By the body's numbers: each operand from outside, its values, and its axis.
    axes = node.attributes.get("axes", [None] * len(numbers))
    outside = {
        number: (example.program.operands[at], example.operands[at], axis)
        for number, at, axis in zip(numbers, node.operands, axes, strict=False)
    }
    if start is not None:
        values = _value_inside(example, node, start)
        outside[start] = Parameter.like(values), values, 0 if node.op is VMAP else None
    # An array stands in for each of the body's parameters, so that those which are left can be told apart.
    marks = {number: np.empty(body.types[number].shape, body.types[number].dtype.numpy) for number in outside}
    given = {} if start is None else {start: marks[start]}
    part = pruned(Example(body, [marks[number] for number in numbers]), [end], given=given)
    kept = [next(number for number in marks if marks[number] is mark) for mark in part.arguments]
    operands, arrays, kept_axes = map(list, zip(*(outside[number] for number in kept), strict=True))
    attributes: dict[str, Any] = {"body": part.program}
    if is_derivative:
        varied = numbers[node.attributes["operand"]]
        attributes["operand"] = kept.index(varied if varied in kept else start or -1)
        arrays.append(_tangent(example, node, part.program, attributes["operand"]))
        operands.append(Parameter.like(arrays[-1]))
    else:
        attributes["axes"] = tuple(kept_axes)
    arguments = [x for operand, x in zip(operands, arrays, strict=True) if isinstance(operand, Parameter)]
    return Example(single(node.op, operands, attributes), arguments)


def _value_inside(example: Example, node: Node, value: int) -> Array:
    """What a value of the body is. Under vmap, with the batch as its first axis."""
    operands: Sequence[Array] = [example.operands[at] for at in node.operands]
    program = replace(node.attributes["body"], outputs=(value,))
    if node.op is VMAP:
        program = single(VMAP, list(map(Parameter.like, operands)), {**node.attributes, "body": program})
    (right,) = right_results(program, [operand[None] for operand in operands[: len(program.operands)]])
    return right[0, ...]


def _tangent(example: Example, node: Node, body: Program, operand: int) -> Array:
    assert isinstance(node.op, Derivative)
    like = body.output_types[0] if node.op.mode == "reverse" else body.parameters[operand]
    if like.dtype.kind != "float":
        raise ValueError("there is no gradient")
    before = example.operands[node.operands[-1]]
    is_alike = (before.shape, before.dtype) == (like.shape, like.dtype.numpy)
    return before if is_alike else np.ones(like.shape, like.dtype.numpy)


def _stepping_over(body: Program, value: int, operand: int) -> Program:
    """A body keeps all its parameters."""
    builder = Builder()
    definitions = dict(results_of(body))
    numbers = dict(zip(operand_numbers(body), map(builder.operand, body.operands), strict=True))

    def number(of: int) -> int:
        of = operand if of == value else of
        if of not in numbers:
            node = definitions[of]
            results = builder.node(node.op, list(map(number, node.operands)), node.attributes, node.types)
            numbers.update(
                zip((at for at, each in definitions.items() if each is node), results, strict=True)
            )
        return numbers[of]

    return builder.program(list(map(number, body.outputs)))


def _with_attribute(target: Node, name: str, value: Any, node: Node) -> Attributes:
    return {**node.attributes, name: value} if node is target else node.attributes
