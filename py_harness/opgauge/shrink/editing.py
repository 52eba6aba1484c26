"""Edits to an example that keep it valid. Each raises ValueError where it cannot."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from opgauge.dtypes import Array
from opgauge.program import Builder, Constant, Node, Parameter, Program
from opgauge.shrink.example import Example
from opgauge.table.record import Attributes
from opgauge.table.structured import HigherOrder

type Edit = Callable[[Node], Attributes]


def _unchanged(node: Node) -> Attributes:
    return node.attributes


def results_of(program: Program) -> Iterator[tuple[int, Node]]:
    """Each value that a node gives, with that node."""
    value = 0
    for step in program.steps:
        count = len(step.types) if isinstance(step, Node) else 1
        if isinstance(step, Node):
            yield from ((value + at, step) for at in range(count))
        value += count


def operand_numbers(program: Program) -> list[int]:
    """The value that each operand is."""
    return sorted(set(range(len(program.types))) - {value for value, _ in results_of(program)})


def retyped(program: Program, operands: Sequence[Parameter | Constant], edit: Edit = _unchanged) -> Program:
    """The program on other operands, with each node's attributes as `edit` gives them."""
    builder = Builder()

    def apply(node: Node, values: list[int]) -> list[int]:
        attributes = dict(edit(node))
        if isinstance(node.op, HigherOrder):
            parameters = node.op.body_parameters([builder.types[value] for value in values], attributes)
            attributes |= {name: retyped(attributes[name], parameters, edit) for name in node.bodies}
        results = builder.node(node.op, values, attributes)
        if len(results) != len(node.types):
            raise ValueError("the op has another number of results")
        return results

    return builder.program(program.evaluate(list(map(builder.operand, operands)), apply))


def on_operands(example: Example, values: Sequence[Array], edit: Edit = _unchanged) -> Example:
    """With other values for all operands, the constants too."""
    values = [np.array(value, order="C") for value in values]
    pairs = list(zip(example.program.operands, values, strict=True))
    operands = [
        replace(old, value=new) if isinstance(old, Constant) else Parameter.like(new) for old, new in pairs
    ]
    arguments = [new for old, new in pairs if isinstance(old, Parameter)]
    return Example(retyped(example.program, operands, edit), arguments, example.expects)


def pruned(
    example: Example,
    outputs: Sequence[int],
    aliases: Mapping[int, int] | None = None,
    given: Mapping[int, Array] | None = None,
) -> Example:
    """Only what these values need. One in `aliases` becomes another, and one in `given` a parameter."""
    program, builder = example.program, Builder()
    definitions: list[tuple[Parameter | Constant | Node, int]] = []
    for step in program.steps:
        definitions += [(step, at) for at in range(len(step.types) if isinstance(step, Node) else 1)]
    known = dict(
        zip(
            (at for at, (step, _) in enumerate(definitions) if isinstance(step, Parameter)),
            example.arguments,
            strict=True,
        )
    )
    known |= given or {}
    # In the order of their first use, so that one op alone takes its operands as the table's calls do.
    needed: dict[int, None] = {}

    def resolved(value: int) -> int:
        return resolved(aliases[value]) if aliases and value in aliases else value

    def need(value: int) -> None:
        step = definitions[value][0]
        if value not in needed and value not in known and isinstance(step, Node):
            for operand in step.operands:
                need(resolved(operand))
        needed[value] = None

    for output in outputs:
        need(resolved(output))
    numbers, arguments = {}, []
    for value in needed:
        step = definitions[value][0]
        if value in known:
            numbers[value] = builder.operand(Parameter.like(known[value]))
            arguments.append(known[value])
        elif isinstance(step, Constant):
            numbers[value] = builder.operand(step)
    for value in sorted(needed):
        step, at = definitions[value]
        if value not in numbers and isinstance(step, Node):
            results = builder.node(
                step.op, [numbers[resolved(each)] for each in step.operands], step.attributes, step.types
            )
            numbers = dict(enumerate(results, value - at)) | numbers
    shorter = builder.program([numbers[resolved(output)] for output in outputs])
    if min(shorter.outputs) < len(shorter.operands):
        raise ValueError("an output is no op's result")
    return Example(shorter, arguments, example.expects)
