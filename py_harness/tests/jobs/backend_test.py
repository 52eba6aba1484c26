"""The backend author's job and the upgrader's, on the example of an engine from outside the package."""

import shutil
from xml.etree import ElementTree

import pytest

from command_line import CHECKOUT, opgauge
from opgauge.results.store import read_results

RUN = "run --engine class:tiny_engine.TinyEngine --jobs 1 --op exp,add,log --dtype f32,f64 --form array,empty"


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backend")
    shutil.copy(CHECKOUT / "examples" / "tiny_engine.py", folder)
    summary = opgauge(RUN, "--json first.json --junit first.xml", cwd=folder, status=1)
    opgauge("accept first.json --output known.toml", cwd=folder)
    return folder, summary


@pytest.fixture
def folder(first_run, tmp_path):
    return shutil.copytree(first_run[0], tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))


def test_what_the_device_lacks_is_unsupported_and_reads_as_its_causes(first_run):
    folder, summary = first_run
    assert "4 cases, unsupported: this device has <dtype> only" in summary
    assert "4 cases, unsupported: no kernel for <op>" in summary
    outcomes = {
        test.get("name"): [(child.tag, child.get("message")) for child in test]
        for test in ElementTree.parse(folder / "first.xml").iter("testcase")
    }
    assert len(outcomes) == 12
    assert outcomes["add/float32/array"] == []
    assert outcomes["add/float64/array"] == [("skipped", "unsupported: this device has <dtype> only")]
    assert [tag for tag, _ in outcomes["exp/float32/array"]] == ["failure"]


def test_after_accept_the_next_run_passes(folder):
    opgauge(RUN, "--expectations known.toml --strict --json next.json", cwd=folder, status=0)
    assert "6 same. No regression." in opgauge("diff first.json next.json", cwd=folder)


def test_merge_gives_the_unsharded_result_and_applies_expectations(folder):
    for shard in (1, 2):
        opgauge(
            RUN.replace("f32,f64", "f32"), f"--shard {shard}/2 --json {shard}.json", cwd=folder, status=None
        )
    opgauge("merge 2.json 1.json --json whole.json", cwd=folder, status=1)
    unsharded = [case for case in read_results(folder / "first.json").cases if case.dtype == "float32"]
    assert read_results(folder / "whole.json").cases == unsharded
    opgauge("merge 2.json 1.json --expectations known.toml", cwd=folder, status=0)
    assert "missing shards: 1/2" in opgauge("merge 2.json", cwd=folder, status=2)


def test_a_new_finding_a_larger_error_and_a_lost_case_each_fail(folder):
    source = (folder / "tiny_engine.py").read_text()
    source = source.replace("1.442695", "1.44269").replace('"add": np.add', '"log": np.log2')
    (folder / "tiny_engine.py").write_text(source)
    opgauge(RUN, "--expectations known.toml --json next.json", cwd=folder, status=1)
    failed = {case.id for case in read_results(folder / "next.json").cases if case.status == "fail"}
    assert failed == {"log/float32/array", "exp/float32/array", "add/float32/array", "add/float32/empty"}
    changes = opgauge("diff first.json next.json", cwd=folder, status=1)
    assert "2 worse, 1 newly unsupported, 3 same" in changes


def test_report_writes_a_page_and_never_over_the_results(folder):
    opgauge("report first.json --html page.html", cwd=folder)
    assert "--op exp --dtype float32 --form array" in (folder / "page.html").read_text()
    assert "would overwrite" in opgauge("report first.json --html first.json", cwd=folder, status=2)


def test_a_file_of_another_kind_is_one_line_of_error(folder):
    (complaint,) = opgauge("diff first.json known.toml", cwd=folder, status=2).splitlines()
    assert complaint.startswith("error: known.toml is not an opgauge results file")
