"""Runs `bazel test` or pytest, and closes with the count of test cases. A run of no case fails.

usage: count_cases.py bazel test ARG...  |  count_cases.py pytest ARG...
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree

NO_TESTS_RAN = 4  # Bazel's own status for it.


def outcome(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    return "skipped" if case.find("skipped") is not None or case.get("status") == "notrun" else "passed"


def test_outputs(events: Path) -> Iterator[Path]:
    """The logs and XML files of the tests in a file of Bazel's build events, cached tests included."""
    for line in events.read_text().splitlines():
        for output in json.loads(line).get("testResult", {}).get("testActionOutput", []):
            yield Path(unquote(urlparse(output["uri"]).path))


def run(command: list[str], scratch: Path) -> tuple[int, list[Path]]:
    if Path(command[0]).name == "pytest":
        report = scratch / "test.xml"
        return subprocess.call([*command, f"--junitxml={report}"]), [report]
    events = scratch / "events.json"
    events.touch()
    options = [f"--build_event_json_file={events}", "--nobuild_event_json_file_path_conversion"]
    at = command.index("test") + 1
    return subprocess.call([*command[:at], *options, *command[at:]]), list(test_outputs(events))


def main(command: list[str]) -> int:
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        status, outputs = run(command, Path(scratch))
        for path in filter(Path.exists, outputs):
            if path.name == "test.xml":
                counts.update(map(outcome, ElementTree.parse(path).iter("testcase")))
            elif path.name == "test.log":
                for unexpected_pass in re.findall(r"XPASS \S+\.\S+: .*", path.read_text(errors="replace")):
                    print(unexpected_pass)
    if status and not counts["failed"]:
        counts["failed"] = 1  # The build, or a test that died before it could report.
    if not counts.total():
        print("error: no test case ran", file=sys.stderr, flush=True)
        status = NO_TESTS_RAN
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
