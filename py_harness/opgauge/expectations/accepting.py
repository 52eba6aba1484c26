"""Brings a user's expectations file up to date with a run, and leaves their own words in place."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit
from msgspec.structs import replace

from opgauge.errors import UsageError
from opgauge.expectations.compacting import cases_for, ceilings_over, rows_for
from opgauge.expectations.model import (
    CaseKey,
    Cases,
    Ceilings,
    Expectation,
    ExpectationsFile,
    FindingKey,
    Ran,
    Row,
    key_of,
)
from opgauge.expectations.reading import parse_expectations
from opgauge.expectations.writing import (
    UNEXPLAINED,
    example_of,
    expectations_for,
    render_entry,
    render_file,
    render_value,
)
from opgauge.files import read_text, write_atomically
from opgauge.results.model import Results
from opgauge.results.ranking import Occurrence, example_order, ran, tested_something

_STRING_OR_COMMENT = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|(#[^\n]*)''', re.S
)


@dataclass
class Outcome:
    """What `accept_results` did, in findings unless the name says otherwise."""

    findings: int
    cases: int
    added: int = 0
    raised: int = 0
    dropped: int = 0
    # Entries that wait for a reason, and the reasons of those that have lost their last row.
    unexplained: int = 0
    emptied: list[str] = field(default_factory=list)


def accept_results(results: Results, path: Path) -> Outcome:
    if (results.partial or results.shard) and any(case.sweep for case in results.cases):
        raise UsageError("these results hold only part of a sweep: finish it, or merge its shards first")
    if not tested_something(results.cases):
        raise UsageError("no case ran in these results, so there is nothing to accept")
    before = read_text(path) if path.is_file() else ""
    if not _STRING_OR_COMMENT.sub("", before).strip():
        before += ("\n" if before else "") + render_file([])
    update = _Update(results)
    after = update.rewrite(before, parse_expectations(before, path))
    if lost := _comments(before) - _comments(after):
        after += "\n# From rows that no longer occur:\n" + "".join(f"{each}\n" for each in lost.elements())
    entries = parse_expectations(after, path).expectation
    update.outcome.unexplained = sum(entry.reason.startswith(UNEXPLAINED) for entry in entries)
    write_atomically(path, after)
    return update.outcome


def _comments(toml: str) -> Counter[str]:
    return Counter(comment.rstrip() for comment in _STRING_OR_COMMENT.findall(toml) if comment)


class _Update:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.target = results.environment.engine, results.environment.backend
        self.version = results.environment.engine_version
        self.ran = {key_of(case) for case in results.cases if ran(case)}
        self.today = {
            (key_of(case), FindingKey(finding.kind, finding.family)): Occurrence(case, finding)
            for case in results.cases
            for finding in case.findings
        }
        self.ceilings = ceilings_over(self.today.values())
        self.claimed: set[tuple[CaseKey, FindingKey]] = set()
        self.outcome = Outcome(findings=len(self.today), cases=len(self.ran))

    def rewrite(self, text: str, file: ExpectationsFile) -> str:
        document: Any = tomlkit.parse(text)
        pairs = zip(file.expectation, document.get("expectation", []), strict=True)
        own = [(entry, table) for entry, table in pairs if (entry.engine, entry.backend) == self.target]
        for entry, table in own:
            self.refresh(entry, table)
        tables = {(entry.reason, entry.link): table for entry, table in own}
        appended: list[Expectation | Ran] = []
        for entry in self.new_entries():
            if (table := tables.get((entry.reason, entry.link))) is None:
                appended.append(entry)
            else:
                _splice(table["findings"], len(table["findings"]), entry.findings)
        self.prune(file, document)
        appended += self.record_what_ran(file, document)
        return "\n".join([tomlkit.dumps(document).rstrip() + "\n", *map(render_entry, appended)])

    def refresh(self, entry: Expectation, table: Any) -> None:
        """Gives the entry's rows today's ceilings, and takes out the findings that are gone."""
        found: list[Occurrence] = []
        for index, row in reversed(list(enumerate(entry.findings))):
            ceilings = self.refreshed(row, found)
            if ceilings != dict.fromkeys(row.case_keys(), row.ceilings()):
                _splice(table["findings"], index, rows_for(ceilings))
        if found and entry.seen_on != self.version:
            table["seen_on"] = self.version
        if found and entry.example not in (None, example := example_of(min(found, key=example_order))):
            table["example"] = tomlkit.value(render_value(example))

    def refreshed(self, row: Row, found: list[Occurrence]) -> Ceilings:
        before = row.ceilings()
        after: Ceilings = {}
        for case_key in row.case_keys():
            if case_key not in self.ran:
                after[case_key] = before
                continue
            for finding_key, ceiling in before.items():
                if (occurrence := self.today.get((case_key, finding_key))) is None:
                    self.outcome.dropped += 1
                    continue
                after.setdefault(case_key, {})[finding_key] = self.ceilings[case_key][finding_key]
                self.outcome.raised += not ceiling.admits(occurrence.finding)
                self.claimed.add((case_key, finding_key))
                found.append(occurrence)
        return after

    def new_entries(self) -> list[Expectation]:
        new = [occurrence for key, occurrence in self.today.items() if key not in self.claimed]
        self.outcome.added = len(new)
        cases = (replace(case, findings=[finding]) for case, finding in new)
        return expectations_for(*self.target, self.version, cases)

    def prune(self, file: ExpectationsFile, document: Any) -> None:
        """Deletes the entries that this run has emptied, unless they hold a person's words."""
        for index, entry in reversed(list(enumerate(file.expectation))):
            table = document["expectation"][index]
            if table["findings"] or not entry.findings:
                continue
            if entry.reason.startswith(UNEXPLAINED) and not entry.link and not _comments(table.as_string()):
                del document["expectation"][index]
            else:
                self.outcome.emptied.append(entry.reason)

    def record_what_ran(self, file: ExpectationsFile, document: Any) -> list[Ran]:
        """Updates the file's record in place, or gives a new one."""
        declined = {key_of(case) for case in self.results.cases} - self.ran
        unrecorded = set(self.ran)
        rows = None
        for record, table in zip(file.ran, document.get("ran", []), strict=True):
            if (record.engine, record.backend) != self.target:
                continue
            rows = table["cases"]
            for index, cases in reversed(list(enumerate(record.cases))):
                keys = set(cases.case_keys())
                unrecorded -= keys
                if keys & declined:
                    _splice(rows, index, cases_for(keys - declined))
        if rows is None:
            return [Ran(*self.target, cases_for(unrecorded))]
        _splice(rows, len(rows), cases_for(unrecorded))
        return []


def _splice(array: Any, index: int, rows: Sequence[Cases]) -> None:
    """Puts `rows` in place of the row at `index`, whose comment stays. Past the end, it appends them."""
    items: list[Any] = [tomlkit.value(render_value(row)) for row in rows]
    is_inline = isinstance(array, tomlkit.items.Array)  # The other way is [[expectation.findings]] tables.
    if is_inline and not array:
        array.multiline(True)
    if index < len(array) and is_inline and items:
        array[index] = items.pop(0)
        index += 1
    elif index < len(array):
        del array[index]
    for offset, item in enumerate(items):
        array.insert(index + offset, item if is_inline else item.unwrap())
