"""The kinds of op record.

A formula is a function of `m` and the operands. `m` offers NumPy's and SciPy's function names, in float64
when screening and in multiple precision when deciding, and `m.dtype` is the dtype under test.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

from opgauge.dtypes import BOOL, FLOATS, INT64, Array, DType
from opgauge.table.budgets import OTHER, Budget

type Formula = Callable[..., Any]
type Mode = Literal["reverse", "forward"]


def same(dtype: DType, **attributes: Any) -> DType:
    return dtype


def boolean(dtype: DType, **attributes: Any) -> DType:
    return BOOL


def real_part(dtype: DType, **attributes: Any) -> DType:
    return dtype.real


def index(dtype: DType, **attributes: Any) -> DType:
    return INT64


def always(m: Any, *operands: Array) -> bool:
    return True


@dataclass(frozen=True, eq=False)
class Op:
    name: str
    formula: Formula
    dtypes: Sequence[DType] = FLOATS
    budget: Budget = OTHER
    _: KW_ONLY
    result: Callable[..., DType] = same
    # The formula on exact integers, where it is another.
    integer: Formula | None = None
    # The formula only selects, compares or moves, so plain NumPy on widened operands is exact.
    native: bool = False
    # (m, result, *operands): where the op is ill-conditioned, the magnitude whose ULP measures the error.
    scale: Formula | None = None
    # Where any result will do, and where a zero result may have either sign.
    free: Formula | None = None
    free_sign: Formula | None = None
    # A formula per operand, None for an operand with no derivative. NaN means that none exists there.
    derivatives: Sequence[Formula | None] = ()
    modes: Sequence[Mode] = ("reverse", "forward")
    # For a chain, (call, *operands), where `call(name, *operands)` applies another op.
    steps: Formula | None = None
    # Other meanings that some framework documents, as changes to this record.
    meanings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    @cached_property
    def arity(self) -> int:
        parameters = inspect.signature(self.steps or self.formula).parameters.values()
        return sum(parameter.kind is parameter.POSITIONAL_OR_KEYWORD for parameter in parameters) - 1

    def meaning(self, name: str | None) -> Self:
        return self if name is None else replace(self, **self.meanings[name])


@dataclass(frozen=True)
class Limit:
    """The finite values that an operand is given. Beyond them engines hang, or the op has no meaning."""

    low: float
    high: float
    whole: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Elementwise(Op):
    # Zeros, poles, kinks and domain ends on the real line, other than 0.
    landmarks: Sequence[float] = ()
    periodic: bool = False
    # As `scale`, for the derivative.
    slope_scale: Formula | None = None
    # By operand: a dtype other than the case's; a limit; (dtype, values) -> where the platform is free.
    operand_dtypes: Mapping[int, DType] = field(default_factory=dict)
    limits: Mapping[int, Limit] = field(default_factory=dict)
    left_open: Mapping[int, Callable[[DType, Array], Any]] = field(default_factory=dict)
    # The sign of a zero part of a complex result matters even without --pedantic.
    signed_zero_parts: bool = False
    # Also run on mixed dtypes. "inexact" says that integers become floats first.
    promotes: Literal["plain", "inexact"] | None = None

    def dtypes_of_operands(self, dtype: DType) -> list[DType]:
        return [self.operand_dtypes.get(position, dtype) for position in range(self.arity)]


@dataclass(frozen=True, eq=False, kw_only=True)
class Conversion(Elementwise):
    """Takes the attribute `dtype`, and has one form per target."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Lanewise(Op):
    """Acts along the attribute `axis`. The formula gets one lane per row."""

    # Has a result for a lane of no elements.
    has_identity: bool = False
    # (lanes, got, want) -> which indices are right, where more than one can be.
    accepts: Callable[[Array, Array, Array], Any] | None = None
    # Forms of an op that only acts on the last axis, by their attributes.
    last_axis_forms: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Layout:
    """One way to call an op on whole arrays."""

    shapes: Sequence[tuple[int, ...]]
    attributes: Mapping[str, Any] = field(default_factory=dict)
    invalid: bool = False
    # A last operand: indices into an axis of this length, or a fill value given this way.
    indices_into: int | None = None
    fill: Literal["scalar", "constant"] | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Arraywise(Op):
    """Acts on whole arrays. The formula gets one set of operands per row."""

    layouts: Mapping[str, Sequence[Layout]]
