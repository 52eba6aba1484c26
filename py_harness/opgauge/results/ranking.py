"""Which cases ran, and which findings are the worst."""

from collections.abc import Sequence
from typing import NamedTuple

from opgauge.results.model import CaseResult, Finding, Kind

WORST_FIRST: tuple[Kind, ...] = (
    "crash",
    "timeout",
    "error",
    "shape",
    "dtype",
    "value",
    "special",
    "accuracy",
    "zero_sign",
)
# These leave no result to judge.
BLOCKING: frozenset[Kind] = frozenset({"crash", "timeout", "error"})
# These are about single elements of a result.
ON_ELEMENTS: frozenset[Kind] = frozenset({"value", "special", "accuracy", "zero_sign"})
_RANK = {kind: rank for rank, kind in enumerate(WORST_FIRST)}


class Occurrence(NamedTuple):
    case: CaseResult
    finding: Finding


def ran(case: CaseResult) -> bool:
    """A case that fails with no finding did not run: it was due to, and the engine declined it."""
    return case.status in ("pass", "known") or bool(case.findings)


def tested_something(cases: Sequence[CaseResult]) -> bool:
    """An empty or invalid call can pass with no kernel, so beside refused cases it shows nothing."""
    if any(case.values or case.findings for case in cases):
        return True
    return bool(cases) and all(map(ran, cases))


def severity(kind: Kind, ulp: float | None) -> tuple[int, float]:
    """A sort key that puts the worst first."""
    return _RANK[kind], -(ulp or 0.0)


def can_be_checked(occurrence: Occurrence) -> bool:
    """Whether the finding's inputs, its dtype and its form are all that `opgauge check` needs."""
    case, finding = occurrence
    return bool(finding.inputs) and not case.form.startswith(("mixed", "python_scalar"))


def example_order(occurrence: Occurrence) -> tuple[object, ...]:
    """A sort key that puts first the worst finding among those that a reader can try at once."""
    case, finding = occurrence
    rank, error = severity(finding.kind, finding.ulp)
    return rank, not can_be_checked(occurrence), error, case.form != "array", case.id, finding.family
