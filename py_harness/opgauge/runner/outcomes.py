"""Runs trials on an engine, as many as can be in one compiled module."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from opgauge.cases.case import Trial
from opgauge.dtypes import Array
from opgauge.engines.base import Engine
from opgauge.engines.float_mode import engines_mode
from opgauge.table.record import Elementwise, Op

# Each output's results, stacked by execution, or what the engine raised.
type Outcome = Sequence[Array] | Exception

# In elements, what it costs to pass an array at all, and to start one more module.
_COST_OF_ARRAY = 2048
_COST_OF_MODULE = 2**21


class _Key(NamedTuple):
    """Trials of one key always share a module."""

    executions: int
    # A sharded program makes its whole module one for several devices.
    is_sharded: bool
    only_for: Trial | None


def outcomes_of(engine: Engine, cases: Iterable[Sequence[Trial]]) -> dict[Trial, Outcome]:
    """Takes each case's trials. A module that fails is split by case, then by trial."""
    outcomes: dict[Trial, Outcome] = {}
    modules: defaultdict[_Key, list[list[Trial]]] = defaultdict(list)
    for trials in cases:
        if not engine.batches or any(trial.expects != "values" for trial in trials):
            outcomes |= _one_by_one(engine, trials)
            continue
        keys = list(map(_key, trials))
        for key in dict.fromkeys(keys):
            modules[key].append([trial for trial, own in zip(trials, keys, strict=True) if own == key])
    for module in _joined(modules):
        if together := _together(engine, [trial for trials in module for trial in trials]):
            outcomes |= together
            continue
        for trials in module:
            outcomes |= (len(module) > 1 and _together(engine, trials)) or _one_by_one(engine, trials)
    return outcomes


def outcome_of(engine: Engine, trial: Trial) -> Outcome:
    return _together(engine, [trial])[trial]


def _key(trial: Trial) -> _Key:
    ops = [node.op for node in trial.program.all_nodes()]
    is_alone = any(isinstance(op, Op) and op.needs_own_module for op in ops)
    return _Key(trial.executions, any(op.devices > 1 for op in ops), trial if is_alone else None)


def _joined(modules: Mapping[_Key, list[list[Trial]]]) -> list[list[list[Trial]]]:
    """A module joins one of more executions, if repeating its own is cheaper than compiling it apart."""
    joined: dict[_Key, list[list[Trial]]] = {}
    for key in sorted(modules, key=lambda key: -key.executions):
        cost = sum(_cost_of_execution(trial) for trials in modules[key] for trial in trials)
        hosts = (
            host
            for host in reversed(joined)
            if host._replace(executions=key.executions) == key
            and (host.executions - key.executions) * cost <= _COST_OF_MODULE
        )
        joined.setdefault(next(hosts, key), []).extend(modules[key])
    return list(joined.values())


def _cost_of_execution(trial: Trial) -> float:
    """An op whose operands have limits is a loop, whose cost its sizes do not tell."""
    program = trial.program
    if any(isinstance(node.op, Elementwise) and node.op.limits for node in program.all_nodes()):
        return math.inf
    arrays = len(program.parameters) + len(program.outputs)
    return arrays * _COST_OF_ARRAY + sum(math.prod(each.shape) for each in program.types)


def _together(engine: Engine, trials: Sequence[Trial]) -> dict[Trial, Outcome]:
    """Empty if the engine raised, and it is not known for which trial."""
    executions = max(trial.executions for trial in trials)
    feeds = [[_repeated(feed, executions) for feed in trial.feeds] for trial in trials]
    try:
        with engines_mode():
            results = engine.run([trial.program for trial in trials], feeds, executions)
        return {
            trial: [output[: trial.executions] for output in outputs]
            for trial, outputs in zip(trials, results, strict=True)
        }
    except Exception as error:
        return {trials[0]: _without_frames(error)} if len(trials) == 1 else {}


def _without_frames(error: Exception) -> Exception:
    """Through them an error would hold the task's arrays, and itself, until the next full collection."""
    link: BaseException | None = error
    while link is not None and link.__traceback__ is not None:
        link.__traceback__, link = None, link.__context__
    return error


def _repeated(feed: Array, executions: int) -> Array:
    return feed if len(feed) == executions else feed[np.arange(executions) % len(feed)]


def _one_by_one(engine: Engine, trials: Sequence[Trial]) -> dict[Trial, Outcome]:
    outcomes: dict[Trial, Outcome] = {}
    for trial in trials:
        outcomes[trial] = outcome_of(engine, trial)
        # Calls of one op on rows differ in their shapes alone: with no kernel for the first, there is none.
        first = outcomes[trials[0]]
        if trial.rows and isinstance(first, Exception) and engine.is_unsupported(first) and _alike(trials):
            return dict.fromkeys(trials, first)
    return outcomes


def _alike(trials: Sequence[Trial]) -> bool:
    return len({trial.rows for trial in trials}) == 1
