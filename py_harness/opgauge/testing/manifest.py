"""Reads the manifest of skipped and known-wrong tests. tools/testing/manifest.cc is its C++ twin."""

import functools
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from opgauge.errors import UsageError, unknown_name
from opgauge.testing.backends import parse_backends

ACTIONS = ("skip", "xfail")

_CHECKOUT_MANIFEST = Path(__file__).parents[3] / "tools" / "backends.manifest"
_LINE = re.compile(r"(\S+)\s+(\S+)\s+(\w+(?:\s*,\s*\w+)*)\s+([^\s,].*)")


@dataclass(frozen=True)
class Rule:
    action: str
    glob: str
    backends: frozenset[str]
    reason: str


def _parse_rule(line: str) -> Rule:
    fields = _LINE.fullmatch(line)
    if not fields:
        raise UsageError("expected an action, a glob over Suite.Test, backends and a reason")
    action, glob, backends, reason = fields.groups()
    if action.lower() not in ACTIONS:
        raise unknown_name("action", action, ACTIONS)
    return Rule(action.lower(), glob, parse_backends(backends.split(",")), reason)


def read_manifest(path: Path) -> list[Rule]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise UsageError(f"cannot read the manifest {path}: {error}") from error
    rules = []
    for number, raw_line in enumerate(text.split("\n"), start=1):
        if line := raw_line.partition("#")[0].strip():
            try:
                rules.append(_parse_rule(line))
            except UsageError as error:
                raise UsageError(f"{path}:{number}: {error}: {line}") from None
    return rules


@functools.cache
def current_manifest() -> list[Rule]:
    """The file that OPGAUGE_MANIFEST names, else the checkout's. An installed package has none of its own."""
    if path := os.environ.get("OPGAUGE_MANIFEST"):
        return read_manifest(Path(path))
    return read_manifest(_CHECKOUT_MANIFEST) if _CHECKOUT_MANIFEST.exists() else []


def find_rule(rules: Iterable[Rule], test: str, backend: str) -> Rule | None:
    """The first `skip` that covers the test, else the first `xfail`."""
    matches = [rule for rule in rules if backend in rule.backends and fnmatchcase(test, rule.glob)]
    return min(matches, key=lambda rule: ACTIONS.index(rule.action), default=None)
