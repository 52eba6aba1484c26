"""What `accept` lets through and what it stops, with real runs of planted engines."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from command_line import opgauge
from opgauge.dtypes import BY_NAME
from opgauge.engines.module import ModuleEngine
from opgauge.expectations import load
from opgauge.expectations.accepting import accept_results
from opgauge.reports.diff import compare
from opgauge.runner.execute import run_forms
from opgauge.sweep.pieces import Piece
from opgauge.table.registry import OPS
from planted import ENGINE, cases_in, plant
from sample_results import results


def engine_with(**functions):
    return ModuleEngine(SimpleNamespace(__name__="planted", asarray=np.asarray, **functions))


def run(function, op="exp", dtype="float32", seed=0):
    forms = ["array", "scalar", "lengths"]
    return results(*run_forms(engine_with(**{op: function}), OPS[op], BY_NAME[dtype], forms, seed), seed=seed)


def exp(x):
    return np.exp(x.astype(float)).astype(x.dtype)


def off_by(ulps, where=np.isfinite):
    return lambda x: exp(x) * np.where(where(x) & (abs(x) < 80), 1 + ulps * 2.0**-23, 1).astype(x.dtype)


def raising(error, when, otherwise=exp):
    def function(x):
        if when(x):
            raise error
        return otherwise(x)

    return function


def failing(path: Path, later):
    known = load("module:mine", "cpu", [path])
    return [case.form for case in later.cases if known.apply(case).status == "fail"]


TILE = RuntimeError("bad tile size")


@pytest.mark.parametrize(
    ("accepted", "worse"),
    [
        (off_by(8), off_by(32)),
        (off_by(8, lambda x: x > 20), off_by(8, lambda x: x > 10)),
        (off_by(8), raising(NotImplementedError("only short vectors"), lambda x: x.size > 4, off_by(8))),
        (lambda x: np.where(x == 0, np.nan, exp(x)), lambda x: np.where(abs(x) == 1, np.nan, exp(x))),
        (lambda x: np.where(x < -9, 0, exp(x)), lambda x: np.where(x < -9, -1000, exp(x))),
        (raising(TILE, np.size), raising(RuntimeError("device lost"), np.size)),
        (raising(TILE, lambda x: x.size == 17), raising(TILE, lambda x: x.size >= 17)),
        (lambda x: exp(x).astype(float), lambda x: np.zeros(x.shape)),
    ],
    ids=["larger", "wider", "refused", "moved", "other result", "other error", "more errors", "wrong dtype"],
)
def test_the_same_fault_passes_with_another_seed_and_a_worse_one_behind_it_fails(tmp_path, accepted, worse):
    before, again, after = run(accepted), run(accepted, seed=1), run(worse)
    accept_results([before], path := tmp_path / "known.toml")
    assert not failing(path, again) and not compare(before, again).has_regression
    assert failing(path, after) and compare(before, after).has_regression


def test_an_integer_that_is_off_by_one_does_not_excuse_garbage(tmp_path):
    def add(offset):
        return run(lambda x, y: x + y + np.int32(offset) * ((x == 0) & (y == 0)), "add", "int32")

    accept_results([add(1)], path := tmp_path / "known.toml")
    assert not failing(path, add(1)) and failing(path, add(2**30))


def test_a_run_s_regions_hold_for_a_sweep_and_one_input_among_its_millions_still_fails(tmp_path):
    accept_results([run(off_by(8))], path := tmp_path / "known.toml")
    piece = Piece("exp", "float32", range(0x3F80, 0x3F90))
    assert not failing(path, results(piece(engine_with(exp=off_by(8)))))
    swept = piece(engine_with(exp=lambda x: np.where(x == np.float32(1.0123), off_by(99)(x), off_by(8)(x))))
    unexpected, known = load("module:mine", "cpu", [path]).apply(swept).findings
    assert (unexpected.inputs, unexpected.count, known.count) == (["1.0123"], 1, 2**20 - 1)


def test_ordinary_decides_the_exit_status_and_the_file_keeps_all(tmp_path):
    plant(tmp_path, "def negative(x): return np.where(x > 1e30, x, -x)")
    command = "run", ENGINE, "--op negative --dtype f32 --form array --ordinary --json r.json"
    assert "Left out by --ordinary" in opgauge(*command, cwd=tmp_path)
    (case,) = cases_in(tmp_path / "r.json").values()
    assert case["status"] == "fail" and {finding["ordinary"] for finding in case["findings"]} == {False}
