import io
import shlex
from xml.etree import ElementTree

import numpy as np
import pytest
from msgspec.structs import replace
from rich.console import Console

from opgauge.expectations import Stale
from opgauge.reports.junit import write_junit
from opgauge.reports.rerun import rerun_command
from opgauge.reports.summary import exit_status, print_summary
from opgauge.results.model import Shard, Sweep
from opgauge.results.ordinary import ordinary_part
from sample_results import case, environment, error, finding, inexact, results, unsupported, wrong

STALE = [Stale("exp/float32/array", "value in ties", "An old fault.", "0.9")]
SWEEP = Sweep(exhaustive=True, histogram=[75, 25] + [0] * 11, by_exponent=[])


def summary(run, stale=(), **options):
    console = Console(file=io.StringIO(), width=40)
    print_summary(run, stale, console, **options)
    return console.file.getvalue()


def test_findings_come_worst_first_with_all_that_is_needed_to_act():
    text = summary(
        results(
            case("cos/float32/array", finding("accuracy"), budget_ulp=4),
            case("sqrt/float32/array", finding()),
            case("sqrt/float64/array", finding(ulp=1e6)),
        )
    )
    assert text.index("sqrt: value [2 cases;") < text.index("cos: accuracy [1 case;")
    assert "cos(-4.0) gave 2.0, right is -2.0 (8 ULP, budget 4)" in text
    assert "    opgauge check --engine module:mine --op sqrt --dtype float32 --form array -- -4.0\n" in text
    assert "3 unexpected findings, 0 known findings." in text


def test_what_a_model_meets_comes_first_by_its_share_and_then_by_its_dtype():
    def faulty(op, dtype, x, **fields):
        return case(
            f"{op}/{dtype}/array", replace(wrong([x], 0, 1, dtype=dtype), **fields), ordinary_values=100
        )

    many, few = np.arange(1, 61), np.arange(1, 4)
    text = summary(
        results(
            faulty("abs", "float32", many, reason="Known."),
            faulty("cos", "float32", many * 1e30),
            faulty("exp", "float32", few),
            faulty("log", "float64", many),
            faulty("sin", "bfloat16", many),
        )
    )
    places = [text.index(words) for words in ("sin: ", "log: ", "exp: ", "cos: ", "Known.")]
    assert places == sorted(places)
    assert "60% of ordinary inputs" in text and "cos: value [1 case; no ordinary input]" in text


def test_the_plainest_input_is_shown_with_its_relative_error():
    text = summary(results(case("exp/float32/array", inexact([1e30, 2.718, 3, 1e-3], [99, 9, 8, 9]))))
    assert "exp(3.0) gave 1.000001, right is 1.0 (relative error 9.5e-07, 8 ULP)" in text
    assert "up to 99 ULP" in text and "--form array -- 3.0\n" in text


def test_a_gradient_is_written_as_one():
    tanh = case("tanh/float32/reverse", wrong([[-4, -4], [-1, 1]], 0, [-0.5, 0.5], by=0))
    power = case("power/float32/forward", wrong([2, 3, -1], 0, -5.5, by=1))
    text = summary(results(tanh, power))
    assert "gradient of tanh(-4.0) gave 0.0, right is 0.5" in text
    assert "gradient of power(2.0, 3.0) by y times -1.0 gave 0.0" in text


@pytest.mark.parametrize(
    ("form", "call"),
    [
        ("forward_of_reverse", "second derivative of scan"),
        ("forward_variants", "gradient of scan"),
        ("forwards", "scan"),
    ],
)
def test_an_error_says_which_derivative_it_stops(form, call):
    failed = case(f"scan/float32/{form}", error("no such kernel"))
    assert f"{form}: {call}: no such kernel" in summary(results(failed))


def test_a_fault_is_not_reported_again_under_a_chain_that_holds_it():
    def chain(name, *ops):
        return case(f"{name}/float32/array", wrong([2], 0, 1), steps=list(ops))

    exp = case("exp/float32/array", wrong([2], 0, 1))
    text = summary(results(exp, chain("log_of_exp", "exp", "log"), chain("log_of_sqrt", "sqrt", "log")))
    assert "also through log_of_exp" in text and "log_of_exp/float32" not in text
    assert "log_of_sqrt/float32" in text


def test_ordinary_leaves_out_what_no_model_meets_and_says_so():
    run = results(
        case("exp/float32/array", wrong([1e30], 0, 1), wrong([1], 0, -0.0, "zero_sign")),
        untested=["gradients"],
    )
    part, set_aside = ordinary_part(run)
    assert (exit_status(run, [], False), exit_status(part, [], False)) == (1, 0)
    text = summary(part, set_aside=set_aside)
    assert "Left out by --ordinary: 2 findings" in text and "the engine has none: gradients" in text
    masked = results(case("exp/float32/array", wrong([[1e30, -np.inf]], 1, 0)))
    assert exit_status(ordinary_part(masked)[0], [], False) == 1


