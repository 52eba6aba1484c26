"""Sorts a run's findings into the few things that there are to fix."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from opgauge.results.causes import cause_of
from opgauge.results.model import CaseResult
from opgauge.results.ranking import BLOCKING, Occurrence, example_order, ran, severity


@dataclass(frozen=True)
class Group:
    label: str
    occurrences: list[Occurrence]

    @cached_property
    def example(self) -> Occurrence:
        return min(self.occurrences, key=example_order)

    @cached_property
    def cases(self) -> list[CaseResult]:
        return list({case.id: case for case, _ in self.occurrences}.values())

    @property
    def severity(self) -> tuple[int, float]:
        return min(severity(finding.kind, finding.ulp) for _, finding in self.occurrences)


def bucketed[T, K: Hashable](items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    buckets: defaultdict[K, list[T]] = defaultdict(list)
    for item in items:
        buckets[key(item)].append(item)
    return dict(buckets)


def cause_label(occurrence: Occurrence) -> str:
    """The same text for all findings that are one thing to fix."""
    case, finding = occurrence
    if finding.reason is not None:
        return finding.reason
    if finding.kind in BLOCKING:
        return f"{finding.kind}: {cause_of(finding.message or finding.got, case.op)}"
    return f"{case.op}: {finding.kind}"


@dataclass(frozen=True)
class Groups:
    # Unexpected errors, crashes and timeouts, with those that block the most cases first.
    blocking: list[Group]
    # Other unexpected findings, and the expected ones, with the worst first.
    wrong: list[Group]
    known: list[Group]


def group_findings(cases: Sequence[CaseResult]) -> Groups:
    occurrences = (Occurrence(case, finding) for case in cases for finding in case.findings)
    buckets = bucketed(occurrences, lambda each: (each.finding.reason is not None, cause_label(each)))
    groups = Groups([], [], [])
    for (is_known, label), members in buckets.items():
        unexpected = groups.blocking if members[0].finding.kind in BLOCKING else groups.wrong
        (groups.known if is_known else unexpected).append(Group(label, members))
    groups.blocking.sort(key=lambda group: (-len(group.cases), group.label))
    for by_severity in (groups.wrong, groups.known):
        by_severity.sort(key=lambda group: (group.severity, group.label))
    return groups


def not_run_label(case: CaseResult) -> str:
    return f"{case.status}: {cause_of(case.reason or '', case.op)}"


def group_not_run(cases: Sequence[CaseResult]) -> list[tuple[str, list[CaseResult]]]:
    """Cases that did not run, by cause: the failing ones first, then the largest groups."""
    buckets = bucketed((case for case in cases if not ran(case)), not_run_label)
    return sorted(buckets.items(), key=lambda item: (item[1][0].status != "fail", -len(item[1]), item[0]))
