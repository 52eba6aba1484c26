"""Which StableHLO ops keep the most cases from running on a backend."""

import re
from collections import defaultdict
from collections.abc import Sequence

from opgauge.results.model import CaseResult


def blockers(cases: Sequence[CaseResult]) -> list[tuple[str, list[CaseResult]]]:
    """A case is blocked by the ops that its error names, or else by those that ran in no module at all."""
    working = {op for case in cases for op in case.stablehlo_ran}
    blocked = defaultdict(list)
    for case in cases:
        told = " ".join([case.reason or "", *(finding.message or "" for finding in case.findings)])
        named = set(re.findall(r"\b(?:stablehlo|mhlo)\.(\w+)", told)) & set(case.stablehlo_refused)
        for op in named or set(case.stablehlo_refused) - working:
            blocked[op].append(case)
    return sorted(blocked.items(), key=lambda item: (-len(item[1]), item[0]))
