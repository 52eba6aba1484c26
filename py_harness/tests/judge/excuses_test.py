"""One excuse or one finding covers no more than it must."""

import numpy as np
import pytest

from command_line import opgauge
from given import result_for, trial_of_arrays
from opgauge.dtypes import FLOAT32
from opgauge.judge.verdicts import Rules
from opgauge.table.registry import OPS
from planted import ENGINE, cases_in, plant

FLUSHING = Rules(frozenset([FLOAT32]))


@pytest.mark.parametrize("op", ["matmul", "transpose"])
def test_a_subnormal_excuses_only_what_depends_on_it(op):
    x = np.ones((16, 16), np.float32)
    x[0, 0] = 1e-40
    flushed = np.where(x < 1, 0, x)
    if op == "matmul":
        trial, right = trial_of_arrays(OPS[op], [x, np.eye(16, dtype=np.float32)]), flushed
    else:
        trial, right = trial_of_arrays(OPS[op], [x], {"axes": (1, 0)}), flushed.T
    wrong = right.copy()
    wrong[5, 7] = 42
    assert [result_for(trial, [got[None]], FLUSHING).status for got in (right, wrong)] == ["pass", "fail"]


@pytest.mark.parametrize(("value", "kinds"), [("-x", {"dtype"}), ("0 * x", {"dtype", "value"})])
def test_the_values_of_a_wrong_dtype_are_still_judged(tmp_path, value, kinds):
    plant(tmp_path, f"def negative(x): return np.asarray({value}, np.float64)")
    opgauge(f"run {ENGINE} --op negative --dtype float32 --form array --json r.json", cwd=tmp_path, status=1)
    found = {each["kind"] for each in cases_in(tmp_path / "r.json")["negative/float32/array"]["findings"]}
    assert found - {"special", "zero_sign"} == kinds


def test_check_takes_whole_arrays_and_attributes(tmp_path):
    plant(tmp_path, "def matmul(x, y): return y @ x\ndef cumsum(x, axis, **options): return np.cumsum(x, -1)")
    np.save(tmp_path / "y.npy", np.array([[0, 1], [1, 0]], np.float32))
    arguments = "--op matmul --dtype float32 -- [[1,2],[3,4]] y.npy"
    opgauge(f"check --engine numpy {arguments}", cwd=tmp_path)
    opgauge(f"check {ENGINE} {arguments}", cwd=tmp_path, status=1)
    for axis in (0, 1):
        call = f"check {ENGINE} --op cumsum --dtype float32 --attribute axis={axis} -- [[1,2],[3,4]]"
        opgauge(call, cwd=tmp_path, status=1 - axis)
