"""Which ops cost the outputs the most accuracy."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from opgauge.dtypes import Array, DType
from opgauge.models.arithmetic import Arithmetic, reach_of
from opgauge.models.each_op import Record
from opgauge.models.meaning.outcomes import Outcome, Sum, finite, wide
from opgauge.models.oracle import Oracle
from opgauge.models.steps import Step, leaves
from opgauge.results.ranking import bucketed
from opgauge.table.record import Due

# Each takes a run of the oracle. They are the kinds of op whose own errors are largest.
_MOST_CANDIDATES = 6


class _Erring(Arithmetic):
    """Some steps are as far off as they are on the engine, and all others are exact."""

    is_random = True

    def __init__(self, units: Mapping[Step, float], backend: str) -> None:
        self._units, self._backend, self._generator = units, backend, np.random.default_rng(0)

    def settle(self, outcome: Outcome, dtype: DType, step: Step) -> Array:
        value = super().settle(outcome, dtype, step)
        if step not in self._units or not isinstance(outcome, Due | Sum):
            return value
        spread = self._units[step] * reach_of(outcome, dtype, self._backend).unit
        return np.asarray(value + spread * self._generator.standard_normal(value.shape, np.float32))


def _relative_change(moved: Array, right: Array) -> float:
    with np.errstate(all="ignore"):
        unit = np.abs(finite(right)).max(initial=0)  # So that no square overflows.
        change = np.linalg.norm(finite(moved - right) / unit) / np.linalg.norm(finite(right) / unit)
    return float(finite(change))


def costliest(
    oracle: Oracle, arguments: Sequence[Any], right: Sequence[Any], records: Mapping[Step, Record]
) -> list[tuple[list[Step], float]]:
    """Steps of one op and dtype, the least accurate first, and the relative error that they alone give a
    typical output."""
    erring = sorted((step for step in records if records[step].units), key=lambda step: -records[step].error)
    kinds = bucketed(erring, lambda step: (step.name, step.types[0].dtype)).values()
    candidates = sorted(kinds, key=lambda steps: -sum(records[step].error ** 2 for step in steps))
    costs = []
    for steps in candidates[:_MOST_CANDIDATES]:
        arithmetic = _Erring({step: records[step].units for step in steps}, oracle.freedom.backend)
        moved = oracle.evaluate(oracle.module.main, arguments, arithmetic)
        pairs = zip(map(wide, leaves(moved)), map(wide, leaves(right)), strict=True)
        if changes := [
            change for pair in pairs if pair[1].dtype.kind in "fc" and (change := _relative_change(*pair))
        ]:
            costs.append((steps, float(np.median(changes))))
    return sorted(costs, key=lambda cost: -cost[1])