def test_many_errors_read_as_their_few_causes():
    blocked = [case(f"op{n}/float32/array", error(f"cannot allocate f32[{n}]")) for n in range(1000)]
    text = summary(results(case("sort/int8/array", error("no sort")), *blocked))
    assert text.index("[blocks 1,000 cases]") < text.index("[blocks 1 case]")
    assert len(text.splitlines()) < 20


def test_known_findings_are_brief_unless_verbose():
    run = results(
        *(case(f"op{n}/int8/array", finding(reason=f"Cause {n}."), status="known") for n in range(30))
    )
    assert summary(run).count("Cause ") == 10
    assert "and 20 more" in summary(run) and "30 known findings" in summary(run)
    assert summary(run, verbose=True).count("Cause ") == 30


def test_what_was_not_judged_is_said():
    lenient = case(counted={"subnormal": 1200}, undecided=3)
    text = summary(results(lenient, unsupported("exp/int8/array"), partial=True), STALE)
    for phrase in (
        "1 case, unsupported: no such kernel",
        "1,200 from flushed",
        "3 values",
        "partial",
        "old fault",
    ):
        assert phrase in text


def test_a_sweep_shows_its_maximum_and_histogram():
    swept = case("exp/float32/sweep", max_ulp=0.9, max_ulp_inputs=["1.5"], sweep=SWEEP)
    text = summary(results(swept))
    assert "100 values, exhaustive" in text and "maximum error 0.9 ULP at exp(1.5)" in text
    assert "25.0000%" in text
    assert "part of an exhaustive sweep" in summary(results(swept, partial=True))


def test_an_engine_s_text_stays_text():
    text = summary(results(case("exp/int8/array", error("[/bold] :smile: \x1b[2J"))))
    assert r"[/bold] :smile: \x1b[2J" in text


@pytest.mark.parametrize(
    ("run", "stale", "strict", "status"),
    [
        (results(case(), case("exp/int8/array", finding(reason="r"), status="known")), [], True, 0),
        (results(case()), STALE, False, 0),
        (results(case()), STALE, True, 1),
        (results(case(sweep=SWEEP), shard=Shard(1, 2, "p")), STALE, True, 0),
        (results(case("exp/int8/array", finding())), [], False, 1),
        (results(case(), partial=True), [], False, 1),
        (results(unsupported("exp/int8/array")), [], False, 2),
        (results(unsupported("exp/int8/array"), case("exp/int8/empty", values=0)), [], False, 2),
        (results(case("exp/int8/empty", values=0)), [], False, 0),
        (results(), [], False, 2),
    ],
)
def test_exit_status(run, stale, strict, status):
    assert exit_status(run, stale, strict) == status


def test_rerun_commands():
    plugin = environment(backend="gpu", plugin="my plugins/$x.so", pedantic=True, seed=3)
    words = shlex.split(rerun_command(plugin, case("exp/float32/sweep"), finding(inputs=["[1.0, 2.0]"])))
    assert words[4:9] == ["--backend", "gpu", "--plugin", "my plugins/$x.so", "--pedantic"]
    assert words[-4:] == ["--form", "array", "--", "[1.0, 2.0]"]
    assert (
        rerun_command(environment(seed=3), case("add/int8/mixed_float32"), finding())
        == "opgauge run --engine module:mine --op add --dtype int8 --form mixed_float32 --seed 3"
    )
    assert (
        rerun_command(environment(), case("exp/float32/sweep"), error("e"))
        == "opgauge sweep --engine module:mine --op exp --dtype float32"
    )


def junit(run, tmp_path):
    write_junit(run, tmp_path / "junit.xml")
    return ElementTree.parse(tmp_path / "junit.xml").find("testsuite")


def test_junit_has_one_test_per_case_with_its_cause(tmp_path):
    suite = junit(
        results(
            case("abs/int8/array"),
            case("add/int8/array", finding(reason="Wraps."), status="known"),
            case("cos/float32/array", finding("accuracy"), finding("special")),
            case("exp/float32/array", error("<b> & \x00 f32[3]")),
            case("log/float32/array", status="fail", reason="ran before"),
            unsupported("sin/int8/array"),
        ),
        tmp_path,
    )
    assert [suite.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["6", "2", "1", "1"]
    assert [[(each.tag, each.get("message")) for each in test] for test in suite.iter("testcase")] == [
        [],
        [("system-out", None)],
        [("failure", "cos: special")],
        [("error", r"error: <b> & \x00 <dtype><shape>")],
        [("failure", "fail: ran before")],
        [("skipped", "unsupported: no such kernel")],
    ]


@pytest.mark.parametrize("run", [results(case(), partial=True), results(unsupported("exp/int8/array"))])
def test_junit_of_an_incomplete_run_is_not_green(run, tmp_path):
    assert junit(run, tmp_path).get("errors") == "1"
