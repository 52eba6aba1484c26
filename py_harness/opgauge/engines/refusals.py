"""Tells a framework's own signal for "no such kernel" from an error that merely holds the same words."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class Refusal(NamedTuple):
    """An exception of exactly this class, whose message starts in this way."""

    exception: str
    opening: str


def is_refusal(error: Exception, refusals: Sequence[Refusal]) -> bool:
    first_line = str(error).strip().partition("\n")[0]
    return any(
        type(error).__name__ == exception and re.match(opening, first_line) for exception, opening in refusals
    )
