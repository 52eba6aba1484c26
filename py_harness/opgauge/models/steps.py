"""A StableHLO module as plain steps, with every call inlined."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from opgauge.dtypes import DType
from opgauge.program import Shape, Type

# A token is the empty tuple.
type ValueType = Type | tuple[ValueType, ...]

_COPYING = ("broadcast_in_dim", "concatenate", "convert", "reshape", "select", "slice", "transpose")


def leaves(nested: Any) -> list[Any]:
    """The arrays of some values in order, or their types."""
    if isinstance(nested, tuple | list):
        return [leaf for each in nested for leaf in leaves(each)]
    return [nested]


def nested_like(types: Sequence[ValueType], arrays: Iterator[Any]) -> list[Any]:
    return [tuple(nested_like(each, arrays)) if isinstance(each, tuple) else next(arrays) for each in types]


@dataclass(frozen=True, eq=False)
class Value:
    type: ValueType
    mlir_type: Any

    @property
    def size(self) -> int:
        return sum(math.prod(leaf.shape) for leaf in leaves(self.type))


def types_of(values: Sequence[Value]) -> list[Type]:
    return leaves([value.type for value in values])


@dataclass(frozen=True, eq=False)
class Step:
    # As StableHLO names it, without the prefix. A composite or a custom call may stand for another op.
    name: str
    meaning: str
    operands: Sequence[Value]
    # What its regions take from around them.
    captured: Sequence[Value]
    results: Sequence[Value]
    attributes: Mapping[str, Any]
    regions: Sequence["Block"]
    # The op itself, its operands and what it captures, and the calls that lead to it, innermost first.
    mlir: Any = field(repr=False)
    mlir_inputs: Sequence[Any] = field(repr=False)
    mlir_calls: Sequence[Any] = field(repr=False)

    @cached_property
    def inputs(self) -> list[Value]:
        return [*self.operands, *self.captured]

    @cached_property
    def types(self) -> list[Type]:
        return types_of(self.results)

    @property
    def shape(self) -> Shape:
        return self.types[0].shape

    @cached_property
    def dtype(self) -> DType:
        """The one that it computes in: that of the operand which is neither a condition nor an index."""
        operands = types_of(self.operands[1:] if self.meaning == "select" else self.operands)
        return (operands or self.types)[0].dtype

    @property
    def label(self) -> str:
        target = self.attributes.get("call_target_name") or self.attributes.get("name")
        return f"{self.name} {target}" if target else self.name


@dataclass(frozen=True, eq=False)
class Block:
    parameters: Sequence[Value]
    steps: Sequence[Step]
    outputs: Sequence[Value]

    @cached_property
    def spent(self) -> list[list[Value]]:
        """For each step, the values that nothing needs after it."""
        last = {value: at for at, step in enumerate(self.steps) for value in (*step.inputs, *step.results)}
        spent: list[list[Value]] = [[] for _ in self.steps]
        for value in last.keys() - set(self.outputs):
            spent[last[value]].append(value)
        return spent

    @cached_property
    def makers(self) -> dict[Value, Step]:
        return {value: step for step in self.steps for value in step.results}

    @cached_property
    def shared(self) -> set[Value]:
        """Results that several ops use, and their copies. A compiler may compute one anew for each use."""
        uses = Counter([*self.outputs, *(value for step in self.steps for value in step.inputs)])
        shared: set[Value] = set()
        for step in self.steps:
            is_copy = step.meaning in _COPYING and not shared.isdisjoint(step.inputs)
            if step.meaning != "constant":
                shared.update(value for value in step.results if is_copy or uses[value] > 1)
        return shared

    def leading_to(self, values: Sequence[Value]) -> list[Step]:
        needed, steps = set(values), []
        for step in reversed(self.steps):
            if not needed.isdisjoint(step.results):
                needed.update(step.inputs)
                steps.append(step)
        return steps[::-1]


def piece_of(steps: Sequence[Step], also_wanted: Sequence[Value] = ()) -> Block:
    """The steps alone. It takes what they need from elsewhere, and gives what none of them uses."""
    made = dict.fromkeys(value for step in steps for value in step.results)
    used = dict.fromkeys(value for step in steps for value in step.inputs)
    outputs = [value for value in made if value not in used or value in also_wanted]
    return Block([value for value in used if value not in made], steps, outputs)
