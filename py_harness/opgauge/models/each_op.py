"""Judges each op alone, on the operands that it gets when the oracle rounds to nearest."""

import functools
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from opgauge.dtypes import Array
from opgauge.models.arithmetic import reach_of
from opgauge.models.by_rule import measured_by_rule
from opgauge.models.device import Device, Execution, Failure, sendable
from opgauge.models.faults import Fault
from opgauge.models.interpreter import CONTROL, outcomes_by_own_rule, own_rule
from opgauge.models.meaning.movement import PLUMBING
from opgauge.models.meaning.outcomes import Outcome, Sum, finite, wide
from opgauge.models.measurement import Measurement
from opgauge.models.oracle import Oracle, alone, arguments_of, steps_within
from opgauge.models.steps import Block, Step, Value, nested_like, types_of
from opgauge.table.record import Due

# Compiling takes the time, so ops share a module, each with parameters of its own.
_OPS_PER_MODULE = 32
_MOST_WAITING_BYTES = 2**27


@dataclass(frozen=True, eq=False)
class _Call:
    step: Step
    piece: Block
    arguments: list[Array]

    @property
    def operands(self) -> list[Array]:
        return [self.arguments[self.piece.parameters.index(value)] for value in self.step.operands]


@dataclass
class Record:
    """Of one step, over all the calls that were judged."""

    values: int = 0
    undecided: int = 0
    largest_ulps: float = 0.0
    # The norm of its error over the norm of its result.
    error: float = 0.0
    # The root mean square of its errors, in the units of `Reach.unit`.
    units: float = 0.0


@dataclass
class Survey:
    records: dict[Step, Record] = field(default_factory=lambda: defaultdict(Record))
    # The first for each step.
    faults: dict[Step, Fault] = field(default_factory=dict)
    failures: dict[Step, Fault] = field(default_factory=dict)

    def rounding_errors(self) -> dict[Step, float]:
        return {step: record.units for step, record in self.records.items() if step not in self.faults}


def _zeros(values: Sequence[Value]) -> list[Array]:
    return [np.zeros(of.shape, of.dtype.numpy) for of in types_of(values)]


