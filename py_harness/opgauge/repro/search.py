"""Finds a finding again, and then the simplest example that still shows it."""

from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from opgauge.dtypes import BY_NAME
from opgauge.program import Parameter
from opgauge.repro.tasks import Attempt, ListExamples, Locate
from opgauge.results.causes import cause_of
from opgauge.results.model import ON_ELEMENTS, SWEEP_FORM, CaseResult, Environment, Finding
from opgauge.runner.batches import finding_of_death
from opgauge.runner.workers import Death, Task, Workers
from opgauge.shrink import Example, Witness, shrink
from opgauge.shrink.passes import LENGTHS
from opgauge.shrink.storing import from_bytes
from opgauge.table.record import Elementwise, Op
from opgauge.table.registry import op_named
from opgauge.text import from_text

# Shrinking stops after this many attempts. One that ends the worker counts as several.
_EFFORT = 400
_EFFORT_OF_DEATH = {"crash": 15, "timeout": 50}


class Search:
    def __init__(
        self, workers: Workers, environment: Environment, case: CaseResult, finding: Finding
    ) -> None:
        self._workers, self._environment = workers, environment
        self._case, self._finding = case, finding
        self._stored = finding.drawing and from_bytes(finding.drawing.example)
        self._effort = _EFFORT

    def smallest(self) -> Witness | None:
        """None if the finding does not occur any more."""
        witness = self._found_again()
        # What `fuzz` has stored is shrunk already.
        if witness is None or witness.example.expects == "error" or self._stored:
            return witness
        self._finding = witness.finding
        return shrink(witness, lambda example: self._attempt([example]), lambda: self._effort > 0)

    def perform(self, task: Task[Any]) -> Any:
        ((_, outcome),) = self._workers.results(deque([task]))
        return outcome

    @property
    def _op(self) -> Op:
        return op_named(self._case.op)

    def _found_again(self) -> Witness | None:
        if self._stored:
            return self._attempt([self._stored])
        if self._finding.kind not in ON_ELEMENTS:
            return self._failing_execution()
        if self._case.form == SWEEP_FORM:
            return self._attempt([self._chunk_of_inputs()])
        found = self.perform(
            Locate(self._case, self._environment.seed, self._finding, self._environment.pedantic)
        )
        return found if isinstance(found, Witness) else None

    def _attempt(self, examples: Sequence[Example]) -> Witness | None:
        outcome = self.perform(Attempt(examples, self._environment.pedantic))
        self._effort -= 1
        if isinstance(outcome, Death):
            self._effort -= _EFFORT_OF_DEATH[outcome.kind]
            outcome = [Witness(examples[0], finding_of_death(outcome))]
        return next((witness for witness in outcome if self._is_same_fault(witness.finding)), None)

    def _is_same_fault(self, found: Finding) -> bool:
        wanted = self._finding
        # A result that is read from the wrong place may be anything.
        if self._stored and wanted.kind in ON_ELEMENTS:
            return found.kind in ON_ELEMENTS - {"zero_sign"}
        if found.kind != wanted.kind:
            return False
        if found.kind == "error":
            return len({cause_of(each.message or "", self._case.op) for each in (found, wanted)}) == 1
        # Cutting a lane or an array changes its results. An element keeps its own.
        return (
            found.kind not in ON_ELEMENTS or found.got == wanted.got or not isinstance(self._op, Elementwise)
        )

    def _chunk_of_inputs(self) -> Example:
        assert isinstance(self._op, Elementwise)
        dtypes = self._op.dtypes_of_operands(BY_NAME[self._case.dtype])
        pairs = zip(self._finding.inputs, dtypes, strict=True)
        arguments = [np.full(LENGTHS[-1], from_text(text, dtype)) for text, dtype in pairs]
        return Example(self._op.program(list(map(Parameter.like, arguments))), arguments)

    def _failing_execution(self) -> Witness | None:
        for examples in self.perform(ListExamples(self._case, self._environment.seed)):
            if self._attempt(examples[:1]) is None:
                if len(examples) == 1 or self._attempt(examples) is None:
                    continue
                while len(examples) > 1:
                    half = len(examples) // 2
                    examples = examples[:half] if self._attempt(examples[:half]) else examples[half:]
            return self._attempt(examples[:1])
        return None
