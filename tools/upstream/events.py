"""What became of each target, from Bazel's build events."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree

from count_cases import outcome

_NO_CAUSE = "it does not build"


@dataclass
class Fate:
    # What the compiler or the linker printed, if it failed.
    diagnostics: str = ""
    # Bazel's word for the test's end, such as PASSED or TIMEOUT. Empty if it never started.
    status: str = ""
    cases: Counter[str] = field(default_factory=Counter)
    log: Path | None = None

    @property
    def build_error(self) -> str:
        first = re.search(r"^.*\berror: .*", self.diagnostics, re.MULTILINE)
        return first[0].split("xla/tests/")[-1] if first else _NO_CAUSE


def _path(file: dict[str, Any]) -> Path:
    return Path(unquote(urlparse(file.get("uri", "")).path))


def _diagnostics(action: dict[str, Any]) -> str:
    stderr = _path(action.get("stderr", {}))
    return stderr.read_text(errors="replace") if stderr.is_file() else _NO_CAUSE


def read_fates(events_file: Path) -> dict[str, Fate]:
    """By the name of each target, without its package."""
    fates: dict[str, Fate] = defaultdict(Fate)
    errors: dict[str, str] = {}
    for event in map(json.loads, events_file.read_text().splitlines()):
        ((kind, identity),) = event["id"].items()
        fate = fates[identity.get("label", "").rpartition(":")[2]]
        if kind == "actionCompleted" and not event["action"].get("success"):
            errors[identity["primaryOutput"]] = _diagnostics(event["action"])
        elif kind == "targetCompleted":
            causes = [
                child["actionCompleted"] for child in event.get("children", []) if "actionCompleted" in child
            ]
            if causes:
                fate.diagnostics = errors.get(causes[0]["primaryOutput"], _NO_CAUSE)
        elif kind == "testResult" and "testResult" in event:
            outputs = {file["name"]: _path(file) for file in event["testResult"].get("testActionOutput", [])}
            fate.status, fate.log = event["testResult"]["status"], outputs.get("test.log")
            if "test.xml" in outputs:
                fate.cases.update(map(outcome, ElementTree.parse(outputs["test.xml"]).iter("testcase")))
    return fates
