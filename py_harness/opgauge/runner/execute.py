"""Runs cases through an engine and the judge, in this process."""

import os
from collections.abc import Container, Mapping, Sequence

from opgauge.cases.case import Case, Trial
from opgauge.cases.forms import forms_of
from opgauge.dtypes import DType
from opgauge.engines.base import Engine
from opgauge.engines.stablehlo_reach import ops_in
from opgauge.judge.assessing import Assessment, assess
from opgauge.judge.findings import Tally
from opgauge.judge.verdicts import Rules
from opgauge.results.model import CaseResult
from opgauge.runner.outcomes import Outcome, outcomes_of
from opgauge.runner.packing import packable_groups, packed
from opgauge.table.record import Op

_LONGEST_MESSAGE = 600
# TensorFlow starts a message with one of these and a Python stack. The cause comes last, but for the
# names of nodes, which follow a tab.
_WRAPPED = ("in user code:", "Graph execution error:")


def rules_of(engine: Engine, pedantic: bool = False) -> Rules:
    return Rules(engine.flushes, pedantic, engine.meanings)


def takes_all_forms() -> bool:
    """The nightly tier gives each constant a kernel of its own, and its suites leave no form out."""
    return os.environ.get("OPGAUGE_FORMS") == "all"


def run_forms(
    engine: Engine,
    op: Op,
    dtype: DType,
    forms: Sequence[str] | None = None,
    seed: int = 0,
    pedantic: bool = False,
) -> list[CaseResult]:
    """Judges the named forms of one op and dtype, or all of them."""
    op = op.as_meant(engine.meanings)
    builders = forms_of(op, dtype, engine.features, seed)
    trials = {Case(op, dtype, form): builders[form]() for form in (builders if forms is None else forms)}
    return run_trials(engine, trials, pedantic)


def run_trials(
    engine: Engine, trials: Mapping[Case, Sequence[Trial]], pedantic: bool = False
) -> list[CaseResult]:
    """A packed kernel only clears a trial. One that it does not clear gets a kernel of its own."""
    may_pack = engine.packs_constants and not takes_all_forms()
    packs = {packed(group): group for group in (packable_groups(trials.values()) if may_pack else ())}

    def without(done: Container[Trial]) -> list[list[Trial]]:
        return [[trial for trial in of_case if trial not in done] for of_case in trials.values()]

    in_packs = {trial for group in packs.values() for trial in group}
    outcomes = outcomes_of(engine, [*without(in_packs), *([pack] for pack in packs)])
    assessments: dict[Trial, Assessment] = {}
    for pack, group in packs.items():
        if isinstance(outputs := outcomes[pack], Exception):
            continue
        for at, trial in enumerate(group):
            own = [output[at : at + 1] for output in outputs]
            if (assessment := assess(trial, own, rules_of(engine, pedantic))).is_right:
                outcomes[trial], assessments[trial] = own, assessment
    outcomes |= outcomes_of(engine, without(outcomes))
    return [
        judge_case(engine, case, of_case, outcomes, pedantic, assessments) for case, of_case in trials.items()
    ]


def describe(error: Exception) -> str:
    text = str(error).strip()
    if text.startswith(_WRAPPED):
        *_, cause = (line for line in text.splitlines() if not line.startswith("\t"))
        text = cause.strip().removeprefix(f"{type(error).__name__}: ")
    return f"{type(error).__name__}: {text}"[:_LONGEST_MESSAGE]


def judge_case(
    engine: Engine,
    case: Case,
    trials: Sequence[Trial],
    outcomes: Mapping[Trial, Outcome],
    pedantic: bool,
    assessments: Mapping[Trial, Assessment] | None = None,
) -> CaseResult:
    """`assessments` are those that have been made already."""
    tally = Tally(case, rules_of(engine, pedantic))
    refusals = []
    for trial in trials:
        outcome = outcomes[trial]
        if isinstance(outcome, Exception):
            if engine.is_unsupported(outcome):
                refusals.append(describe(outcome))
            elif trial.expects == "values":
                tally.add_failure("error", type(outcome).__name__, "a result", describe(outcome), trial)
        elif trial.expects == "values":
            tally.add(trial, outcome, (assessments or {}).get(trial))
        elif trial.expects == "error":
            got = f"a result of shape {outcome[0].shape[1:]}"
            tally.add_failure("error", got, "an error", "an invalid call was accepted", trial)
    result = tally.result()
    if refusals:
        result.refused, result.reason = len(refusals), refusals[0]
        result.status = "fail" if result.findings else "unsupported"
    if engine.is_backend:
        valid = [trial for trial in trials if trial.expects == "values"]
        refused = [trial for trial in valid if isinstance(outcomes[trial], Exception)]
        result.stablehlo_refused = _stablehlo_ops(engine, refused)
        result.stablehlo_ran = _stablehlo_ops(engine, [trial for trial in valid if trial not in refused])
    return result


def _stablehlo_ops(engine: Engine, trials: Sequence[Trial]) -> list[str]:
    """Of the first trial, if there is one."""
    try:
        return sorted(ops_in(engine.stablehlo(trials[0].program) or "")) if trials else []
    except Exception:  # The case's own outcome has the error from writing its module.
        return []
