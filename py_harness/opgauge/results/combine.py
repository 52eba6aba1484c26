"""Adds up the parts of one sweep case. The sum is the same in any order and any grouping."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from opgauge.judge.elements.describing import rejoined
from opgauge.results.model import CaseResult, ExponentError, Status, Sweep
from opgauge.results.ranking import ran


def combine(parts: Sequence[CaseResult]) -> CaseResult:
    """The findings of the sum are unexpected until expectations are applied to it."""
    together = replace(parts[0], findings=[finding for part in parts for finding in part.findings])
    findings = [replace(each, reason=None, link=None, intended=False) for each in rejoined(together)]
    counted: Counter[str] = Counter()
    for part in parts:
        counted.update(part.counted)
    least_accurate = min(
        parts, key=lambda part: (part.max_ulp is None, -(part.max_ulp or 0.0), part.max_ulp_inputs)
    )
    sweeps = [part.sweep for part in parts if part.sweep is not None]
    return replace(
        least_accurate,
        status="fail" if findings else _status_without_findings(parts),
        values=sum(part.values for part in parts),
        ordinary_values=sum(part.ordinary_values for part in parts),
        findings=findings,
        budget_ulp=max((part.budget_ulp for part in parts if part.budget_ulp is not None), default=None),
        reason=min((part.reason for part in parts if part.reason is not None), default=None),
        refused=sum(part.refused for part in parts),
        undecided=sum(part.undecided for part in parts),
        counted=dict(sorted(counted.items())),
        input_digest=_add_digests([part.input_digest for part in parts]),
        output_digest=_add_digests([part.output_digest for part in parts]),
        sweep=_combine_sweeps(sweeps) if sweeps else None,
    )


def _status_without_findings(parts: Sequence[CaseResult]) -> Status:
    statuses = {"pass" if ran(part) else part.status for part in parts}
    # Parts that disagree on whether the case can run leave some of its inputs untested.
    return statuses.pop() if len(statuses) == 1 else "fail"


def _add_digests(digests: Sequence[str]) -> str:
    terms = [int(digest, 16) for digest in digests if digest]
    return f"{sum(terms) % 2**64:016x}" if terms else ""


def _combine_sweeps(sweeps: Sequence[Sweep]) -> Sweep:
    largest: dict[tuple[bool, int], float] = {}
    for sweep in sweeps:
        for error in sweep.by_exponent:
            key = error.negative, error.exponent
            largest[key] = max(error.max_ulp, largest.get(key, 0.0))
    return Sweep(
        exhaustive=all(sweep.exhaustive for sweep in sweeps),
        histogram=[sum(counts) for counts in zip(*(sweep.histogram for sweep in sweeps), strict=True)],
        by_exponent=[ExponentError(*key, max_ulp) for key, max_ulp in sorted(largest.items())],
    )
