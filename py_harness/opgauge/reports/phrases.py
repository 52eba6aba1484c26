"""Wording that every report shares."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from opgauge.results.model import HISTOGRAM_EDGES, CaseResult, Element, Environment, Finding
from opgauge.results.ranking import BLOCKING, shown_element

# Terminals obey these, and XML cannot hold them.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

_WIDEST_OPERAND = 60

GRADIENT_FORMS = ("reverse", "forward")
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


def _shortened(operand: str) -> str:
    """A long vector is cut short; the command that reruns a finding has it whole."""
    return textwrap.shorten(operand, _WIDEST_OPERAND, placeholder=" ...]")


def call_text(op: str, inputs: Sequence[str]) -> str:
    return f"{op}({', '.join(map(_shortened, inputs))})"


def is_gradient_form(form: str) -> bool:
    """Such as `reverse`, `forward_variants` or `forward_of_reverse`."""
    return form.partition("_")[0] in GRADIENT_FORMS


def element_call(op: str, form: str, element: Element, ops: Sequence[str] = ()) -> str:
    """Such as `exp(1.0)`, or `gradient of power(2.0, 3.0) by y`."""
    name = op if len(ops) < 2 else f"[{', '.join(ops)}]"
    if element.by is None and not is_gradient_form(form):
        return call_text(name, element.inputs) if element.inputs else name
    *operands, seed = element.inputs or ["1"]
    what = "second derivative of" if "_of_" in form else "gradient of"
    words = [what, call_text(name, operands) if operands else name]
    words += [f"by {element.by}"] if element.by and (element.by != "x" or len(operands) > 1) else []
    return " ".join(words if seed in ("1", "1.0", "1+0j") else [*words, "times", _shortened(seed)])


def error_text(element: Element, case_budget: float | None = None) -> str:
    if element.ulp is None:
        return ""
    relative, budget = (
        element.relative_error,
        case_budget if element.budget_ulp is None else element.budget_ulp,
    )
    words = [] if relative is None else [f"relative error {relative:.2g}"]
    return ", ".join([*words, ulps(element.ulp), *([] if budget is None else [f"budget {budget:.4g}"])])


def describe(case: CaseResult, finding: Finding) -> str:
    """A finding's plainest element, on one line."""
    element = shown_element(finding)
    call = element_call(case.op, case.form, element, finding.ops)
    first_line = (element.message or "").strip().partition("\n")[0]
    if finding.kind in BLOCKING:
        return f"{call}: {first_line or finding.got}"
    notes = "; ".join(filter(None, [error_text(element, case.budget_ulp), first_line]))
    return f"{call} gave {element.got}, right is {element.want}" + (f" ({notes})" if notes else "")


def share_text(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"


def extent_of(cases: Sequence[CaseResult]) -> str:
    return f"{listed(case.op for case in cases)} on {listed((case.dtype for case in cases), 6)}"
