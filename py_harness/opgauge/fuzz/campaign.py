"""Hands programs to the workers, and follows up each one that fails."""

import math
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from opgauge.errors import UsageError
from opgauge.expectations import Expectations
from opgauge.fuzz.drawing.aim import Aim
from opgauge.fuzz.drawing.draft import Kind
from opgauge.fuzz.faults import Fault
from opgauge.fuzz.isolating import Isolate, Polish, Survive
from opgauge.fuzz.ledger import Ledger
from opgauge.fuzz.visiting import Redraw, Try, Visit
from opgauge.runner.batches import finding_of_death
from opgauge.runner.workers import Death, Workers
from opgauge.shrink import Example, Witness, shrink
from opgauge.shrink.passes import FEWER_OPS
from opgauge.shrink.shrinker import complexity

# Shrinking in a worker ends well before the worker would count as hung.
_SHARE_OF_TIMEOUT = 0.4
# How many workers it may cost to shrink one crash or hang.
_MOST_DEATHS = {"crash": 25, "timeout": 3}
# An engine that has refused this many programs, and run none, is not asked again.
_MOST_REFUSED_AT_FIRST = 200


class Campaign:
    def __init__(self, workers: Workers, aim: Aim, known: Expectations) -> None:
        self._workers, self._aim, self._known = workers, aim, known
        self.ledger = Ledger(aim, known)
        self._refused: frozenset[Kind] = frozenset()
        self._queue: deque[Any] = deque()
        self._deaths: list[tuple[Try | Isolate, Death]] = []

    def run(self, indices: Iterator[int], seconds: float = math.inf) -> Iterator[int]:
        """Yields the index of each program that is done. After `seconds` it starts no further one."""
        deadline = time.monotonic() + seconds

        def top_up() -> None:
            # Following up a death needs the workers for itself, so the queue is first left to run dry.
            while len(self._queue) < self._workers.count and not self._deaths and not self._is_hopeless:
                if time.monotonic() > deadline or (index := next(indices, None)) is None:
                    return
                self._queue.append(Try(self._aim, index, self._refused))

        top_up()
        while self._queue:
            for task, outcome in self._workers.results(self._queue):
                if self._take(task, outcome):
                    yield task.index
                top_up()
            while self._deaths:
                self._follow_up(*self._deaths.pop(0))
            top_up()

    @property
    def _is_hopeless(self) -> bool:
        return self.ledger.refusals.total() >= _MOST_REFUSED_AT_FIRST and not self.ledger.programs

    def _take(self, task: Try | Isolate | Polish, outcome: Any) -> bool:
        """Says whether that finishes a program."""
        if isinstance(task, Polish):
            # If a simpler attempt ended the worker, the fault stays as it was.
            if not isinstance(outcome, Death):
                self._polished(task, outcome)
        elif isinstance(outcome, Death):
            self._deaths.append((task, outcome))
        elif isinstance(task, Try):
            return self._visited(task, outcome)
        else:
            self._queue.extendleft(
                Polish(fault, fault, self._known, self._seconds)
                for fault in outcome
                if self.ledger.meet(fault)
            )
        return isinstance(task, Try)

    def _polished(self, task: Polish, simpler: Fault) -> None:
        self.ledger.settle(task.met, simpler)
        has_gained = complexity(simpler.witness.example) < complexity(task.fault.witness.example)
        if self._workers.last_seconds >= task.seconds and has_gained and task.rounds_left:
            self._queue.appendleft(replace(task, fault=simpler, rounds_left=task.rounds_left - 1))

    def _visited(self, task: Try, visit: Visit) -> bool:
        if visit.refused:
            self._refused |= visit.refused
            self._queue.appendleft(replace(task, refused=self._refused))
            return False
        self.ledger.count(task.index, visit)
        if visit.suspect:
            self._queue.appendleft(Isolate(visit.suspect, task.index, self._seconds))
        return True

    @property
    def _seconds(self) -> float:
        return self._workers.timeout * _SHARE_OF_TIMEOUT

    def _follow_up(self, task: Try | Isolate, death: Death) -> None:
        """Shrinks from here, since each attempt that shows the fault ends its worker."""
        if isinstance(task, Isolate):
            executions = [(task.suspect.example, task.suspect.family)]
        elif isinstance(executions := self._perform(Redraw(task.aim, task.index, task.refused)), Death):
            raise UsageError(f"program {task.index} could not be drawn: {executions.message}")
        else:
            self.ledger.count(task.index, Visit())
        deaths = 0

        def attempt(example: Example) -> Witness | None:
            nonlocal deaths
            if not isinstance(outcome := self._perform(Survive(example)), Death):
                return None
            deaths += 1
            return Witness(example, finding_of_death(outcome)) if outcome.kind == death.kind else None

        repeated = ((witness, family) for example, family in executions if (witness := attempt(example)))
        if found := next(repeated, None):
            witness, family = found
            witness = shrink(witness, attempt, lambda: deaths <= _MOST_DEATHS[death.kind], FEWER_OPS)
        else:  # A death that does not happen again still happened.
            example, family = executions[0]
            witness = Witness(example, finding_of_death(death))
        self.ledger.meet(Fault(witness, family, task.index))

    def _perform(self, task: Any) -> Any:
        ((_, outcome),) = self._workers.results(deque([task]))
        return outcome
