"""Expectations of format 1, which count findings by family, and what both formats share."""

import pytest

from opgauge.errors import UsageError
from opgauge.expectations import Expectations, Stale, load
from opgauge.expectations.reading import parse_expectations
from sample_results import case, finding, inexact, unsupported

FILE = """\
format = 1

[[expectation]]
engine = "module:mine"
backend = "cpu"
reason = "A short polynomial."
link = "https://example.org/1"
seen_on = "1.0"
findings = [
  {op = ["exp", "log"], dtype = "float32", form = "array", kind = "accuracy", \
max_count = {a = 3}, max_ulp = 8},
  {op = "sin", dtype = "float32", form = "array", kind = "value", \
max_count = {a = 1, b = 1}, max_ulp = {a = 1e7}},
]

[[ran]]
engine = "module:mine"
backend = "cpu"
cases = [{op = "exp", dtype = ["float32", "float64"], form = "array"}]
"""
EXP = "exp/float32/array"


@pytest.fixture
def loaded(tmp_path):
    def load_text(text=FILE, engine="module:mine", backend="cpu", **how):
        (tmp_path / "mine.toml").write_text(text, **how)
        return load(engine, backend, [tmp_path / "mine.toml"])

    return load_text


def test_a_finding_at_its_ceilings_is_known(loaded):
    known = loaded().apply(case(EXP, finding("accuracy", "a", 3)))
    assert known.status == "known"
    assert (known.findings[0].reason, known.findings[0].link) == (
        "A short polynomial.",
        "https://example.org/1",
    )
    assert loaded().apply(known) == known
    assert loaded().apply(case("sin/float32/array", finding("value", "b", ulp=1e30))).status == "known"


@pytest.mark.parametrize(
    "beyond",
    [
        case(EXP, finding("accuracy", "a", 4)),
        case(EXP, finding("accuracy", "a", ulp=8.01)),
        case(EXP, finding("accuracy", "b")),
        case(EXP, finding("special", "a")),
        case(EXP, finding("accuracy", "a"), finding("zero_sign", "a")),
        case("exp/float64/array", finding("accuracy", "a")),
        case("exp/float32/scalar", finding("accuracy", "a")),
        case("cos/float32/array", finding("accuracy", "a")),
        case("sin/float32/array", finding("value", "a", ulp=2e7)),
    ],
)
def test_anything_beyond_fails(loaded, beyond):
    assert loaded().apply(beyond).status == "fail"


@pytest.mark.parametrize("other", [{"engine": "other"}, {"backend": "gpu"}])
def test_other_engines_and_backends_are_not_covered(loaded, other):
    known = loaded().apply(case(EXP, finding("accuracy", "a")))
    again = loaded(**other).apply(known)
    assert (again.status, again.findings[0].reason) == ("fail", None)
    assert loaded(**other).apply(unsupported(EXP)).status == "unsupported"


def test_a_case_that_ran_before_must_run(loaded):
    lost = loaded().apply(unsupported(EXP))
    assert (lost.status, lost.reason) == ("fail", "ran before, and is now unsupported: no such kernel")
    assert loaded().apply(lost) == lost
    assert loaded().apply(unsupported("exp/float16/array")).status == "unsupported"


def test_stale_only_for_cases_that_ran(loaded):
    cases = [case(EXP), unsupported("log/float32/array"), case("sin/float32/array", finding("value", "a", 9))]
    assert loaded().stale(cases) == [
        Stale(EXP, "accuracy in a", "A short polynomial.", "1.0"),
        Stale("sin/float32/array", "value in b", "A short polynomial.", "1.0"),
    ]


def test_the_user_s_counts_hold_though_a_shipped_region_is_wider(tmp_path):
    region = 'regions = [{op = "exp", dtype = "float32", max_ulp = 99}]'
    shipped = parse_expectations(FILE[: FILE.index("findings = [")] + region, tmp_path)
    own = parse_expectations(FILE, tmp_path)
    for count, status in ((3, "known"), (4, "fail")):
        today = case(EXP, inexact(range(count), 8, family="a"))
        assert Expectations("module:mine", "cpu", [shipped]).apply(today).status == "known"
        assert Expectations("module:mine", "cpu", [shipped], [own]).apply(today).status == status


def test_a_file_from_windows_with_other_spellings_reads_the_same(loaded):
    text = FILE.replace('"exp"', '"Exp"').replace('"float32"', '" F32"').replace('"array"', '"Array "')
    text = text.replace('"cpu"', '"CPU"').replace('"module:mine"', '" Module:mine "')
    expectations = loaded(text, encoding="utf-8-sig", newline="\r\n")
    assert expectations.apply(case(EXP, finding("accuracy", "a"))).status == "known"


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("seen_on", "seen_in", r"unknown field `seen_in` - at `\$.expectation\[0\]`"),
        ("max_ulp = 8", "max_ulps = 8", r"unknown field `max_ulps` - at `\$.expectation\[0\].findings\[0\]`"),
        (", max_ulp = 8", "", r"needs a max_ulp.*findings\[0\]"),
        ("max_ulp = 8", "max_ulp = nan", r"findings\[0\].max_ulp"),
        ("{a = 1e7}", "{c = 1e7}", "max_ulp names the family `c`"),
        ('"sin"', '"sinn"', r"unknown op 'sinn'; nearest: .*sin.*findings\[1\]"),
        ('"float64"', '"float65"', r"unknown dtype 'float65'.*ran\[0\].cases\[0\]"),
        ('"module:mine"', '"jaxx"', r"unknown engine 'jaxx'; nearest: jax.*expectation\[0\]"),
        ('"cpu"', '"cuda"', "unknown backend 'cuda'"),
        ('"value"', '"wrong"', r"'wrong'.*findings\[1\].kind"),
        ('"A short polynomial."', '""', r"expectation\[0\].reason"),
        ('"1.0"', '"1.0', "line 8"),
        ("format = 1", "", "starts with `format = 2`"),
        ('"float64"], form = "array"', '"float64"], form = "aray"', r"form 'aray'; nearest: array.*ran\[0\]"),
        ("format = 1", "format = 3", "upgrade opgauge"),
    ],
)
def test_a_broken_file_is_refused_with_the_place(loaded, old, new, complaint):
    with pytest.raises(UsageError, match=rf"mine\.toml: .*{complaint}"):
        loaded(FILE.replace(old, new))
