import os
import select

import pytest

from command_line import opgauge
from opgauge.results.store import read_results
from planted import ENGINE, cases_in, plant


@pytest.mark.parametrize(
    ("native_code", "kind", "words"),
    [
        ("ctypes.string_at(0)", "crash", "SIGSEGV"),
        ("os.write(2, b'check failed: lanes'), os.abort()", "crash", "check failed: lanes"),
        ("os.kill(os.getpid(), 8)", "crash", "SIGFPE"),
        ("os.kill(os.getpid(), 35)", "crash", "signal 35"),
        ("raise SystemExit(0)", "crash", "SystemExit"),
        ("raise KeyboardInterrupt", "crash", "KeyboardInterrupt"),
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


def test_a_worker_is_replaced_before_it_runs_out_of_mappings(tmp_path):
    plant(
        tmp_path,
        """
        import mmap
        kept = {}
        def negative(x):
            if x.dtype not in kept:
                kept[x.dtype] = [mmap.mmap(-1, 1) for _ in range(35_000)]
                time.sleep(1)
            return -x
        """,
    )
    opgauge("run", ENGINE, "--op negative --dtype int8,int16 --form array --jobs 1", cwd=tmp_path)


def test_a_large_form_gets_longer_before_it_counts_as_hung(tmp_path):
    plant(tmp_path, "def tile(*operands, **attributes): time.sleep(600)")
    selection = "--op tile --dtype float32 --form sizes --timeout 0.5 --jobs 1"
    assert "no result after 2.5 s" in opgauge("run", ENGINE, selection, cwd=tmp_path, status=1)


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


@pytest.mark.parametrize(
    "command",
    ["check --op negative --dtype int8 --form array -- 1", "sweep --op negative --dtype int8 --jobs 1"],
)
def test_an_engine_that_exits_is_no_pass_in_any_command(tmp_path, command):
    plant(tmp_path, "def negative(x): raise SystemExit(0)")
    name, _, options = command.partition(" ")
    assert "stopped with SystemExit" in opgauge(name, ENGINE, options, cwd=tmp_path, status=1)


def test_a_hang_that_does_not_repeat_is_still_reported(tmp_path):
    source = """
        def negative(x):
            if not os.path.exists("once"):
                os.mkdir("once"), time.sleep(600)
            return -x
        """
    plant(tmp_path, source)
    selection = "--op negative --dtype int8 --form array,scalar --timeout 3"
    assert "no result after 3 s" in opgauge("run", ENGINE, selection, cwd=tmp_path, status=1)


def test_a_version_and_a_device_that_are_no_text_are_written_as_text(tmp_path):
    source = """
        from opgauge.engines.module import ModuleEngine
        class Device(ModuleEngine):
            def __init__(self, backend, plugin):
                super().__init__(np)
                self.device = 7
            def versions(self):
                return {"mine": (1, 2)}
        """
    plant(tmp_path, source)
    opgauge("run --engine class:planted_numpy.Device --op negative --dtype int8 --json r.json", cwd=tmp_path)
    environment = read_results(tmp_path / "r.json").environment
    assert (environment.device, environment.engine_version) == ("7", "(1, 2)")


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
