"""Pairs the cases of two runs of `opgauge fuzz`, in which a fault has a case only where it was met."""

from msgspec.structs import replace

from opgauge.reports.diff.excess import Pair
from opgauge.results.fuzzed import cause_key
from opgauge.results.model import PROGRAMS, CaseResult, Finding, Results


def drawn_pairs(old: Results, new: Results) -> list[Pair]:
    """Each side keeps the findings that are news to the other."""
    before, after = ({case.id: case for case in each.cases} for each in (old, new))
    pairs = []
    for case_id, case in (before | after).items():
        if case.op == PROGRAMS:
            if case_id in before and case_id in after:
                # How many values there are hangs on the time that each run had.
                pairs.append(Pair(*(_with(side[case_id], []) for side in (before, after))))
            continue
        was, now = (side[case_id].findings if case_id in side else [] for side in (before, after))
        gone = [each for each in _lacking(case, was, now) if _has_run(new, old, each)]
        # A known fault may just have escaped other programs.
        come = [each for each in _lacking(case, now, was) if _has_run(old, new, each) or each.reason is None]
        pairs.append(Pair(_with(case, gone), _with(case, come)))
    return pairs


def _lacking(case: CaseResult, findings: list[Finding], others: list[Finding]) -> list[Finding]:
    causes = {cause_key(case, each) for each in others}
    return [each for each in findings if cause_key(case, each) not in causes]


def _has_run(results: Results, source: Results, finding: Finding) -> bool:
    """Whether `results` took in the very program that showed a finding of `source`."""
    assert results.fuzzed and source.fuzzed
    is_alike = results.fuzzed.aim == source.fuzzed.aim
    return is_alike and finding.drawing is not None and finding.drawing.index < results.fuzzed.reach


def _with(case: CaseResult, findings: list[Finding]) -> CaseResult:
    if case.status == "unsupported":
        return case
    return replace(case, findings=findings, status="fail" if findings else "pass", values=1)
