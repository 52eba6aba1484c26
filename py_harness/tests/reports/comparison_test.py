import pytest

from opgauge.errors import UsageError
from opgauge.reports.comparison import Verdict, compare
from opgauge.reports.comparison_text import as_markdown, as_plain_text
from sample_results import case, error, finding, results, unsupported

EXP = "exp/float32/array"


def exp(*findings, bits="a", inputs="i", **fields):
    return case(EXP, *findings, input_digest=inputs, output_digest=bits, **fields)


def verdict(old, new):
    (change,) = compare(results(old), results(new)).changes
    return change.verdict


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        (exp(), exp(finding("accuracy"))),
        (exp(), exp(finding("zero_sign", reason="Known."), status="known")),
        (exp(finding("accuracy")), exp(finding("accuracy", ulp=9.0))),
        (exp(finding("accuracy")), exp(finding("accuracy", count=2))),
        (exp(finding("accuracy")), exp(finding("special"))),
        (exp(finding("accuracy", count=5)), exp(finding("accuracy", count=2), finding("value", count=3))),
        (exp(finding("value", ulp=None)), exp(finding("value", ulp=None, count=2))),
        (exp(finding("value", "ties")), exp(error("e"), values=0)),
        (exp(error("e"), values=0), exp(error("e", "crash"), values=0)),
        (exp(), exp(finding("accuracy"), inputs="other")),
    ],
)
def test_worse_one_way_is_better_the_other(good, bad):
    assert (verdict(good, bad), verdict(bad, good)) == (Verdict.WORSE, Verdict.BETTER)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (exp(), exp(), Verdict.SAME),
        (unsupported(EXP), unsupported(EXP), Verdict.SAME),
        (exp(max_ulp=0.5), exp(max_ulp=2.5, bits="b"), Verdict.CHANGED_BITS),
        (case(EXP, max_ulp=0.5), case(EXP, max_ulp=2.5), Verdict.CHANGED_BITS),
        (exp(finding()), exp(finding(), bits="b"), Verdict.STILL_WRONG),
        (exp(), unsupported(EXP), Verdict.NEWLY_UNSUPPORTED),
        (exp(), case(EXP, status="fail", values=0, reason="ran before"), Verdict.NEWLY_UNSUPPORTED),
        (unsupported(EXP), exp(), Verdict.NEWLY_SUPPORTED),
        (exp(finding("value", "a", 9)), exp(finding("accuracy", "b")), Verdict.WORSE),
        (exp(finding()), exp(finding(count=2), inputs="other", bits="b"), Verdict.SAME),
    ],
)
def test_verdicts(old, new, expected):
    assert verdict(old, new) is expected
    is_regression = expected in (Verdict.WORSE, Verdict.NEWLY_UNSUPPORTED)
    assert compare(results(old), results(new)).has_regression == is_regression


def test_a_gain_in_one_form_does_not_hide_a_loss_in_another():
    old = results(exp(finding(count=50)), case("exp/float32/scalar"))
    new = results(exp(), case("exp/float32/scalar", finding("accuracy")))
    assert [(each.verdict, each.forms) for each in compare(old, new).changes] == [(Verdict.WORSE, ["scalar"])]


def test_a_larger_error_that_stayed_does_not_hide_the_one_that_moved():
    gradient = case("exp/float32/reverse", finding(count=9), max_ulp=1e7)
    old, new = (results(exp(finding("accuracy", ulp=ulp), max_ulp=ulp), gradient) for ulp in (8.0, 9.0))
    text = as_plain_text(compare(old, new), verbose=False)
    assert "8 ULP, 1 wrong -> 9 ULP, 1 wrong (array)" in text
    assert "accuracy in specials: 1 up to 8 ULP -> 1 up to 9 ULP" in text


def test_unlike_files_are_pointed_out():
    comparison = compare(
        results(exp(), case()), results(exp(inputs="other"), seed=1, partial=True, plugin="out/my.so")
    )
    text = as_plain_text(comparison, verbose=False)
    for phrase in (
        "different cases",
        "sqrt/float32/array",
        "different inputs in 1 case",
        "seed: 0, then 1",
        "partial",
        "to module:mine 1.0 on cpu through my.so",
    ):
        assert phrase in text
    with pytest.raises(UsageError, match="no case in common"):
        compare(results(exp()), results(case()))


def test_both_texts_show_the_errors_and_the_worst_input():
    comparison = compare(results(exp(max_ulp=0.5)), results(exp(finding("accuracy"), max_ulp=8.0)))
    assert "exp float32  0.5 ULP -> 8 ULP, 1 wrong" in as_plain_text(comparison, verbose=False)
    assert "| 0.5 ULP | 8 ULP, 1 wrong | `now exp(-4.0) gave 2.0" in as_markdown(comparison, verbose=False)


def test_an_engine_s_text_stays_text_in_markdown():
    comparison = compare(results(exp()), results(unsupported(EXP, "a | `b` <img>"), device="<b>@all"))
    text = as_markdown(comparison, verbose=False)
    assert r"| `` a \| `b` <img> `` |" in text
    assert r"\<b\>\@all" in text
