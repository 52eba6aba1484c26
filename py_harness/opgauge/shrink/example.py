"""One execution of a program, and what went wrong in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from opgauge.cases.case import Case, Expects, Trial, trial_of
from opgauge.dtypes import Array, DType, dtype_of
from opgauge.engines.base import Engine
from opgauge.judge.assessing import Assessment, assess
from opgauge.judge.findings import finding_of
from opgauge.program import Constant, Program
from opgauge.results.model import ON_ELEMENTS, Finding
from opgauge.runner.execute import judge_case, rules_of
from opgauge.runner.outcomes import Outcome, outcome_of
from opgauge.table.record import Op


@dataclass(frozen=True, eq=False)
class Example:
    program: Program
    # A value for each parameter.
    arguments: Sequence[Array]
    expects: Expects = "values"

    @property
    def operands(self) -> list[Array]:
        arguments = iter(self.arguments)
        return [
            each.value if isinstance(each, Constant) else next(arguments) for each in self.program.operands
        ]


@dataclass(frozen=True)
class Witness:
    """An example that shows a finding. For a wrong value: its output, its index there, and its dtype."""

    example: Example
    finding: Finding
    output: int = 0
    index: tuple[int, ...] | None = None
    dtype: DType | None = None


def example_of(trial: Trial, execution: int) -> Example:
    return Example(trial.program, [feed[execution, ...] for feed in trial.feeds], trial.expects)


def trial_for(examples: Sequence[Example], engine: Engine) -> Trial:
    """The examples, which share their program, as the executions of one trial."""
    program, expects = examples[0].program, examples[0].expects
    feeds = [np.stack(column) for column in zip(*(example.arguments for example in examples), strict=True)]
    return (
        trial_of(program, feeds, meanings=engine.meanings)
        if expects == "values"
        else Trial(program, feeds, expects=expects)
    )


def witnesses(engine: Engine, trial: Trial, pedantic: bool = False) -> list[Witness]:
    """Runs and judges the trial. There is one for each family and kind of finding in each output."""
    return witnesses_in(engine, trial, outcome_of(engine, trial), pedantic)


def witnesses_in(engine: Engine, trial: Trial, outcome: Outcome, pedantic: bool = False) -> list[Witness]:
    op = trial.program.op
    assert isinstance(op, Op)
    is_judged = trial.expects == "values" and not isinstance(outcome, Exception)
    assessment = assess(trial, outcome, rules_of(engine, pedantic)) if is_judged else Assessment()  # type: ignore[arg-type]
    on_call = Assessment(mismatches=assessment.mismatches)
    case = Case(op, trial.program.operands[0].dtype, "given")
    result = judge_case(engine, case, [trial], {trial: outcome}, pedantic, {trial: on_call})
    found = [Witness(example_of(trial, 0), each) for each in result.findings if each.kind not in ON_ELEMENTS]
    for wrong in assessment.wrong:
        for group in wrong.groups():
            execution, *index = wrong.index(group[wrong.errors[group].argmax()])
            place = None if wrong.identity else tuple(index)
            example = example_of(trial, execution)
            found.append(Witness(example, finding_of(wrong, group), wrong.output, place, dtype_of(wrong.got)))
    return found
