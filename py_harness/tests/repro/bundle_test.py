"""`opgauge repro`, from a run's results to a script that shows the same fault."""

import shutil
import signal
import subprocess
import sys

import pytest

from command_line import opgauge
from opgauge.errors import UsageError
from opgauge.repro.bundle import choose
from opgauge.results.store import read_results, write_results
from sample_results import case, finding, results

FAULTY = """\
import os

import numpy as np
from numpy import asarray


def negative(x):
    result = np.negative(x)
    if result.size > 8 and result.size % 8:
        result.flat[-1] = x.flat[-1]
    return result


def floor(x):
    if np.any(x == np.inf):
        os.abort()
    return np.floor(x)


def ceil(x):
    if np.isnan(x).any():
        raise ValueError("cannot round NaN")
    return np.ceil(x)


def max(x, axis):
    return np.fmax.reduce(x, axis)
"""


def run_script(folder):
    """Without PYTHONPATH, which is where opgauge comes from."""
    return subprocess.run([sys.executable, "-E", "bug/repro.py"], cwd=folder, capture_output=True, text=True)


def test_a_wrong_value_of_jax_comes_back_from_the_script(tmp_path):
    selection = "--op sqrt --dtype complex64 --form array --json r.json"
    opgauge("run --jobs 1", selection, cwd=tmp_path, status=None)
    told = opgauge("repro r.json sqrt/complex64/array --family branch_cut --output bug", cwd=tmp_path)
    assert "operands of shape ()" in told and "repro.py shows the same fault" in told
    _, wrong = choose(read_results(tmp_path / "r.json"), "sqrt/complex64/array", "branch_cut", None)
    script = (tmp_path / "bug" / "repro.py").read_text()
    imported = {line.split()[1] for line in script.splitlines() if "import " in line}
    assert imported <= {"jax", "jax.numpy", "numpy", "os"}
    assert run_script(tmp_path).stdout.split() == ["got:", wrong.got, "right:", wrong.want]
    assert "stablehlo.sqrt" in (tmp_path / "bug" / "module.stablehlo.mlir").read_text()
    assert script in (tmp_path / "bug" / "report.md").read_text()


@pytest.fixture(scope="module")
def faulty_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faulty")
    (folder / "faulty.py").write_text(FAULTY)
    selection = "--op negative,floor,ceil,max --dtype f32 --form array,last_axis --json r.json"
    opgauge("run --engine module:faulty --jobs 1", selection, cwd=folder, status=1)
    return folder


@pytest.fixture
def folder(faulty_run, tmp_path):
    return shutil.copytree(faulty_run, tmp_path / "copy")


@pytest.mark.parametrize(
    ("case_id", "shape", "status", "printed"),
    [
        ("negative/float32/array", "(9,)", 0, "got:"),
        ("max/float32/last_axis", "(2,)", 0, "right: nan"),
        ("ceil/float32/array", "(1,)", 1, "ValueError: cannot round NaN"),
        pytest.param("floor/float32/array", "(1,)", -signal.SIGABRT, "", marks=pytest.mark.nightly),
    ],
)
def test_the_smallest_call_that_still_fails(folder, case_id, shape, status, printed):
    told = opgauge("repro r.json --engine module:faulty", case_id, "--output bug", cwd=folder)
    assert f"operands of shape {shape}." in told and "repro.py shows the same fault" in told
    script = run_script(folder)
    assert script.returncode == status and printed in script.stdout + script.stderr


def test_a_fault_that_is_gone_writes_nothing(folder):
    (folder / "faulty.py").write_text("from numpy import asarray, negative\n")
    command = "repro r.json negative/float32/array --engine module:faulty --output bug"
    told = opgauge(command, cwd=folder, status=2)
    assert "does not occur here" in told and not (folder / "bug").exists()


@pytest.mark.parametrize(
    ("environment", "words"),
    [
        ({"engine": "module:trap"}, "add: --engine module:trap"),
        ({"engine": "jax", "plugin": "./my plugin.so"}, "add: --plugin './my plugin.so'"),
        ({"engine": "numpy", "flags": {"NPY_DISABLE_CPU_FEATURES": "x;"}}, "FEATURES='x;'; set it if you"),
    ],
)
def test_nothing_that_only_the_file_names_is_loaded_or_set(tmp_path, environment, words):
    (tmp_path / "trap.py").write_text("open('sprung', 'w')")
    write_results(results(case("negative/int8/array", finding()), **environment), tmp_path / "r.json")
    assert words in opgauge("repro r.json negative/int8/array --output bug", cwd=tmp_path, status=2)
    assert not (tmp_path / "sprung").exists()


def test_an_unexpected_finding_goes_before_a_worse_known_one():
    recorded = results(case("exp/float32/array", finding(reason="Known."), finding("accuracy")))
    assert choose(recorded, "exp/float32/array", None, None).finding.kind == "accuracy"
    assert choose(recorded, "exp/float32/array", None, "value").finding.kind == "value"


@pytest.mark.parametrize(
    ("case_id", "family", "complaint"),
    [
        ("exp/float32/aray", None, "nearest: exp/float32/array"),
        ("log/float32/array", None, "no finding to reproduce: its status is pass"),
        ("exp/float32/array", "ties", "it has value in specials"),
    ],
)
def test_a_wrong_choice_is_named(case_id, family, complaint):
    recorded = results(case("exp/float32/array", finding()), case("log/float32/array"))
    with pytest.raises(UsageError, match=complaint):
        choose(recorded, case_id, family, None)
