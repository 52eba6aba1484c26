"""Runs the built `run_hlo` as users do. It needs Bazel's outputs, so its name keeps plain pytest off it."""

import os
import subprocess
from pathlib import Path

import pytest

RUN_HLO = Path("xla_tests/run_hlo").absolute()
ON_PLUGIN = {"OPGAUGE_PLUGIN": str(Path(os.environ["CPU_PLUGIN"]).absolute())}

TANH = "HloModule example\nENTRY main {\n x = f32[64] parameter(0)\n ROOT y = f32[64] tanh(x)\n}\n"
FILES = {
    "bad.hlo": TANH.replace("tanh", "tahn"),
    "my module.hlo": "\ufeff" + TANH.replace("\n", " \r\n"),
    "nan.hlo": TANH.replace("tanh(x)", "sqrt(negate(exponential(x)))"),
    "matmul.hlo": """ENTRY main {
      x = f32[16,4096] parameter(0)
      y = f32[4096,16] parameter(1)
      ROOT z = f32[16,16] dot(x, y), lhs_contracting_dims={1}, rhs_contracting_dims={0}
    }""",
}


@pytest.fixture
def run_hlo(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_bytes(text.encode())

    def run_hlo(*arguments, **variables):
        env = os.environ | {"BUILD_WORKING_DIRECTORY": tmp_path} | variables
        command = [RUN_HLO, *arguments]
        return subprocess.run(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    return run_hlo


def test_each_file_gets_its_own_verdict_on_the_wheel(run_hlo):
    result = run_hlo(*FILES, "absent.hlo")
    verdicts = [line for line in result.stdout.splitlines() if line.startswith(("PASS", "FAIL", "CANNOT"))]
    assert verdicts == [
        "CANNOT CHECK bad.hlo",
        "PASS my module.hlo",
        "CANNOT CHECK nan.hlo",
        "PASS matmul.hlo",
        "CANNOT CHECK absent.hlo",
    ], result.stdout
    assert result.returncode == 2
    assert "bad.hlo:4:" in result.stdout and "tf-xla" in result.stdout


@pytest.mark.parametrize(
    ("flags", "status"), [(["--abs_error=0", "--rel_error", "0"], 1), (["--abs_error=0"], 0)]
)
def test_a_tolerance_takes_the_verdicts_place_on_a_plugin(run_hlo, flags, status):
    result = run_hlo("my module.hlo", "--seed=2", *flags, **ON_PLUGIN)
    assert result.returncode == status, result.stdout
    assert "through xla_cpu_pjrt.so, inputs from seed 2" in result.stdout
    assert len(result.stdout.splitlines()) < 20


@pytest.mark.parametrize("flag", ["--seed=one", "--abs_error=-1", "--tolerance=1"])
def test_a_wrong_flag_is_named(run_hlo, flag):
    result = run_hlo("my module.hlo", flag)
    assert result.returncode == 2
    assert flag.partition("=")[0] in result.stdout.splitlines()[-1]
