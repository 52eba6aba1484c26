"""An op's record, and the records of ops that act on each element or on each lane.

A formula is a function of `m` and the operands. `m` offers NumPy's and SciPy's function names, in float64
when screening and in multiple precision when deciding, and `m.dtype` is the dtype under test.
"""

import inspect
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from opgauge.dtypes import BOOL, FLOATS, INT64, Array, DType
from opgauge.program import Builder, Constant, Parameter, Program, Shape, Type, single
from opgauge.program.model import Typed
from opgauge.table.budgets import OTHER, Budget, Tolerance
from opgauge.table.layout import Draw, Layout, Samples
from opgauge.table.promotion import promoted

type Formula = Callable[..., Any]
type Mode = Literal["reverse", "forward"]
type Attributes = Mapping[str, Any]
# How an op passes its operands' errors on. A multilinear op adds products of its operands' elements.
type Structure = Literal["monotone", "multilinear", "smooth"]

# The records that can be found by name: the table's, and those that users have added.
BY_NAME: dict[str, "Op"] = {}


def same(dtype: DType, /, **attributes: Any) -> DType:
    return dtype


def boolean(dtype: DType, /, **attributes: Any) -> DType:
    return BOOL


def real_part(dtype: DType, /, **attributes: Any) -> DType:
    return dtype.real


def index(dtype: DType, /, **attributes: Any) -> DType:
    return INT64


def always(m: Any, *operands: Array) -> bool:
    return True


@dataclass(frozen=True)
class Due:
    """One result of one application: its value, and the error allowed in ULPs of `scale` or of itself."""

    value: Array
    ulps: Any
    scale: Any = 0.0
    # Where any result will do.
    free: Any = False


