"""Draws regions around wrong elements: one for each sort of result, and each sort of input."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from opgauge.dtypes import BY_NAME, FLOAT64, INT64, Array, DType, dtype_of
from opgauge.expectations.bounding import ceiling_over
from opgauge.expectations.model import Region
from opgauge.expectations.placing import (
    ENOUGH_ELEMENTS,
    ORDINARY_ZONE,
    Where,
    attributes_of,
    where_of,
    zones_of,
)
from opgauge.expectations.regions import Subject, holds, subject_of
from opgauge.judge.elements.record import OPERAND_NAMES, Elements
from opgauge.judge.elements.relations import BITS, RELATIONS
from opgauge.results.causes import cause_of_finding
from opgauge.results.model import ON_ELEMENTS, CaseResult, Finding

# A fault in one of these does not depend on how the op is called, so its region names no form.
_PLAIN_FORMS = ("array", "last_axis", "vector", "sweep")
_SLIGHT_ULPS = 100
# Relative. A result that is further off has nothing to do with the right one.
_GROSS_ERROR = 8
# How far a ceiling may stand over the largest error, for each sort of result that has no relation.
_MARGINS = {"slight": 4.0, "large": 16.0, "gross": 16.0, "wild": 1e6}
# Where a formula leaves the range, these come and go with the inputs.
_OUT_OF_RANGE = {"nan", "infinite", "zero", "zero_part"}
# An absolute error larger than this bounds nothing that a reader would call a bound.
_LARGEST_USEFUL_DISTANCE = 100.0


class Sighting(NamedTuple):
    """Wrong elements with where they come from. `run` numbers the results file."""

    run: int
    case: CaseResult
    finding: Finding
    block: Elements


class _Member(NamedTuple):
    sighting: Sighting
    # One of RELATIONS or of _MARGINS, or "" for a call that fails as a whole.
    sort: str


def regions_around(sightings: Iterable[Sighting], runs: int = 1) -> list[Region]:
    """Each has one op and one dtype. One that the plain form of some run lacks is marked as rare."""
    faults: dict[tuple[Any, ...], list[Sighting]] = defaultdict(list)
    for each in sightings:
        _, case, finding, block = each
        failure = () if finding.kind in ON_ELEMENTS else (finding.kind, cause_of_finding(case, finding))
        layout = () if failure else (block.by, tuple(block.parts), block.attributes.get("output"))
        faults[subject_of(case, finding), case.dtype, failure, layout].append(each)
    return [
        region
        for (subject, dtype, failure, _), of_fault in faults.items()
        for region in _regions_of_fault(subject, dtype, failure, of_fault, runs)
    ]


def _regions_of_fault(
    subject: Subject, dtype: str, failure: tuple[Any, ...], sightings: list[Sighting], runs: int
) -> list[Region]:
    name: dict[str, Any] = {"op": subject} if isinstance(subject, str) else {"ops": list(subject)}
    if failure:
        clusters = [[_Member(each, "") for each in sightings]]
    else:
        clusters = _clusters(sightings, BY_NAME.get(dtype, FLOAT64))
    drawn = []
    for cluster in clusters:
        blocks = [member.sighting.block for member in cluster]
        seen = {member.sighting.case.form for member in cluster}
        fields: dict[str, Any] = {"attributes": attributes_of(blocks)}
        if failure:
            fields |= {"kind": failure[0], "cause": failure[1], "form": sorted(seen)}
            is_partial = all(member.sighting.case.values for member in cluster)
            fields["where"] = where_of(blocks, INT64) if is_partial else {}
        else:
            by = blocks[0].by
            fields |= _result_of(cluster) | {"where": where_of(blocks, BY_NAME.get(dtype, FLOAT64))}
            fields["by"] = None if by is None else OPERAND_NAMES[by]
            fields["form"] = _forms_of(cluster, sightings, fields["where"])
        drawn.append((_with_usual_form(Region(**name, dtype=dtype, **fields), cluster, runs), cluster))
    return _without_needless(drawn)


def _clusters(sightings: Sequence[Sighting], dtype: DType) -> list[list[_Member]]:
    clusters: dict[tuple[int, str], list[_Member]] = defaultdict(list)
    relations = _commonest_first([each.block for each in sightings])
    for each in sightings:
        zones = zones_of(each.block, dtype)
        for sort, of_sort in _sorts(each, relations):
            for zone in np.unique(zones[of_sort]).tolist():
                # Where a formula leaves the range, one cause has many outcomes, and few inputs show each.
                key = zone, sort if zone == ORDINARY_ZONE or sort == "wild" else ""
                part = each._replace(block=each.block.take(of_sort & (zones == zone)))
                clusters[key].append(_Member(part, sort))
    return [clusters[key] for key in sorted(clusters)]


def _commonest_first(blocks: Sequence[Elements]) -> list[str]:
    relations = np.concatenate([block.relations for block in blocks])
    return sorted(RELATIONS, key=lambda name: -np.count_nonzero(relations & BITS[name]))


def _sorts(sighting: Sighting, relations: Sequence[str]) -> Iterator[tuple[str, Array]]:
    block = sighting.block
    left = np.ones(len(block), bool)
    tests = {name: block.relations & BITS[name] > 0 for name in relations}
    is_close = sighting.finding.kind == "accuracy"
    dtype = dtype_of(block.want)
    tests |= {"slight": (block.ulps <= _SLIGHT_ULPS) & is_close, "large": left & is_close}
    tests |= {"gross": block.ulps * (dtype.eps if dtype.is_inexact else 0) <= _GROSS_ERROR, "wild": left}
    for sort, test in tests.items():
        if (chosen := left & test).any():
            yield sort, chosen
            left = left & ~chosen


def _result_of(cluster: Sequence[_Member]) -> dict[str, Any]:
    sorts = {member.sort for member in cluster}
    dtype = dtype_of(cluster[0].sighting.block.want)
    if len(sorts & _OUT_OF_RANGE) > 1:
        sorts |= _OUT_OF_RANGE - (set() if dtype.is_complex else {"zero_part"})
    fields: dict[str, Any] = {"result": [name for name in RELATIONS if name in sorts] or None}
    measured = [member.sighting.block for member in cluster if member.sort in _MARGINS]
    if not measured:
        return fields
    margin = max(_MARGINS.get(sort, 0) for sort in sorts)
    fields["max_ulp"] = ceiling_over(np.concatenate([block.ulps for block in measured]), margin)
    if "wild" in sorts:
        distance = ceiling_over(np.concatenate([block.distances for block in measured]), _MARGINS["gross"])
        # Beside a result that vanishes, a small error is any number of ULPs.
        if distance <= _LARGEST_USEFUL_DISTANCE:
            fields |= {"max_abs": distance, "max_ulp": None}
    return fields


def _forms_of(cluster: Sequence[_Member], fault: Sequence[Sighting], where: Where) -> list[str] | None:
    """The forms to name, if the fault keeps to them. A few elements may fall into any form by chance."""
    is_enough = sum(len(member.sighting.block) for member in cluster) >= ENOUGH_ELEMENTS
    seen = {each.case.form for each in ([member.sighting for member in cluster] if is_enough else fault)}
    is_general = not seen.isdisjoint(_PLAIN_FORMS) or seen >= {"reverse", "forward"} or "length" in where
    return None if is_general or (seen <= {"lengths", "broadcast"} and not is_enough) else sorted(seen)


def _with_usual_form(region: Region, cluster: Sequence[_Member], runs: int) -> Region:
    runs_by_form: dict[str, set[int]] = defaultdict(set)
    for member in cluster:
        runs_by_form[member.sighting.case.form].add(member.sighting.run)
    forms = [region.usual_form, *_PLAIN_FORMS, *sorted(runs_by_form)]
    usual = next((form for form in forms if len(runs_by_form[form]) >= runs), None)
    return replace(region, rare=usual is None, seen_in=None if usual == region.usual_form else usual)


def _without_needless(drawn: list[tuple[Region, list[_Member]]]) -> list[Region]:
    """Drops a region whose elements another holds too."""
    kept = list(drawn)
    for entry in drawn:
        for other, _ in kept:
            if other is not entry[0] and all(_holds_all(other, member.sighting) for member in entry[1]):
                kept = [each for each in kept if each is not entry]
                break
    return [region for region, _ in kept]


def _holds_all(region: Region, sighting: Sighting) -> bool:
    return (region.form is None or sighting.case.form in region.form) and bool(
        holds(region, sighting.block).all()
    )
