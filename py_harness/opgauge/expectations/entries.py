"""Turns findings into expectations: one entry for each cause."""

from collections.abc import Iterable, Sequence
from decimal import ROUND_CEILING, Context

from opgauge.expectations.compacting import compacted
from opgauge.expectations.deriving import Sighting, regions_around
from opgauge.expectations.model import Counts, Example, Expectation, key_of
from opgauge.expectations.regions import blocks_of, subject_of
from opgauge.results.causes import cause_of_finding
from opgauge.results.model import ON_ELEMENTS
from opgauge.results.ranking import Occurrence, bucketed, lead_of, shown_element

UNEXPLAINED = "Not yet explained: "
_THREE_DIGITS_UP = Context(prec=3, rounding=ROUND_CEILING)


def entries_for(
    engine: str, backend: str, seen_on: str, runs: Sequence[Iterable[Occurrence]]
) -> list[Expectation]:
    """Findings that have a reason keep it. The others get a stand-in for each op, or each error."""
    numbered = ((run, occurrence) for run, occurrences in enumerate(runs) for occurrence in occurrences)
    entries = []
    for reason, members in bucketed(numbered, lambda member: _reason_of(member[1])).items():
        occurrences = [occurrence for _, occurrence in members]
        sightings = [
            Sighting(run, *each, block) for run, each in members for block in blocks_of(each.finding)
        ]
        entries.append(
            Expectation(
                engine=engine,
                backend=backend,
                reason=reason,
                link=occurrences[0].finding.link,
                intended=occurrences[0].finding.intended,
                seen_on=seen_on,
                example=example_of([each for run, each in members if run == members[0][0]]),
                regions=compacted(regions_around(sightings, len(runs))),
                findings=[_counts_for(each) for each in occurrences if not blocks_of(each.finding)],
            )
        )
    return sorted(entries, key=lambda entry: (entry.example and entry.example.op, entry.reason))


def _reason_of(occurrence: Occurrence) -> str:
    case, finding = occurrence
    if finding.reason is not None:
        return finding.reason
    if finding.kind not in ON_ELEMENTS:
        return f"{UNEXPLAINED}{finding.kind}, {cause_of_finding(case, finding)}"
    subject = subject_of(case, finding)
    name = subject if isinstance(subject, str) else ", ".join(subject)
    what = "the sign of zero" if finding.kind == "zero_sign" else "gradients" if finding.by else "results"
    return f"{UNEXPLAINED}{what} of {name}"


def _counts_for(occurrence: Occurrence) -> Counts:
    """A results file of opgauge 0.1.0 has no elements to draw a region around."""
    case, finding = occurrence
    ulp = finding.ulp
    if ulp is None and finding.kind == "accuracy":
        ulp = float("inf") if case.max_ulp is None else case.max_ulp
    ceiling = None if ulp is None else float(_THREE_DIGITS_UP.create_decimal(repr(float(ulp))))
    return Counts(*key_of(case), finding.kind, {finding.family: finding.count}, ceiling)


def example_of(occurrences: Sequence[Occurrence]) -> Example:
    (case, finding), share = lead_of(occurrences)
    element = shown_element(finding)

    def short(number: float | None) -> float | None:
        return None if number is None else float(f"{number:.3g}")

    return Example(
        *key_of(case),
        element.inputs,
        element.got,
        element.want,
        finding.kind,
        short(element.ulp),
        short(element.relative_error),
        element.by,
        element.message and element.message.strip().partition("\n")[0],
        short(share) or 0.0,
    )
