"""Adds ops to a draft, each on a value that it has, favouring what compilers rewrite."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from opgauge.dtypes import BFLOAT16, FLOAT32, FLOAT64, INT32, DType
from opgauge.fuzz.drawing import inputs
from opgauge.fuzz.drawing.aim import Aim, chosen
from opgauge.fuzz.drawing.calls import call_for, drawn_shape, index_places, layout_for, variants_of
from opgauge.fuzz.drawing.deriving import Step, computed_indices, moved
from opgauge.fuzz.drawing.draft import Draft, Kind
from opgauge.fuzz.drawing.inputs import Source
from opgauge.program import Parameter, Program, Shape
from opgauge.table.layout import Draw, Layout
from opgauge.table.record import Elementwise, Op
from opgauge.table.registry import OPS
from opgauge.table.structured import HigherOrder

_ATTEMPTS = 12
_GRADIENT_DTYPES = (BFLOAT16, FLOAT32, FLOAT64)
# The shares of steps that repeat their producer's op, keep to the theme, or start from new operands.
_AGAIN, _THEME, _FRESH = 0.18, 0.68, 0.06
_COMPUTED_INDICES, _MOVED, _DRAWN_BODIES = 0.15, 0.5, 0.7


@dataclass(frozen=True)
class Growth:
    aim: Aim
    rng: np.random.Generator
    refused: Collection[Kind]
    # The ops that most steps take, by weight.
    theme: Mapping[Op, float] | None = None
    # The transforms that will be put around what is drawn, innermost first.
    under: tuple[str, ...] = ()
    # For a body: it takes no new operand, and every value keeps the type of the one before.
    is_closed: bool = False
    # A call brings no other op with it, for its indices or in its bodies.
    is_plain: bool = False

    def extend(self, draft: Draft, steps: int) -> None:
        for _ in range(steps):
            for _ in range(_ATTEMPTS):
                given = self._next_value(draft)
                if (op := self._next_op(draft, given)) and self.call(draft, op, given):
                    break

    def call(
        self,
        draft: Draft,
        op: Op,
        given: int | None = None,
        dtype: DType | None = None,
        shape: Shape | None = None,
        variant: str | None = None,
    ) -> list[int]:
        """The op's results, or none if this draw did not fit. What is not named is drawn."""
        # A draw that is refused must leave later draws as they would have been.
        rng = self.rng.spawn(1)[0]
        dtype = dtype or self._dtype_for(rng, draft, op, given)
        if dtype not in op.dtypes:
            return []
        variant = chosen(rng, variants_of(op, dtype, self.aim)) if variant is None else variant
        kinds = self._kinds(op, dtype, variant)
        if any(kind in self.refused for kind in kinds) or not self._suits_transforms(op, dtype, variant):
            return []
        if shape is None:
            shape = drawn_shape(rng, draft, op) if given is None else draft.type_of(given).shape
        undo = draft.checkpoint()
        try:
            results = self._added(Draw(rng, dtype, variant, draft.scale.lengths), draft, op, shape, given)
        except ValueError:
            undo()
            return []
        draft.kinds += kinds
        return results

    def _added(self, d: Draw, draft: Draft, op: Op, shape: Shape, given: int | None) -> list[int]:
        layout = layout_for(d, op, shape, self.aim)
        if given is not None and (added := len(layout.shapes[0]) - len(shape)) > 0:
            # The op puts axes of its own in front, as a collective does for its devices.
            layout = layout_for(d, op, shape[added:], self.aim)
        operands, attributes = call_for(d, draft, op, layout, given)
        if self.is_closed:
            operands = [_own_value(d, draft, op, each) for each in operands]
            if op.types(list(map(draft.type_of, operands)), attributes) != [draft.type_of(operands[0])]:
                raise ValueError("a body's value must keep its type")
        elif not self.is_plain:
            operands = self._with_derived(d, draft, layout, operands, given)
        if isinstance(op, HigherOrder) and not self.is_plain and d.rng.random() < _DRAWN_BODIES:
            bodies = {name: each for name, each in attributes.items() if isinstance(each, Program)}
            attributes = {**attributes, **{name: self._body(d, draft, body) for name, body in bodies.items()}}
        results = draft.add(op, operands, attributes)
        if op.gives_indices:
            # How wide an index is, is the framework's choice, so the next op could not be given its type.
            (converted,) = draft.add(OPS["astype"], results[-1:], {"dtype": INT32})
            draft.producers[converted] = draft.producers.pop(results[-1])
            results[-1] = converted
        return results

    def _next_value(self, draft: Draft) -> int | None:
        """Mostly the newest, since a rewrite needs a chain. Otherwise one that is then used twice."""
        values = list(draft.producers) or list(draft.sources)
        if not values or (not self.is_closed and not self.under and self.rng.random() < _FRESH):
            return None
        # Slices and reductions end in one element, on which few ops can go wrong.
        goes_on = self.rng.random() < (0.85 if math.prod(draft.type_of(values[-1]).shape) > 1 else 0.25)
        return values[-1] if goes_on else values[self.rng.integers(len(values))]

    def _next_op(self, draft: Draft, given: int | None) -> Op | None:
        producer, move = OPS.get(draft.producers.get(-1 if given is None else given, "")), self.rng.random()
        if producer in self.aim.ops and move < _AGAIN:
            return producer
        ops = self.theme if self.theme and move < _AGAIN + _THEME else self.aim.ops
        dtype = None if given is None else draft.type_of(given).dtype
        weights = {op: weight for op, weight in ops.items() if dtype is None or dtype in op.dtypes}
        return chosen(self.rng, weights) if weights else None

    def _dtype_for(self, rng: np.random.Generator, draft: Draft, op: Op, given: int | None) -> DType:
        """A truth value goes to `where` as its condition, so the values that it picks from are drawn."""
        others = op.operand_dtypes.values() if isinstance(op, Elementwise) else ()
        if given is None or (draft.type_of(given).dtype in others and not self.is_closed):
            return chosen(rng, self.aim.dtypes_of(op))
        return draft.type_of(given).dtype

    def _suits_transforms(self, op: Op, dtype: DType, variant: str) -> bool:
        if self.is_closed and (isinstance(op, HigherOrder) or op.gives_indices or op.devices > 1):
            return False
        modes = {each for each in self.under if each in ("reverse", "forward")}
        if modes:
            has_slopes = all(op.derivatives) if op.derivatives else op.differentiable
            if not (has_slopes and modes.issubset(op.modes) and dtype in _GRADIENT_DTYPES):
                return False
            if op.gives_indices or (op.samples and variant in op.samples.without_gradient):
                return False
        maps = isinstance(op, Elementwise) or (op.samples is not None and op.samples.maps)
        return maps or modes.issuperset(self.under)

    def _with_derived(
        self, d: Draw, draft: Draft, layout: Layout, operands: list[int | Source], given: int | None
    ) -> list[int | Source]:
        """With some of the new parameters computed instead: indices, and values from the given one."""

        def derived(at: int, operand: int | Source) -> Step | None:
            if isinstance(operand, int) or not isinstance(operand.operand, Parameter):
                return None
            if at in index_places(layout):
                is_computed = not self.under and d.rng.random() < _COMPUTED_INDICES
                return computed_indices(d, operand) if is_computed else None
            if given is None or not isinstance(layout.operands[at], tuple) or d.rng.random() > _MOVED:
                return None
            source, due = draft.type_of(given), draft.type_of(operand)
            return moved(d, given, source.shape, due.shape) if source.dtype == due.dtype else None

        for at, operand in enumerate(operands):
            if (step := derived(at, operand)) and (op := OPS[step[0]]) in self.aim.ops:
                dtype = draft.type_of(operand).dtype
                kinds = self._kinds(op, dtype, next(iter(variants_of(op, dtype, self.aim))))
                if not any(kind in self.refused for kind in kinds):
                    (operands[at],) = draft.add(op, *step[1])
                    draft.kinds += kinds
        return operands

    def _kinds(self, op: Op, dtype: DType, variant: str) -> list[Kind]:
        return [Kind(op.name, dtype.name, variant, under) for under in ("", *self.under)]

    def _body(self, d: Draw, outer: Draft, like: Program) -> Program:
        """The record's own body, with further steps on its result."""
        draft = Draft([inputs.WHOLE], outer.scale, outer.meanings)
        values = [draft.add_operand(inputs.parameter(d.rng, each)) for each in like.parameters]
        like.evaluate(values, lambda node, operands: draft.add(_record(node.op), operands, node.attributes))
        replace(self, rng=d.rng, is_closed=True).extend(draft, d.integer(1, 2))
        results = [each for each in draft.producers if draft.type_of(each) == like.output_types[0]]
        outer.kinds += draft.kinds
        return draft.program(results[-1:])


def _own_value(d: Draw, draft: Draft, op: Op, operand: int | Source) -> int:
    """In place of a new operand of an elementwise op, a value of its dtype that the body has."""
    if isinstance(operand, int):
        return operand
    alike = [value for value, of in enumerate(draft.builder.types) if of.dtype == operand.operand.dtype]
    if not alike or not isinstance(op, Elementwise):
        raise ValueError("a body takes no new operand")
    return d.one_of(*alike)


def _record(op: object) -> Op:
    assert isinstance(op, Op)
    return op
