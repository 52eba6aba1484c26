"""Judges pasted inputs in a worker, and keeps what came back."""

from dataclasses import dataclass

import numpy as np

from opgauge.cases.case import Case, Trial
from opgauge.cases.pasted import pasted_forms
from opgauge.dtypes import BY_NAME
from opgauge.engines.base import Engine
from opgauge.judge.findings import shown_inputs
from opgauge.results.model import CaseResult
from opgauge.runner.execute import Outcomes, judge_case
from opgauge.table.registry import OPS
from opgauge.text import to_text


@dataclass(frozen=True)
class Checked:
    result: CaseResult
    # For the first input: its text, what came back, and the right value if there is one.
    inputs: list[str]
    got: str | None
    want: str | None


@dataclass(frozen=True)
class Check:
    op: str
    dtype: str
    texts: tuple[str, ...]
    form: str
    pedantic: bool

    def __call__(self, engine: Engine) -> Checked:
        op = OPS[self.op].meaning(engine.meanings.get(self.op))
        case = Case(op, BY_NAME[self.dtype], self.form)
        trials = pasted_forms(op, case.dtype, self.texts, self.form, engine.features)[self.form]()
        outcomes = Outcomes(engine, [trials])
        result = judge_case(engine, case, trials, outcomes, self.pedantic)
        return Checked(result, *_first_element(trials[0], outcomes))


def _first_element(trial: Trial, outcomes: Outcomes) -> tuple[list[str], str | None, str | None]:
    assert trial.sample is not None and trial.positions is not None
    reference, got = trial.sample.reference, outcomes[trial]
    rows = trial.positions // reference.width
    # All the results of that row: one, or a lane of them.
    positions, elements = np.unique(np.where(rows == rows.flat[0], trial.positions, -1), return_index=True)
    elements = np.squeeze(elements[positions >= 0])
    is_open = reference.undecided[rows.flat[0]].all() or (
        reference.free is not None and reference.free[rows.flat[0]].all()
    )
    has_result = isinstance(got, np.ndarray) and got.shape == rows.shape
    return (
        shown_inputs(trial.sample, rows.flat[0]),
        to_text(np.ravel(got)[elements]) if has_result else None,  # type: ignore[arg-type]
        None if is_open else to_text(np.ravel(trial.right_results())[elements]),
    )
