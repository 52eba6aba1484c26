import numpy as np
import pytest
from msgspec.structs import replace

from opgauge.errors import UsageError
from opgauge.expectations import load
from opgauge.expectations.ranges import MAX, parse_ranges, range_text
from sample_results import case, error, failed_calls, finding, inexact, wrong, wrong_array

INF, NAN = np.inf, np.nan
FILE = """\
format = 2
own_ops = ["my_norm"]

[[expectation]]
engine = "module:mine"
backend = "cpu"
reason = "First."
regions = [
  {op = "sqrt", dtype = "c64", where = {x_real = "-max to -min", x_imag = "-0"}, result = "conjugated"},
  {op = "tanh", dtype = "f32", by = "x", where = {abs_x = "4 to max"}, max_abs = 1e-6, seen_in = "reverse"},
  {op = "exp", dtype = "f32", where = {x = "1 to 2, inf"}, max_ulp = 8},
  {op = "log", dtype = "f32", form = "scalar", result = ["nan", "zero"], rare = true},
  {op = "my_norm", dtype = "f32", where = {length = "8 to max"}, attributes = {axis = [0, 1]}, max_abs = 1},
  {ops = ["exp", "log"], dtype = "f32", where = {largest = "80 to 99"}, result = "infinite"},
  {op = "sin", dtype = "f32", where = {size = "9 to 20"}, kind = "error", cause = "bad tile <n>"},
]

[[expectation]]
engine = "module:mine"
backend = "cpu"
reason = "Second."
intended = true
regions = [{op = "exp", dtype = "f32", where = {want = "0 to 1"}, result = "negated"}]
"""


@pytest.fixture
def loaded(tmp_path):
    def load_text(text=FILE):
        (tmp_path / "mine.toml").write_text(text)
        return load("module:mine", "cpu", [tmp_path / "mine.toml"])

    return load_text


def on_cut(x, got):
    return case("sqrt/complex64/array", wrong([x], got, -2j, dtype="complex64"))


def gradient(x, got, by=0):
    return case("tanh/float32/forward", wrong([x, 1], got, 1e-9, by=by))


def norm(length, got=1.5, axis=1):
    return case(
        "my_norm/float32/array", wrong_array([1, 2], got, 1, length=length, attributes={"axis": axis})
    )


def program(ops, operand=(1, 90)):
    return case("model/float32/judge", replace(wrong_array(operand, INF, 90), kind="special", ops=ops))


@pytest.mark.parametrize(
    ("inside", "beyond"),
    [
        (on_cut(complex(-4, -0.0), 2j), [on_cut(complex(-4, -0.0), 42), on_cut(complex(-4, 0.0), 2j)]),
        (gradient(-9, 0), [gradient(-9, -1000), gradient(-9, NAN), gradient(-3.9, 0), gradient(-9, 0, None)]),
        (
            case("exp/float32/sweep", inexact([1, 2, INF] * 999, 8)),
            [
                case("exp/float32/array", inexact(1.5, 8.1)),
                case("exp/float32/array", inexact([1.5, 2.01], 8)),
                case("exp/float32/array", wrong([1.5], -0.0, 0, "zero_sign", ulps=0)),
                case("exp/float64/array", inexact(1.5, 8)),
            ],
        ),
        (
            case("log/float32/scalar", wrong([2], [NAN, 0], 1)),
            [case("log/float32/scalar", wrong([2], INF, 1)), case("log/float32/array", wrong([2], 0, 1))],
        ),
        (norm(8), [norm(7), norm(None), norm(8, got=3), norm(8, axis=2)]),
        (program(["exp", "log"]), [program(["log", "exp"]), program(["exp"]), program(["exp", "log"], [1])]),
        (
            case("sin/float32/array", failed_calls("bad tile 4", [9, 17])),
            [
                case("sin/float32/array", failed_calls("device lost", [9])),
                case("sin/float32/array", failed_calls("bad tile 4", [9, 21])),
                case("sin/float32/array", error("bad tile 4", "crash")),
            ],
        ),
    ],
)
def test_a_region_holds_its_own_inputs_and_results_and_no_other(loaded, inside, beyond):
    known = loaded()
    assert known.explains(inside)
    assert [known.apply(each).status for each in beyond] == ["fail"] * len(beyond)


