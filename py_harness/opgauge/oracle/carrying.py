"""Carries a bound through a program: each step may round within its budget, or be fused with the next."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from opgauge.dtypes import FLOAT64, INT32, Array, DType
from opgauge.numerics.fast import FastMath
from opgauge.numerics.rounding import FLUSH_ERROR, FLUSH_ZONE, round_wide, ulp_at, wrap_to
from opgauge.oracle import differences
from opgauge.oracle.answer import exact_range, is_whole
from opgauge.oracle.bounded import Bounded, Undecided, stacked
from opgauge.oracle.propagation import moved_by_operands
from opgauge.oracle.reordering import in_any_order, is_sum
from opgauge.oracle.rowwise import RowOracle
from opgauge.oracle.smoothness import is_smooth
from opgauge.program import Node, Program
from opgauge.table.record import Due, Elementwise, Op
from opgauge.table.structured import Derivative, Factorisation, HigherOrder

# Multiple precision takes too long for more elements, so a step that needs it is then undecided.
_MOST_DECIDED = 4096


class Carrier:
    """Runs programs on bounded values, and is the `m` of the ops that take a program."""

    def __init__(self, meanings: Mapping[str, str] | None = None) -> None:
        self._meanings = meanings or {}

    def run(self, program: Program, operands: Sequence[Bounded]) -> list[Bounded]:
        return program.evaluate(operands, self.apply)

    def apply(self, node: Node, operands: Sequence[Bounded]) -> list[Bounded]:
        op = self.record(node)
        if isinstance(op, Derivative):
            return [self._derivative(op, node, operands)]
        if isinstance(op, HigherOrder):
            return self._through_bodies(op, node, operands)
        m = FastMath(op.dtype_for(operands))
        with np.errstate(all="ignore"):
            arrays, left_open = as_taken(op, m.dtype, operands)
            dues = op.due(m, arrays, node.attributes)
            if m.dtype == FLOAT64 and isinstance(op, Elementwise) and op.is_coarse_in_float64:
                dues = [_decided(op, arrays, dues[0])]
            values = [_wide(due.value, of.dtype) for due, of in zip(dues, node.types, strict=True)]
            moved = moved_by_operands(op, m, operands, arrays, node.attributes, values)
            results = [
                _bounded(op, due, value, radius, left_open, operands, of.dtype)
                for due, value, radius, of in zip(dues, values, moved, node.types, strict=True)
            ]
            return [in_any_order(op, operands, results[0])] if is_sum(op, m.dtype) else results

    def record(self, node: Node) -> Op:
        assert isinstance(node.op, Op)
        return node.op.as_meant(self._meanings)

    def _derivative(self, op: Derivative, node: Node, operands: Sequence[Bounded]) -> Bounded:
        """Where the body's own output is undecided, so is all that its slope reaches."""
        body, operand, dtype = node.attributes["body"], node.attributes["operand"], node.types[0].dtype
        with np.errstate(invalid="ignore"):
            slope = differences.derivative(op.mode, body, operands, operand, dtype, self._meanings)
        while isinstance(body.nodes[-1].op, Derivative):
            body = body.nodes[-1].attributes["body"]
        unknown = self.without_slope(body, operands[: len(body.operands)])
        if body is not node.attributes["body"]:
            unknown = unknown.any()
        elif op.mode == "reverse":
            unknown = (unknown & (operands[-1].value != 0)).any()
        return Bounded(slope.value, np.where(unknown, np.inf, slope.radius), dtype)

    def without_slope(self, body: Program, operands: Sequence[Bounded]) -> Any:
        """Which elements of the body's output have no one derivative."""
        if _is_varying_factor(body):
            return np.zeros(body.output_types[0].shape, bool)
        steps = _Smoothness(self, body)
        return steps.run(body, operands)[0].unknown | steps.has_kink

    def _through_bodies(self, op: Op, node: Node, operands: Sequence[Bounded]) -> list[Bounded]:
        def function(body: Program) -> Any:
            return lambda *values: self.run(body, values)

        bodies = {name: function(body) for name, body in node.bodies.items()}
        try:
            results = op.formula(self, *operands, **{**node.attributes, **bodies})
        except Undecided:
            zeros = [Bounded.exactly(np.zeros(of.shape, of.dtype.numpy)) for of in node.types]
            return [Bounded(each.value, each.radius + np.inf, each.dtype) for each in zeros]
        return list(results) if op.several else [results]

    @staticmethod
    def take(x: Bounded, index: int, axis: int = 0) -> Bounded:
        value, radius = (np.moveaxis(each, axis, 0)[index, ...] for each in (x.value, x.radius))
        return Bounded(value, radius, x.dtype)

    stack = staticmethod(stacked)

    @staticmethod
    def scalar(x: Bounded) -> Any:
        if x.radius:
            raise Undecided
        return x.value.item()

    @staticmethod
    def integer(value: int) -> Bounded:
        return Bounded.exactly(np.array(value, INT32.numpy))


def _is_varying_factor(body: Program) -> bool:
    """Whether it gives the part of a factorisation whose derivative all right answers share."""
    op = body.nodes[0].op
    if not isinstance(op, Factorisation):
        return False
    names, part = [node.op.name for node in body.nodes[1:]], len(body.operands) + op.varying_output
    if op.varies_in_magnitude:
        return names == ["abs"] and body.nodes[1].operands == (part,)
    return not names and body.outputs == (part,)


