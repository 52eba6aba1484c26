import json
import re
import subprocess
import sys
from importlib import resources

import pytest

from command_line import CHECKOUT, environment, opgauge
from planted import ENGINE, cases_in, plant

CHANGELOG = CHECKOUT / "CHANGELOG.md"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("run --op epx", "nearest: exp"),
        ("run --dtype flaot32", "nearest: float32"),
        ("run --engine tfxla", "nearest: tf-xla"),
        ("run --engine numpy --op exp --dtype int8", "no case is selected: exp takes"),
        ("run --engine module:no_such_module", "needs the module no_such_module"),
        ("run --engine numpy --backend gpu", "not on a gpu"),
        ("run --engine numpy --op erf --dtype f32", "Nothing was tested"),
        ("run --shard 3/2", "--shard takes I/N"),
        ("run --json missing/r.json", "cannot write"),
        ("run --json /dev/full", "No space left"),
        ("run --json /dev/null/r.json", "Not a directory"),
        ("run --json r --junit ./r", "--junit r would overwrite the file of --json"),
        ("run --expectations known.toml --json known.toml", "would overwrite an input"),
        ("merge 1.json 2.json --junit 2.json", "would overwrite an input"),
        ("sweep --op sum --dtype f32", "not a plain elementwise op"),
        ("check --op add --dtype f32 -- 1", "takes 2 values"),
        ("check --op exp --dtype f16 -- 1e9", "the largest is 65504"),
        ("check --op exp --dtype f32 -- one", "cannot read 'one'"),
    ],
)
def test_a_wrong_call_says_why(tmp_path, command, words):
    assert words in opgauge(command, cwd=tmp_path, status=2)


def test_the_version_is_the_changelog_s_newest(tmp_path):
    name, version = opgauge("--version", cwd=tmp_path).split()
    assert (name, version) == ("opgauge", re.search(r"^## (\S+)", CHANGELOG.read_text(), re.M)[1])


def test_a_missing_framework_gets_the_install_command(tmp_path):
    (tmp_path / "jax.py").write_text("raise ModuleNotFoundError(name='jax')")
    assert "pip install 'opgauge[jax]'" in opgauge("run --op exp --jobs 1", cwd=tmp_path, status=2)


def test_list_names_the_table_and_imports_no_framework(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "opgauge", "list", "--json"]
    done = subprocess.run(command, env=environment(), capture_output=True, text=True, check=True)
    ops = json.loads(done.stdout)
    assert len(ops) >= 160 and len({dtype for op in ops for dtype in op["dtypes"]}) == 17
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert not imported & {"jax", "tensorflow", "scipy", "numba"}


def test_shards_merge_into_the_unsharded_result_and_a_seed_repeats(tmp_path):
    run = "run --engine numpy --op exp,Asin,sum --dtype F32,half --form array,vector,drawn --jobs 1"
    for name, options in {"whole": "", "1": "--shard 1/2", "2": "--shard 2/2", "other": "--seed 1"}.items():
        opgauge(run, options, f"--json {name}.json", cwd=tmp_path, status=None)
    opgauge("merge 2.json 1.json --json merged.json", cwd=tmp_path, status=None)
    assert (tmp_path / "merged.json").read_text() == (tmp_path / "whole.json").read_text()
    whole, other = (cases_in(tmp_path / f"{name}.json")["exp/float32/array"] for name in ("whole", "other"))
    assert whole["input_digest"] != other["input_digest"]


def test_a_finding_comes_with_a_command_that_shows_it_again(tmp_path):
    plant(tmp_path, "def tanh(x): return np.where(x > 20, np.nan, np.tanh(x))")
    output = opgauge("run", ENGINE, "--op tanh --dtype f32", cwd=tmp_path, status=1)
    rerun = next(line for line in output.splitlines() if "opgauge check" in line).removeprefix("    opgauge")
    assert "gave nan, right is 1.0" in opgauge(rerun, cwd=tmp_path, status=1)


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        ("--op sin --dtype f32 -- -0.0", "sin(-0.0) = -0.0"),
        ("--op exp --dtype c64 -- 1e-8j", "exp(1e-08j) = 1+1e-08j"),
        ("--op maximum --dtype f64 -- 0x1.8p3 NaN", "maximum(12.0, nan) = nan"),
        ("--op floor_divide --dtype s32 -- 5 0", "left open"),
    ],
)
def test_check_reads_values_as_bug_reports_write_them(tmp_path, arguments, shown):
    assert shown in opgauge("check --engine numpy", arguments, cwd=tmp_path)


def test_jax_runs_on_a_plugin_and_never_in_place_of_another_device(tmp_path):
    plugin = resources.files("xla_plugins.xla_cpu_pjrt") / "xla_cpu_pjrt.so"
    run = "run --op sqrt --dtype f32 --jobs 1 --plugin", plugin
    opgauge(*run, "--json r.json", cwd=tmp_path)
    assert json.loads((tmp_path / "r.json").read_text())["environment"]["plugin"] == str(plugin)
    assert cases_in(tmp_path / "r.json")["sqrt/float32/array"]["values"] > 2000
    assert "not on a gpu" in opgauge(*run, "--backend gpu", cwd=tmp_path, status=2)
