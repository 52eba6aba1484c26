"""Miscompilations of the pinned wheels that `fuzz` finds."""

import pytest

from command_line import opgauge
from planted import cases_in

SUMS = "--jobs 1 --op add,subtract --dtype float32 --json found.json"


def lost_terms(folder):
    cases = cases_in(folder / "found.json").values()
    return [case["id"] for case in cases for each in case["findings"] if float(each["got"]) == 0]


def test_tensorflow_s_graph_optimiser_loses_an_epsilon(tmp_path):
    opgauge("fuzz --engine tf-graph --programs 150", SUMS, cwd=tmp_path, status=None)
    assert lost_terms(tmp_path)


@pytest.mark.nightly
def test_tensorflow_s_forward_mode_goes_wrong_when_applied_twice(tmp_path):
    opgauge("fuzz --engine tf --programs 400 --json found.json", cwd=tmp_path, status=None)
    findings = [each for case in cases_in(tmp_path / "found.json").values() for each in case["findings"]]
    assert any(
        each["kind"] == "value" and each["ops"][-3:] == ["multiply", "forward", "forward"]
        for each in findings
    )


@pytest.mark.nightly
def test_tensorflow_s_xla_loses_an_epsilon_too_and_repro_names_the_pass(tmp_path):
    opgauge("fuzz --engine tf-xla --programs 400", SUMS, cwd=tmp_path, status=None)
    printed = opgauge("repro found.json", lost_terms(tmp_path)[0], "--output out", cwd=tmp_path)
    assert "--xla_disable_hlo_passes=algsimp" in printed
    assert "--xla_disable_hlo_passes=algsimp" in (tmp_path / "out/report.md").read_text()
    assert "stablehlo." in (tmp_path / "out/module.stablehlo.mlir").read_text()
