"""Writes docs/findings.md from the shipped expectations: `python -m opgauge.reports.findings_page [FILE]`."""

import sys
from collections.abc import Mapping
from pathlib import Path

from opgauge.expectations.model import Example, Expectation, ExpectationsFile, as_list
from opgauge.expectations.reading import read_expectations, shipped_files
from opgauge.files import write_atomically
from opgauge.reports import markdown
from opgauge.reports.phrases import call_text, counted, listed, ulps
from opgauge.reports.rerun import rerun_command
from opgauge.results.model import CaseResult, Environment, Finding
from opgauge.results.ranking import severity

_INTRODUCTION = """\
# Findings

The wrong results that opgauge ships as known: one row per cause, gross errors first, each with its worst
input. The right values are the oracle's. The reasons are model-labelled.

`tools/env python -m opgauge.reports.findings_page` writes this page from
[the shipped expectations](../py_harness/opgauge/engines), and a test keeps the two in step.
"""
_HEADER = ("Ops and dtypes", "Cause", "Input", "Result", "Right value", "See it yourself")


def render_shipped() -> str:
    return render_findings({engine: read_expectations(path) for engine, path in shipped_files().items()})


def render_findings(by_engine: Mapping[str, ExpectationsFile]) -> str:
    lines = [_INTRODUCTION]
    for engine, file in by_engine.items():
        entries = sorted((entry for entry in file.expectation if entry.findings), key=_gross_first)
        versions = listed(sorted(f"{entry.seen_on} on {entry.backend}" for entry in entries))
        lines += [f"## {engine}", "", f"{counted(len(entries), 'cause')}, last seen with {versions}.", ""]
        lines += [*markdown.table(_HEADER, map(_row, entries)), ""]
    return "\n".join(lines)


def _gross_first(entry: Expectation) -> tuple[tuple[int, float], str]:
    if entry.example is None:
        return min(severity(row.kind, None) for row in entry.findings), entry.reason
    return severity(entry.example.kind, entry.example.ulp), entry.reason


def _row(entry: Expectation) -> list[str]:
    ops = listed((op for row in entry.findings for op in as_list(row.op)), 6)
    dtypes = listed((dtype for row in entry.findings for dtype in as_list(row.dtype)), 4)
    cause = markdown.plain(entry.reason) + (f" ([upstream](<{entry.link}>))" if entry.link else "")
    shown = [""] * 4 if entry.example is None else _example_cells(entry, entry.example)
    return [markdown.plain(f"{ops} on {dtypes}"), cause, *shown]


def _example_cells(entry: Expectation, example: Example) -> list[str]:
    environment = Environment(engine=entry.engine, backend=entry.backend, device="", versions={}, seed=0)
    case = CaseResult(id="", op=example.op, dtype=example.dtype, form=example.form, status="known")
    finding = Finding(family="", kind=example.kind, count=1, inputs=example.inputs, got="", want="")
    call = call_text(example.op, example.inputs) if example.inputs else example.op
    error = f" ({ulps(example.ulp)})" if example.kind == "accuracy" and example.ulp is not None else ""
    return [
        f"{markdown.code(call)} in {example.dtype}",
        (markdown.code(example.got) or example.kind) + error,
        markdown.code(example.want),
        markdown.code(rerun_command(environment, case, finding)),
    ]


if __name__ == "__main__":
    default = Path(__file__).parents[3] / "docs" / "findings.md"
    write_atomically(Path(sys.argv[1]) if sys.argv[1:] else default, render_shipped())
