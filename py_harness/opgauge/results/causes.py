"""Reduces engines' error messages to their causes, so that one fault reads the same in every case."""

import re
from functools import cache, lru_cache

from opgauge.results.model import CaseResult, Finding
from opgauge.table.spellings import ALIASES

_LONGEST = 200
# Outside quotes, these are more likely words than the op's name.
_ENGLISH = ("all", "any", "complex", "equal", "greater", "less", "real", "take", "where")
_PARTICULARS = [
    (re.compile(r"^Unsupported: |loc\(.*?\): |\S+\.\w+:\d+(:\d+)?:? ?|\{\{.*?\}\} ?|\[Op:\w+\].*"), ""),
    (re.compile(r"\b0x[0-9a-f]+\b"), "<address>"),
    (re.compile(r"\b(tensor|vector|memref)<[^<>]*(<[^<>]*>)?>"), "<type>"),
    (
        re.compile(
            r"\b(DT_\w+|float8_\w+|f8e\w+|(b?float|q?u?int|complex|bf|ui|[fsuic])(8|16|32|64|128)"
            r"|bool|pred|half|double|float)\b",
            re.IGNORECASE,
        ),
        "<dtype>",
    ),
    (re.compile(r"<dtype>(, <dtype>)+"), "<dtypes>"),
    (re.compile(r"\[[\d, ]*\](\{[\d,]*\})?|\(\d+,[\d, ]*\)|(?<= )\(\)"), "<shape>"),
    (re.compile(r"(?<![A-Za-z\d])(?<!signal )(?<!status )\d+(\.\d+)?(e[+-]?\d+)?"), "<n>"),
]


@cache
def _own_name(op: str) -> re.Pattern[str]:
    names = [op, *(alias for alias, name in ALIASES.items() if name == op)]
    spelled = "|".join("_?".join(map(re.escape, name.split("_"))) for name in names)
    quoted = rf"(?<=[.'\"`=_(])({spelled})\b|\b({spelled})(?=['\"`(:])"
    return re.compile(quoted if op in _ENGLISH else rf"{quoted}|\b{re.escape(op)}\b", re.IGNORECASE)


@lru_cache(maxsize=4096)
def cause_of(message: str, op: str) -> str:
    """The message's first line, without the op's name, dtypes, shapes, numbers and source positions."""
    cause = _own_name(op).sub("<op>", message.strip().partition("\n")[0])
    for pattern, placeholder in _PARTICULARS:
        cause = pattern.sub(placeholder, cause)
    return " ".join(cause.split())[:_LONGEST] or "no message"


def cause_of_finding(case: CaseResult, finding: Finding) -> str:
    """For a finding on a call as a whole. A wrong dtype's cause is the dtype that came back."""
    if finding.kind == "dtype":
        return finding.got
    return cause_of(finding.got if finding.kind == "shape" else finding.message or finding.got, case.op)
