import pytest

from opgauge.errors import UsageError
from opgauge.expectations import load
from opgauge.expectations.accepting import accept_results
from opgauge.expectations.reading import read_expectations
from opgauge.results.model import Sweep
from sample_results import case, error, finding, results, unsupported

EXP, LOG, SIN, COS = (f"{op}/float32/array" for op in ("exp", "log", "sin", "cos"))
EDITED = """\
# Reviewed before each release.
format = 1

[[expectation]]
engine = "module:mine"
backend = "gpu"
reason = "Another device."
findings = [{op = "exp", dtype = "f32", form = "array", kind = "special", max_count = {specials = 7}}]

# The vendor knows.
[[expectation]]
engine = "module:mine"
backend = "cpu"
reason = 'Our polynomial is short (#12).'  # Since the first port.
link = "https://example.org/12"
findings = [
  # Both use one routine.
  {op = ["exp", "log"], dtype = "float32", form = "array", kind = "accuracy", \
max_count = {specials = 1}, max_ulp = 8},
  {op = "sin", dtype = "float32", form = "array", kind = "special", max_count = {specials = 1}},  # At pi.
]
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mine.toml"


def statuses(path, *cases, backend="cpu"):
    return [load("module:mine", backend, [path]).apply(each).status for each in cases]


def test_the_next_run_passes_and_anything_worse_fails(path):
    today = [case(EXP, finding("accuracy")), case(LOG, error("no log")), case(SIN), unsupported(COS)]
    outcome = accept_results(results(*today), path)
    assert (outcome.findings, outcome.cases, outcome.added, outcome.unexplained) == (2, 3, 2, 2)
    assert statuses(path, *today) == ["known", "known", "pass", "unsupported"]
    worse = [
        case(EXP, finding("accuracy", ulp=8.1)),
        case(EXP, finding("accuracy", count=2)),
        case(SIN, finding()),
        unsupported(SIN),
        case(SIN, status="skipped", reason="why"),
    ]
    assert statuses(path, *worse) == ["fail"] * 5


def test_accepting_twice_changes_nothing(path):
    today = results(case(EXP, finding("accuracy"), finding("value", "ties")), case(LOG))
    accept_results(today, path)
    first = path.read_text()
    accept_results(today, path)
    assert path.read_text() == first


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_user_s_words_and_other_entries_stay(path, newline):
    path.write_text(EDITED, newline=newline)
    larger = case(EXP, finding("accuracy", ulp=20.0))
    outcome = accept_results(results(larger, case(SIN), case(COS, finding())), path)
    assert (outcome.added, outcome.raised, outcome.dropped) == (1, 1, 1)
    text = path.read_text()
    assert text.startswith(EDITED[: EDITED.index("  {op = [")])
    assert "# At pi." in text
    assert (
        load("module:mine", "cpu", [path]).apply(larger).findings[0].reason
        == "Our polynomial is short (#12)."
    )
    not_in_this_run, fixed = case(LOG, finding("accuracy")), case(SIN, finding("special"))
    assert statuses(path, not_in_this_run, case(LOG, finding("accuracy", ulp=9.0)), fixed) == [
        "known",
        "fail",
        "fail",
    ]
    assert statuses(path, case(EXP, finding("special", count=7)), backend="gpu") == ["known"]


def test_rows_written_as_tables_are_updated_too(path):
    head = EDITED[: EDITED.rindex("findings = [")]
    row = 'op = "exp"\ndtype = "float32"\nform = "array"\nkind = "special"\nmax_count.specials = 1  # Rare.\n'
    path.write_text(f"{head}[[expectation.findings]]\n{row}")
    more = case(EXP, finding("special", count=2))
    accept_results(results(more), path)
    assert load("module:mine", "cpu", [path]).apply(more).findings[0].link == "https://example.org/12"
    assert "# Rare." in path.read_text()


def test_an_emptied_entry_goes_only_if_no_person_wrote_it(path):
    accept_results(results(case(EXP, finding()), case(LOG, finding(reason="Ours."))), path)
    outcome = accept_results(results(case(EXP), case(LOG)), path)
    assert outcome.emptied == ["Ours."]
    assert [(entry.reason, entry.findings) for entry in read_expectations(path).expectation] == [
        ("Ours.", [])
    ]


def test_a_finding_that_is_known_already_keeps_its_reason_in_one_entry(path):
    for case_id in (EXP, LOG):
        accept_results(results(case(case_id, finding(reason="Shipped."), status="known")), path)
    (entry,) = read_expectations(path).expectation
    assert (entry.reason, len(entry.findings)) == ("Shipped.", 2)


def test_accepting_a_lost_case_takes_only_that_case_off_the_record(path):
    accept_results(results(case(EXP), case(LOG)), path)
    lost = load("module:mine", "cpu", [path]).apply(unsupported(EXP))
    accept_results(results(lost, case(SIN)), path)
    assert statuses(path, *map(unsupported, (EXP, LOG, SIN))) == ["unsupported", "fail", "fail"]


def test_a_file_with_only_comments_is_a_fresh_start(path):
    path.write_text("# To be filled.")
    accept_results(results(case(EXP, finding())), path)
    assert path.read_text().startswith("# To be filled.\nformat = 1\n")


def test_a_file_that_cannot_be_read_is_left_alone(path):
    path.write_text("[project]\n")
    with pytest.raises(UsageError, match="starts with `format = 1`"):
        accept_results(results(case()), path)
    assert path.read_text() == "[project]\n"


def test_results_that_show_nothing_whole_are_refused(path):
    sweep = case("exp/float32/sweep", sweep=Sweep(exhaustive=True, histogram=[], by_exponent=[]))
    with pytest.raises(UsageError, match="only part of a sweep"):
        accept_results(results(sweep, partial=True), path)
    with pytest.raises(UsageError, match="no case ran"):
        accept_results(results(unsupported(EXP)), path)
    assert not path.exists()
