"""The steps that need the engine. They run in a worker, since the engine may crash or hang."""

from collections.abc import Sequence
from dataclasses import dataclass

from opgauge.cases.case import Trial
from opgauge.cases.forms import forms_of
from opgauge.dtypes import BY_NAME
from opgauge.engines.base import Engine
from opgauge.results.model import SWEEP_FORM, CaseResult, Finding
from opgauge.runner.outcomes import outcome_of
from opgauge.shrink.example import Example, Witness, example_of, trial_for, witnesses, witnesses_in
from opgauge.table.registry import op_named


@dataclass(frozen=True)
class _OfCase:
    case: CaseResult
    seed: int

    def trials(self, engine: Engine) -> Sequence[Trial]:
        op = op_named(self.case.op).as_meant(engine.meanings)
        forms = forms_of(op, BY_NAME[self.case.dtype], engine.features, self.seed)
        build = forms.get("array" if self.case.form == SWEEP_FORM else self.case.form)
        return build() if build else []


@dataclass(frozen=True)
class ListExamples(_OfCase):
    """The executions of each of the case's trials. Nothing is run."""

    def __call__(self, engine: Engine) -> list[list[Example]]:
        return [[example_of(trial, at) for at in range(trial.executions)] for trial in self.trials(engine)]


@dataclass(frozen=True)
class Locate(_OfCase):
    """Runs the case again, and finds the element that a finding names, or else one of its family and kind."""

    finding: Finding
    pedantic: bool

    def __call__(self, engine: Engine) -> Witness | None:
        wanted = self.finding
        alike = [
            witness
            for trial in self.trials(engine)
            for witness in witnesses(engine, trial, self.pedantic)
            if (witness.finding.family, witness.finding.kind) == (wanted.family, wanted.kind)
        ]
        return min(
            alike,
            key=lambda each: (each.finding.inputs, each.finding.got) != (wanted.inputs, wanted.got),
            default=None,
        )


@dataclass(frozen=True, eq=False)
class Attempt:
    """Runs and judges examples, as the executions of one program."""

    examples: Sequence[Example]
    pedantic: bool

    def __call__(self, engine: Engine) -> list[Witness]:
        try:
            return witnesses(engine, trial_for(self.examples, engine), self.pedantic)
        except (ValueError, IndexError):  # Cutting an operand has put an index out of range.
            return []


@dataclass(frozen=True, eq=False)
class IsRight:
    """Whether the engine runs the example, and gets it right. A refusal is not right."""

    example: Example

    def __call__(self, engine: Engine) -> bool:
        trial = trial_for([self.example], engine)
        if isinstance(outcome := outcome_of(engine, trial), Exception):
            return False
        return all(each.finding.kind == "zero_sign" for each in witnesses_in(engine, trial, outcome))


@dataclass(frozen=True)
class Lower:
    example: Example

    def __call__(self, engine: Engine) -> str | None:
        try:
            return engine.stablehlo(self.example.program)
        except Exception:  # The finding may be that very error.
            return None