@dataclass(frozen=True, eq=False)
class Op:
    name: str
    formula: Formula
    dtypes: Sequence[DType] = FLOATS
    budget: Budget = OTHER
    _: KW_ONLY
    # The formula gives a tuple of results. So may `result`, `scale` and `free`, or one value for all.
    several: bool = False
    result: Callable[..., Any] = same
    # Its result, or its second one, holds indices, which an engine may give in any integer dtype.
    gives_indices: bool = False
    # The formula on exact integers, where it is another.
    integer: Formula | None = None
    # The formula only selects, compares or moves, so plain NumPy on widened operands is exact.
    native: bool = False
    # It only adds and multiplies, so on small whole numbers every order of evaluation gives the same bits.
    whole: bool = False
    # How many of its operands' elements one term multiplies.
    factors: int = 1
    # (m, result, *operands): where the op is ill-conditioned, the magnitude whose ULP measures the error.
    scale: Formula | None = None
    # Where any result will do, for floats and for integers.
    free: Formula | None = None
    integer_free: Formula | None = None
    # Where an honest order of evaluation overflows, and where a zero result may have either sign.
    may_overflow: Formula | None = None
    free_sign: Formula | None = None
    # A formula per operand, None for an operand with no derivative. NaN means that none exists there.
    derivatives: Sequence[Formula | None] = ()
    modes: Sequence[Mode] = ("reverse", "forward")
    # How many derivatives to judge against differences of the formula, where `derivatives` has none.
    differentiable: Literal[0, 1, 2] = 0
    varying_output: int = 0
    # Right answers differ in that output's signs, so the derivatives are those of its magnitudes.
    varies_in_magnitude: bool = False
    # A sound gradient may be the result over the operand, which rounds even on whole numbers.
    gradient_divides: bool = False
    # Sample calls on whole arrays: fixed ones by the name of their form, drawn ones, and their families.
    layouts: Mapping[str, Sequence[Layout]] = field(default_factory=dict)
    samples: Samples | None = None
    families: Sequence[str] = ("typical", "moderate", "random_bits", "specials", "subnormals")
    # For a name that stands for a program of other ops: (builder, *operands) -> the numbers of its outputs.
    body: Callable[..., Sequence[int]] | None = None
    # Other meanings that some framework documents, as changes to this record.
    meanings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    # A user's own function for the op, and what they allow in place of the budget.
    kernel: Callable[..., Any] | None = None
    tolerance: Tolerance | None = None
    # The range of the operands in its sample calls.
    domain: tuple[float, float] | None = None
    # It has no forms but its layouts.
    only_layouts: bool = False
    devices: int = 1
    # Its kernel may wait on the thread pool that runs it. Several in one module can deadlock XLA on a CPU.
    needs_own_module: bool = False

    is_transform: ClassVar[bool] = False

    @cached_property
    def arity(self) -> int:
        parameters = inspect.signature(self.formula).parameters.values()
        return sum(parameter.kind is parameter.POSITIONAL_OR_KEYWORD for parameter in parameters) - 1

    @property
    def attributes(self) -> str:
        """Their names, for messages."""
        parameters = inspect.signature(self.formula).parameters.values()
        return ", ".join(each.name for each in parameters if each.kind is each.KEYWORD_ONLY)

    def __reduce_ex__(self, protocol: Any) -> Any:
        """The table's records travel between processes by name."""
        if BY_NAME.get(self.name) is self and self.kernel is None:
            return _named, (self.name,)
        return super().__reduce_ex__(protocol)

    def as_meant(self, meanings: Mapping[str, str]) -> Self:
        """Under an engine's meanings, which go by op name."""
        changes = self.meanings.get(meanings.get(self.name, ""))
        return replace(self, **changes, meanings={}) if changes else self

    def dtype_for(self, operands: Sequence[Any]) -> DType:
        """The dtype in which a call is computed, given anything that has each operand's `dtype`."""
        return operands[0].dtype  # type: ignore[no-any-return]

    def shapes(self, operands: Sequence[Typed], attributes: Attributes) -> list[Shape]:
        raise NotImplementedError

    def types(self, operands: Sequence[Typed], attributes: Attributes) -> list[Type]:
        dtypes = self.result(self.dtype_for(operands), **attributes)
        shapes = self.shapes(operands, attributes)
        return [Type(shape, of_output(dtypes, at)) for at, shape in enumerate(shapes)]

    def program(
        self, operands: Sequence[Parameter | Constant], attributes: Attributes | None = None
    ) -> Program:
        if self.body is None or self.kernel:
            return single(self, operands, attributes)
        builder = Builder()
        return builder.program(self.body(builder, *map(builder.operand, operands)))

    def due(self, m: Any, operands: Sequence[Array], attributes: Attributes) -> list[Due]:
        """What each result of a call on whole arrays should be."""
        raise NotImplementedError

    def values(self, m: Any, operands: Sequence[Array], attributes: Attributes) -> list[Array]:
        """The results alone."""
        formula = self.formula if m.dtype.is_inexact else self.integer or self.formula
        values = formula(m, *operands, **attributes)
        return [np.asarray(each) for each in (values if self.several else [values])]

    def simpler(self, attributes: Attributes) -> Iterator[Attributes]:
        """The attributes with one of them at its plainest. A plain value fills a tuple."""

        def filled(value: Any, plain: Any) -> Any:
            return tuple(filled(each, plain) for each in value) if isinstance(value, tuple) else plain

        for name, plain in self.samples.plain.items() if self.samples else ():
            if name in attributes and attributes[name] != (value := filled(attributes[name], plain)):
                yield {**attributes, name: value}

    def _stated(self, m: Any, operands: Sequence[Array], attributes: Attributes, terms: int) -> list[Due]:
        """The results under the record's own budget, scale and freedom."""
        values = Op.values(self, m, operands, attributes)
        dtypes = self.result(m.dtype, **attributes)
        rule = self.free if m.dtype.is_inexact or self.native else self.integer_free
        free = rule(m, *operands, **attributes) if rule else False
        if self.may_overflow and m.dtype.is_inexact:
            free = free | self.may_overflow(m, *operands, **attributes)
        scale = 0.0
        if self.scale and m.dtype.is_inexact:
            scale = self.scale(m, tuple(values) if self.several else values[0], *operands, **attributes)
        return [
            Due(
                value,
                self.budget.ulps(m.dtype if m.dtype.is_inexact else of_output(dtypes, at), terms),
                spread(of_output(scale, at), value.shape),
                spread(of_output(free, at), value.shape),
            )
            for at, value in enumerate(values)
        ]


