"""Judges pasted inputs in a worker, and keeps what came back."""

from dataclasses import dataclass

import numpy as np

from opgauge.cases.case import Case, Trial
from opgauge.cases.pasted import pasted_forms
from opgauge.dtypes import BY_NAME, Array
from opgauge.engines.base import Engine
from opgauge.judge.wrong import shown_inputs
from opgauge.oracle.results import decided_answers
from opgauge.results.model import CaseResult
from opgauge.runner.execute import judge_case
from opgauge.runner.outcomes import Outcome, outcomes_of
from opgauge.table.record import Elementwise
from opgauge.table.registry import OPS
from opgauge.text import to_text

_MOST_SHOWN = 64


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
    attributes: tuple[str, ...] = ()

    def __call__(self, engine: Engine) -> Checked:
        case = Case(OPS[self.op].as_meant(engine.meanings), BY_NAME[self.dtype], self.form)
        forms = pasted_forms(case.op, case.dtype, self.texts, self.form, engine.features, self.attributes)
        trials = forms[self.form]()
        outcomes = outcomes_of(engine, [trials])
        result = judge_case(engine, case, trials, outcomes, self.pedantic)
        return Checked(result, *_first_input(engine, trials[0], outcomes[trials[0]]))


def _first_input(engine: Engine, trial: Trial, outcome: Outcome) -> tuple[list[str], str | None, str | None]:
    """Of the first output."""
    answer = decided_answers(trial.program, trial.operands, engine.meanings)[0]
    shape = (trial.executions, *trial.program.output_types[0].shape)
    elements = np.arange(answer.high.size).reshape(shape)[0]
    inputs = [_brief(operand[0]) for operand in trial.operands]
    if trial.rows is not None and trial.positions is not None:
        # All the results of the first row: one, or a lane of them.
        width = (int(trial.positions.max()) + 1) // len(trial.rows.families)
        row = trial.positions.flat[0] // width
        positions, elements = np.unique(
            np.where(trial.positions // width == row, trial.positions, -1), return_index=True
        )
        elements = np.squeeze(elements[positions >= 0])
        inputs = shown_inputs(
            "element" if isinstance(trial.rows.op, Elementwise) else "lane", trial.rows.operands, row
        )
    is_open = np.broadcast_to(answer.free | answer.undecided, answer.high.shape)[elements].all()
    got = (
        None if isinstance(outcome, Exception) or outcome[0].shape != shape else outcome[0].ravel()[elements]
    )
    return (
        inputs,
        None if got is None else _brief(got),
        None if is_open else _brief(answer.rounded()[elements]),
    )


def _brief(values: Array) -> str:
    return to_text(values) if values.size <= _MOST_SHOWN else f"an array of shape {values.shape}"
