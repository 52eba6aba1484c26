"""Wording that every report shares."""

import re
import textwrap
from collections.abc import Iterable
from pathlib import PurePath

from opgauge.results.model import HISTOGRAM_EDGES, CaseResult, Environment, Finding
from opgauge.results.ranking import BLOCKING

# Terminals obey these, and XML cannot hold them.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

_WIDEST_OPERAND = 80

HISTOGRAM_LABELS = (*(f"<= {edge:g}" for edge in HISTOGRAM_EDGES), f"> {HISTOGRAM_EDGES[-1]:g}")


def printable(text: str) -> str:
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[str], most: int = 8) -> str:
    """Each name once, in the order given."""
    distinct = list(dict.fromkeys(names))
    rest = f" and {len(distinct) - most:,} more" if len(distinct) > most else ""
    return ", ".join(distinct[:most]) + rest


def ulps(error: float) -> str:
    return f"{error:,.0f} ULP" if 100 <= error < 1e6 else f"{error:.3g} ULP"


def title_of(environment: Environment) -> str:
    plugin = environment.plugin and f"through {PurePath(environment.plugin).name}"
    words = [environment.engine, environment.engine_version, "on", environment.backend, plugin]
    return " ".join(filter(None, words))


def call_text(op: str, inputs: list[str]) -> str:
    """A long vector is cut short; the command that reruns a finding has it whole."""
    return (
        f"{op}({', '.join(textwrap.shorten(each, _WIDEST_OPERAND, placeholder=' ...]') for each in inputs)})"
    )


def describe(case: CaseResult, finding: Finding) -> str:
    """A finding's worst element, on one line."""
    call = call_text(case.op, finding.inputs) if finding.inputs else case.op
    first_line = (finding.message or "").strip().partition("\n")[0]
    if finding.kind in BLOCKING:
        return f"{call}: {first_line or finding.got}"
    notes = [first_line] if first_line else []
    if finding.kind == "accuracy" and finding.ulp is not None:
        budget = "" if case.budget_ulp is None else f", budget {case.budget_ulp:g}"
        notes.insert(0, ulps(finding.ulp) + budget)
    return f"{call} gave {finding.got}, right is {finding.want}" + (f" ({'; '.join(notes)})" if notes else "")
