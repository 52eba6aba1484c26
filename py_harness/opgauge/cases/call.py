"""One application of an op, as an engine sees it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from opgauge.dtypes import Array, DType
from opgauge.table.record import Mode, Op

# What an engine may offer beyond plain calls. A form that needs a feature is made only where it is offered.
type Feature = Literal["gradients", "jax_promotion", "any_shape"]


@dataclass(frozen=True)
class Parameter:
    """An operand that arrives at run time."""

    shape: tuple[int, ...]
    dtype: DType


@dataclass(frozen=True, eq=False)
class Constant:
    """An operand that the compiler sees. A `weak` one is passed as a Python scalar."""

    value: Array
    weak: bool = False


@dataclass(frozen=True)
class Gradient:
    """Asks for the derivative by one operand. The call's last operand is then the seed."""

    mode: Mode
    operand: int


@dataclass(frozen=True, eq=False)
class Call:
    op: Op
    operands: tuple[Parameter | Constant, ...]
    attributes: Mapping[str, Any] = field(default_factory=dict)
    gradient: Gradient | None = None

    @property
    def parameters(self) -> list[Parameter]:
        return [operand for operand in self.operands if isinstance(operand, Parameter)]

    def bind(self, arguments: Sequence[Any], constant: Callable[[Array], Any]) -> list[Any]:
        """All operands in order: the run-time `arguments`, and each constant as `constant` makes it."""
        remaining = iter(arguments)

        def value(operand: Parameter | Constant) -> Any:
            if isinstance(operand, Parameter):
                return next(remaining)
            return operand.value.item() if operand.weak else constant(operand.value)

        return [value(operand) for operand in self.operands]

    def function(self, spelling: Callable[[str], Callable[..., Any]]) -> Callable[..., Any]:
        """The op as a function of its operands, given the engine's function for each op name."""
        if (steps := self.op.steps) is not None:
            return lambda *operands: steps(lambda name, *inner: spelling(name)(*inner), *operands)
        function = spelling(self.op.name)
        return lambda *operands: function(*operands, **self.attributes)
