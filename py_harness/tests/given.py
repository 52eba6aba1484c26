"""Trials and verdicts for operands that a test gives."""

from opgauge.cases.case import Case, parameters_for, trial_of
from opgauge.judge.findings import Tally
from opgauge.judge.verdicts import Rules
from opgauge.oracle.results import right_results


def trial_of_arrays(op, operands, attributes=None):
    feeds = [operand[None] for operand in operands]
    return trial_of(op.program(parameters_for(feeds), attributes), feeds)


def right_outputs(trial):
    return right_results(trial.program, trial.operands)


def result_for(trial, outputs, rules=None):
    tally = Tally(Case(trial.program.op, trial.program.operands[0].dtype, "given"), rules or Rules())
    tally.add(trial, outputs)
    return tally.result()
