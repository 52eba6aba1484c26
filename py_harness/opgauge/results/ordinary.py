"""The part of a run's results that `--ordinary` looks at."""

from msgspec.structs import replace

from opgauge.results.model import CaseResult, Results
from opgauge.results.ranking import LOST


def ordinary_part(results: Results) -> tuple[Results, int]:
    """The results without the findings that no real model meets, and how many those are."""
    cases = list(map(_ordinary_case, results.cases))
    before, after = (sum(len(case.findings) for case in each) for each in (results.cases, cases))
    return replace(results, cases=cases), before - after


def _ordinary_case(case: CaseResult) -> CaseResult:
    findings = [finding for finding in case.findings if finding.ordinary]
    if len(findings) == len(case.findings):
        return case
    if (case.reason or "").startswith(LOST):
        return replace(case, findings=findings)
    is_known = all(finding.reason is not None for finding in findings)
    return replace(case, findings=findings, status=("known" if is_known else "fail") if findings else "pass")
