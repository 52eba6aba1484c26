"""Writes docs/findings.md from the shipped expectations: `python -m opgauge.reports.findings_page [FILE]`."""

import sys
from collections.abc import Mapping
from pathlib import Path

from opgauge.expectations.model import Example, Expectation, ExpectationsFile, as_list
from opgauge.expectations.reading import read_shipped, shipped_files
from opgauge.files import write_atomically
from opgauge.reports import markdown
from opgauge.reports.phrases import counted, element_call, error_text, listed, share_text
from opgauge.reports.rerun import rerun_command
from opgauge.results.model import ON_ELEMENTS, CaseResult, Environment, Finding
from opgauge.results.ranking import importance, severity

_INTRODUCTION = """\
# Findings

The wrong results that opgauge ships as known: one row per cause, each with its plainest input. Causes that
[ordinary inputs](commands.md#ordinary-findings) meet come first, by the share of those inputs that they make
wrong in the case shown. The right values are the oracle's. The reasons are model-labelled.

`tools/env python -m opgauge.reports.findings_page` writes this page from
[the shipped expectations](../py_harness/opgauge/engines), and a test keeps the two in step.
"""
_HEADER = ("Ops and dtypes", "Cause", "Ordinary inputs", "Input", "Result", "Right value", "See it yourself")


def render_shipped() -> str:
    return render_findings({engine: read_shipped(engine) for engine in shipped_files()})


def render_findings(by_engine: Mapping[str, ExpectationsFile]) -> str:
    lines = [_INTRODUCTION]
    for engine, file in by_engine.items():
        entries = sorted((entry for entry in file.expectation if entry.regions or entry.findings), key=_order)
        versions = listed(sorted(f"{entry.seen_on} on {entry.backend}" for entry in entries))
        lines += [f"## {engine}", "", f"{counted(len(entries), 'cause')}, last seen with {versions}.", ""]
        lines += [*markdown.table(_HEADER, map(_row, entries)), ""]
    return "\n".join(lines)


def _order(entry: Expectation) -> tuple[object, ...]:
    if (example := entry.example) is None:
        return *importance(0, ""), severity("zero_sign", None), entry.reason
    return *importance(example.ordinary_share, example.dtype), severity(example.kind, None), entry.reason


def _row(entry: Expectation) -> list[str]:
    programs = [f"[{', '.join(region.ops)}]" for region in entry.regions if region.ops]
    rows = [(as_list(row.op), as_list(row.dtype)) for rows in (entry.regions, entry.findings) for row in rows]
    ops = listed([*(op for names, _ in rows for op in names), *programs], 6)
    dtypes = listed((dtype for _, names in rows for dtype in names), 4)
    cause = markdown.plain(entry.reason) + " Documented as intended." * entry.intended
    cause += f" ([upstream](<{entry.link}>))" if entry.link else ""
    shown = [""] * 5 if entry.example is None else _example_cells(entry, entry.example)
    return [markdown.plain(f"{ops} on {dtypes}"), cause, *shown]


def _example_cells(entry: Expectation, example: Example) -> list[str]:
    environment = Environment(engine=entry.engine, backend=entry.backend, device="", versions={}, seed=0)
    case = CaseResult(id="", op=example.op, dtype=example.dtype, form=example.form, status="known")
    finding = Finding(
        family="",
        kind=example.kind,
        count=1,
        inputs=example.inputs,
        got=example.got,
        want=example.want,
        ulp=example.ulp,
        relative_error=example.relative_error,
        by=example.by,
    )
    error = f" ({error_text(finding)})" if example.kind == "accuracy" else ""
    share = share_text(example.ordinary_share) if example.ordinary_share else "none"
    return [
        share if example.kind in ON_ELEMENTS or not example.ordinary_share else "the call fails",
        f"{markdown.code(element_call(example.op, example.form, finding))} in {example.dtype}",
        (markdown.code(example.got) or example.kind) + error,
        markdown.code(example.want),
        markdown.code(rerun_command(environment, case, finding)),
    ]


if __name__ == "__main__":
    default = Path(__file__).parents[3] / "docs" / "findings.md"
    write_atomically(Path(sys.argv[1]) if sys.argv[1:] else default, render_shipped())
