"""The Bazel suites' base class, on NumPy with an expectation of the test's own."""

import unittest
from pathlib import Path

import pytest

from opgauge.expectations import Expectations
from opgauge.expectations.reading import parse_expectations
from opgauge.testing import op_table

FILE = """
format = 2

[[expectation]]
engine = "numpy"
backend = "cpu"
reason = "Long mended."
regions = [{op = "negative", dtype = "int8", result = "zero"}]

[[ran]]
engine = "numpy"
backend = "cpu"
cases = [{op = "erf", dtype = "float32", form = "array"}]
"""


@pytest.mark.parametrize(("strict", "failing"), [("0", {"test_lost"}), ("1", {"test_lost", "test_stale"})])
def test_lost_coverage_always_fails_and_a_stale_finding_fails_when_strict(monkeypatch, strict, failing):
    known = Expectations("numpy", "cpu", [parse_expectations(FILE, Path("numpy.toml"))])
    monkeypatch.setattr(op_table, "load", lambda *_, **__: known)
    monkeypatch.setenv("OPGAUGE_STRICT", strict)

    class Suite(op_table.OpTableTestCase):
        engine = "numpy"

        def test_stale(self):
            self.assert_pair_is_right("negative", "int8")

        def test_lost(self):
            self.assert_pair_is_right("erf", "float32")

    result = unittest.defaultTestLoader.loadTestsFromTestCase(Suite).run(unittest.TestResult())
    assert not result.errors and {test.id().rpartition(".")[2] for test, _ in result.failures} == failing
