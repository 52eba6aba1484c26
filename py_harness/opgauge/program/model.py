"""A program: parameters, constants and nodes, and the values that it gives back."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Protocol

from opgauge.dtypes import Array, DType, dtype_of

type Shape = tuple[int, ...]
type Function = Callable[..., Any]
# What an engine may offer beyond plain calls. A form that needs a feature is made only where it is offered.
type Feature = Literal["gradients", "vmap", "devices", "jax_promotion", "any_shape"]


@dataclass(frozen=True)
class Type:
    shape: Shape
    dtype: DType

    def __str__(self) -> str:
        return f"{self.dtype}[{', '.join(map(str, self.shape))}]"


@dataclass(frozen=True)
class Parameter(Type):
    """An operand that arrives at run time."""

    @classmethod
    def like(cls, value: Array) -> "Parameter":
        return cls(value.shape, dtype_of(value))


@dataclass(frozen=True, eq=False)
class Constant:
    """An operand that the compiler sees. A `weak` one is passed as a Python scalar."""

    value: Array
    weak: bool = False

    @property
    def shape(self) -> Shape:
        return self.value.shape

    @property
    def dtype(self) -> DType:
        return dtype_of(self.value)


type Typed = Type | Constant


class Operator(Protocol):
    """What a program needs to know of an op's record."""

    @property
    def name(self) -> str: ...

    @property
    def several(self) -> bool:
        """Whether an engine's function for the op returns a sequence of results."""

    @property
    def is_transform(self) -> bool:
        """Whether it stands for its attribute `body` in another guise, as a gradient does."""

    @property
    def devices(self) -> int:
        """How many devices it takes."""

    @property
    def kernel(self) -> Function | None:
        """A user's own function for the op. It goes before any engine's."""

    def types(self, operands: Sequence[Typed], attributes: Mapping[str, Any]) -> Sequence[Type]:
        """Raises ValueError for an invalid call."""


@dataclass(frozen=True, eq=False)
class Node:
    """One application of an op. An attribute may be a program without constants, such as a loop's body."""

    op: Operator
    operands: tuple[int, ...]
    attributes: Mapping[str, Any]
    types: tuple[Type, ...]

    @property
    def bodies(self) -> dict[str, "Program"]:
        return {name: value for name, value in self.attributes.items() if isinstance(value, Program)}


@dataclass(frozen=True, eq=False)
class Program:
    """Values go by number, in the order of the steps: one for an operand, and one per result of a node."""

    steps: tuple[Parameter | Constant | Node, ...]
    outputs: tuple[int, ...]

    @cached_property
    def operands(self) -> list[Parameter | Constant]:
        return [step for step in self.steps if not isinstance(step, Node)]

    @cached_property
    def parameters(self) -> list[Parameter]:
        return [step for step in self.steps if isinstance(step, Parameter)]

    @cached_property
    def nodes(self) -> list[Node]:
        return [step for step in self.steps if isinstance(step, Node)]

    @cached_property
    def types(self) -> list[Type]:
        """Of each value."""
        return [
            Type(each.shape, each.dtype)
            for step in self.steps
            for each in (step.types if isinstance(step, Node) else [step])
        ]

    @property
    def output_types(self) -> list[Type]:
        return [self.types[output] for output in self.outputs]

    @property
    def last(self) -> Node:
        """The last node, looking through transforms. For a call of one op, that is the op's node."""
        node = self.nodes[-1]
        return node.attributes["body"].last if node.op.is_transform else node

    @property
    def op(self) -> Operator:
        return self.last.op

    def all_nodes(self) -> Iterator[Node]:
        """In order, with the nodes of a body before the node that holds it."""
        for node in self.nodes:
            for body in node.bodies.values():
                yield from body.all_nodes()
            yield node

    def bind(self, arguments: Sequence[Any], constant: Callable[[Array], Any]) -> list[Any]:
        """All operands in order: the run-time `arguments`, and each constant as `constant` makes it."""
        remaining = iter(arguments)

        def value(operand: Parameter | Constant) -> Any:
            if isinstance(operand, Parameter):
                return next(remaining)
            return operand.value.item() if operand.weak else constant(operand.value)

        return [value(operand) for operand in self.operands]

    def values[T](self, operands: Sequence[T], apply: Callable[[Node, list[T]], Sequence[T]]) -> list[T]:
        """Every value, given all operands and a function that gives a node's results."""
        values: list[T] = []
        remaining = iter(operands)
        for step in self.steps:
            if isinstance(step, Node):
                values += apply(step, [values[operand] for operand in step.operands])
            else:
                values.append(next(remaining))
        return values

    def evaluate[T](self, operands: Sequence[T], apply: Callable[[Node, list[T]], Sequence[T]]) -> list[T]:
        values = self.values(operands, apply)
        return [values[output] for output in self.outputs]

    def function(self, spelling: Callable[[str], Function]) -> Function:
        """The program as a function of its operands, given the engine's function for each op name.

        It returns its one output, or a tuple of several.
        """
        outputs = self._listed(spelling)
        return lambda *operands: (
            outputs(*operands)[0] if len(self.outputs) == 1 else tuple(outputs(*operands))
        )

    def _listed(self, spelling: Callable[[str], Function]) -> Callable[..., list[Any]]:
        functions = {node: node.op.kernel or spelling(node.op.name) for node in self.nodes}

        def plain(value: Any) -> Any:
            """A body arrives as a function that returns a list, and a dtype as NumPy's."""
            if isinstance(value, Program):
                return value._listed(spelling)
            return value.numpy if isinstance(value, DType) else value

        attributes = {
            node: {name: plain(value) for name, value in node.attributes.items()} for node in self.nodes
        }

        def apply(node: Node, operands: list[Any]) -> Sequence[Any]:
            result = functions[node](*operands, **attributes[node])
            return list(result) if node.op.several else [result]

        return lambda *operands: self.evaluate(operands, apply)