def _named(name: str) -> Op:
    from opgauge.table.registry import record_named

    return record_named(name)


def of_output(stated: Any, output: int) -> Any:
    return stated[output] if isinstance(stated, tuple) else stated


def spread(values: Any, shape: Shape) -> Array:
    """One value per result, from one per result, per leading index or for all."""
    given = np.asarray(values)
    return np.broadcast_to(given.reshape(given.shape + (1,) * (len(shape) - given.ndim)), shape)


@dataclass(frozen=True)
class Limit:
    """The finite values that a default run gives an operand. Beyond them engines hang."""

    low: float
    high: float
    whole: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Elementwise(Op):
    # Zeros, poles, kinks and domain ends on the real line, other than 0.
    landmarks: Sequence[float] = ()
    periodic: bool = False
    # In float64 the formula may be further off than the budget, so a program takes multiple precision.
    is_coarse_in_float64: bool = False
    # Families on a set that independent draws would miss: (generator, count) -> a column for each operand.
    joint_families: Mapping[str, Callable[[np.random.Generator, int], Sequence[Array]]] = field(
        default_factory=dict
    )
    # As `scale`, for the derivative.
    slope_scale: Formula | None = None
    # By operand: a dtype other than the case's; a limit; one for gradients; (dtype, values) -> where
    # the platform is free.
    operand_dtypes: Mapping[int, DType] = field(default_factory=dict)
    limits: Mapping[int, Limit] = field(default_factory=dict)
    gradient_limits: Mapping[int, Limit] = field(default_factory=dict)
    left_open: Mapping[int, Callable[[DType, Array], Any]] = field(default_factory=dict)
    # The sign of a zero part of a complex result matters even without --pedantic.
    signed_zero_parts: bool = False
    # Also run on mixed dtypes. "inexact" says that integers become floats first.
    promotes: Literal["plain", "inexact"] | None = None

    def __post_init__(self) -> None:
        if self.differentiable and self.samples is None:
            object.__setattr__(self, "samples", Samples(self._same_shapes, longest=0, maps=False))

    def _same_shapes(self, d: Draw, shape: Shape) -> Layout:
        return Layout([shape] * self.arity, families=["unit"])

    def dtypes_of_operands(self, dtype: DType) -> list[DType]:
        return [self.operand_dtypes.get(position, dtype) for position in range(self.arity)]

    def is_left_open(self, dtype: DType, position: int, values: Array) -> Array:
        rule = self.left_open.get(position)
        return np.broadcast_to(rule(dtype, values) if rule else False, values.shape)

    def dtype_for(self, operands: Sequence[Any]) -> DType:
        own = next(each.dtype for at, each in enumerate(operands) if at not in self.operand_dtypes)
        return (self.promotes and promoted(operands, self.promotes == "inexact")) or own

    def shapes(self, operands: Sequence[Typed], attributes: Attributes) -> list[Shape]:
        count = len(self.result(self.dtype_for(operands), **attributes)) if self.several else 1
        return [np.broadcast_shapes(*(operand.shape for operand in operands))] * count

    def due(self, m: Any, operands: Sequence[Array], attributes: Attributes) -> list[Due]:
        arrays = np.broadcast_arrays(*operands)
        if arrays[0].ndim or all(x.dtype != object for x in arrays):
            return self._stated(m, arrays, attributes, 1)
        # Arithmetic on objects of rank 0 gives Python's integers, which NumPy then takes for int64.
        dues = self._stated(m, [x[None] for x in arrays], attributes, 1)
        return [replace(due, value=due.value.reshape(()), free=np.any(due.free)) for due in dues]


