"""These need the `iree` extra: tools/env --with iree pytest -m nightly."""

import pytest

from command_line import opgauge
from opgauge.results.store import read_results

pytestmark = pytest.mark.nightly


def test_exact_ops_pass_in_every_form_and_float64_is_not_narrowed(tmp_path):
    opgauge("run --engine iree --op multiply,unstack,argmax --dtype f64,i32 --json r.json", cwd=tmp_path)
    results = read_results(tmp_path / "r.json")
    assert {case.status for case in results.cases} == {"pass"}
    assert next(iter(results.environment.versions)) == "iree"


def test_a_missing_lowering_is_unsupported(tmp_path):
    told = opgauge("run --engine iree --op sin --dtype f32,f64 --form array", cwd=tmp_path, status=None)
    assert "1 case, unsupported" in told and "sin on float64" in told


def test_it_does_not_stand_in_for_another_backend(tmp_path):
    assert "not on a gpu" in opgauge("run --engine iree --backend gpu --op abs", cwd=tmp_path, status=2)


def test_the_gradient_of_a_pool_names_its_blocker(tmp_path):
    told = opgauge(
        "run --engine iree --op max_pool,exp --dtype f32 --form reverse", cwd=tmp_path, status=None
    )
    assert "select_and_scatter: 1 case" in told
