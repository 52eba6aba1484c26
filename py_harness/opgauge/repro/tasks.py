"""The steps that need the engine. They run in a worker, since the engine may crash or hang."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from opgauge.cases.case import Case, Trial
from opgauge.cases.forms import forms_of
from opgauge.dtypes import BY_NAME, Array, DType, dtype_of
from opgauge.engines.base import Engine
from opgauge.judge.findings import shown_inputs
from opgauge.repro.probe import Probe, probe_of, record_for, trial_of
from opgauge.results.merge import SWEEP_FORM
from opgauge.results.model import CaseResult, Finding
from opgauge.runner.execute import Outcomes, judge_case
from opgauge.text import to_text


@dataclass(frozen=True)
class Witness:
    """A probe that shows a finding. Where that is a wrong value: its index in the result, and its dtype."""

    probe: Probe
    finding: Finding
    index: tuple[int, ...] | None = None
    dtype: DType | None = None


@dataclass(frozen=True)
class _OfCase:
    case: CaseResult
    seed: int

    def trials(self, engine: Engine) -> Sequence[Trial]:
        forms = forms_of(
            record_for(engine, self.case.op), BY_NAME[self.case.dtype], engine.features, self.seed
        )
        build = forms.get("array" if self.case.form == SWEEP_FORM else self.case.form)
        return build() if build else []


@dataclass(frozen=True)
class ListProbes(_OfCase):
    """The executions of each of the case's trials. Nothing is run."""

    def __call__(self, engine: Engine) -> list[list[Probe]]:
        return [[probe_of(trial, at) for at in range(trial.executions)] for trial in self.trials(engine)]


@dataclass(frozen=True)
class Locate(_OfCase):
    """Runs the case again, and finds the element that a finding names."""

    finding: Finding

    def __call__(self, engine: Engine) -> Witness | None:
        for trial in self.trials(engine):
            got = Outcomes(engine, [[trial]])[trial]
            if isinstance(got, np.ndarray) and (witness := _witness_in(trial, got, self.finding)):
                return witness
        return None


@dataclass(frozen=True, eq=False)
class Attempt:
    """Runs and judges probes, as the executions of one call."""

    probes: Sequence[Probe]
    pedantic: bool

    def __call__(self, engine: Engine) -> list[Witness]:
        try:
            trial = trial_of(engine, self.probes)
        except (ValueError, IndexError):  # Cutting the operands has made the call invalid.
            return []
        outcomes = Outcomes(engine, [[trial]])
        case = Case(trial.call.op, dtype_of(self.probes[0].operands[0]), "given")
        got, witnesses = outcomes[trial], []
        for finding in judge_case(engine, case, [trial], outcomes, self.pedantic).findings:
            located = _witness_in(trial, got, finding) if isinstance(got, np.ndarray) else None
            witnesses.append(located or Witness(self.probes[0], finding))
        return witnesses


def _witness_in(trial: Trial, got: Array, finding: Finding) -> Witness | None:
    sample, positions = trial.sample, trial.positions
    if sample is None or positions is None or got.shape != positions.shape or not got.size:
        return None
    rows = positions // sample.reference.width
    for place in map(tuple, np.argwhere((sample.families == finding.family)[rows]).tolist()):
        if to_text(got[place]) != finding.got or shown_inputs(sample, rows[place]) != finding.inputs:
            continue
        sample.reference.refine(np.array([rows[place]]))
        if to_text(sample.reference.rounded(np.array([positions[place]]))[0]) == finding.want:
            execution, *index = place
            return Witness(probe_of(trial, execution), finding, tuple(index), dtype_of(got))
    return None
