"""Reduces engines' error messages to their causes, so that one fault reads the same in every case."""

import re
from functools import lru_cache

_LONGEST = 200
_PARTICULARS = [
    (re.compile(r"loc\(.*?\): |\S+\.\w+:\d+(:\d+)?:? ?|\{\{.*?\}\} ?|\[Op:\w+\].*"), ""),
    (re.compile(r"\b0x[0-9a-f]+\b"), "<address>"),
    (re.compile(r"\b(tensor|vector|memref)<[^<>]*(<[^<>]*>)?>"), "<type>"),
    (
        re.compile(
            r"\b(DT_\w+|float8_\w+|f8e\w+|(b?float|u?int|complex|bf|ui|[fsuic])(8|16|32|64|128)"
            r"|bool|pred|half|double|float)\b",
            re.IGNORECASE,
        ),
        "<dtype>",
    ),
    (re.compile(r"\[[\d, ]*\](\{[\d,]*\})?|\(\d+,[\d, ]*\)|(?<= )\(\)"), "<shape>"),
    (re.compile(r"(?<![A-Za-z\d])(?<!signal )\d+(\.\d+)?(e[+-]?\d+)?"), "<n>"),
]


@lru_cache(maxsize=4096)
def cause_of(message: str, op: str) -> str:
    """The message's first line, without the op's name, dtypes, shapes, numbers and source positions."""
    cause = message.strip().partition("\n")[0]
    spellings = "_?".join(map(re.escape, op.split("_")))
    # A bare word such as "not", "all" or "where" is more likely English than the op's name.
    cause = re.sub(rf"(?<=[.'\"`=_(]){spellings}\b|\b{spellings}(?=['\"`(:])", "<op>", cause, flags=re.I)
    if op not in ("all", "any", "equal", "less", "greater", "where", "take", "real", "complex"):
        cause = re.sub(rf"\b{spellings}\b", "<op>", cause, flags=re.I)
    for pattern, placeholder in _PARTICULARS:
        cause = pattern.sub(placeholder, cause)
    return " ".join(cause.split())[:_LONGEST] or "no message"
