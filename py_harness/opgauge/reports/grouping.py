"""Sorts a run's findings into the few things that there are to fix."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from opgauge.reports.phrases import is_gradient_form
from opgauge.results.causes import cause_of, cause_of_finding
from opgauge.results.model import ON_ELEMENTS, CaseResult
from opgauge.results.ranking import BLOCKING, Lead, Occurrence, bucketed, lead_of, occurrences_in, ran


@dataclass(frozen=True)
class Group:
    label: str
    occurrences: list[Occurrence]
    # Findings of chains and programs that hold the op, which are the same fault again.
    echoes: list[Occurrence]

    @cached_property
    def lead(self) -> Lead:
        return lead_of(self.occurrences)

    @cached_property
    def cases(self) -> list[CaseResult]:
        return list({case.id: case for case, _ in self.occurrences}.values())


def _is_gradient(occurrence: Occurrence) -> bool:
    return occurrence.finding.by is not None or is_gradient_form(occurrence.case.form)


def _ops_of(occurrence: Occurrence) -> list[str]:
    return occurrence.finding.ops or occurrence.case.steps or [occurrence.case.op]


def cause_label(occurrence: Occurrence) -> str:
    """The same text for all findings that are one thing to fix."""
    case, finding = occurrence
    if finding.reason is not None:
        return finding.reason
    if finding.kind in BLOCKING:
        return f"{finding.kind}: {cause_of_finding(case, finding)}"
    if finding.drawing and finding.kind in ON_ELEMENTS:  # The kind hangs on the inputs that were drawn.
        return ", ".join(finding.ops)
    return f"{'gradient of ' * _is_gradient(occurrence)}{', '.join(finding.ops) or case.op}: {finding.kind}"


@dataclass(frozen=True)
class Groups:
    # Unexpected errors, crashes and timeouts, with those that block the most cases first.
    blocking: list[Group]
    # Other unexpected findings, and the expected ones, with those that matter most first.
    wrong: list[Group]
    known: list[Group]


def group_findings(cases: Sequence[CaseResult]) -> Groups:
    occurrences = occurrences_in(cases)
    sources = _sources_of_echoes(occurrences)

    def key(occurrence: Occurrence) -> tuple[bool, str]:
        source = sources.get(id(occurrence), occurrence)
        return source.finding.reason is not None, cause_label(source)

    groups = Groups([], [], [])
    for (is_known, label), members in bucketed(occurrences, key).items():
        own, echoes = (
            [each for each in members if (id(each) in sources) == is_echo] for is_echo in (False, True)
        )
        unexpected = groups.blocking if own[0].finding.kind in BLOCKING else groups.wrong
        (groups.known if is_known else unexpected).append(Group(label, own, echoes))
    groups.blocking.sort(key=lambda group: (-len(group.cases), group.label))
    for ranked in (groups.wrong, groups.known):
        ranked.sort(key=lambda group: (group.lead.order, group.label))
    return groups


def _sources_of_echoes(occurrences: Sequence[Occurrence]) -> dict[int, Occurrence]:
    """For each unexpected finding of several ops, by its id: one that shows one of those ops wrong alone."""
    unexpected = [
        each
        for each in occurrences
        # In a drawn program that was shrunk to several ops, each of them was right alone.
        if each.finding.reason is None and each.finding.kind in ON_ELEMENTS and not each.finding.drawing
    ]
    alone = bucketed(
        (each for each in unexpected if len(_ops_of(each)) < 2),
        lambda each: (_ops_of(each)[0], each.case.dtype, _is_gradient(each)),
    )
    leads = {key: lead_of(members).occurrence for key, members in alone.items()}
    sources: dict[int, Occurrence] = {}
    for each in unexpected:
        for op in _ops_of(each) if len(_ops_of(each)) > 1 else ():
            lead = leads.get((op, each.case.dtype, _is_gradient(each)))
            # A fault of extreme inputs does not explain one of ordinary inputs.
            if lead is not None and (lead.finding.ordinary or not each.finding.ordinary):
                sources.setdefault(id(each), lead)
    return sources


def not_run_label(case: CaseResult) -> str:
    status = f"{case.status}, with some calls refused" if ran(case) else case.status
    return f"{status}: {cause_of(case.reason or '', case.op)}"


def group_not_run(cases: Sequence[CaseResult]) -> list[tuple[str, list[CaseResult]]]:
    """Cases that did not run, by cause: the failing ones first, then the largest groups."""
    buckets = bucketed((case for case in cases if not ran(case) or case.refused), not_run_label)
    return sorted(buckets.items(), key=lambda item: (item[1][0].status != "fail", -len(item[1]), item[0]))
