"""Runs pytest by Bazel's test protocol: shards, --test_filter and per-case XML."""

import os
import re
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

from opgauge.testing.premature_exit import premature_exit_fails


class GlobFilter:
    """GoogleTest's filter, `A*:B*-C*`, over `test_name` and `Class.test_name`, with or without parameters."""

    def __init__(self, text: str) -> None:
        wanted, _, self.unwanted = text.partition("-")
        self.wanted = wanted or "*"

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if _named(item, self.wanted) and not _named(item, self.unwanted)]


def _named(item: pytest.Item, globs: str) -> bool:
    name = item.nodeid.partition("::")[2].replace("::", ".")
    names = (name, name.partition("[")[0])
    return any(fnmatchcase(name, glob.replace("[", "[[]")) for name in names for glob in globs.split(":"))


class Shard:
    """Deals out whole files, so that no two shards build the same module's fixtures."""

    def __init__(self, index: int, count: int) -> None:
        self.index, self.count = index, count
        self.selected_in_all_shards = 0
        self.left_to_run = 0

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        self.selected_in_all_shards = len(items)
        files = sorted({item.path for item in items})[self.index :: self.count]
        items[:] = [item for item in items if item.path in files]
        self.left_to_run = len(items)

    def pytest_runtest_logfinish(self) -> None:
        self.left_to_run -= 1


def main(arguments: list[str]) -> int:
    # Bazel's launcher sets this, and a test's child processes should start as a user's do.
    os.environ.pop("PYTHONSAFEPATH", None)
    if status_file := os.environ.get("TEST_SHARD_STATUS_FILE"):
        Path(status_file).touch()
    test_filter = os.environ.get("TESTBRIDGE_TEST_ONLY", "")
    is_glob = bool(re.search(r"[*?:]|^-", test_filter))
    options = ["-p", "no:cacheprovider", "-k", "" if is_glob else test_filter]
    if xml_file := os.environ.get("XML_OUTPUT_FILE"):
        options.append(f"--junitxml={xml_file}")

    shard = Shard(int(os.environ.get("TEST_SHARD_INDEX", 0)), int(os.environ.get("TEST_TOTAL_SHARDS", 1)))
    plugins = [shard, GlobFilter(test_filter)] if is_glob else [shard]
    with premature_exit_fails():
        status = pytest.main([*options, *arguments], plugins=plugins)
    if status == pytest.ExitCode.OK and shard.left_to_run:
        print(f"error: pytest stopped with {shard.left_to_run} tests left to run")
        return pytest.ExitCode.INTERRUPTED
    # A filter may be meant for another target; tools/bazel fails the run if it matched in none.
    if status == pytest.ExitCode.NO_TESTS_COLLECTED and (test_filter or shard.selected_in_all_shards):
        return pytest.ExitCode.OK
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
