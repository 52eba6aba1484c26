"""Brings a user's expectations file up to date with results, and leaves their own words in place."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import tomlkit
from msgspec.structs import replace

from opgauge.errors import UsageError
from opgauge.expectations.compacting import cases_for
from opgauge.expectations.editing import append, comments_in, has_only_comments, splice
from opgauge.expectations.entries import UNEXPLAINED, entries_for, example_of
from opgauge.expectations.matching import Expectations
from opgauge.expectations.model import FORMAT, Expectation, ExpectationsFile, Ran, as_list, key_of
from opgauge.expectations.reading import parse_expectations
from opgauge.expectations.regions import applies, blocks_of, is_inside, subject_of, subjects_of_region
from opgauge.expectations.revising import revised_counts, revised_region
from opgauge.expectations.writing import render_entry, render_file, render_value
from opgauge.files import read_text, write_atomically
from opgauge.results.model import CaseResult, Finding, Results
from opgauge.results.ranking import Occurrence, bucketed, occurrences_in, ran, ran_whole, tested_something
from opgauge.table.registry import OPS, OWN


@dataclass
class Outcome:
    """What `accept_results` did."""

    findings: int
    cases: int
    # In rows of the file.
    added: int = 0
    revised: int = 0
    # Entries that wait for a reason, and the reasons of those that have lost their last row.
    unexplained: int = 0
    emptied: list[str] = field(default_factory=list)


def accept_results(runs: Sequence[Results], path: Path) -> Outcome:
    """Several runs, of other seeds or CPUs, give regions that hold more widely."""
    if len({(run.environment.engine, run.environment.backend) for run in runs}) > 1:
        raise UsageError("these results are of several engines or backends; accept each in turn")
    for run in runs:
        if (run.partial or run.shard) and any(case.sweep for case in run.cases):
            raise UsageError("these results hold only part of a sweep: finish it, or merge its shards first")
        if not tested_something(run.cases):
            raise UsageError("no case ran in these results, so there is nothing to accept")
    before = read_text(path) if path.is_file() else ""
    if has_only_comments(before):
        before += ("\n" if before else "") + render_file([])
    update = _Update(runs, parse_expectations(before, path), tomlkit.parse(before))
    after = update.text()
    if lost := comments_in(before) - comments_in(after):
        after += "\n# From rows that no longer occur:\n" + "".join(f"{each}\n" for each in lost.elements())
    entries = parse_expectations(after, path).expectation
    update.outcome.unexplained = sum(entry.reason.startswith(UNEXPLAINED) for entry in entries)
    write_atomically(path, after)
    return update.outcome


class _Update:
    def __init__(self, runs: Sequence[Results], file: ExpectationsFile, document: Any) -> None:
        self.runs, self.file, self.document = runs, file, document
        environment = runs[0].environment
        self.target, self.version = (environment.engine, environment.backend), environment.engine_version
        self.cases = [case for run in runs for case in run.cases]
        self.ran = {key_of(case) for case in self.cases if ran(case)}
        tables = zip(file.expectation, document.get("expectation", []), strict=True)
        self.own = [(entry, table) for entry, table in tables if (entry.engine, entry.backend) == self.target]
        self.outcome = Outcome(findings=len(occurrences_in(self.cases)), cases=len(self.ran))

    def text(self) -> str:
        revised = [self.revise(entry, table) for entry, table in self.own]
        known = Expectations(*self.target, own=[replace(self.file, expectation=revised, ran=[])])
        held: list[Occurrence] = []
        new: list[list[Occurrence]] = [[] for _ in self.runs]
        for run, of_run in zip(self.runs, new, strict=True):
            for case, finding in occurrences_in(run.cases):
                for part in known.apply(replace(case, findings=[replace(finding, reason=None)])).findings:
                    if part.reason is None:
                        of_run.append(Occurrence(case, self.with_reason(case, part, finding)))
                    else:
                        held.append(Occurrence(case, part))
        appended: list[Expectation | Ran] = [*self.add(entries_for(*self.target, self.version, new))]
        self.refresh_headings([*held, *(each for of_run in new for each in of_run)])
        self.prune()
        appended += self.record_what_ran()
        self.document["format"] = FORMAT
        if unlisted := {op for op, _, _ in self.ran if not op.startswith(OWN)} - {*OPS, *self.file.own_ops}:
            self.document["own_ops"] = sorted({*self.file.own_ops, *unlisted})
        return "\n".join([tomlkit.dumps(self.document).rstrip() + "\n", *map(render_entry, appended)])

    def revise(self, entry: Expectation, table: Any) -> Expectation:
        by_pair = bucketed(filter(ran, self.cases), lambda case: (case.op, case.dtype))

        def revise_rows(key: str, revision: Callable[[Any], list[Any]]) -> list[Any]:
            rows = getattr(entry, key)
            revisions = list(map(revision, rows))
            for index in reversed(range(len(rows))):
                if revisions[index] != [rows[index]]:
                    splice(table[key], index, revisions[index])
                    self.outcome.revised += 1
            return [row for of_row in revisions for row in of_row]

        return replace(
            entry,
            regions=revise_rows("regions", lambda region: revised_region(region, by_pair)),
            findings=revise_rows("findings", lambda counts: revised_counts(counts, self.ran)),
        )

    def with_reason(self, case: CaseResult, part: Finding, recorded: Finding) -> Finding:
        """The reason of an entry that the finding has outgrown, or else the one that its run gave it."""
        source = next((entry for entry, _ in self.own if _has_outgrown(case, part, entry)), recorded)
        return replace(part, reason=source.reason, link=source.link, intended=source.intended)

    def add(self, entries: Sequence[Expectation]) -> list[Expectation]:
        """Adds rows to the entries that have the same reason, and gives the entries that are new."""
        tables = {entry.reason: table for entry, table in self.own}
        for entry in entries:
            self.outcome.added += len(entry.regions) + len(entry.findings)
            if entry.reason in tables:
                append(tables[entry.reason], "regions", entry.regions)
                append(tables[entry.reason], "findings", entry.findings)
        return [entry for entry in entries if entry.reason not in tables]

    def refresh_headings(self, occurrences: Sequence[Occurrence]) -> None:
        by_reason = bucketed(occurrences, lambda each: each.finding.reason)
        for entry, table in self.own:
            if not (found := by_reason.get(entry.reason)):
                continue
            if entry.seen_on != self.version:
                table["seen_on"] = self.version
            old = entry.example
            if (
                old is not None
                and (old.op, old.dtype, old.form) in self.ran
                and old != (new := example_of(found))
            ):
                table["example"] = tomlkit.value(render_value(new))

    def prune(self) -> None:
        """Deletes the entries that these results have emptied, unless they hold a person's words."""
        for index, entry in reversed(list(enumerate(self.file.expectation))):
            table = self.document["expectation"][index]
            if entry.findings and not table["findings"]:
                del table["findings"]
            if table.get("regions") or table.get("findings") or not (entry.regions or entry.findings):
                continue
            if entry.reason.startswith(UNEXPLAINED) and not entry.link and not comments_in(table.as_string()):
                del self.document["expectation"][index]
            else:
                self.outcome.emptied.append(entry.reason)

    def record_what_ran(self) -> list[Ran]:
        """Updates the file's record in place, or gives a new one."""
        declined = {key_of(case) for case in self.cases if not ran_whole(case)}
        unrecorded = self.ran - declined
        last = None
        for record, table in zip(self.file.ran, self.document.get("ran", []), strict=True):
            if (record.engine, record.backend) != self.target:
                continue
            last = table
            for index, cases in reversed(list(enumerate(record.cases))):
                keys = set(cases.case_keys())
                unrecorded -= keys
                if keys & declined:
                    splice(table["cases"], index, cases_for(keys - declined))
        if last is None:
            return [Ran(*self.target, cases_for(unrecorded))]
        append(last, "cases", cases_for(unrecorded))
        return []


def _has_outgrown(case: CaseResult, finding: Finding, entry: Expectation) -> bool:
    """Whether the entry counted the finding, or bounds the error of most of its elements too tightly."""
    if any(counts.names(finding) and key_of(case) in counts.case_keys() for counts in entry.findings):
        return True
    regions = [
        region
        for region in entry.regions
        if region.has_ceiling
        and subject_of(case, finding) in subjects_of_region(region)
        and case.dtype in as_list(region.dtype)
        and applies(region, case, finding)
    ]
    if finding.kind != "accuracy" or not regions or not (blocks := blocks_of(finding)):
        return False
    inside = [np.any([is_inside(region, block) for region in regions], 0) for block in blocks]
    return bool(np.concatenate(inside).mean() > 0.5)
