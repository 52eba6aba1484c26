"""Runs one drawn program and holds it against the oracle. These are tasks for a worker."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from opgauge.dtypes import Array
from opgauge.engines.base import Engine
from opgauge.fuzz.drawing.aim import Aim
from opgauge.fuzz.drawing.draft import Kind
from opgauge.fuzz.drawing.programs import Drawn, program_at, sample_of
from opgauge.judge.grading import UNJUDGED, ZERO_SIGN
from opgauge.judge.verdicts import verdicts
from opgauge.oracle.bounded import stacked
from opgauge.oracle.programs import answer_of, slack_of
from opgauge.runner.execute import describe, rules_of
from opgauge.runner.health import Execution
from opgauge.runner.outcomes import outcome_of
from opgauge.shrink.example import Example, example_of


@dataclass
class Visit(Execution):
    """What came of one program."""

    # Which of its ops took each other's results.
    pairs: set[tuple[str, str]] = field(default_factory=set)
    # By the outputs' dtype.
    values: Counter[str] = field(default_factory=Counter)
    undecided: Counter[str] = field(default_factory=Counter)
    # The kinds of call that the engine turned out to refuse, and its words if it refused the last draw too.
    refused: set[Kind] = field(default_factory=set)
    refusal: str | None = None
    # The first execution that went wrong, and its family.
    suspect: tuple[Example, str] | None = None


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
            refused = {kind for kind in drawn.kinds if _is_refused(engine, self.aim, kind)}
            return Visit(refused=refused - self.refused, refusal=describe(outcome))
        if isinstance(outcome, Exception):
            return Visit(raised=True, suspect=(example_of(trial, 0), trial.families[0]))
        visit = Visit(ops=len(list(trial.program.all_nodes())), pairs=drawn.pairs)
        if (wrong := _first_wrong(engine, drawn, outcome, visit)) is not None:
            visit.suspect = example_of(trial, wrong), trial.families[wrong]
        return visit


@cache
def _is_refused(engine: Engine, aim: Aim, kind: Kind) -> bool:
    if (drawn := sample_of(kind, aim, engine.meanings)) is None:
        return False
    outcome = outcome_of(engine, drawn.trial)
    return isinstance(outcome, Exception) and engine.is_unsupported(outcome)


def _first_wrong(engine: Engine, drawn: Drawn, outputs: Sequence[Array], visit: Visit) -> int | None:
    """Screens the outputs with the answers that the drawing worked out, and counts them."""
    trial, slack = drawn.trial, slack_of(drawn.trial.program)
    is_wrong = np.zeros(trial.executions, bool)
    for got, due in zip(outputs, map(stacked, drawn.due), strict=True):
        if (got.shape, got.dtype) != (due.shape, due.dtype.numpy):
            return 0
        _, verdict = verdicts(answer_of(due, slack).flat(), got.ravel(), rules_of(engine))
        is_wrong |= (verdict > ZERO_SIGN).reshape(trial.executions, -1).any(-1)
        visit.undecided[due.dtype.name] += (undecided := int(np.count_nonzero(verdict == UNJUDGED)))
        visit.values[due.dtype.name] += verdict.size - undecided
    return int(is_wrong.argmax()) if is_wrong.any() else None
