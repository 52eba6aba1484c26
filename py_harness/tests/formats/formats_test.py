"""opgauge 0.1.0 wrote the files beside this one. Every later version must read them: never edit them."""

import re
import shutil
from pathlib import Path

from command_line import CHECKOUT
from opgauge.expectations import Expectations
from opgauge.expectations.accepting import accept_results
from opgauge.expectations.reading import read_expectations
from opgauge.reports.diff import Verdict, compare
from opgauge.reports.page import render_page
from opgauge.results.store import read_results

HERE = Path(__file__).parent


def statuses(results_file, expectations_file):
    known = Expectations("jax", "cpu", own=[read_expectations(expectations_file)])
    return [known.apply(case).status for case in read_results(results_file).cases]


def test_a_format_1_run():
    results = read_results(HERE / "run_1.json")
    assert results.environment.engine_version == "0.12.2"
    assert [case.status for case in results.cases] == ["pass", "pass", "fail", "pass", "unsupported"]
    wrong = results.cases[2].findings[0]
    assert (wrong.count, wrong.inputs, wrong.got, wrong.want) == (
        7,
        ["-1000-0j"],
        "31.622776j",
        "-31.622776j",
    )
    assert {change.verdict for change in compare(results, results).changes} == {Verdict.SAME}


def test_a_format_1_sweep():
    results = read_results(HERE / "sweep_1.json")
    (case,) = results.cases
    assert case.sweep.exhaustive and case.values == 2**16
    assert max(each.max_ulp for each in case.sweep.by_exponent) > 0.5
    assert "maximum error 0.5 ULP at exp(0.02268982)" in render_page([("sweep", results)])


def test_format_1_expectations_cover_that_run_and_can_be_accepted_into(tmp_path):
    path = Path(shutil.copyfile(HERE / "expectations_1.toml", tmp_path / "known.toml"))
    assert statuses(HERE / "run_1.json", path) == ["pass", "pass", "known", "pass", "unsupported"]
    outcome = accept_results([read_results(HERE / "run_1.json")], path)
    assert (outcome.unexplained, outcome.emptied) == (0, [])
    assert statuses(HERE / "run_1.json", path) == ["pass", "pass", "known", "pass", "unsupported"]


def test_the_manual_s_samples_are_valid_and_fit_each_other(tmp_path):
    manual = (CHECKOUT / "docs" / "file-formats.md").read_text()
    for language, sample in re.findall(r"```(json|toml)\n(.*?)```", manual, re.S):
        (tmp_path / language).write_text(sample)
    assert statuses(tmp_path / "json", tmp_path / "toml") == ["known"]
