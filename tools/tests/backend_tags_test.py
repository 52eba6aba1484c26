"""Holds both languages to one model of backend tags, by running a probe program written in each."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import pytest

from count_cases import outcome
from opgauge.errors import UsageError
from opgauge.testing.backends import run_on_backends, skip_on_backends

HERE = Path(__file__).parent
COMMANDS = {"c++": [HERE / "probe"], "python": [sys.executable, HERE / "probe_test.py"]}


@dataclass
class Run:
    status: int
    output: str
    cases: list[ElementTree.Element]

    def outcomes(self):
        return [outcome(case) for case in self.cases]

    def skip_reason(self):
        (case,) = self.cases
        return case.find("skipped").get("message")


@pytest.fixture
def run(tmp_path):
    def run(command, test="", manifest="", backend="cpu", **variables):
        manifest_file, report = tmp_path / "backends.manifest", tmp_path / "test.xml"
        manifest_file.write_bytes(manifest.encode())
        report.unlink(missing_ok=True)
        env = {
            "PYTHONPATH": os.environ["PYTHONPATH"],
            "OPGAUGE_BACKEND": backend,
            "OPGAUGE_MANIFEST": manifest_file,
            "XML_OUTPUT_FILE": report,
            **({"TESTBRIDGE_TEST_ONLY": f"*{test}"} if test else {}),
            **variables,
        }
        result = subprocess.run(command, env=env, capture_output=True, text=True)
        cases = list(ElementTree.parse(report).iter("testcase")) if report.exists() else []
        return Run(result.returncode, result.stdout + result.stderr, cases)

    return run


@pytest.fixture(params=COMMANDS)
def probe(request, run):
    return lambda *args, **kwargs: run(COMMANDS[request.param], *args, **kwargs)


@pytest.mark.parametrize("backend", ["cpu", "gpu", "tpu"])
@pytest.mark.parametrize(("test", "runs_on"), [("not_on_cpu", ["gpu", "tpu"]), ("only_on_cpu", ["cpu"])])
def test_a_disabled_test_is_skipped_with_its_reason_and_runs_elsewhere(probe, backend, test, runs_on):
    result = probe(f"Probe.test_{test}", backend=backend)
    assert result.status == 0
    assert result.outcomes() == ["passed" if backend in runs_on else "skipped"]
    if backend not in runs_on:
        assert f"disabled on {backend}" in result.skip_reason() or "only on cpu" in result.skip_reason()


def test_parameterized_tests_can_be_disabled(probe):
    assert probe("Parameterized.*", backend="tpu").outcomes() == ["skipped"] * 2


@pytest.mark.parametrize(("action", "reason"), [("skip", "bad sum"), ("xfail", "xfail: bad sum")])
def test_a_rule_holds_on_its_backends_alone(probe, action, reason):
    manifest = f"{action} Probe.*wr?ng cpu,tpu bad sum"
    covered, other = (probe("Probe.test_wrong", manifest, backend) for backend in ["tpu", "gpu"])
    assert covered.status == 0
    assert reason in covered.skip_reason()
    assert other.status == 1


def test_a_glob_covers_the_whole_name(probe):
    assert probe("Probe.test_wrong", "skip Probe.test cpu why\nskip robe.test_wrong cpu why").status == 1


def test_an_xfail_that_passes_is_reported_and_does_not_fail(probe):
    result = probe("Probe.test_right", "xfail Probe.test_right cpu bad sum")
    assert (result.status, result.outcomes()) == (0, ["passed"])
    assert "XPASS Probe.test_right: bad sum" in result.output


def test_skip_comes_before_set_up_and_before_xfail(probe):
    result = probe("BrokenSetUp.*", "xfail Broken* cpu wrong\nskip Broken* cpu cannot run")
    assert result.status == 0
    assert "cannot run" in result.skip_reason()


@pytest.mark.parametrize(("language", "outcome"), [("c++", "skipped"), ("python", "failed")])
def test_the_manifest_covers_a_plain_test_in_cpp_alone(run, language, outcome):
    assert run(COMMANDS[language], "Plain.test_wrong", "skip * cpu everything").outcomes() == [outcome]


@pytest.mark.parametrize(
    ("language", "glob", "outcomes"),
    [
        ("c++", "Parameterized.test_wrong", ["skipped", "skipped"]),
        ("c++", "Parameterized.test_wrong/1", ["failed", "skipped"]),
        ("c++", "Some/Parameterized.*/0", ["skipped", "failed"]),
        ("c++", "Typed.test_wrong", ["skipped", "skipped"]),
        ("c++", "Typed/1.test_wrong", ["failed", "skipped"]),
        ("python", "Parameterized.test_wrong_two", ["failed", "skipped"]),
    ],
)
def test_a_rule_can_name_all_parameters_or_one(run, language, glob, outcomes):
    suite = "Typed" if "Typed" in glob else "Parameterized"
    assert run(COMMANDS[language], f"{suite}*", f"xfail {glob} cpu why").outcomes() == outcomes


def test_xfail_does_not_excuse_an_exception_in_python(run):
    assert run(COMMANDS["python"], "Raising.*", "xfail * cpu why").outcomes() == ["failed"]


@pytest.mark.parametrize(
    "manifest",
    [
        "# header\r\n\r\nskip Probe.test_wrong gpu,cpu no sums\r\n",
        "# header\rskip Probe.test_wrong gpu,cpu no sums\r",
        "\ufeffskip Probe.test_wrong gpu,cpu no sums",
        " \t\n  skip\tProbe.test_wrong   gpu, cpu \t no sums  \n",
        "Skip Probe.test_wrong GPU , CPU no sums # a comment\n",
    ],
)
def test_a_manifest_as_typed_reads_like_a_clean_one(probe, manifest):
    assert probe("Probe.test_wrong", manifest).skip_reason().strip().splitlines()[-1] == "no sums"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("skip", "expected an action"),
        ("skip Probe.* cpu", "expected an action"),
        ("skip Probe.* cpu, gpu", "expected an action"),
        ("skip Probe.* cpu # the reason is no comment", "expected an action"),
        ("ignore Probe.* cpu why", "unknown action 'ignore'"),
        ("skip Probe.* cpu,npu why", "unknown backend 'npu'"),
    ],
)
def test_a_malformed_line_is_an_error_that_names_it(probe, line, cause):
    result = probe("Probe.test_right", f"# header\n\n{line}\n")
    assert (result.status, result.cases) == (2, [])
    assert f"backends.manifest:3: {cause}" in result.output


def test_a_missing_manifest_is_an_error(probe):
    result = probe("Probe.test_right", OPGAUGE_MANIFEST="absent.manifest")
    assert result.status == 2
    assert "absent.manifest" in result.output


def test_an_unknown_backend_is_an_error(probe):
    result = probe("Probe.test_right", backend="npu")
    assert result.status != 0
    assert "unknown backend 'npu'" in result.output


@pytest.mark.parametrize("decorator", [skip_on_backends, run_on_backends])
@pytest.mark.parametrize("backends", [[], ["cuda"]])
def test_a_decorator_refuses_wrong_backends(decorator, backends):
    with pytest.raises(UsageError, match="backend"):
        decorator(*backends)


def test_shards_share_out_the_cases(probe):
    def names(**variables):
        return [case.get("name") for case in probe("Probe.*", **variables).cases]

    shards = [
        names(TEST_TOTAL_SHARDS="2", TEST_SHARD_INDEX=index, GTEST_TOTAL_SHARDS="2", GTEST_SHARD_INDEX=index)
        for index in "01"
    ]
    assert all(shards)
    assert sorted(shards[0] + shards[1]) == sorted(names())


def test_selecting_no_test_fails(run):
    assert run([*COMMANDS["c++"], "--gtest_filter=Absent"]).status == 2
    assert run([*COMMANDS["python"], "--", "-k", "Absent"]).status == 5


def test_plain_pytest_honours_the_manifest(run, tmp_path):
    command = [sys.executable, "-m", "pytest", HERE / "probe_test.py", f"--junitxml={tmp_path / 'test.xml'}"]
    manifest = "xfail Probe.* cpu why\nskip Parameterized.* cpu why"
    result = run([*command, "-k", "not (Plain or BrokenSetUp or Raising)"], manifest=manifest)
    assert result.status == 0, result.output
    assert sorted(result.outcomes()) == ["passed"] * 2 + ["skipped"] * 4
    assert "XPASS Probe.test_right" in result.output