def test_a_fault_of_one_op_is_recognised_in_a_program_that_shrinks_to_it(loaded):
    assert loaded().explains(case("exp/float32/fuzz", replace(inexact(1.5, 8), ops=["exp"])))
    assert not loaded().explains(case("exp+add/float32/fuzz", replace(inexact(1.5, 8), ops=["exp", "add"])))


def test_a_finding_is_split_by_cause_and_can_be_judged_again(loaded):
    whole = case("exp/float32/array", wrong([[1.5, 5, 6, 1e30]], [2, -1, -1, 7], 1, ulps=[8, 1e7, 1e7, 1e8]))
    split = loaded().apply(whole)
    assert [(each.reason, each.count, each.ordinary, each.intended) for each in split.findings] == [
        (None, 1, False, False),
        ("First.", 1, True, False),
        ("Second.", 2, True, True),
    ]
    assert split.findings[0].inputs == ["1e+30"]
    assert loaded().apply(split) == split
    assert load("module:mine", "cpu").apply(split) == whole


def test_a_finding_with_no_elements_keeps_the_verdict_of_its_run(loaded):
    for reason, status in ((None, "fail"), ("Shipped.", "known")):
        assert loaded().apply(case("exp/float32/array", finding(reason=reason))).status == status


def test_a_region_is_stale_once_its_usual_form_runs_without_it(loaded):
    cases = [case(name) for name in ("sqrt/complex64/scalar", "tanh/float32/reverse", "log/float32/scalar")]
    stale = loaded().stale([*cases, case("exp/float32/array", inexact(1.5, 8))])
    assert [(each.case_id, each.what) for each in stale] == [
        ("tanh/float32/reverse", "off by up to 1e-06 where abs_x is 4 to max"),
        ("exp/float32/array", "negated where want is 0 to 1"),
    ]


@pytest.mark.parametrize(
    ("text", "want"),
    [("0", [0, 1, 1, 0, 0, 0]), ("-0.0, NaN", [0, 1, 0, 0, 0, 1]), ("min to max", [0, 0, 0, 1, 0, 0])],
)
def test_ranges_tell_the_zeros_and_the_infinities_apart(text, want):
    assert parse_ranges(text).hold(np.array([-INF, -0.0, 0.0, 5e-324, INF, NAN])).tolist() == want


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("x_real", "x_rel", r"unknown coordinate 'x_rel'; nearest: x_real.*regions\[0\]"),
        ('"conjugated"', '"conjugate"', "unknown result 'conjugate'; nearest: conjugated"),
        ("1 to 2", "2 to 1", "runs backwards"),
        ("1 to 2", "1..2", r"cannot read '1\.\.2, inf'.*regions\[2\]"),
        ("1 to 2", "1 to 2,000", "cannot read"),
        (", max_ulp = 8", "", "needs `result`"),
        ('by = "x"', 'by = "first"', "unknown operand 'first'"),
        ('"scalar"', '"scalr"', "unknown form 'scalr'"),
        ('own_ops = ["my_norm"]', "", "unknown op 'my_norm'"),
        (', cause = "bad tile <n>"', "", "go together"),
    ],
)
def test_a_broken_region_is_refused_with_the_place(loaded, old, new, complaint):
    with pytest.raises(UsageError, match=rf"mine\.toml: .*{complaint}"):
        loaded(FILE.replace(old, new))


def test_a_numpy_number_of_many_digits_is_written_so_that_it_reads_back():
    assert parse_ranges(range_text(np.float64(8912897), MAX)).ranges == ((8912897, MAX),)
