"""`opgauge fuzz`, as a user runs it."""

import json
import subprocess
import sys

import pytest

from command_line import environment, opgauge
from planted import cases_in

SMALL = "--jobs 1 --dtype int32 --op flip,abs,negative,add,transpose"


def fuzz(engine, *arguments, cwd, status=1):
    return opgauge(f"fuzz --engine class:rewriting_engines.{engine}", *arguments, cwd=cwd, status=status)


def faults_in(path):
    return {name: case["findings"] for name, case in cases_in(path).items() if case["findings"]}


@pytest.fixture(scope="module")
def cancelling(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cancelling")
    return folder, fuzz("Cancelling", SMALL, "--programs 60 --json bad.json --junit bad.xml", cwd=folder)


def test_a_bad_rewrite_is_reported_once_in_its_smallest_form(cancelling):
    folder, printed = cancelling
    ((name, [finding]),) = faults_in(folder / "bad.json").items()
    assert (name, finding["ops"], finding["ordinary"]) == ("flip+flip/int32/fuzz", ["flip", "flip"], True)
    assert finding["drawing"]["hits"] > 1
    assert finding["drawing"]["listing"][0].startswith(("x0: int32[2, 1] =", "x0: int32[1, 2] ="))
    assert printed.count("v1 = flip(v0, axis=") == 1
    assert "Pairs of producer and consumer judged: 25 of 25." in printed
    assert "v1 = flip(v0, axis=" in (folder / "bad.xml").read_text()


def test_repro_and_report_take_its_results(cancelling):
    folder, _ = cancelling
    engine = "--engine class:rewriting_engines.Cancelling"
    assert "shows the same fault" in opgauge(
        "repro bad.json flip+flip/int32/fuzz --output out", engine, cwd=folder
    )
    script = subprocess.run([sys.executable, folder / "out/repro.py"], capture_output=True, env=environment())
    got, right = (line.split()[-1] for line in script.stdout.splitlines())
    assert got != right
    opgauge("report bad.json --html page.html", cwd=folder)
    assert "v1 = flip(v0, axis=" in (folder / "page.html").read_text()


def test_an_accepted_fault_passes(cancelling):
    folder, _ = cancelling
    opgauge("accept bad.json --output known.toml", cwd=folder)
    printed = fuzz("Cancelling", SMALL, "--programs 60 --expectations known.toml", cwd=folder, status=0)
    assert "0 unexpected findings, 1 known finding" in printed


def test_diff_sees_the_fault_come_and_go(cancelling):
    folder, _ = cancelling
    fuzz("Honest", SMALL, "--programs 60 --json good.json", cwd=folder, status=0)
    fuzz("Cancelling", SMALL, "--programs 25 --seed 3 --json other.json", cwd=folder)
    assert "flip+flip" in opgauge("diff good.json bad.json", cwd=folder, status=1)
    assert "better" in opgauge("diff bad.json good.json", cwd=folder).lower()
    opgauge("diff bad.json other.json", cwd=folder)


def test_shards_add_up_to_the_whole(cancelling):
    folder, _ = cancelling
    for part in (1, 2):
        fuzz(
            "Cancelling", SMALL, f"--programs 60 --shard {part}/2 --json {part}.json", cwd=folder, status=None
        )
    opgauge("merge 1.json 2.json --json merged.json", cwd=folder, status=1)

    def totals(name):
        whole = json.loads((folder / name).read_text())
        hits = [each["drawing"]["hits"] for case in whole["cases"] for each in case["findings"]]
        return whole["fuzzed"] | {"reach": 0}, [(case["id"], case["values"]) for case in whole["cases"]], hits

    assert totals("merged.json") == totals("bad.json")


def test_a_known_fault_of_one_op_is_recognised_and_hides_no_other(tmp_path):
    engine = "--engine class:rewriting_engines.AlsoWrongAlone"
    opgauge("run --op abs --dtype int32 --json abs.json", engine, cwd=tmp_path, status=1)
    opgauge("accept abs.json --output known.toml", cwd=tmp_path)
    fuzz("AlsoWrongAlone", SMALL, "--programs 60 --expectations known.toml --json r.json", cwd=tmp_path)
    statuses = {name: case["status"] for name, case in cases_in(tmp_path / "r.json").items()}
    assert statuses == {
        "abs/int32/fuzz": "known",
        "flip+flip/int32/fuzz": "fail",
        "programs/int32/fuzz": "pass",
    }


def test_a_crash_is_shrunk_and_the_run_goes_on(tmp_path):
    printed = fuzz(
        "Crashing", "--jobs 1 --dtype int32 --op flip,negative --programs 3 --json r.json", cwd=tmp_path
    )
    ((name, [finding]),) = faults_in(tmp_path / "r.json").items()
    assert (name, finding["kind"]) == ("negative+flip/int32/fuzz", "crash")
    assert "3 programs" in printed


def test_a_refused_op_is_drawn_no_more(tmp_path):
    printed = fuzz("Refusing", SMALL, "--programs 30", cwd=tmp_path, status=0)
    assert "30 programs with" in printed
    assert "refused" not in printed


def test_an_engine_that_refuses_everything_does_not_pass(tmp_path):
    assert "Nothing was tested" in fuzz("Refusing", "--op flip --minutes 5 --jobs 1", cwd=tmp_path, status=2)


def test_minutes_end_a_run(tmp_path):
    assert " programs with " in fuzz("Honest", SMALL, "--minutes 0.01", cwd=tmp_path, status=0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--programs 3 --minutes 1", "not both"),
        ("--minutes 0", "above 0"),
        ("--minutes nan", "above 0"),
        ("--op exp --dtype int32", "exp takes"),
        ("--programs 2 --shard 1/3", "3 shards"),
    ],
)
def test_a_wrong_call_names_its_cause(arguments, cause, tmp_path):
    assert cause in opgauge("fuzz --engine numpy --jobs 1", arguments, cwd=tmp_path, status=2)


def test_fused_arithmetic_raises_no_alarm(tmp_path):
    ops = "add,subtract,multiply,divide,negative,square,sqrt,exp,log,sum,maximum,flip"
    fuzz("Fusing", f"--jobs 1 --dtype float32 --op {ops} --programs 150", cwd=tmp_path, status=0)


@pytest.mark.nightly
def test_numpy_raises_no_alarm(tmp_path):
    opgauge("fuzz --engine numpy --programs 20000", cwd=tmp_path)
