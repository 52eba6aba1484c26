"""Puts text into Markdown so that it stays text."""

import re
from collections.abc import Iterable, Sequence

from opgauge.reports.phrases import printable


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def plain(text: str) -> str:
    # An underscore inside a word starts no emphasis. `@` and `#` would notify people and link issues.
    return re.sub(r"[\\`*\[\]<>&~$@#]|(?<!\w)_|_(?!\w)", r"\\\g<0>", _one_line(text))


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(1 + len(run) for run in re.findall("`+", text))])


def block(text: str, language: str = "") -> list[str]:
    fence = _fence(text, 3)
    return [fence + language, printable(text.rstrip()), fence]


def code(text: str) -> str:
    if not (text := _one_line(text)):
        return ""
    fence = _fence(text, 1)
    return f"`{text}`" if len(fence) == 1 else f"{fence} {text} {fence}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    """Takes cells that are Markdown already."""
    lines = [header, ["---"] * len(header), *rows]
    return ["| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines]
