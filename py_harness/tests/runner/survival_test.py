import json
import os
import select
import signal
import time

import pytest

from command_line import opgauge, started
from planted import ENGINE, cases_in, plant


@pytest.mark.parametrize(
    ("native_code", "kind", "words"),
    [
        ("ctypes.string_at(0)", "crash", "SIGSEGV"),
        ("os.write(2, b'check failed: lanes'), os.abort()", "crash", "check failed: lanes"),
        ("ctypes.PyDLL(None).sleep(600)", "timeout", "no result after 4 s"),
    ],
)
def test_a_death_is_one_finding_on_the_right_case(tmp_path, native_code, kind, words):
    plant(tmp_path, f"def negative(x):\n    if x.ndim == 0: {native_code}\n    return -x")
    limit = "--timeout 4" if kind == "timeout" else ""
    selection = "--op negative,positive --dtype int8 --form array,scalar"
    opgauge("run", ENGINE, selection, limit, "--jobs 1 --json r.json", cwd=tmp_path, status=1)
    cases = cases_in(tmp_path / "r.json")
    (finding,) = cases.pop("negative/int8/scalar")["findings"]
    assert finding["kind"] == kind and words in finding["message"]
    assert [case["status"] for case in cases.values()] == ["pass"] * 3


@pytest.mark.parametrize("ending", ["os.abort()", "time.sleep(600)", "return -x"])
def test_a_program_that_the_engine_starts_does_not_outlive_it(tmp_path, ending):
    plant(
        tmp_path,
        f"""
        def negative(x):
            import subprocess
            subprocess.Popen(["sleep", "600"], stdout=open("pipe", "w"))
            {ending}
        """,
    )
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        selection = "--op negative --dtype int8 --form array --timeout 3"
        opgauge("run", ENGINE, selection, cwd=tmp_path, status=int(ending != "return -x"))
        # A pipe becomes readable when the last program that could write to it has ended.
        assert select.select([pipe], [], [], 30)[0]


def test_ctrl_c_keeps_the_results_so_far_and_leaves_no_worker(tmp_path):
    plant(
        tmp_path,
        """
        def positive(x):
            pathlib.Path("pid.tmp").write_text(str(os.getpid()))
            os.rename("pid.tmp", "pid")
            time.sleep(600)
        """,
    )
    command = "run", ENGINE, "--op negative,positive --dtype int8 --jobs 1 --timeout 900 --json r.json"
    with started(*command, cwd=tmp_path, start_new_session=True) as process:
        while not (tmp_path / "pid").exists():
            assert process.poll() is None
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)
        output, _ = process.communicate()
    assert process.returncode == 1 and "partial" in output
    assert json.loads((tmp_path / "r.json").read_text())["partial"]
    assert {case["op"] for case in cases_in(tmp_path / "r.json").values()} == {"negative"}
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_an_error_is_a_finding_unless_the_inputs_are_left_open_or_the_call_is_invalid(tmp_path):
    plant(
        tmp_path,
        """
        def floor_divide(x, y):
            if (y == 0).any():
                raise ZeroDivisionError
            return x // y
        def negative(x):
            raise ValueError("broken")
        def subtract(x, y):
            return x - y if x.shape != (2,) or y.shape != (3,) else x
        del positive
        """,
    )
    ops = "--op floor_divide,negative,subtract,positive --dtype int8"
    opgauge("run", ENGINE, ops, "--jobs 1 --json r.json", cwd=tmp_path, status=1)
    cases = cases_in(tmp_path / "r.json")
    statuses = {(case["op"], case["status"]) for name, case in cases.items() if "invalid" not in name}
    assert statuses == {
        ("floor_divide", "pass"),
        ("negative", "fail"),
        ("subtract", "pass"),
        ("positive", "unsupported"),
    }
    assert cases["subtract/int8/invalid_shapes"]["findings"][0]["message"] == "an invalid call was accepted"
