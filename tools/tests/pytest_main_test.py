"""pytest follows Bazel's test protocol, and the closing line counts its cases."""

import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

TOOLS = Path(__file__).parents[1]


@pytest.fixture
def suite(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}_test.py").write_text(f"def test_{name}1(): pass\ndef test_{name}2(): pass\n")
    return tmp_path


def cases_run(suite, **variables):
    report = suite / "test.xml"
    env = {"XML_OUTPUT_FILE": report, "TEST_SHARD_STATUS_FILE": suite / "status", **variables}
    env["PYTHONPATH"] = os.environ["PYTHONPATH"]
    subprocess.run([sys.executable, TOOLS / "private" / "pytest_main.py"], env=env, cwd=suite, check=True)
    assert (suite / "status").exists()
    return [case.get("name") for case in ElementTree.parse(report).iter("testcase")]


def test_shards_take_whole_files_and_a_spare_shard_passes(suite):
    shards = [cases_run(suite, TEST_TOTAL_SHARDS="3", TEST_SHARD_INDEX=index) for index in "012"]
    assert shards == [["test_a1", "test_a2"], ["test_b1", "test_b2"], []]


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("b2", ["test_b2"]),
        ("MyTest.Adds*", []),
        ("test_a*:*2-test_a2", ["test_a1", "test_b2"]),
        ("-*1", ["test_a2", "test_b2"]),
    ],
)
def test_the_filter_selects_cases(suite, pattern, names):
    assert cases_run(suite, TESTBRIDGE_TEST_ONLY=pattern) == names


def test_a_test_that_ends_the_session_fails(suite):
    (suite / "a_test.py").write_text("import pytest\ndef test_1(): pytest.exit('done', returncode=0)\n")
    with pytest.raises(subprocess.CalledProcessError):
        cases_run(suite)


def test_a_target_without_tests_fails(tmp_path):
    with pytest.raises(subprocess.CalledProcessError):
        cases_run(tmp_path)


def test_the_closing_line_counts_cases(suite):
    (suite / "c_test.py").write_text("import pytest\ndef test_1(): assert 0\ndef test_2(): pytest.skip()\n")
    command = [sys.executable, TOOLS / "count_cases.py", "pytest"]
    result = subprocess.run(command, cwd=suite, capture_output=True, text=True)
    assert (result.returncode, result.stdout.splitlines()[-1]) == (1, "4 passed, 1 failed, 1 skipped")
