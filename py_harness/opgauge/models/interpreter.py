"""Runs steps in NumPy."""

import functools
from collections.abc import Callable, Container, Mapping, Sequence
from typing import Any

import numpy as np

from opgauge.dtypes import Array
from opgauge.models import limits
from opgauge.models.arithmetic import Arithmetic
from opgauge.models.loops import TooLong, counted_trips
from opgauge.models.meaning.elementwise import elementwise, is_elementwise
from opgauge.models.meaning.folds import FOLDS, combiner_of
from opgauge.models.meaning.movement import MOVEMENTS, PLUMBING
from opgauge.models.meaning.outcomes import Outcome, wide
from opgauge.models.meaning.products import PRODUCTS
from opgauge.models.meaning.regions import ON_SCALARS
from opgauge.models.meaning.solving import SOLVERS
from opgauge.models.steps import Block, Step, Value, nested_like

CONTROL = ("while", "if", "case", "composite")
# On a scalar these do nothing.
_RESHAPING = ("reshape", "broadcast_in_dim", "transpose")

# Gives the results of a step that the oracle does not compute.
type Borrow = Callable[[Step, Sequence[Any]], Sequence[Outcome]]
type Observer = Callable[[Step, Sequence[Any]], None]
type Known = Mapping[Value, Any]


class Unforeseen(Exception):
    """The step has types or attributes that its rule cannot take, so the oracle lacks it after all."""

    def __init__(self, step: Step) -> None:
        self.step = step


def own_rule(step: Step) -> Callable[..., Any] | None:
    """The rule of a step whose results, and the errors allowed in them, follow from its operands at once."""
    if is_elementwise(step):
        return elementwise
    if combiner_of(step):
        return FOLDS[step.meaning]
    return MOVEMENTS.get(step.meaning) or PRODUCTS.get(step.meaning)


def has_meaning(step: Step) -> bool:
    if step.meaning in ON_SCALARS:
        return all(map(_works_on_arrays, (inner for region in step.regions for inner in region.steps)))
    return step.meaning in (*CONTROL, *PLUMBING, *SOLVERS) or own_rule(step) is not None


def _works_on_arrays(step: Step) -> bool:
    is_scalar = not any(each.shape for each in step.types)
    return is_scalar and (is_elementwise(step) or step.meaning in (*PLUMBING, *_RESHAPING))


def outcomes_by_own_rule(step: Step, inputs: Sequence[Array]) -> list[Outcome]:
    rule = own_rule(step)
    assert rule is not None
    return _by_rule(rule, step, inputs)


def _by_rule(rule: Callable[..., Any], step: Step, inputs: Sequence[Array]) -> list[Outcome]:
    outcomes = rule(step, *(inputs if step.meaning in MOVEMENTS else map(wide, inputs)))
    return outcomes if isinstance(outcomes, list) else [outcomes]


