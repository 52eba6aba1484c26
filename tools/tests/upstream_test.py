"""What the tool makes of a small checkout. bazel_check.py runs it from end to end."""

import shutil
from pathlib import Path

import pytest

from upstream.main import WHEEL_HEADERS
from upstream.package import write_package
from upstream.rewriting import rewrite
from upstream.trimming import errors_by_line, trim

SAMPLE = Path(__file__).parents[1] / "upstream" / "sample_xla"


def rewritten(tmp_path, text):
    (tmp_path / "a_test.cc").write_text(text)
    return rewrite(tmp_path, "a_test.cc", WHEEL_HEADERS).text.removeprefix("#line 1\n")


@pytest.mark.parametrize(
    ("base", "ours"),
    [
        ("HloTestBase", "ClientLibraryTestBase"),
        (
            "ClientLibraryTestRunnerMixin<\n  HloInterpreterReferenceMixin<HloTestBase>>",
            "ClientLibraryTestBase\n",
        ),
        ("Mine<HloPjRtInterpreterReferenceMixin<HloPjRtTestBase>>", "Mine<ClientLibraryTestBase>"),
        ("ClientLibraryTestRunnerMixin::Inner", "ClientLibraryTestBase::Inner"),
        ("HloPjRtGpuTestBase", "HloPjRtGpuTestBase"),
    ],
)
def test_the_base_class_becomes_ours(tmp_path, base, ours):
    assert rewritten(tmp_path, f"class T : {base} {{}};") == f"class T : {ours} {{}};"


def test_a_file_keeps_its_line_numbers_and_loses_its_benchmarks():
    file = "xla/tests/doubling_test.cc"
    result = rewrite(SAMPLE, file, WHEEL_HEADERS)
    assert result.text.partition("#line 1\n")[2].count("\n") == (SAMPLE / file).read_text().count("\n")
    assert "BM_Nothing" not in result.text
    assert (result.helpers, result.dropped) == ({"xla/reference_util.h"}, {"benchmark/benchmark.h"})


def test_a_file_that_cannot_move_gets_its_reason(tmp_path):
    checkout = shutil.copytree(SAMPLE, tmp_path / "xla")
    (checkout / "xla/tests/BUILD").write_text('xla_test(srcs = ["doubling_test.cc"], backends = ["gpu"])')
    names = ["doubling_test", "local_client_test", "own_main_test"]
    package = write_package(checkout, names, WHEEL_HEADERS, "cpu", "", tmp_path / "package")
    assert package.refused["doubling_test"] == "XLA does not run it on cpu"
    assert "main function" in package.refused["own_main_test"]
    assert package.tests == {"local_client_test": {"xla/tests/local_client_test_base.h"}}


def test_only_the_test_that_does_not_compile_is_left_out():
    file = "xla/tests/doubling_test.cc"
    text = rewrite(SAMPLE, file, WHEEL_HEADERS).text
    lines = text.splitlines()

    def error_at(words):
        line = next(number for number, line in enumerate(lines) if words in line)
        return errors_by_line(f"upstream_tests/{file}:{line}:3: error: no such name", file)

    trimmed, left_out = trim(text, error_at("MatchOptimizedHlo"))
    assert left_out == {"DoublingTest.NeedsWhatTheFixtureLacks": "no such name"}
    assert [old for old, new in zip(lines, trimmed.splitlines(), strict=True) if old != new][-2:] == [
        '                    "");',
        "}",
    ]
    assert trimmed.count("ComputeAndCompareR1") == 2
    assert trim(text, error_at("class DoublingTest")) is None
