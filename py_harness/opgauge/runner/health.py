"""Tells an error of one op from a device that stays broken, as CUDA's does after an illegal access."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from opgauge.results.model import CaseResult

_MOST_REPLACED_ON_SUSPICION = 3


@dataclass
class Execution:
    """The outcome of a task that gives no cases: how many ops it judged, and whether the engine raised."""

    ops: int = 0
    raised: bool = False


class Health:
    """Keeps a control: the quickest task that has judged values without an error."""

    def __init__(self) -> None:
        self._control: Any = None
        self._control_seconds = math.inf
        self._replaced_on_suspicion = 0

    def is_spoiled(self, task: Any, outcome: Any, seconds: float, perform: Callable[[Any], Any]) -> bool:
        """Whether the worker that gave `outcome` must be replaced. `perform` runs a task in that worker."""
        if not _has_error(outcome):
            if _has_values(outcome) and seconds < self._control_seconds:
                self._control, self._control_seconds = task, seconds
            return False
        if self._control is None:
            # An engine in which nothing works must not be started again for every task.
            self._replaced_on_suspicion += 1
            return self._replaced_on_suspicion <= _MOST_REPLACED_ON_SUSPICION
        again = perform(self._control)
        return _has_error(again) or not _has_values(again)


def _cases_in(outcome: Any) -> list[CaseResult]:
    return [
        each for each in (outcome if isinstance(outcome, list) else [outcome]) if type(each) is CaseResult
    ]


def _has_values(outcome: Any) -> bool:
    if isinstance(outcome, Execution):
        return bool(outcome.ops)
    return any(case.values for case in _cases_in(outcome))


def _has_error(outcome: Any) -> bool:
    if isinstance(outcome, Execution):
        return outcome.raised
    return any(finding.kind == "error" for case in _cases_in(outcome) for finding in case.findings)