class Run:
    """One evaluation. The results of the steps in `borrowed` come from `borrow`."""

    def __init__(
        self,
        arithmetic: Arithmetic,
        borrowed: Container[Step],
        borrow: Borrow,
        observe: Observer | None = None,
        trips: dict[Step, int] | None = None,
    ) -> None:
        self._arithmetic, self._borrowed, self._borrow, self._observe = arithmetic, borrowed, borrow, observe
        # The most trips of each loop in the runs that are not random. Several runs share it.
        self._trips = {} if trips is None else trips
        self._rule = functools.cache(own_rule)
        self._ops_run, self._repeats = 0, 1

    def outputs(self, block: Block, arguments: Sequence[Any]) -> list[Any]:
        taken = [
            argument if isinstance(value.type, tuple) else self._arithmetic.taken(argument, value.type.dtype)
            for value, argument in zip(block.parameters, arguments, strict=True)
        ]
        with np.errstate(all="ignore"):
            return self._block(block, {}, *taken)

    def _block(self, block: Block, captured: Known, *arguments: Any) -> list[Any]:
        known = {**captured, **dict(zip(block.parameters, arguments, strict=True))}
        for step, spent in zip(block.steps, block.spent, strict=True):
            inputs = [known[value] for value in step.inputs]
            if self._observe:
                self._observe(step, inputs)
            if step.meaning in ("add", "subtract") and step.dtype.is_inexact:
                inputs = [
                    self._arithmetic.anew(each, step.dtype) if value in block.shared else each
                    for value, each in zip(step.inputs, inputs, strict=True)
                ]
            try:
                known.update(zip(step.results, self._results(step, inputs), strict=True))
            except (TypeError, ValueError, LookupError) as error:
                if step in self._borrowed:
                    raise
                raise Unforeseen(step) from error
            for value in spent:
                del known[value]
        self._ops_run += len(block.steps)
        return [known[value] for value in block.outputs]

    def _on_arrays(self, region: Block, captured: Known, *arguments: Array) -> list[Array]:
        known = {**captured, **dict(zip(region.parameters, arguments, strict=True))}
        for step in region.steps:
            inputs = [known[value] for value in step.inputs]
            results = inputs if step.meaning in _RESHAPING else self._results(step, inputs)
            known.update(zip(step.results, results, strict=True))
        return [np.broadcast_to(wide(known[value]), np.shape(arguments[0])) for value in region.outputs]

    def _results(self, step: Step, inputs: Sequence[Any]) -> list[Any]:
        arithmetic = self._arithmetic
        operands, captured = inputs[: len(step.operands)], inputs[len(step.operands) :]
        around = dict(zip(step.captured, captured, strict=True))
        outcomes: Sequence[Outcome]
        if step in self._borrowed:
            outcomes = self._borrow(step, inputs)
        elif rule := self._rule(step):
            outcomes = _by_rule(rule, step, operands)
        elif step.meaning == "constant":
            return [arithmetic.taken(step.attributes["value"], step.types[0].dtype)]
        elif step.meaning in PLUMBING:
            return PLUMBING[step.meaning](step, *operands)
        elif step.meaning in CONTROL:
            return self._control(step, around, operands)
        elif step.meaning in SOLVERS:
            outcomes = [SOLVERS[step.meaning](arithmetic, step, *map(wide, operands))]
        else:
            regions = [functools.partial(self._on_arrays, region, around) for region in step.regions]
            outcomes = ON_SCALARS[step.meaning](arithmetic, step, regions, *map(wide, operands))
        settled = (
            arithmetic.settle(each, of.dtype, step) for each, of in zip(outcomes, step.types, strict=True)
        )
        return nested_like([value.type for value in step.results], settled)

    def _control(self, step: Step, around: Known, operands: Sequence[Any]) -> list[Any]:
        if step.meaning == "while":
            return self._loop(step, around, operands)
        if step.meaning == "composite":
            return self._block(step.regions[0], {}, *operands)
        index = int(not operands[0]) if step.meaning == "if" else int(operands[0])
        return self._block(step.regions[index if 0 <= index < len(step.regions) else -1], around)

    def _loop(self, step: Step, around: Known, state: Sequence[Any]) -> list[Any]:
        condition, body = step.regions
        expected, outer_repeats = counted_trips(step, around, state), self._repeats
        self._repeats *= max(expected, 1)
        # Moved at random, a loop that runs until it converges may never do so.
        most = 4 * self._trips.get(step, limits.MOST_TRIPS) + 16 if self._arithmetic.is_random else None
        trips = 0
        while trips != most and self._block(condition, around, *state)[0]:
            trips += 1
            ops = max(self._ops_run, self._repeats * len(body.steps))
            if most is None and (max(trips, expected) > limits.MOST_TRIPS or ops > limits.MOST_OPS_RUN):
                raise TooLong(step)
            state = self._block(body, around, *state)
        if most is None:
            self._trips[step] = max(trips, self._trips.get(step, 0))
        self._repeats = outer_repeats
        return list(state)