class _Smoothness(Carrier):
    """Notes whether a body of several ops has a step with no slope. For one op, its differences show that."""

    def __init__(self, outer: Carrier, body: Program) -> None:
        super().__init__(outer._meanings)
        self._outer, self._has_steps, self.has_kink = outer, len(list(body.all_nodes())) > 1, False

    def apply(self, node: Node, operands: Sequence[Bounded]) -> list[Bounded]:
        if isinstance(op := self.record(node), HigherOrder):
            return super().apply(node, operands)
        results = self._outer.apply(node, operands)
        self.has_kink |= self._has_steps and not is_smooth(op, operands, node.attributes, results)
        return results


def as_taken(op: Op, dtype: DType, operands: Sequence[Bounded]) -> tuple[list[Array], Any]:
    """The operands as the op's formula takes them, and where the platform leaves the result open."""
    arrays, left_open = [each.value for each in operands], False
    if isinstance(op, Elementwise) and op.left_open:
        masks = [op.is_left_open(dtype, at, x) for at, x in enumerate(arrays)]
        arrays = [np.where(mask, np.ones_like(x), x) for mask, x in zip(masks, arrays, strict=True)]
        left_open = np.logical_or.reduce(np.broadcast_arrays(*masks))
    if op.native or dtype.is_inexact:
        return arrays, left_open
    # int64 wraps as every narrower type does. Only a formula that divides or compares needs more.
    wider = object if isinstance(op, Elementwise) and dtype.bits == 64 else np.int64
    return [x.astype(wider) for x in arrays], left_open


def is_exact_on_whole_numbers(op: Op, due: Due, operands: Sequence[Array], dtype: DType) -> Any:
    if not (op.whole and all(is_whole(x).all() for x in operands if x.dtype.kind in "fc")):
        return False
    return np.maximum(due.scale, np.abs(due.value)) <= exact_range(dtype)


def _decided(op: Elementwise, arrays: Sequence[Array], due: Due) -> Due:
    shape = due.value.shape
    if not 0 < due.value.size <= _MOST_DECIDED:
        return replace(due, free=True)
    answer = RowOracle(op, FLOAT64, [np.broadcast_to(x, shape).ravel() for x in arrays]).answer()
    is_open = np.broadcast_to(answer.free | answer.undecided, answer.high.shape)
    return replace(due, value=answer.high.reshape(shape), free=is_open.reshape(shape))


def _wide(value: Array, dtype: DType) -> Array:
    if not dtype.is_inexact:
        return wrap_to(value, dtype)
    return np.asarray(value, np.complex128 if dtype.is_complex else np.float64)


def _bounded(
    op: Op, due: Due, value: Array, moved: Any, left_open: Any, operands: Sequence[Bounded], dtype: DType
) -> Bounded:
    if not dtype.is_inexact:
        return Bounded(
            value, np.broadcast_to(np.where(due.free | left_open, np.inf, moved), value.shape), dtype
        )
    size, finite = np.abs(value), np.isfinite(value)
    rounding = _rounding(op, due, value, moved, operands, dtype)
    radius = np.where(finite, moved + rounding, moved)
    may_be_flushed = (size < FLUSH_ZONE * dtype.tiny) & ((size > 0) | (radius > 0))
    radius = np.where(may_be_flushed, radius + FLUSH_ERROR * dtype.tiny, radius)
    # Out of range, a rounded step is infinite and a fused one is not. Nor can float64 tell the two apart.
    overflows = finite & (size + radius > dtype.max)
    if not op.native and (not dtype.has_infinity or all(np.isfinite(each.value).any() for each in operands)):
        overflows |= np.isinf(value) & _from_finite(op, operands, value.shape)
    if not dtype.has_infinity:  # It overflows to NaN, or stops at its largest number.
        overflows |= np.isinf(value)
    unpinned = ~finite & (dtype.is_complex and not op.native)
    is_open = overflows | unpinned | due.free | left_open | np.isnan(radius)
    return Bounded(value, np.where(is_open, np.inf, radius), dtype)


def _from_finite(op: Op, operands: Sequence[Bounded], shape: tuple[int, ...]) -> Any:
    finite = [np.isfinite(each.value) for each in operands]
    if isinstance(op, Elementwise):
        return np.logical_and.reduce([np.broadcast_to(each, shape) for each in finite])
    return all(each.all() for each in finite)


def _rounding(op: Op, due: Due, value: Array, moved: Any, operands: Sequence[Bounded], dtype: DType) -> Any:
    if not np.any(due.ulps):
        return 0.0
    inputs = [each.value for each in operands]
    ulp = ulp_at(np.maximum(np.abs(value) + np.where(moved < np.inf, moved, 0), np.abs(due.scale)), dtype)
    # In float64 the oracle's own arithmetic may be as far off as the engine's.
    radius = np.maximum(due.ulps, 0.5) * ulp * (2 if dtype.real.bits == 64 else 1)
    is_certain = np.asarray(moved) == 0
    if op.budget.float32 > 0.5 or op.budget.float32 == 0:
        return np.where(is_certain & is_exact_on_whole_numbers(op, due, inputs, dtype), 0, radius)
    if dtype.real.bits == 64 or dtype.is_complex:
        whole = np.logical_and.reduce(np.broadcast_arrays(*map(is_whole, [value, *inputs])))
        small = np.logical_and.reduce(
            np.broadcast_arrays(*(np.abs(x) < exact_range(dtype) for x in [value, *inputs]))
        )
        return np.where(is_certain & whole & small, 0, radius)
    # A step that rounds at all gets its whole budget: an error that is small by chance leaves no slack.
    return np.where(is_certain & (round_wide(value, dtype) == value), 0, radius)
