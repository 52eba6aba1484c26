"""Brings an engine's shipped expectations up to date: `python tools/known_findings.py RESULTS.json...`."""

import math
import sys
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from opgauge.errors import UsageError
from opgauge.expectations.compacting import rows_for
from opgauge.expectations.model import CaseKey, Ceiling, Ceilings, Expectation, FindingKey, key_of
from opgauge.expectations.reading import read_expectations, shipped_files
from opgauge.expectations.writing import UNEXPLAINED, expectations_for, render_file
from opgauge.files import write_atomically
from opgauge.reports.findings_page import render_shipped
from opgauge.results.model import Results
from opgauge.results.ranking import ran
from opgauge.results.store import read_results

_PAGE = Path(__file__).parents[1] / "docs" / "findings.md"
# CPUs differ in which inputs a fault hits, and in how hard.
_COUNT_MARGIN = 1.2
_ERROR_MARGIN = 1.3
_NO_CAUSE = {"reason": None, "link": None}


def refreshed(entries: Sequence[Expectation], runs: Sequence[Results]) -> list[Expectation]:
    """The runs' findings under the entries' reasons, and their rows for every case that did not run."""
    targets = {(run.environment.engine, run.environment.backend) for run in runs}
    if len(targets) > 1 or any(run.partial or run.shard for run in runs):
        raise UsageError("give whole runs of one engine and backend")
    (target,) = targets
    own = [entry for entry in entries if (entry.engine, entry.backend) == target]
    causes = {
        (case, finding): {"reason": entry.reason, "link": entry.link}
        for entry in own
        for case, findings in _ceilings_of(entry).items()
        for finding in findings
    }
    cases = [case for run in runs for case in run.cases if ran(case)]
    for case in cases:
        case.findings = [
            replace(each, **causes.get((key_of(case), FindingKey(each.kind, each.family)), _NO_CAUSE))
            for each in case.findings
        ]
    fresh = expectations_for(*target, runs[0].environment.engine_version, cases)
    by_cause = {(entry.reason, entry.link): (entry, _with_margin(_ceilings_of(entry))) for entry in fresh}
    covered = set(map(key_of, cases))
    for entry in own:
        if kept := {key: each for key, each in _ceilings_of(entry).items() if key not in covered}:
            joined, ceilings = by_cause.setdefault((entry.reason, entry.link), (entry, {}))
            for key, each in kept.items():
                ceilings.setdefault(key, {}).update(each)
            if entry.example and (entry.example.op, entry.example.dtype, entry.example.form) in kept:
                joined.example = entry.example
    renewed = [replace(entry, findings=rows_for(ceilings)) for entry, ceilings in by_cause.values()]
    others = [entry for entry in entries if (entry.engine, entry.backend) != target]
    return sorted(renewed + others, key=lambda entry: (entry.backend, entry.findings[0].op[0], entry.reason))


def _ceilings_of(entry: Expectation) -> Ceilings:
    ceilings: dict[CaseKey, dict[FindingKey, Ceiling]] = {}
    for row in entry.findings:
        for key in row.case_keys():
            ceilings.setdefault(key, {}).update(row.ceilings())
    return ceilings


def _with_margin(ceilings: Ceilings) -> Ceilings:
    def widened(kind: str, ceiling: Ceiling) -> Ceiling:
        # The size of a gross error says nothing.
        ulps = ceiling.max_ulp if kind == "accuracy" else None
        return Ceiling(
            math.ceil(ceiling.max_count * _COUNT_MARGIN), ulps and float(f"{ulps * _ERROR_MARGIN:.3g}")
        )

    return {
        case: {key: widened(key.kind, ceiling) for key, ceiling in findings.items()}
        for case, findings in ceilings.items()
    }


def main(paths: Sequence[str]) -> int:
    runs = [read_results(Path(path)) for path in paths]
    shipped = shipped_files()[runs[0].environment.engine]
    entries = refreshed(read_expectations(shipped).expectation, runs)
    write_atomically(shipped, render_file(entries))
    write_atomically(_PAGE, render_shipped())
    unexplained = [entry.reason for entry in entries if entry.reason.startswith(UNEXPLAINED)]
    print(f"{shipped}: {len(entries)} causes", *unexplained, sep="\n")
    return int(bool(unexplained))


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
    except UsageError as error:
        sys.exit(f"error: {error}")
