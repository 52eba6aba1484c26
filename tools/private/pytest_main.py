"""Runs pytest by Bazel's test protocol: shards, --test_filter and per-case XML."""

import os
import sys
from pathlib import Path

import pytest


class Shard:
    """Deals out whole files, so that no two shards build the same module's fixtures."""

    def __init__(self, index: int, count: int) -> None:
        self.index, self.count = index, count
        self.selected_in_all_shards = 0

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        self.selected_in_all_shards = len(items)
        files = sorted({item.path for item in items})[self.index :: self.count]
        items[:] = [item for item in items if item.path in files]


def main(arguments: list[str]) -> int:
    # Bazel's launcher sets this, and a test's child processes should start as a user's do.
    os.environ.pop("PYTHONSAFEPATH", None)
    if status_file := os.environ.get("TEST_SHARD_STATUS_FILE"):
        Path(status_file).touch()
    test_filter = os.environ.get("TESTBRIDGE_TEST_ONLY", "")
    options = ["-p", "no:cacheprovider", "-k", test_filter]
    if xml_file := os.environ.get("XML_OUTPUT_FILE"):
        options.append(f"--junitxml={xml_file}")

    shard = Shard(int(os.environ.get("TEST_SHARD_INDEX", 0)), int(os.environ.get("TEST_TOTAL_SHARDS", 1)))
    status = pytest.main([*options, *arguments], plugins=[shard])
    # A filter may be meant for another target; tools/bazel fails the run if it matched in none.
    if status == pytest.ExitCode.NO_TESTS_COLLECTED and (test_filter or shard.selected_in_all_shards):
        return pytest.ExitCode.OK
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
