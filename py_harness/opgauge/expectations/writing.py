"""Writes expectations as TOML: one entry for each cause, and one row to a line."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import asdict

from opgauge.expectations.compacting import ceilings_over, rows_for
from opgauge.expectations.model import FORMAT, Example, Expectation, Ran
from opgauge.results.causes import cause_of
from opgauge.results.model import CaseResult
from opgauge.results.ranking import BLOCKING, Occurrence, example_order

UNEXPLAINED = "Not yet explained: "
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")


def expectations_for(
    engine: str, backend: str, seen_on: str, cases: Iterable[CaseResult]
) -> list[Expectation]:
    """One entry for each reason and link among the findings. `cases` may come from several runs."""
    by_cause: defaultdict[tuple[str, str], list[Occurrence]] = defaultdict(list)
    for case in cases:
        for finding in case.findings:
            occurrence = Occurrence(case, finding)
            by_cause[finding.reason or _stand_in_reason(occurrence), finding.link or ""].append(occurrence)
    expectations = [
        Expectation(
            engine=engine,
            backend=backend,
            reason=reason,
            link=link or None,
            seen_on=seen_on,
            example=example_of(min(occurrences, key=example_order)),
            findings=rows_for(ceilings_over(occurrences)),
        )
        for (reason, link), occurrences in sorted(by_cause.items())
    ]
    return sorted(expectations, key=lambda expectation: expectation.findings[0].op[0])


def _stand_in_reason(occurrence: Occurrence) -> str:
    case, finding = occurrence
    if finding.kind in BLOCKING:
        return f"{UNEXPLAINED}{finding.kind}, {cause_of(finding.message or finding.got, case.op)}"
    return f"{UNEXPLAINED}`{finding.kind}` findings of {case.op}"


def example_of(occurrence: Occurrence) -> Example:
    case, finding = occurrence
    ulp = None if finding.ulp is None else float(f"{finding.ulp:.3g}")
    return Example(
        case.op, case.dtype, case.form, finding.inputs, finding.got, finding.want, finding.kind, ulp
    )


def render_file(expectations: Sequence[Expectation], ran: Sequence[Ran] = ()) -> str:
    entries = [*map(render_entry, expectations), *map(render_entry, ran)]
    return "\n".join([f"format = {FORMAT}\n", *entries])


def render_entry(entry: Expectation | Ran) -> str:
    lines = ["[[ran]]" if isinstance(entry, Ran) else "[[expectation]]"]
    for key, value in asdict(entry).items():
        if isinstance(value, list):
            lines += [f"{key} = [", *(f"  {render_value(row)}," for row in value), "]"]
        elif value is not None:
            lines.append(f"{key} = {render_value(value)}")
    return "\n".join(lines) + "\n"


def render_value(value: object) -> str:
    if isinstance(value, Struct):
        value = {
            key: field[0] if key != "inputs" and isinstance(field, list) and len(field) == 1 else field
            for key, field in asdict(value).items()
            if field is not None
        }
    match value:
        case str():  # TOML's escapes are JSON's, and DEL.
            return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
        case list():
            return f"[{', '.join(map(render_value, value))}]"
        case dict():
            keys = (key if _BARE_KEY.fullmatch(key) else render_value(key) for key in value)
            pairs = (f"{key} = {render_value(item)}" for key, item in zip(keys, value.values(), strict=True))
            return f"{{{', '.join(pairs)}}}"
        case float() if float(short := f"{value:g}") == value:
            return short
    return repr(value)
