"""Whatever ends a run, the finished cases are kept and no worker stays."""

import json
import os
import pty
import select
import signal
import subprocess
import sys
import time

import pytest

from command_line import environment, opgauge, started
from planted import ENGINE, cases_in, plant

RUN = "run", ENGINE, "--op negative,positive --dtype int8 --jobs 1 --timeout 900 --json r.json"
# It holds the pipe open for as long as it lives.
HANG = "pipe = open('pipe', 'w'); open('hanging', 'w'); ctypes.PyDLL(None).sleep(600)"


@pytest.fixture
def pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        yield reader


def wait_for_hang(folder, process):
    while not (folder / "hanging").exists():
        assert process.poll() is None
        time.sleep(0.05)


def assert_worker_is_gone(pipe):
    assert select.select([pipe], [], [], 30)[0]


def assert_negative_is_kept(folder):
    assert json.loads((folder / "r.json").read_text())["partial"]
    assert {case["op"] for case in cases_in(folder / "r.json").values() if case["values"]} == {"negative"}


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_storm_of_signals_keeps_the_results_so_far(tmp_path, pipe, ending):
    plant(tmp_path, f"def positive(x): {HANG}")
    with started(*RUN, cwd=tmp_path, start_new_session=True) as process:
        wait_for_hang(tmp_path, process)
        while not (tmp_path / "r.json").exists():
            os.killpg(process.pid, ending)
            time.sleep(0.002)
        output, errors = process.communicate()
    assert "partial" in output and "Traceback" not in errors
    assert_negative_is_kept(tmp_path)
    assert_worker_is_gone(pipe)


def test_a_terminal_that_goes_away_keeps_the_results_so_far(tmp_path, pipe):
    plant(tmp_path, f"def positive(x): {HANG}")
    terminal, device = pty.openpty()
    with started(*RUN, cwd=tmp_path, stdout=device, stderr=device) as process:
        wait_for_hang(tmp_path, process)
        os.close(terminal), os.close(device)
        process.send_signal(signal.SIGHUP)
    assert process.returncode == 1
    assert_negative_is_kept(tmp_path)
    assert_worker_is_gone(pipe)


@pytest.mark.parametrize(
    ("source", "command", "ending"),
    [
        (HANG, RUN, signal.SIGTERM),
        (f"def negative(x): {HANG}", ("check", ENGINE, "--op negative --dtype int8 -- 1"), signal.SIGTERM),
        (f"def negative(x): {HANG}", RUN, signal.SIGKILL),
    ],
    ids=["during the import", "check", "killed"],
)
def test_no_worker_outlives_its_parent(tmp_path, pipe, source, command, ending):
    plant(tmp_path, source)
    with started(*command, cwd=tmp_path) as process:
        wait_for_hang(tmp_path, process)
        process.send_signal(ending)
    assert process.returncode != 0
    assert_worker_is_gone(pipe)


def test_a_replacement_that_cannot_start_loses_neither_the_cases_nor_the_crash(tmp_path):
    plant(tmp_path, "open('seat', 'x')\ndef positive(x): os.abort()")
    assert "File exists: 'seat'" in opgauge(*RUN, cwd=tmp_path, status=1)
    assert_negative_is_kept(tmp_path)
    assert "SIGABRT" in (tmp_path / "r.json").read_text()


def test_the_work_goes_on_when_a_worker_dies_between_tasks(tmp_path):
    """The script has no guard on `__main__`, and its tasks are functions of its own."""
    script = """
import collections, os, signal
from opgauge.engines.registry import EngineSpec
from opgauge.runner.workers import Workers
with Workers(EngineSpec("numpy"), jobs=1) as workers:
    ((_, pid),) = workers.results(collections.deque([lambda engine: os.getpid()]))
    os.kill(pid, signal.SIGKILL)
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    ((_, answer),) = workers.results(collections.deque([lambda engine: engine.backend]))
print(answer, workers.warnings)
"""
    done = subprocess.run([sys.executable, "-c", script], env=environment(), capture_output=True, text=True)
    assert done.stdout == "cpu ['a worker died between tasks, with SIGKILL']\n", done.stderr


def test_a_message_that_neither_json_nor_the_terminal_can_hold(tmp_path, monkeypatch):
    plant(tmp_path, "def negative(x): raise OSError('\\u65e5 ' + os.fsdecode(b'/caf\\xe9/k.so'))")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert r"OSError: \u65e5 /caf" in opgauge(*RUN, "--junit r.xml", cwd=tmp_path, status=1)
    assert (
        "\u65e5 /caf?/k.so" in cases_in(tmp_path / "r.json")["negative/int8/array"]["findings"][0]["message"]
    )


def test_the_summary_and_the_other_file_survive_an_output_that_fails_late(tmp_path):
    plant(tmp_path, "os.mkdir('r.json')")
    told = opgauge(*RUN, "--junit r.xml", cwd=tmp_path, status=2)
    assert "cannot write r.json" in told and "0 unexpected findings" in told and (tmp_path / "r.xml").exists()
