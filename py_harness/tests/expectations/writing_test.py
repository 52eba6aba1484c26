from itertools import product
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from opgauge.expectations import Expectations
from opgauge.expectations.compacting import cases_for
from opgauge.expectations.reading import parse_expectations
from opgauge.expectations.writing import expectations_for, render_file
from sample_results import case, finding

quick = settings(derandomize=True, max_examples=60, database=None, deadline=None)
KEYS = list(product(["exp", "log", "sin"], ["float16", "float32", "float64"], ["array", "scalar"]))


def written(cases):
    return render_file(expectations_for("module:mine", "cpu", "1.0", cases))


def test_identical_rows_become_lists_and_several_runs_give_the_larger_ceilings():
    cases = [case("/".join(key), finding("accuracy", ulp=8.123, reason="Short.")) for key in KEYS]
    cases.append(case("sin/float64/array", finding("accuracy", ulp=2.0, reason="Short.")))
    assert written(cases) == written(reversed(cases))
    assert written(cases).splitlines()[-3:] == [
        "findings = [",
        '  {op = ["exp", "log", "sin"], dtype = ["float16", "float32", "float64"],'
        ' form = ["array", "scalar"], kind = "accuracy", max_count = {specials = 1}, max_ulp = 8.13},',
        "]",
    ]


@quick
@given(st.sets(st.sampled_from(KEYS)))
def test_compacting_covers_each_case_once_and_no_other(keys):
    assert sorted(key for cases in cases_for(keys) for key in cases.case_keys()) == sorted(keys)


@quick
@given(text=st.text(min_size=1), errors=st.lists(st.floats(1, 1e308), min_size=2, max_size=2))
def test_what_is_written_admits_the_findings_and_nothing_much_larger(text, errors):
    def with_errors(factor):
        pairs = zip([text, text + "2"], errors, strict=True)
        return [finding("value", family, ulp=ulp * factor, reason=text, got=text) for family, ulp in pairs]

    file = parse_expectations(written([case("exp/float32/array", *with_errors(1))]), Path("mine.toml"))
    apply = Expectations("module:mine", "cpu", [file]).apply
    assert [each.reason for each in apply(case("exp/float32/array", *with_errors(1))).findings] == [text] * 2
    assert [each.reason for each in apply(case("exp/float32/array", *with_errors(1.02))).findings] == [
        None
    ] * 2
