"""Joins calls that differ only in one scalar constant into one kernel.

A run-time index picks one of their results, so the compiler still sees each constant beside its op.
"""

from collections.abc import Sequence

import numpy as np

from opgauge.cases.case import Trial
from opgauge.dtypes import INT32
from opgauge.program import Builder, Constant, Operator, Parameter
from opgauge.table.record import Elementwise
from opgauge.table.structured import Structured

_SELECT_N = Structured("select_n", lambda m, which, *choices: choices[int(which)], native=True)


def can_be_packed(trials: Sequence[Trial]) -> bool:
    """Takes the trials of one case."""

    def outline(trial: Trial) -> object:
        return [() if isinstance(each, Constant) else each for each in trial.program.operands]

    return len(trials) > 2 and all(
        trial.expects == "values"
        and trial.executions == 1
        and len(trial.program.nodes) == 1
        and _is_one_kernel(trial.program.op)
        and [(each.shape, each.weak) for each in trial.program.operands if isinstance(each, Constant)]
        == [((), False)]
        and outline(trial) == outline(trials[0])
        for trial in trials
    )


def _is_one_kernel(op: Operator) -> bool:
    """An op whose operands have limits is a loop, and loops do not fuse."""
    return isinstance(op, Elementwise) and not op.limits


def packed(trials: Sequence[Trial]) -> Trial:
    """Its executions are the trials, in order."""
    builder, first = Builder(), trials[0].program
    parameters = list(map(builder.operand, first.parameters))
    which = builder.operand(Parameter((), INT32))
    choices = []
    for trial in trials:
        operands = trial.program.bind(parameters, lambda value: builder.operand(Constant(value)))
        choices += builder.inline(trial.program, operands)
    program = builder.program(builder.node(_SELECT_N, [which, *choices], types=first.output_types))
    feeds = [np.concatenate(column) for column in zip(*(trial.feeds for trial in trials), strict=True)]
    return Trial(program, [*feeds, np.arange(len(trials), dtype=INT32.numpy)])
