"""The error that the command line reports in one line, with exit status 2."""

import difflib
from collections.abc import Iterable


class UsageError(Exception):
    """A wrong call, a broken file, or a missing engine or device."""


def unknown_name(what: str, name: str, choices: Iterable[str]) -> UsageError:
    names = sorted(set(choices))
    nearest = difflib.get_close_matches(name.lower(), names, n=3, cutoff=0.5)
    if nearest:
        return UsageError(f"unknown {what} {name!r}; nearest: {', '.join(nearest)}")
    listing = ", ".join(names) if len(names) <= 20 else "see `opgauge list`"
    return UsageError(f"unknown {what} {name!r}; choices: {listing}")
