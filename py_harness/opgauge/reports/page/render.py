"""Fills the page's template. The script builds the matrix and the lists from data, as text nodes."""

from collections.abc import Sequence
from typing import Any

import jinja2

from opgauge.dtypes import BY_NAME
from opgauge.reports.grouping import Group, group_findings, group_not_run
from opgauge.reports.phrases import (
    GRADIENT_FORMS,
    HISTOGRAM_LABELS,
    call_text,
    element_call,
    error_text,
    extent_of,
    title_of,
    ulps,
)
from opgauge.reports.rerun import rerun_command
from opgauge.results.fuzzed import listing_of
from opgauge.results.model import CaseResult, Environment, Finding, Results
from opgauge.results.ranking import bucketed, example_order, shown_element

# For each finding, by its id: the rank of its fault in its file, and its own rank within that fault.
type _Ranks = dict[int, tuple[int, int]]


def render_page(files: Sequence[tuple[str, Results]]) -> str:
    """Takes each file with its name."""
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, ""), autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    present = {case.dtype for _, results in files for case in results.cases}
    data = {
        "dtypes": [name for name in BY_NAME if name in present] + sorted(present - BY_NAME.keys()),
        "histogramLabels": HISTOGRAM_LABELS,
        "gradientForms": GRADIENT_FORMS,
        "files": [_file(name, results) for name, results in files],
    }
    return templates.get_template("page.html").render(data=data)


def _file(name: str, results: Results) -> dict[str, Any]:
    environment = results.environment
    facts = [environment.device, f"seed {environment.seed}"]
    facts += [f"{key} {value}" for key, value in (environment.versions | environment.flags).items()]
    facts += ["pedantic"] if environment.pedantic else []
    warnings = ["partial: the run was interrupted"] if results.partial else []
    warnings += [f"only shard {results.shard.index}/{results.shard.count}"] if results.shard else []
    facts += [f"not tested: {each}" for each in environment.untested]
    groups = group_findings(results.cases)
    ranks = _ranks([*groups.blocking, *groups.wrong, *groups.known])
    cells = bucketed(results.cases, lambda case: (case.op, case.dtype))
    return {
        "name": name,
        "title": title_of(environment),
        "facts": ", ".join(facts),
        "warning": "; ".join(warnings),
        "notRun": [
            {"cause": label, "count": len(cases), "extent": extent_of(cases)}
            for label, cases in group_not_run(results.cases)
        ],
        "cells": [
            {"op": op, "dtype": dtype, "cases": [_case(environment, case, ranks) for case in cases]}
            for (op, dtype), cases in cells.items()
        ],
    }


def _ranks(groups: Sequence[Group]) -> _Ranks:
    return {
        id(occurrence.finding): (fault, 0 if occurrence is group.lead.occurrence else place)
        for fault, group in enumerate(groups)
        for place, occurrence in enumerate([*sorted(group.occurrences, key=example_order), *group.echoes], 1)
    }


def _case(environment: Environment, case: CaseResult, ranks: _Ranks) -> dict[str, Any]:
    """Empty fields are left out, which halves the page."""
    fields = {
        "form": case.form,
        "status": case.status,
        "values": case.values,
        "maxUlp": case.max_ulp,
        "budget": case.budget_ulp,
        "reason": case.reason,
        "findings": [_finding(environment, case, finding, ranks) for finding in case.findings] or None,
        "sweep": _sweep(case),
    }
    return {key: value for key, value in fields.items() if value is not None}


def _finding(environment: Environment, case: CaseResult, finding: Finding, ranks: _Ranks) -> dict[str, Any]:
    element = shown_element(finding)
    return {
        "family": finding.family,
        "kind": finding.kind,
        "rank": ranks[id(finding)],
        "count": finding.count,
        "ordinary": finding.ordinary,
        "call": element_call(case.op, case.form, element, finding.ops),
        "got": element.got,
        "want": element.want,
        "error": error_text(element, case.budget_ulp),
        "message": "\n".join([*filter(None, [element.message]), *listing_of(finding)]) or None,
        "intended": finding.intended,
        "known": finding.reason is not None or case.status == "known",
        "reason": finding.reason,
        "link": finding.link,
        "command": rerun_command(environment, case, finding),
    }


def _sweep(case: CaseResult) -> dict[str, Any] | None:
    if case.sweep is None:
        return None
    maximum = ""
    if case.max_ulp is not None:
        maximum = f"maximum error {ulps(case.max_ulp)} at {call_text(case.op, case.max_ulp_inputs)}"
    return {
        "exhaustive": case.sweep.exhaustive,
        "maximum": maximum,
        "budget": case.budget_ulp,
        "histogram": case.sweep.histogram,
        "byExponent": [(each.negative, each.exponent, each.max_ulp) for each in case.sweep.by_exponent],
    }
