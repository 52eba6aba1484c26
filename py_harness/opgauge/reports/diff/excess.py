"""The ways in which one side of a comparison is clearly worse than the other, for one op and dtype."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from opgauge.dtypes import Array
from opgauge.expectations.deriving import Sighting, regions_around
from opgauge.expectations.model import Region
from opgauge.expectations.regions import applies, holds, is_inside, subject_of, subjects_of_region
from opgauge.judge.elements.describing import elements_of, rejoined, with_elements
from opgauge.judge.elements.record import Elements
from opgauge.judge.elements.relations import BITS, UNMEASURABLE
from opgauge.reports.phrases import counted, ulps
from opgauge.results.causes import cause_of_finding
from opgauge.results.model import ON_ELEMENTS, CaseResult, Finding
from opgauge.results.ranking import BLOCKING, Occurrence, bucketed, ran, severity


class Leeway(NamedTuple):
    """How far a fault may move and still be the same fault."""

    factor: float
    # Added to a count of wrong results after the factor.
    extra: int


NEW_REGION = "where there were none"
_SAME_INPUTS, _OTHER_INPUTS = Leeway(2, 4), Leeway(4, 32)
# Other inputs meet a rare fault by chance. It takes this many, and this share of the old count, to be news.
_MANY, _NEWS_SHARE = 8, 0.5
_TRIED_WITH_EVERY_SEED = (0, 0.5, 1, 2, np.inf)


class Pair(NamedTuple):
    """One case on both sides."""

    base: CaseResult
    other: CaseResult

    @property
    def same_inputs(self) -> bool:
        if self.base.input_digest and self.other.input_digest:
            return self.base.input_digest == self.other.input_digest
        return self.base.values == self.other.values

    @property
    def leeway(self) -> Leeway:
        return _SAME_INPUTS if self.same_inputs else _OTHER_INPUTS


class Excess(NamedTuple):
    occurrence: Occurrence
    # What `other` has that `base` lacks, in a few words.
    what: str


def excesses(pairs: Sequence[Pair]) -> list[Excess]:
    found = [excess for pair in pairs for excess in _of_calls(pair)]
    # Any result is better than an error or a crash.
    comparable = [pair for pair in pairs if pair.base.values or not pair.base.findings]
    findings = [each for pair in comparable for case in pair for each in _on_elements(case)]
    if all(finding.elements for finding in findings):
        found += _of_elements(comparable)
    else:
        found += [excess for pair in comparable for excess in _of_families(pair)]
    explained = {excess.occurrence.case.id for excess in found}
    return found + [
        excess for pair in comparable if pair.other.id not in explained for excess in _of_width(pair)
    ]


def _on_elements(case: CaseResult) -> list[Finding]:
    return [finding for finding in case.findings if finding.kind in ON_ELEMENTS]


def _of_calls(pair: Pair) -> Iterator[Excess]:
    def failures(case: CaseResult) -> dict[tuple[str, str], Finding]:
        whole = (finding for finding in rejoined(case) if finding.kind not in ON_ELEMENTS)
        return {(finding.kind, cause_of_finding(case, finding)): finding for finding in whole}

    before = failures(pair.base)
    blocked = [severity(each.kind, None) for each in before.values() if each.kind in BLOCKING]
    for key, finding in failures(pair.other).items():
        occurrence = Occurrence(pair.other, finding)
        if key in before:
            if finding.count > 2 * before[key].count:
                yield Excess(occurrence, f"{finding.count:,} calls fail, against {before[key].count:,}")
        # A clean error is better than a crash, and a wrong dtype is better than either.
        elif not (blocked and not pair.base.values and min(blocked) < severity(finding.kind, None)):
            what = f"a {finding.kind}" if finding.kind != "error" else "an error"
            yield Excess(occurrence, what + (" with another cause" if before else ""))


def _of_width(pair: Pair) -> Iterator[Excess]:
    before, now = (sum(finding.count for finding in _on_elements(case)) for case in pair)
    sizes = [before, now]
    if not pair.same_inputs and all(finding.elements for case in pair for finding in _on_elements(case)):
        sizes = [_draws_in(_on_elements(case)) for case in pair]
    if before and sizes[1] > sizes[0] * pair.leeway.factor + pair.leeway.extra:
        widest = max(_on_elements(pair.other), key=lambda finding: finding.count)
        yield Excess(Occurrence(pair.other, widest), f"{counted(now, 'wrong result')}, against {before:,}")


def _of_families(pair: Pair) -> Iterator[Excess]:
    """A file of opgauge 0.1.0 kept no elements, so families stand in for regions."""
    before = bucketed(_on_elements(pair.base), lambda finding: finding.family)
    for finding in _on_elements(pair.other):
        rank = severity(finding.kind, None)
        rivals = [each for each in before.get(finding.family, []) if severity(each.kind, None) <= rank]
        if not rivals:
            if pair.same_inputs or finding.count >= _MANY or not pair.base.findings:
                yield Excess(
                    Occurrence(pair.other, finding), f"{finding.count:,} x {finding.kind} in {finding.family}"
                )
        elif all(each.kind == "accuracy" and each.ulp for each in (*rivals, finding)):
            largest = max(each.ulp or 0 for each in rivals)
            if (finding.ulp or 0) > largest * pair.leeway.factor:
                yield _larger(Occurrence(pair.other, finding), largest)


def _larger(occurrence: Occurrence, before: float) -> Excess:
    finding = occurrence.finding
    now = "NaN or infinity" if finding.ulp is None else f"an error of {ulps(finding.ulp)}"
    return Excess(occurrence, f"{now}, against {ulps(before)}")


class _Fault(NamedTuple):
    """A region of the base side, with the largest errors that it had."""

    region: Region
    ulps: float
    distance: float

    def is_as_bad_as(self, block: Elements, factor: float) -> Array:
        is_bounded = (block.relations & UNMEASURABLE == 0) & (block.distances <= self.distance * factor)
        if self.region.max_ulp is not None or self.region.max_abs is None:
            is_bounded &= block.ulps <= self.ulps * factor
        return np.asarray(is_bounded | (block.relations & BITS["zero_sign"] > 0) | np.isinf(self.ulps))


def _fault_in(region: Region, sightings: Sequence[Sighting]) -> _Fault:
    errors, distances = [0.0], [0.0]
    for _, case, finding, block in sightings:
        if applies(region, case, finding) and (mask := holds(region, block)).any():
            errors.append(np.inf if finding.kind == "special" else float(block.ulps[mask].max()))
            distances.append(float(np.nan_to_num(block.distances[mask], nan=np.inf).max()))
    return _Fault(region, max(errors), np.inf if region.max_abs is None else max(distances))


def _of_elements(pairs: Sequence[Pair]) -> list[Excess]:
    sightings = [
        Sighting(0, pair.base, finding, block)
        for pair in pairs
        for finding in _on_elements(pair.base)
        for block in elements_of(finding)
    ]
    faults = [_fault_in(region, sightings) for region in regions_around(sightings)]
    found = []
    for pair in pairs:
        beyond = [excess for finding in _on_elements(pair.other) for excess in _beyond(faults, pair, finding)]
        if beyond and (pair.same_inputs or not ran(pair.base) or _is_news(pair, beyond)):
            found += beyond
    return found


def _beyond(faults: Sequence[_Fault], pair: Pair, finding: Finding) -> Iterator[Excess]:
    case = pair.other
    near = [
        fault
        for fault in faults
        if subject_of(case, finding) in subjects_of_region(fault.region)
        and applies(fault.region, case, finding)
    ]
    elsewhere, larger, before = [], [], 0.0
    for block in elements_of(finding):
        is_placed, is_usual = np.zeros((2, len(block)), bool)
        insides = [is_inside(fault.region, block) for fault in near]
        for fault, inside in zip(near, insides, strict=True):
            is_placed |= inside
            is_usual |= inside & fault.is_as_bad_as(block, pair.leeway.factor)
        for fault, inside in zip(near, insides, strict=True):
            before = max(before, fault.ulps if (inside & ~is_usual).any() else 0.0)
        elsewhere.append(block.take(~is_placed))
        larger.append(block.take(is_placed & ~is_usual))
    if any(map(len, elsewhere)):
        part = with_elements(finding, elsewhere)
        yield Excess(Occurrence(case, part), NEW_REGION)
    if any(map(len, larger)):
        yield _larger(Occurrence(case, with_elements(finding, larger)), before)


def _is_news(pair: Pair, beyond: Sequence[Excess]) -> bool:
    """With other inputs: whether there is too much for chance, or it is at inputs that both sides tried."""
    findings = [excess.occurrence.finding for excess in beyond]
    is_many = _draws_in(findings) >= _MANY + _NEWS_SHARE * _draws_in(_on_elements(pair.base))
    return is_many or any(_has_fixed_input(block) for finding in findings for block in elements_of(finding))


def _draws_in(findings: Sequence[Finding]) -> int:
    return sum(_draws(block) for finding in findings for block in elements_of(finding))


def _draws(block: Elements) -> int:
    """An input that is fed again is the same draw, and so are all the wrong elements of one lane or array."""
    if block.parts and block.coarseness:
        return int(block.counts.sum())
    return len(np.unique(np.stack(list((block.parts or block.measures).values()), -1), axis=0))


def _has_fixed_input(block: Elements) -> bool:
    fixed = [np.isin(np.abs(part), _TRIED_WITH_EVERY_SEED) | np.isnan(part) for part in block.parts.values()]
    return bool(fixed) and bool(np.all(fixed, 0).any())
