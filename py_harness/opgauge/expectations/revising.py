"""What becomes of each row of a file in the light of new results."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from opgauge.expectations.bounding import ceiling_over
from opgauge.expectations.compacting import cases_for, compacted
from opgauge.expectations.matching import is_stale
from opgauge.expectations.model import CaseKey, Counts, Region, as_list
from opgauge.expectations.regions import applies, blocks_of, holds
from opgauge.judge.elements.relations import BITS
from opgauge.results.model import CaseResult

# A ceiling that stands this many times over today's errors would let a mended fault come back.
_MOST_SLACK = 8


def revised_region(region: Region, ran: dict[tuple[str, str], list[CaseResult]]) -> list[Region]:
    """Without the ops and dtypes in which it is stale, with a lower ceiling where the fault has shrunk."""
    parts = [
        replace(region, op=op, dtype=dtype) for op in as_list(region.op) for dtype in as_list(region.dtype)
    ]
    revised = [
        _lowered(part, cases)
        for part in parts
        for cases in [ran.get((str(part.op), str(part.dtype)), [])]
        if not is_stale(part, cases)
    ]
    return [region] if revised == parts else compacted(revised)


def _lowered(region: Region, cases: Sequence[CaseResult]) -> Region:
    if region.max_ulp is None or region.rare or all(case.form != region.usual_form for case in cases):
        return region
    named = sum(BITS[name] for name in set(as_list(region.result)))
    errors = [
        block.ulps[holds(region, block) & (block.relations & named == 0)]
        for case in cases
        for finding in case.findings
        if applies(region, case, finding)
        for block in blocks_of(finding)
    ]
    measured = np.concatenate([np.empty(0), *errors])
    if not measured.size or region.result or region.max_abs is not None:
        return region
    ceiling = ceiling_over(measured, 1000)
    return replace(region, max_ulp=ceiling) if ceiling * _MOST_SLACK < region.max_ulp else region


def revised_counts(counts: Counts, ran: set[CaseKey]) -> list[Counts]:
    """Without the cases that ran, whose findings are written anew."""
    keys = set(counts.case_keys())
    if keys.isdisjoint(ran):
        return [counts]
    return [replace(counts, op=each.op, dtype=each.dtype, form=each.form) for each in cases_for(keys - ran)]
