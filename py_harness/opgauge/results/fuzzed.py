"""Adds up what `opgauge fuzz` has found, within one run or over its shards."""

from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from opgauge.results.causes import cause_of_finding
from opgauge.results.model import ON_ELEMENTS, CaseResult, Finding, Fuzzed
from opgauge.results.ranking import bucketed, ran, severity


def joined_cases(cases: Iterable[CaseResult]) -> list[CaseResult]:
    """One for each id. Findings that have the same cause become one, with the shortest program."""
    return [_joined(alike) for alike in bucketed(cases, lambda case: case.id).values()]


def cause_key(case: CaseResult, finding: Finding) -> tuple[str | None, str]:
    """Findings of one case that have the same one are one fault."""
    failure = "" if finding.kind in ON_ELEMENTS else f"{finding.kind}: {cause_of_finding(case, finding)}"
    return finding.reason, failure


def _joined(parts: Sequence[CaseResult]) -> CaseResult:
    found = (finding for part in parts for finding in part.findings)
    findings = list(map(_shortest, bucketed(found, lambda each: cause_key(parts[0], each)).values()))
    case = replace(
        next(filter(ran, parts), parts[0]),
        values=sum(part.values for part in parts),
        undecided=sum(part.undecided for part in parts),
        findings=findings,
    )
    if findings:
        case.status = "fail" if any(finding.reason is None for finding in findings) else "known"
    return case


def _shortest(alike: Sequence[Finding]) -> Finding:
    def order(finding: Finding) -> tuple[object, ...]:
        assert finding.drawing is not None
        size = len(finding.ops), len(finding.drawing.example)
        return not finding.ordinary, severity(finding.kind, None), size, finding.drawing.index

    best = min(alike, key=order)
    assert best.drawing is not None
    return replace(best, drawing=replace(best.drawing, hits=sum(map(hits_of, alike))))


def hits_of(finding: Finding) -> int:
    return finding.drawing.hits if finding.drawing else 0


def listing_of(finding: Finding) -> list[str]:
    return finding.drawing.listing if finding.drawing else []


def pairs_met(fuzzed: Fuzzed) -> int:
    return int(np.bitwise_count(np.frombuffer(fuzzed.pairs_met, np.uint8)).sum())


def total_of(shards: Sequence[Fuzzed]) -> Fuzzed:
    met = np.bitwise_or.reduce([np.frombuffer(each.pairs_met, np.uint8) for each in shards])
    totals = {name: sum(getattr(each, name) for each in shards) for name in ("programs", "refused", "ops")}
    return replace(shards[0], pairs_met=met.tobytes(), reach=min(each.reach for each in shards), **totals)
