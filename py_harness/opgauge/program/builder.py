"""Builds a program step by step."""

from collections.abc import Mapping, Sequence
from typing import Any

from opgauge.program.model import Constant, Node, Operator, Parameter, Program, Type, Typed


class Builder:
    """Each method gives the numbers of the values that it adds."""

    def __init__(self) -> None:
        self.steps: list[Parameter | Constant | Node] = []
        self.types: list[Typed] = []

    def operand(self, operand: Parameter | Constant) -> int:
        self.steps.append(operand)
        self.types.append(operand)
        return len(self.types) - 1

    def node(
        self,
        op: Operator,
        operands: Sequence[int],
        attributes: Mapping[str, Any] | None = None,
        types: Sequence[Type] | None = None,
    ) -> list[int]:
        """`types` is for results whose types are known already, or that an invalid call does not have."""
        attributes = attributes or {}
        if types is None:
            types = op.types([self.types[operand] for operand in operands], attributes)
        self.steps.append(Node(op, tuple(operands), attributes, tuple(types)))
        self.types += types
        return list(range(len(self.types) - len(types), len(self.types)))

    def inline(self, program: Program, operands: Sequence[int]) -> list[int]:
        return program.evaluate(
            operands, lambda node, values: self.node(node.op, values, node.attributes, node.types)
        )

    def program(self, outputs: Sequence[int]) -> Program:
        return Program(tuple(self.steps), tuple(outputs))


def single(
    op: Operator,
    operands: Sequence[Parameter | Constant],
    attributes: Mapping[str, Any] | None = None,
    types: Sequence[Type] | None = None,
) -> Program:
    """A program of one node, with all of its results."""
    builder = Builder()
    return builder.program(builder.node(op, list(map(builder.operand, operands)), attributes, types))
