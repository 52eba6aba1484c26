"""Runs trials on an engine, as many as can be in one compiled module."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from opgauge.cases.case import Trial
from opgauge.dtypes import Array
from opgauge.engines.base import Engine
from opgauge.engines.float_mode import engines_mode
from opgauge.table.record import Op

# Each output's results, stacked by execution, or what the engine raised.
type Outcome = Sequence[Array] | Exception


def outcomes_of(engine: Engine, cases: Iterable[Sequence[Trial]]) -> dict[Trial, Outcome]:
    """Takes each case's trials. A module that fails is split by case, then by trial."""
    outcomes: dict[Trial, Outcome] = {}
    modules: defaultdict[object, list[list[Trial]]] = defaultdict(list)
    for trials in cases:
        if not engine.batches or any(trial.expects != "values" for trial in trials):
            outcomes |= _one_by_one(engine, trials)
            continue
        for key in dict.fromkeys(map(_module_key, trials)):
            modules[key].append([trial for trial in trials if _module_key(trial) == key])
    for module in modules.values():
        if together := _together(engine, [trial for trials in module for trial in trials]):
            outcomes |= together
            continue
        for trials in module:
            outcomes |= (len(module) > 1 and _together(engine, trials)) or _one_by_one(engine, trials)
    return outcomes


def outcome_of(engine: Engine, trial: Trial) -> Outcome:
    return _together(engine, [trial])[trial]


def _module_key(trial: Trial) -> object:
    """A sharded program makes its whole module one for several devices."""
    ops = [node.op for node in trial.program.all_nodes()]
    if any(isinstance(op, Op) and op.needs_own_module for op in ops):
        return trial
    return trial.executions, any(op.devices > 1 for op in ops)


def _together(engine: Engine, trials: Sequence[Trial]) -> dict[Trial, Outcome]:
    """Empty if the engine raised, and it is not known for which trial."""
    programs, feeds = [trial.program for trial in trials], [trial.feeds for trial in trials]
    try:
        with engines_mode():
            return dict(zip(trials, engine.run(programs, feeds, trials[0].executions), strict=True))
    except Exception as error:
        return {trials[0]: error} if len(trials) == 1 else {}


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
