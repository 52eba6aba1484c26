"""Joins calls of one op that differ in a scalar constant, or in their operands' dtypes, into one kernel.

A run-time index picks one of their results, so the compiler still sees each constant and each conversion
beside its op.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from opgauge.cases.case import Trial
from opgauge.dtypes import INT32, Array
from opgauge.program import Builder, Constant, Parameter, Type
from opgauge.table.record import Elementwise
from opgauge.table.structured import Structured

_SELECT_N = Structured("select_n", lambda m, which, *choices: choices[int(which)], native=True)
_FEWEST_TRIALS = 3

# A call's operands, with None for a constant.
type _Outline = tuple[Parameter | None, ...]


def packable_groups(cases: Iterable[Sequence[Trial]]) -> list[list[Trial]]:
    """Takes each case's trials. Those of a group have one op and one type of result."""
    groups: defaultdict[tuple[str, Type], list[Trial]] = defaultdict(list)
    for trials in cases:
        if len(trials) >= _FEWEST_TRIALS and all(map(_is_packable, trials)):
            for trial in trials:
                groups[trial.program.op.name, trial.program.output_types[0]].append(trial)
    return [group for group in groups.values() if len(group) > 1]


def _is_packable(trial: Trial) -> bool:
    program = trial.program
    if trial.expects != "values" or trial.executions != 1 or len(program.nodes) != 1:
        return False
    # An op whose operands have limits is a loop, and loops do not fuse.
    if not isinstance(op := program.op, Elementwise) or op.limits or len(program.outputs) != 1:
        return False
    if constants := [each.shape for each in program.operands if isinstance(each, Constant)]:
        return constants == [()]
    return bool(op.promotes) and len({each.dtype for each in program.parameters}) > 1


def packed(trials: Sequence[Trial]) -> Trial:
    """Its executions are the trials, in order. Only calls of one outline share their parameters."""
    builder, feeds = Builder(), list[Array]()
    parameters: dict[_Outline, list[int]] = {}
    outlines = list(map(_outline, trials))
    choices = []
    for trial, outline in zip(trials, outlines, strict=True):
        if outline not in parameters:
            parameters[outline] = list(map(builder.operand, trial.program.parameters))
            # In another outline's executions, any valid input will do.
            rows = [
                (other if of_other == outline else trial).feeds
                for other, of_other in zip(trials, outlines, strict=True)
            ]
            feeds += map(np.concatenate, zip(*rows, strict=True))
        own = iter(parameters[outline])
        operands = [
            builder.operand(each) if isinstance(each, Constant) else next(own)
            for each in trial.program.operands
        ]
        choices += builder.inline(trial.program, operands)
    which = builder.operand(Parameter((), INT32))
    result = builder.node(_SELECT_N, [which, *choices], types=trials[0].program.output_types)
    return Trial(builder.program(result), [*feeds, np.arange(len(trials), dtype=INT32.numpy)])


def _outline(trial: Trial) -> _Outline:
    return tuple(None if isinstance(each, Constant) else each for each in trial.program.operands)
