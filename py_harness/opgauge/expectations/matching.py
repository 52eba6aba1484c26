"""Decides which wrong elements are expected, and which expectations no longer occur."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from opgauge.expectations.model import CaseKey, Counts, Expectation, ExpectationsFile, Region, as_list, key_of
from opgauge.expectations.reading import read_expectations, read_shipped, shipped_files
from opgauge.expectations.regions import Subject, applies, blocks_of, holds, subject_of, subjects_of_region
from opgauge.expectations.writing import region_text
from opgauge.judge.elements.describing import rejoined, with_elements
from opgauge.judge.elements.record import Elements
from opgauge.results.model import CaseResult, Finding
from opgauge.results.ranking import LOST, ran, ran_whole


class Stale(NamedTuple):
    """An expected finding that its case ran without."""

    case_id: str
    what: str
    reason: str
    seen_on: str


class Expectations:
    """The expectations for one engine and backend. Where two hold an element, the user's gives the reason."""

    def __init__(
        self,
        engine: str,
        backend: str,
        shipped: Sequence[ExpectationsFile] = (),
        own: Sequence[ExpectationsFile] = (),
    ) -> None:
        self._regions: dict[tuple[Subject, str], list[tuple[Region, Expectation]]] = defaultdict(list)
        self._counts: dict[CaseKey, list[tuple[Counts, Expectation]]] = defaultdict(list)
        self._ran_before: set[CaseKey] = set()
        for file in (*own, *shipped):
            for entry in file.expectation:
                if (entry.engine, entry.backend) == (engine, backend):
                    self._index(entry)
            for record in file.ran:
                if (record.engine, record.backend) == (engine, backend):
                    self._ran_before.update(key for cases in record.cases for key in cases.case_keys())

    def _index(self, entry: Expectation) -> None:
        for region in entry.regions:
            for subject in subjects_of_region(region):
                for dtype in as_list(region.dtype):
                    self._regions[subject, dtype].append((region, entry))
        for counts in entry.findings:
            for key in counts.case_keys():
                self._counts[key].append((counts, entry))

    def apply(self, case: CaseResult) -> CaseResult:
        """The case with each finding split by the expectations that hold its elements, and its status."""
        is_lost = key_of(case) in self._ran_before and not ran_whole(case)
        if is_lost and not (case.reason or "").startswith(LOST):
            case = replace(
                case, reason=f"{LOST} {'partly refused' if ran(case) else case.status}: {case.reason}"
            )
        if not case.findings:
            return replace(case, status="fail") if is_lost else case
        whole = rejoined(case)
        findings = [part for finding in whole for part in self._explained(case, finding, whole)]
        is_known = not is_lost and all(finding.reason is not None for finding in findings)
        return replace(case, findings=findings, status="known" if is_known else "fail")

    def explains(self, case: CaseResult) -> bool:
        """Whether the case has findings, and all are known. For an op judged alone inside a program."""
        return self.apply(case).status == "known"

    def _explained(self, case: CaseResult, finding: Finding, whole: Sequence[Finding]) -> list[Finding]:
        counted = [
            (counts, entry) for counts, entry in self._counts.get(key_of(case), ()) if counts.names(finding)
        ]
        if counted:
            alike = [each for each in whole if (each.kind, each.family) == (finding.kind, finding.family)]
            return [_under(next((entry for counts, entry in counted if counts.admits(alike)), None), finding)]
        regions = self._regions.get((subject_of(case, finding), case.dtype), [])
        regions = [(region, entry) for region, entry in regions if applies(region, case, finding)]
        if not regions:
            return [_under(None, finding)]
        if not (blocks := blocks_of(finding)):
            return [finding]  # With no elements to place, it keeps the verdict of its run.
        parts: dict[int, list[Elements]] = defaultdict(list)
        firsts = {id(entry): place for place, (_, entry) in reversed(list(enumerate(regions)))}
        for block in blocks:
            holder = np.full(len(block), -1)
            for region, entry in regions:
                if (is_left := holder < 0).any():
                    holder[is_left & holds(region, block)] = firsts[id(entry)]
            for place in np.unique(holder).tolist():
                parts[place].append(block.take(holder == place))
        return [
            _under(
                None if place < 0 else regions[place][1],
                finding if len(parts) == 1 else with_elements(finding, parts[place]),
            )
            for place in sorted(parts)
        ]

    def stale(self, cases: Iterable[CaseResult]) -> list[Stale]:
        by_pair: dict[tuple[Subject, str], list[CaseResult]] = defaultdict(list)
        for case in filter(ran, cases):
            by_pair[case.op, case.dtype].append(case)
        stale = []
        for pair, of_pair in by_pair.items():
            for region, entry in self._regions.get(pair, ()):
                if is_stale(region, of_pair):
                    case_id = f"{pair[0]}/{pair[1]}/{region.usual_form}"
                    stale.append(Stale(case_id, region_text(region), entry.reason, entry.seen_on))
            stale += [each for case in of_pair for each in self._stale_counts(case)]
        return stale

    def _stale_counts(self, case: CaseResult) -> Iterator[Stale]:
        found = {(finding.kind, finding.family) for finding in case.findings}
        for counts, entry in self._counts.get(key_of(case), ()):
            for family in sorted(counts.max_count):
                if (counts.kind, family) not in found:
                    yield Stale(case.id, f"{counts.kind} in {family}", entry.reason, entry.seen_on)


def _under(entry: Expectation | None, finding: Finding) -> Finding:
    if entry is None:
        return replace(finding, reason=None, link=None, intended=False)
    return replace(finding, reason=entry.reason, link=entry.link, intended=entry.intended)


def occurs(region: Region, case: CaseResult) -> bool:
    """For a case of the region's op and dtype."""
    return any(
        not (blocks := blocks_of(finding)) or any(holds(region, block).any() for block in blocks)
        for finding in case.findings
        if applies(region, case, finding)
    )


def is_stale(region: Region, cases: Sequence[CaseResult]) -> bool:
    """Takes the cases that ran of one of the region's ops, in one of its dtypes."""
    usual = [case for case in cases if case.form == region.usual_form]
    return bool(usual) and not region.rare and not any(occurs(region, case) for case in (*usual, *cases))


def load(
    engine: str, backend: str, user_files: Sequence[Path] = (), plugin: str | None = None
) -> Expectations:
    own = [read_expectations(path) for path in user_files]
    shipped = [read_shipped(engine)] if engine in shipped_files() else []
    # A plugin shares the faults of JAX's own formulas, and need not have all of XLA's kernels.
    return Expectations(engine, backend, [replace(file, ran=[]) if plugin else file for file in shipped], own)