class Surveyor:
    """Observes a run of the oracle. In a loop it takes trips 1, 2, 4, 8 and so on."""

    def __init__(self, oracle: Oracle, device: Device) -> None:
        self._oracle, self._device, self._survey = oracle, device, Survey()
        self._seen: Counter[Step] = Counter()
        self._waiting: dict[str, list[_Call]] = defaultdict(list)
        self._waiting_bytes = 0
        self._alone = functools.cache(alone)
        self._text = functools.cache(lambda step: oracle.module.text_of([self._alone(step)]))

    def __call__(self, step: Step, inputs: Sequence[Any]) -> None:
        self._seen[step] += 1
        if step.meaning in (*CONTROL, *PLUMBING) or self._seen[step].bit_count() > 1 or not step.types:
            return
        piece = self._alone(step)
        call = _Call(step, piece, sendable(piece.parameters, arguments_of(piece, step, inputs)))
        self._waiting[self._text(step)].append(call)
        self._waiting_bytes += sum(each.nbytes for each in call.arguments) + 4 * sum(
            v.size for v in step.results
        )
        if self._waiting_bytes > _MOST_WAITING_BYTES:
            self._judge_waiting()

    def finish(self, with_unreached: bool) -> Survey:
        """An op in a branch that was not taken has no operands, but may still be what does not compile."""
        for step in steps_within(self._oracle.module.main) if with_unreached else ():
            if not self._seen[step]:
                self(step, nested_like([value.type for value in step.inputs], iter(_zeros(step.inputs))))
        self._judge_waiting()
        if with_unreached:
            self._compile_control_flow()
        return self._survey

    def _compile_control_flow(self) -> None:
        """The innermost first, and none that holds an op which fails already."""
        for step in reversed(steps_within(self._oracle.module.main)):
            piece = self._alone(step)
            if step.meaning in CONTROL and self._survey.failures.keys().isdisjoint(steps_within(piece)):
                ((_, outcome),) = self._device.perform(deque([Execution(self._text(step), [], [])]))
                if isinstance(outcome, Failure):
                    self._survey.failures[step] = Fault([step], piece, _zeros(piece.parameters), outcome)

    def _judge_waiting(self) -> None:
        groups = sorted(self._waiting.values(), key=len)
        self._waiting, self._waiting_bytes = defaultdict(list), 0
        batches: dict[Execution, Sequence[list[_Call]]] = {}
        queue: deque[Execution] = deque()

        def enqueue(batch: Sequence[list[_Call]]) -> None:
            queue.append(self._execution(batch))
            batches[queue[-1]] = batch

        for start in range(0, len(groups), _OPS_PER_MODULE):
            enqueue(groups[start : start + _OPS_PER_MODULE])
        for execution, outcome in self._device.perform(queue):
            batch = batches.pop(execution)
            if not isinstance(outcome, Failure):
                # What is wrong among others runs again alone: the fault may be the module's, not the op's.
                for calls in self._judge_batch(batch, outcome):
                    enqueue([calls])
            elif len(batch) > 1:
                enqueue(batch[: len(batch) // 2])
                enqueue(batch[len(batch) // 2 :])
            else:
                for call in batch[0]:
                    self._survey.failures.setdefault(
                        call.step, Fault([call.step], call.piece, call.arguments, outcome)
                    )

    def _execution(self, batch: Sequence[list[_Call]]) -> Execution:
        """The calls of one group have the same text, so they take turns in one place of the module."""
        pieces = [calls[0].piece for calls in batch]
        turns = [
            [argument for calls in batch for argument in calls[min(turn, len(calls) - 1)].arguments]
            for turn in range(max(map(len, batch)))
        ]
        gives = types_of([value for piece in pieces for value in piece.outputs])
        return Execution(self._oracle.module.text_of(pieces), turns, gives)

    def _judge_batch(
        self, batch: Sequence[list[_Call]], turns: Sequence[list[Array]]
    ) -> Iterator[list[_Call]]:
        start = 0
        for calls in batch:
            end = start + len(calls[0].step.types)
            doubtful = [
                call
                for call, results in zip(calls, turns, strict=False)
                if not self._judge(call, results[start:end], is_final=len(batch) == 1)
            ]
            if doubtful:
                yield doubtful
            start = end

    def _judge(self, call: _Call, results: list[Array], is_final: bool) -> bool:
        """Says whether that settled it."""
        step, oracle = call.step, self._oracle
        if step in oracle.borrowed:
            return True
        outcomes: Sequence[Outcome] = []
        if own_rule(step):
            with np.errstate(all="ignore"):
                outcomes = outcomes_by_own_rule(step, call.operands)
            measurements = measured_by_rule(step, call.operands, outcomes, results, oracle.freedom)
        else:
            measurements = oracle.measure(call.piece, call.arguments, results)
        is_wrong = any(each.wrong for each in measurements)
        if is_wrong and not is_final:
            return False
        if is_wrong:
            fault = Fault([step], call.piece, call.arguments, measurements, call.operands)
            self._survey.faults.setdefault(step, fault)
        self._record(step, measurements)
        for outcome, got in zip(outcomes, results, strict=False):
            self._record_error(step, outcome, got)
        return True

    def _record(self, step: Step, measurements: Sequence[Measurement]) -> None:
        record = self._survey.records[step]
        record.values += sum(each.size for each in measurements)
        record.undecided += sum(each.undecided for each in measurements)
        record.largest_ulps = max(record.largest_ulps, *(each.largest_ulps for each in measurements))

    def _record_error(self, step: Step, outcome: Outcome, got: Array) -> None:
        dtype, record = step.types[0].dtype, self._survey.records[step]
        if not (
            dtype.is_inexact and (isinstance(outcome, Sum) or (isinstance(outcome, Due) and outcome.ulps))
        ):
            return
        with np.errstate(all="ignore"):
            size = np.abs(outcome.value)
            counts = (
                np.isfinite(wide(got))
                & (size <= dtype.max)
                & (size >= dtype.tiny)
                & ~np.asarray(outcome.free)
            )
            error = np.where(counts, np.abs(wide(got) - outcome.value), 0)
            if not error.any():
                return
            size = np.where(counts, size, 0)
            unit = size.max()  # So that no square overflows.
            record.error = max(
                record.error, float(np.linalg.norm(error / unit) / np.linalg.norm(size / unit))
            )
            units = finite(error / reach_of(outcome, dtype, self._oracle.freedom.backend).unit)
            record.units = max(record.units, float(np.sqrt(np.mean(np.square(units)))))
