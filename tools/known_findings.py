"""Brings an engine's shipped expectations, and docs/findings.md, up to date with runs of that engine."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from opgauge.errors import UsageError
from opgauge.expectations import Expectations
from opgauge.expectations.accepting import accept_results
from opgauge.expectations.compacting import cases_for, compacted
from opgauge.expectations.entries import UNEXPLAINED
from opgauge.expectations.model import Expectation, Ran, as_list
from opgauge.expectations.reading import read_expectations, shipped_files
from opgauge.expectations.writing import render_file
from opgauge.files import write_atomically
from opgauge.reports.findings_page import render_shipped
from opgauge.results.model import Results
from opgauge.results.ranking import bucketed, ran
from opgauge.results.store import read_results

_PAGE = Path(__file__).parents[1] / "docs" / "findings.md"


def refresh(path: Path, runs: Sequence[Results], redraw: bool = False) -> list[Expectation]:
    """Like `opgauge accept`, and then tidies: entries that were given the same reason become one."""
    file = read_expectations(path)
    environment = runs[0].environment
    known = Expectations(environment.engine, environment.backend, [replace(file, ran=[])])
    runs = [replace(run, cases=list(map(known.apply, run.cases))) for run in runs]
    if redraw:
        pairs = {(case.op, case.dtype) for run in runs for case in run.cases if ran(case)}
        entries = [
            _without(pairs, entry) if entry.backend == environment.backend else entry
            for entry in file.expectation
        ]
        write_atomically(path, render_file(entries, file.ran))
    accept_results(runs, path)
    file = read_expectations(path)
    entries = _tidied(file.expectation)
    records = [
        Ran(each.engine, each.backend, cases_for(key for cases in each.cases for key in cases.case_keys()))
        for each in file.ran
    ]
    write_atomically(path, render_file(entries, records))
    return entries


def _without(pairs: set[tuple[str, str]], entry: Expectation) -> Expectation:
    regions = [
        replace(region, op=op, dtype=dtype)
        for region in entry.regions
        for op in ([None] if region.op is None else as_list(region.op))
        for dtype in as_list(region.dtype)
        if (op, dtype) not in pairs
    ]
    return replace(entry, regions=regions)


def _tidied(entries: Sequence[Expectation]) -> list[Expectation]:
    joined = []
    for alike in bucketed(entries, lambda entry: (entry.backend, entry.reason)).values():
        regions = compacted(region for entry in alike for region in entry.regions)
        findings = [counts for entry in alike for counts in entry.findings]
        if regions or findings:
            joined.append(replace(alike[0], regions=regions, findings=findings))
    return sorted(
        joined, key=lambda entry: (entry.backend, entry.example.op if entry.example else "", entry.reason)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path, help="several seeds give regions that hold for more")
    parser.add_argument(
        "--redraw", action="store_true", help="draw anew the regions of each op and dtype that ran"
    )
    arguments = parser.parse_args()
    runs = list(map(read_results, arguments.results))
    engine = runs[0].environment.engine
    if engine not in shipped_files():
        raise UsageError(f"first create {engine}.toml in the engine's folder, with the line `format = 2`")
    entries = refresh(shipped_files()[engine], runs, arguments.redraw)
    write_atomically(_PAGE, render_shipped())
    unexplained = [entry.reason for entry in entries if entry.reason.startswith(UNEXPLAINED)]
    print(f"{shipped_files()[engine]}: {len(entries)} causes", *unexplained, sep="\n")
    return int(bool(unexplained))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except UsageError as error:
        sys.exit(f"error: {error}")
