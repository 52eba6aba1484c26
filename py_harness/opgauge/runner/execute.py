"""Runs cases through an engine and the judge, in this process."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from opgauge.cases.case import Case, Trial
from opgauge.cases.forms import forms_of
from opgauge.dtypes import Array, DType
from opgauge.engines.base import Engine
from opgauge.judge.findings import Tally
from opgauge.judge.verdicts import Rules
from opgauge.results.model import CaseResult
from opgauge.table.record import Op

type Outcome = Array | Exception

_LONGEST_MESSAGE = 600


def run_forms(
    engine: Engine,
    op: Op,
    dtype: DType,
    forms: Sequence[str] | None = None,
    seed: int = 0,
    pedantic: bool = False,
) -> list[CaseResult]:
    """Judges the named forms of one op and dtype, or all of them."""
    op = op.meaning(engine.meanings.get(op.name))
    builders = forms_of(op, dtype, engine.features, seed)
    trials = {Case(op, dtype, form): builders[form]() for form in (builders if forms is None else forms)}
    return run_trials(engine, trials, pedantic)


def run_trials(
    engine: Engine, trials: Mapping[Case, Sequence[Trial]], pedantic: bool = False
) -> list[CaseResult]:
    outcomes = Outcomes(engine, trials.values())
    return [judge_case(engine, case, of_case, outcomes, pedantic) for case, of_case in trials.items()]


def describe(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error).strip()}"[:_LONGEST_MESSAGE]


class Outcomes(dict[Trial, Outcome]):
    """Runs as many trials as it can in one program. A program that fails is split by case, then by trial."""

    def __init__(self, engine: Engine, cases: Iterable[Sequence[Trial]]) -> None:
        self._engine = engine
        batches: dict[int, list[list[Trial]]] = defaultdict(list)
        for trials in cases:
            if not engine.batches or any(trial.expects != "values" for trial in trials):
                self._one_by_one(trials)
                continue
            for executions in dict.fromkeys(trial.executions for trial in trials):
                batches[executions].append([trial for trial in trials if trial.executions == executions])
        for batch in batches.values():
            if not self._together([trial for trials in batch for trial in trials]):
                for trials in batch:
                    if len(batch) == 1 or not self._together(trials):
                        self._one_by_one(trials)

    def _together(self, trials: Sequence[Trial]) -> bool:
        """Says whether that settled the trials."""
        calls, feeds = [trial.call for trial in trials], [trial.feeds for trial in trials]
        try:
            self.update(zip(trials, self._engine.run(calls, feeds, trials[0].executions), strict=True))
        except Exception as error:
            self[trials[0]] = error
            return len(trials) == 1
        return True

    def _one_by_one(self, trials: Sequence[Trial]) -> None:
        for trial in trials:
            self._together([trial])
            # The first call of a case is its plainest: with no kernel for it, there is none for the rest.
            if isinstance(failure := self[trials[0]], Exception) and self._engine.is_unsupported(failure):
                self.update(dict.fromkeys(trials, failure))
                return


def judge_case(
    engine: Engine, case: Case, trials: Sequence[Trial], outcomes: Mapping[Trial, Outcome], pedantic: bool
) -> CaseResult:
    tally = Tally(case, Rules(engine.flushes, pedantic))
    refusals = []
    for trial in trials:
        outcome = outcomes[trial]
        if isinstance(outcome, Exception):
            if engine.is_unsupported(outcome):
                refusals.append(describe(outcome))
            elif trial.expects == "values":
                tally.add_failure("error", type(outcome).__name__, "a result", describe(outcome))
        elif trial.expects == "values":
            tally.add(trial, outcome)
        elif trial.expects == "error":
            got = f"a result of shape {outcome.shape[1:]}"
            tally.add_failure("error", got, "an error", "an invalid call was accepted")
    result = tally.result()
    if refusals and not result.findings:
        result.status, result.reason = "unsupported", refusals[0]
    return result
