"""Lists the HLO opcodes that the suites build. It needs Bazel, so its name keeps plain pytest off it."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ALL_OPCODES = set(re.findall(r'V\(k\w+, "([^"]+)"', Path(os.environ["OPCODE_HEADER"]).read_text()))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    listing = tmp_path_factory.mktemp("opcodes") / "listing"
    env = {"OPGAUGE_MANIFEST": os.environ["OPGAUGE_MANIFEST"], "OPGAUGE_LIST_OPCODES": listing}
    for suite in Path("xla_tests").glob("*_test_cpu"):
        assert subprocess.run([suite], env=env, stdout=subprocess.DEVNULL).returncode == 1, suite
    opcodes = set(listing.read_text().split())
    print(f"The suites build {len(opcodes)} of {len(ALL_OPCODES)} opcodes:", *sorted(opcodes))
    return opcodes


def test_the_docs_count_the_opcodes_and_name_the_rest(built):
    section = Path("docs/writing-cpp-tests.md").read_text().partition("## Opcodes")[2].partition("\n## ")[0]
    assert set(re.findall(r"`([a-z-]+)`", section)) == ALL_OPCODES - built
    assert f"{len(built)} of XLA's {len(ALL_OPCODES)} " in section


def test_no_coverage_is_lost(built):
    assert len(built) >= 105
