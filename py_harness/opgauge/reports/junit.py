"""JUnit XML, for CI systems: one test per case."""

from collections import Counter
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from opgauge.files import write_atomically
from opgauge.reports.grouping import cause_label, not_run_label
from opgauge.reports.phrases import describe, printable, title_of
from opgauge.reports.rerun import rerun_command
from opgauge.results.fuzzed import listing_of
from opgauge.results.model import CaseResult, Environment, Results
from opgauge.results.ranking import BLOCKING, Occurrence, example_order, ran, tested_something


def write_junit(results: Results, path: Path) -> None:
    environment = results.environment
    suites = Element("testsuites")
    suite = _add(suites, "testsuite", name=f"opgauge: {title_of(environment)}")
    properties = SubElement(suite, "properties")
    facts = {"device": environment.device, "seed": str(environment.seed)} | environment.versions
    for name, value in (facts | environment.flags).items():
        _add(properties, "property", name=name, value=value)
    prefix = f"{environment.engine}.{environment.backend}"
    for case in results.cases:
        _add_outcome(
            _add(suite, "testcase", classname=f"{prefix}.{case.op}", name=case.id), environment, case
        )
    # A CI system that reads only this file must not take these runs for a pass.
    if results.partial or not tested_something(results.cases):
        problem = "the run was interrupted" if results.partial else "nothing was tested"
        _add(_add(suite, "testcase", classname=prefix, name="complete run"), "error", message=problem)
    tags = Counter(element.tag for element in suite.iter())
    totals = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for element in (suites, suite):
        element.attrib |= {total: str(tags[tag]) for total, tag in totals.items()}
    indent(suites)
    write_atomically(path, tostring(suites, encoding="utf-8", xml_declaration=True) + b"\n")


def _add(parent: Element, tag: str, text: str = "", **attributes: str) -> Element:
    element = SubElement(parent, tag, {key: printable(value) for key, value in attributes.items()})
    element.text = printable(text) or None
    return element


def _add_outcome(test: Element, environment: Environment, case: CaseResult) -> None:
    if not ran(case):
        _add(
            test,
            "failure" if case.status == "fail" else "skipped",
            case.reason or "",
            message=not_run_label(case),
        )
        return
    occurrences = sorted((Occurrence(case, finding) for finding in case.findings), key=example_order)
    unexpected = [each for each in occurrences if each.finding.reason is None and case.status == "fail"]
    if unexpected:
        kind = unexpected[0].finding.kind
        tag = "error" if kind in BLOCKING else "failure"
        _add(test, tag, _details(environment, unexpected), type=kind, message=cause_label(unexpected[0]))
    elif case.status == "fail":
        _add(test, "failure", case.reason or "", message=not_run_label(case))
    if known := [each for each in occurrences if each not in unexpected]:
        _add(test, "system-out", _details(environment, known))


def _details(environment: Environment, occurrences: list[Occurrence]) -> str:
    lines = []
    for case, finding in occurrences:
        lines.append(f"{finding.count:,} x {finding.kind} in {finding.family}: {describe(case, finding)}")
        lines += (finding.message or "").strip().splitlines()[1:] + listing_of(finding)
        if finding.reason is not None:
            lines.append(f"known: {finding.reason}")
        lines.append(rerun_command(environment, case, finding))
    return "\n".join(lines)
