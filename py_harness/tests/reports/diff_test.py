import numpy as np
import pytest

from opgauge.errors import UsageError
from opgauge.reports.diff import Verdict, as_markdown, as_plain_text, compare
from opgauge.results.model import Shard
from sample_results import case, error, failed_calls, finding, inexact, results, unsupported, wrong

EXP = "exp/float32/array"
TAIL = np.linspace(20, 40, 370)
NAN = np.nan


def exp(*findings, bits="a", inputs="i", **fields):
    return case(EXP, *findings, input_digest=inputs, output_digest=bits, **fields)


def verdict(old, new):
    (change,) = compare(results(old), results(new)).changes
    return change.verdict


@pytest.mark.parametrize(
    ("good", "bad", "headline"),
    [
        (exp(), exp(inexact(1, 8)), "1 wrong result where there were none"),
        (exp(inexact(TAIL, 8)), exp(inexact(TAIL, 20)), "an error of 20 ULP, against 8 ULP"),
        (exp(inexact(TAIL, 87)), exp(inexact([*TAIL[9:], 3], 87)), "1 wrong result where there were none"),
        (exp(inexact(TAIL[::9], 8)), exp(inexact(TAIL, 8)), "370 wrong results, against 42"),
        (exp(inexact(TAIL, 8)), exp(wrong([TAIL], NAN, 1, "special")), "NaN or infinity, against 8 ULP"),
        (exp(wrong([TAIL], 0, 1)), exp(wrong([TAIL], -1000, 1)), "an error of 8.4e+09 ULP"),
        (exp(wrong([1], 0, 1)), exp(error("e"), values=0), "an error"),
        (exp(error("e"), values=0), exp(error("e", "crash"), values=0), "a crash"),
        (exp(failed_calls("e", [17])), exp(failed_calls("e", range(74))), "74 calls fail, against 1"),
        (exp(), exp(inexact(TAIL, 8), inputs="other"), "370 wrong results"),
        (exp(), exp(wrong([0], NAN, 1, "special"), inputs="other"), "1 wrong result"),
        (exp(), exp(finding("zero_sign", reason="Known."), status="known"), "1 x zero_sign in specials"),
        (exp(finding("accuracy")), exp(inexact(1, 20, family="specials")), "an error of 20 ULP"),
        (exp(finding("accuracy")), exp(finding("accuracy", count=9)), "9 wrong results, against 1"),
    ],
)
def test_worse_one_way_is_better_the_other(good, bad, headline):
    assert (verdict(good, bad), verdict(bad, good)) == (Verdict.WORSE, Verdict.BETTER)
    lines = as_plain_text(compare(results(good), results(bad)), verbose=False).splitlines()
    assert lines[1] == "There is a regression in exp float32."
    assert any(line.startswith(f"  exp float32  {headline}") for line in lines), lines


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (exp(), exp(), Verdict.SAME),
        (exp(max_ulp=0.5), exp(max_ulp=2.5, bits="b"), Verdict.CHANGED_BITS),
        (case(EXP, max_ulp=0.5), case(EXP, max_ulp=2.5), Verdict.CHANGED_BITS),
        (
            exp(inexact(TAIL, 87.3)),
            exp(inexact(TAIL[1:] + 0.1, 99, family="b"), bits="b"),
            Verdict.STILL_WRONG,
        ),
        (
            exp(finding("accuracy", count=370)),
            exp(finding("accuracy", count=400), bits="b"),
            Verdict.STILL_WRONG,
        ),
        (exp(inexact(TAIL, 8)), exp(inexact([*TAIL * 1.01, 7.7], 20), inputs="other"), Verdict.SAME),
        (exp(), exp(inexact([7.7] * 25, 3.1), inputs="other"), Verdict.SAME),
        (exp(), unsupported(EXP), Verdict.NEWLY_UNSUPPORTED),
        (exp(), exp(values=9), Verdict.NEWLY_UNSUPPORTED),
        (exp(), case(EXP, status="fail", values=0, reason="ran before"), Verdict.NEWLY_UNSUPPORTED),
        (unsupported(EXP), exp(), Verdict.NEWLY_SUPPORTED),
        (unsupported(EXP), exp(error("e", "crash"), values=0), Verdict.WORSE),
        (exp(error("bad tile"), values=0), exp(error("device lost"), values=0), Verdict.WORSE),
        (exp(wrong([TAIL], 0, 1)), exp(inexact(1, 8)), Verdict.WORSE),
    ],
)
def test_verdicts(old, new, expected):
    assert verdict(old, new) is expected
    is_regression = expected in (Verdict.WORSE, Verdict.NEWLY_UNSUPPORTED)
    assert compare(results(old), results(new)).exit_status == is_regression


def test_a_gain_in_one_form_does_not_hide_a_loss_in_another():
    old = results(exp(inexact(TAIL, 8)), case("exp/float32/scalar"))
    new = results(exp(), case("exp/float32/scalar", inexact(1, 8)))
    assert [(each.verdict, each.forms) for each in compare(old, new).changes] == [(Verdict.WORSE, ["scalar"])]


def test_ordinary_regressions_come_first_and_can_be_the_only_ones():
    old = results(exp(), case())
    new = results(exp(wrong([TAIL * 1e30], NAN, 1, "special")), case("sqrt/float32/array", inexact(1, 8)))
    assert [each.op for each in compare(old, new).changes] == ["sqrt", "exp"]
    assert [each.verdict for each in compare(old, new, True).changes] == [Verdict.WORSE, Verdict.SAME]


@pytest.mark.parametrize(
    ("old", "new", "status", "words"),
    [
        (results(exp(), case()), results(exp(), partial=True), 2, "the new file is partial"),
        (results(exp(), case()), results(exp(), shard=Shard(1, 2, "p")), 2, "only shard 1/2"),
        (results(unsupported(EXP)), results(unsupported(EXP)), 2, "no case ran"),
        (results(exp(), case()), results(exp()), 0, "the new file lacks 1 other case"),
        (
            results(exp(), case("exp/float32/reverse")),
            results(exp(), untested=["gradients"]),
            1,
            "no gradients",
        ),
    ],
)
def test_nothing_is_claimed_about_cases_that_were_not_compared(old, new, status, words):
    text = as_plain_text(comparison := compare(old, new), verbose=False)
    assert comparison.exit_status == status and words in text and "no regression" not in text.lower()


def test_unlike_files_are_pointed_out():
    comparison = compare(results(exp(), case()), results(exp(inputs="other"), seed=1, plugin="out/my.so"))
    text = as_plain_text(comparison, verbose=False)
    for phrase in (
        "different cases",
        "sqrt/float32/array",
        "different inputs in 1 case",
        "seed: 0, then 1",
        "to module:mine 1.0 on cpu through my.so",
    ):
        assert phrase in text
    with pytest.raises(UsageError, match="no case in common"):
        compare(results(exp()), results(case()))


def test_the_example_is_of_what_changed_and_not_of_what_stayed():
    stays = wrong([1], 0, 1)
    comparison = compare(results(exp(stays, inexact(TAIL, 8))), results(exp(stays, inexact([*TAIL, 5], 8))))
    assert "where there were none | `now exp(5.0) gave" in as_markdown(comparison, verbose=False)


def test_an_engine_s_text_stays_text_in_markdown():
    comparison = compare(results(exp()), results(unsupported(EXP, "a | `b` <img>"), device="<b>@all"))
    text = as_markdown(comparison, verbose=False)
    assert r"| `` a \| `b` <img> `` |" in text
    assert r"\<b\>\@all" in text
