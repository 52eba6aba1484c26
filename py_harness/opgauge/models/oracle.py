"""The right values of any piece of a module, and how far from them an engine's are."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from opgauge.dtypes import Array
from opgauge.errors import UsageError
from opgauge.models import limits
from opgauge.models.arithmetic import Arithmetic, Freedom
from opgauge.models.by_rule import measured_by_rule
from opgauge.models.device import Device, Failure, sendable
from opgauge.models.interpreter import (
    CONTROL,
    Observer,
    Run,
    Unforeseen,
    has_meaning,
    outcomes_by_own_rule,
    own_rule,
)
from opgauge.models.loops import TooLong
from opgauge.models.meaning.movement import PLUMBING
from opgauge.models.meaning.outcomes import Outcome, wide
from opgauge.models.measurement import Measurement
from opgauge.models.module import Module
from opgauge.models.spread import Spread, computed_values
from opgauge.models.steps import Block, Step, Value, leaves, piece_of, types_of
from opgauge.table.record import Due

# Among other ops, an op whose results come from the engine may round otherwise than alone.
_BORROWED_ULPS = 2.0


def steps_within(block: Block) -> list[Step]:
    """With those in loops and branches, and without those in a reducer or a comparator."""
    return [
        each
        for step in block.steps
        for each in [
            step,
            *(inner for region in step.regions if step.meaning in CONTROL for inner in steps_within(region)),
        ]
    ]


class Oracle:
    def __init__(
        self, module: Module, device: Device | None, freedom: Freedom, tick: Callable[[], None]
    ) -> None:
        self.module, self.freedom, self._device, self._tick = module, freedom, device, tick
        self.lacking = [step for step in steps_within(module.main) if not has_meaning(step)]
        # Their results come from the engine. For the lost ones there are none, so zeros stand in.
        self.borrowed = set(self.lacking)
        self.lost: set[Step] = set()
        self._text_of = functools.cache(lambda step: module.text_of([alone(step)]))
        self._trips: dict[Step, int] = {}

    def evaluate(
        self, block: Block, arguments: Sequence[Any], arithmetic: Arithmetic, observe: Observer | None = None
    ) -> list[Any]:
        def on_each_step(step: Step, inputs: Sequence[Any]) -> None:
            self._tick()
            if observe:
                observe(step, inputs)

        run = Run(arithmetic, self.borrowed, self._borrow, on_each_step, self._trips)
        try:
            return run.outputs(block, arguments)
        except Unforeseen as error:
            self.lacking.append(error.step)
            self.borrowed.add(error.step)
            return self.evaluate(block, arguments, arithmetic, observe)
        except MemoryError:
            raise UsageError(
                f"{self.module.name}: the oracle ran out of memory; judge a smaller batch"
            ) from None
        except TooLong as error:
            raise UsageError(
                f"{self.module.place(error.loop)}: this loop runs too long. The limit is"
                f" {limits.MOST_TRIPS:,} trips of one loop, and {limits.MOST_OPS_RUN:,} ops in all"
            ) from None

    def measure(
        self,
        block: Block,
        arguments: Sequence[Any],
        results: Sequence[Array],
        right: Sequence[Any] | None = None,
        nearest: Sequence[Any] | None = None,
    ) -> list[Measurement]:
        """One for each array of the outputs. `right` and `nearest` save a run where they are at hand."""
        remaining = iter(results)
        by_value = [[next(remaining) for _ in leaves(value.type)] for value in block.outputs]
        sharp = self._of_single_ops(block, arguments, dict(zip(block.outputs, by_value, strict=True)))
        unknown = self._unknown_values(block)
        deep = [at for at, value in enumerate(block.outputs) if value not in sharp and value not in unknown]
        rest = _giving(block, [block.outputs[at] for at in deep])

        def chosen(outputs: Sequence[Any] | None) -> list[Any] | None:
            return None if outputs is None else [outputs[at] for at in deep]

        spread = Spread(rest, functools.partial(self.evaluate, rest, arguments), chosen(right))
        got = leaves(chosen(by_value))
        by_spread = iter(spread.measure(got, self.freedom, chosen(nearest)) if got else [])
        measurements, unknown = [], self._unknown_values(block)  # The runs may have lost a step.
        for at, value in enumerate(block.outputs):
            for of in leaves(value.type):
                found = next(by_spread) if at in deep else sharp.get(value) or Measurement(of)
                measurements.append(Measurement(of, undecided=found.size) if value in unknown else found)
        return measurements

    def allow_for(self, errors: dict[Step, float]) -> None:
        self.freedom = replace(self.freedom, errors=errors)

    def _of_single_ops(
        self, block: Block, arguments: Sequence[Any], results: dict[Value, list[Array]]
    ) -> dict[Value, Measurement]:
        """An output that one op makes from given values is held to that op's rule, which is sharper."""
        computed = computed_values(block)
        measurements: dict[Value, Measurement] = {}
        for step in dict.fromkeys(filter(None, map(block.makers.get, block.outputs))):
            is_single = own_rule(step) and step not in self.borrowed and computed.isdisjoint(step.inputs)
            if is_single and all(value in results for value in step.results):
                operands = sendable(
                    step.operands, self.evaluate(_giving(block, step.operands), arguments, Arithmetic())
                )
                got = [results[value][0] for value in step.results]
                with np.errstate(all="ignore"):
                    outcomes = outcomes_by_own_rule(step, operands)
                measured = measured_by_rule(step, operands, outcomes, got, self.freedom)
                measurements.update(zip(step.results, measured, strict=True))
        return measurements

    def _unknown_values(self, block: Block) -> set[Value]:
        """What follows from a lost step, and the bare results of an op that the oracle lacks."""
        lost = self.lost if self._device else self.borrowed
        follows: set[Value] = set()
        unchecked: set[Value] = set()
        for step in block.steps if self.borrowed else ():
            if not follows.isdisjoint(step.inputs) or not lost.isdisjoint(steps_within(piece_of([step]))):
                follows.update(step.results)
            elif step in self.lacking or (step.meaning in PLUMBING and not unchecked.isdisjoint(step.inputs)):
                unchecked.update(step.results)
        return follows | unchecked

    def _borrow(self, step: Step, inputs: Sequence[Any]) -> list[Outcome]:
        if self._device and step.types and step not in self.lost:
            piece = alone(step)
            arguments = sendable(piece.parameters, arguments_of(piece, step, inputs))
            results = self._device.run(self._text_of(step), arguments, piece.outputs)
            if not isinstance(results, Failure):
                return [Due(wide(each), _BORROWED_ULPS) for each in results]
        self.lost.add(step)
        return [np.zeros(of.shape, of.dtype.numpy) for of in types_of(step.results)]


def alone(step: Step) -> Block:
    return piece_of([step])


def arguments_of(piece: Block, step: Step, inputs: Sequence[Any]) -> list[Any]:
    """A value that the step takes twice is one parameter of its piece."""
    by_value = dict(zip(step.inputs, inputs, strict=True))
    return [by_value[parameter] for parameter in piece.parameters]


def _giving(block: Block, outputs: Sequence[Value]) -> Block:
    return Block(block.parameters, block.leading_to(outputs), outputs)
