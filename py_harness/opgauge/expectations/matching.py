"""Decides which findings are expected, and which expectations no longer occur."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from opgauge.expectations.model import CaseKey, Ceiling, Expectation, ExpectationsFile, FindingKey, key_of
from opgauge.expectations.reading import read_expectations, shipped_files
from opgauge.results.model import CaseResult, Finding, Kind
from opgauge.results.ranking import ran

type _Index = dict[CaseKey, dict[FindingKey, list[tuple[Ceiling, Expectation]]]]


class Stale(NamedTuple):
    """An expected finding that its case ran without."""

    case_id: str
    kind: Kind
    family: str
    reason: str
    seen_on: str


class Expectations:
    """The expectations for one engine and backend. Where both name a finding, the user's ceilings hold."""

    def __init__(
        self,
        engine: str,
        backend: str,
        shipped: Sequence[ExpectationsFile] = (),
        own: Sequence[ExpectationsFile] = (),
    ) -> None:
        self._target = engine, backend
        self._index = self._index_of(shipped)
        for key, expected in self._index_of(own).items():
            self._index.setdefault(key, {}).update(expected)
        self._ran_before = {
            key
            for file in (*shipped, *own)
            for record in file.ran
            if (record.engine, record.backend) == self._target
            for cases in record.cases
            for key in cases.case_keys()
        }

    def _index_of(self, files: Sequence[ExpectationsFile]) -> _Index:
        index: _Index = defaultdict(dict)
        for expectation in (each for file in files for each in file.expectation):
            if (expectation.engine, expectation.backend) != self._target:
                continue
            for row in expectation.findings:
                ceilings = row.ceilings()
                for key in row.case_keys():
                    for finding_key, ceiling in ceilings.items():
                        index[key].setdefault(finding_key, []).append((ceiling, expectation))
        return index

    def apply(self, case: CaseResult) -> CaseResult:
        """The case with a reason on each expected finding and on no other, and the status that follows."""
        if case.findings:
            findings = [self._explain(key_of(case), finding) for finding in case.findings]
            all_expected = all(finding.reason is not None for finding in findings)
            return replace(case, findings=findings, status="known" if all_expected else "fail")
        if case.status in ("unsupported", "skipped") and key_of(case) in self._ran_before:
            return replace(case, status="fail", reason=f"ran before, and is now {case.status}: {case.reason}")
        return case

    def _explain(self, key: CaseKey, finding: Finding) -> Finding:
        for ceiling, expectation in self._index.get(key, {}).get(
            FindingKey(finding.kind, finding.family), ()
        ):
            if ceiling.admits(finding):
                return replace(finding, reason=expectation.reason, link=expectation.link)
        return replace(finding, reason=None, link=None)

    def stale(self, cases: Iterable[CaseResult]) -> list[Stale]:
        stale = []
        for case in cases:
            if not ran(case) or (expected := self._index.get(key_of(case))) is None:
                continue
            found = {FindingKey(finding.kind, finding.family) for finding in case.findings}
            for finding_key in sorted(expected.keys() - found):
                _, expectation = expected[finding_key][0]
                stale.append(Stale(case.id, *finding_key, expectation.reason, expectation.seen_on))
        return stale


def load(engine: str, backend: str, user_files: Sequence[Path] = ()) -> Expectations:
    own = [read_expectations(path) for path in user_files]
    shipped = [read_expectations(path) for name, path in shipped_files().items() if name == engine]
    return Expectations(engine, backend, shipped, own)