@dataclass(frozen=True, eq=False, kw_only=True)
class Conversion(Elementwise):
    """Takes the attribute `dtype`, and has one form per target."""


@dataclass(frozen=True)
class Lanes:
    """Cuts arrays of one shape into lanes along some axes, and puts their results back in place."""

    shape: Shape
    axes: tuple[int, ...]

    @classmethod
    def along(cls, shape: Shape, axis: int | tuple[int, ...]) -> "Lanes":
        return cls(shape, normalize_axis_tuple(axis, len(shape)))

    @property
    def across(self) -> Shape:
        return tuple(size for axis, size in enumerate(self.shape) if axis not in self.axes)

    @property
    def length(self) -> int:
        return math.prod(self.shape[axis] for axis in self.axes)

    def rows(self, values: Array) -> Array:
        ends = range(-len(self.axes), 0)
        return np.moveaxis(values, self.axes, ends).reshape(math.prod(self.across), self.length)

    def restore(self, rows: Array) -> Array:
        if rows.ndim == 1:
            return rows.reshape(self.across)
        (axis,) = self.axes
        return np.moveaxis(rows.reshape(*self.across, rows.shape[1]), -1, axis)


def along_an_axis(d: Draw, shape: Shape) -> Layout:
    return Layout(
        [shape], {"axis": d.axes(shape, min(2, len(shape))) if d.variant == "several_axes" else d.axis(shape)}
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Lanewise(Op):
    """Acts along the attribute `axis`, or along the last axis. The formula gets one lane per row."""

    structure: Structure = "smooth"
    # Has a result for a lane of no elements.
    has_identity: bool = False
    # (lanes, got, want) -> which indices are right, where more than one can be.
    accepts: Callable[[Array, Array, Array], Any] | None = None
    # Forms of an op that only acts on the last axis: their attributes, and the outputs that they keep.
    last_axis_forms: Mapping[str, tuple[Attributes, Sequence[int]]] = field(default_factory=dict)

    def shapes(self, operands: Sequence[Typed], attributes: Attributes) -> list[Shape]:
        lanes = Lanes.along(operands[0].shape, attributes.get("axis", -1))
        if not (lanes.length or self.has_identity):
            raise ValueError(f"{self.name} has no result for a lane of no elements")
        # A short lane shows whether the op reduces it, keeps its length or picks some elements.
        length = min(lanes.length, max([2, *(1 + each for each in on_lane(attributes).values())]))
        with np.errstate(all="ignore"):
            probes = Op.values(self, _shape_math(), [np.ones((1, length))], on_lane(attributes))
        widths = [[lanes.length if size == length else size for size in each.shape[1:]] for each in probes]
        count = math.prod(lanes.across)
        return [lanes.restore(np.broadcast_to(False, (count, *width))).shape for width in widths]

    def due(self, m: Any, operands: Sequence[Array], attributes: Attributes) -> list[Due]:
        lanes = Lanes.along(operands[0].shape, attributes.get("axis", -1))
        return [
            Due(lanes.restore(due.value), due.ulps, lanes.restore(due.scale), lanes.restore(due.free))
            for due in self._stated(m, [lanes.rows(operands[0])], on_lane(attributes), lanes.length)
        ]

    def values(self, m: Any, operands: Sequence[Array], attributes: Attributes) -> list[Array]:
        lanes = Lanes.along(operands[0].shape, attributes.get("axis", -1))
        return list(map(lanes.restore, super().values(m, [lanes.rows(operands[0])], on_lane(attributes))))


def on_lane(attributes: Attributes) -> dict[str, Any]:
    """The attributes that a lanewise formula takes."""
    return {name: value for name, value in attributes.items() if name != "axis"}


def _shape_math() -> Any:
    # `opgauge list` reads the table, and must not wait for SciPy.
    from opgauge.dtypes import FLOAT64
    from opgauge.numerics.fast import FastMath

    return FastMath(FLOAT64)
