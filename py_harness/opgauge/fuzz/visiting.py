"""Runs one drawn program and holds it against the oracle. These are tasks for a worker."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

import numpy as np

from opgauge.dtypes import Array
from opgauge.engines.base import Engine
from opgauge.fuzz.drawing.aim import Aim
from opgauge.fuzz.drawing.draft import Kind
from opgauge.fuzz.drawing.programs import Drawn, program_at
from opgauge.fuzz.refusals import note_as_run, refused_among
from opgauge.judge.grading import UNJUDGED, ZERO_SIGN
from opgauge.judge.verdicts import verdicts
from opgauge.oracle.bounded import stacked
from opgauge.oracle.programs import answer_of, slack_of
from opgauge.runner.execute import describe, rules_of
from opgauge.runner.health import Execution
from opgauge.runner.outcomes import outcome_of
from opgauge.shrink.example import Example, example_of


class Suspect(NamedTuple):
    """A program's first execution that went wrong."""

    example: Example
    family: str
    wrong_outputs: Sequence[int]


@dataclass
class Visit(Execution):
    """What came of one program."""

    # Which of its ops took each other's results.
    pairs: set[tuple[str, str]] = field(default_factory=set)
    # By the outputs' dtype.
    values: Counter[str] = field(default_factory=Counter)
    undecided: Counter[str] = field(default_factory=Counter)
    # The engine's words if it refused the program, and the kinds of call that turned out to be the cause.
    refusal: str | None = None
    refused: set[Kind] = field(default_factory=set)
    suspect: Suspect | None = None


@dataclass(frozen=True)
class AtIndex:
    aim: Aim
    index: int
    refused: frozenset[Kind]


class Redraw(AtIndex):
    """Gives the program's executions, and runs nothing. For one that took its worker with it."""

    def __call__(self, engine: Engine) -> list[tuple[Example, str]]:
        if (drawn := program_at(self.aim, self.index, self.refused, engine.meanings)) is None:
            return []
        return [(example_of(drawn.trial, at), family) for at, family in enumerate(drawn.trial.families)]


class Try(AtIndex):
    def __call__(self, engine: Engine) -> Visit:
        """If the engine refuses a kind of call, the visit only says so, and is to be made again."""
        if (drawn := program_at(self.aim, self.index, self.refused, engine.meanings)) is None:
            return Visit(refusal="no op could be drawn")
        trial = drawn.trial
        outcome = outcome_of(engine, trial)
        if isinstance(outcome, Exception) and engine.is_unsupported(outcome):
            refusal = describe(outcome)
            return Visit(refused=refused_among(engine, self.aim, drawn.kinds, refusal), refusal=refusal)
        if isinstance(outcome, Exception):
            everything = Suspect(example_of(trial, 0), trial.families[0], trial.program.outputs)
            return Visit(raised=True, suspect=everything)
        note_as_run(drawn.kinds)
        visit = Visit(ops=len(list(trial.program.all_nodes())), pairs=drawn.pairs)
        visit.suspect = _screened(engine, drawn, outcome, visit)
        return visit


def _screened(engine: Engine, drawn: Drawn, outputs: Sequence[Array], visit: Visit) -> Suspect | None:
    """Holds the outputs against the answers that the drawing worked out, and counts them."""
    trial, slack = drawn.trial, slack_of(drawn.trial.program)
    is_wrong = np.ones((trial.executions, len(outputs)), bool)
    for at, (got, due) in enumerate(zip(outputs, map(stacked, drawn.due), strict=True)):
        if (got.shape, got.dtype) == (due.shape, due.dtype.numpy):
            _, verdict = verdicts(answer_of(due, slack).flat(), got.ravel(), rules_of(engine))
            is_wrong[:, at] = (verdict > ZERO_SIGN).reshape(trial.executions, -1).any(-1)
            visit.undecided[due.dtype.name] += (undecided := int(np.count_nonzero(verdict == UNJUDGED)))
            visit.values[due.dtype.name] += verdict.size - undecided
    if not is_wrong.any():
        return None
    first = int(is_wrong.any(-1).argmax())
    wrong = list(compress(trial.program.outputs, is_wrong[first]))
    return Suspect(example_of(trial, first), trial.families[first], wrong)
