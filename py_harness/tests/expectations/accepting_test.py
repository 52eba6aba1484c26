import numpy as np
import pytest
from msgspec.structs import replace

from opgauge.errors import UsageError
from opgauge.expectations import load
from opgauge.expectations.accepting import accept_results
from opgauge.expectations.reading import read_expectations
from opgauge.results.model import Sweep
from sample_results import case, error, failed_calls, finding, inexact, results, unsupported, wrong

EXP, LOG, SIN, COS = (f"{op}/float32/array" for op in ("exp", "log", "sin", "cos"))
TAIL = np.linspace(20, 40, 99)
EDITED = """\
# Reviewed before each release.
format = 2

[[expectation]]
engine = "module:mine"
backend = "gpu"
reason = "Another device."
regions = [{op = "exp", dtype = "f32", result = "nan"}]

# The vendor knows.
[[expectation]]
engine = "module:mine"
backend = "cpu"
reason = 'Our polynomial is short (#12).'  # Since the first port.
link = "https://example.org/12"
regions = [
  # Both use one routine.
  {op = ["exp", "log"], dtype = "float32", where = {x = "19 to 50"}, max_ulp = 8},
  {op = "sin", dtype = "float32", result = "nan"},  # At pi.
]
"""
OURS = "Our polynomial is short (#12)."


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mine.toml"


def accept(path, *cases, **fields):
    return accept_results([results(*cases, **fields)], path)


def statuses(path, *cases, backend="cpu"):
    return [load("module:mine", backend, [path]).apply(each).status for each in cases]


def reasons(path, each):
    return [finding.reason for finding in load("module:mine", "cpu", [path]).apply(each).findings]


def test_other_inputs_of_the_same_fault_pass_and_anything_worse_fails(path):
    tiles = case(LOG, failed_calls("bad tile", [17]))
    outcome = accept(path, case(EXP, inexact(TAIL, 8)), tiles, case(SIN), unsupported(COS))
    assert (outcome.findings, outcome.cases, outcome.added, outcome.unexplained) == (2, 3, 2, 2)
    redrawn = case("exp/float32/scalar", inexact(np.linspace(19.9, 40.1, 999), 8.5, family="other"))
    assert statuses(path, redrawn, tiles, case(SIN), unsupported(COS)) == [
        "known",
        "known",
        "pass",
        "unsupported",
    ]
    worse = [
        case(EXP, inexact(TAIL, 16)),
        case(EXP, inexact([*TAIL, 15], 8)),
        case(EXP, inexact(-TAIL, 8)),
        case(EXP, wrong([30], np.nan, 1, "special")),
        case(LOG, failed_calls("device lost", [17])),
        case(LOG, failed_calls("bad tile", [17, 64])),
        unsupported(SIN),
        case(SIN, status="skipped", reason="why"),
    ]
    assert statuses(path, *worse) == ["fail"] * len(worse)


def test_accepting_twice_changes_nothing(path):
    today = (
        case(EXP, inexact(TAIL, 8), wrong([1], 0, 1)),
        case(LOG, error("no log")),
        case("mine/float32/array"),
    )
    accept(path, *today)
    first = path.read_text()
    accept(path, *today)
    assert path.read_text() == first and 'own_ops = ["mine"]' in first


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_user_s_words_and_other_entries_stay(path, newline):
    path.write_text(EDITED, newline=newline)
    larger, other = case(EXP, inexact(TAIL, 20)), case(COS, wrong([1], 0, 1))
    outcome = accept(path, larger, case(SIN), other)
    assert (outcome.added, outcome.revised, outcome.unexplained) == (2, 2, 1)
    text = path.read_text()
    assert text.startswith(EDITED[: EDITED.index("  {op = [")]) and "# At pi." in text
    assert reasons(path, larger) == reasons(path, case(LOG, inexact(TAIL, 8))) == [OURS]
    mended = case(SIN, wrong([1], np.nan, 1, "special"))
    assert statuses(path, case(LOG, inexact(TAIL, 9)), mended) == ["fail", "fail"]
    assert statuses(path, case(EXP, wrong([1], np.nan, 1, "special")), backend="gpu") == ["known"]


def test_another_fault_in_a_known_region_does_not_take_its_reason(path):
    path.write_text(EDITED)
    accept(path, today := case(EXP, inexact(TAIL, 8), wrong([30], np.nan, 1, "special")))
    assert reasons(path, today) == [OURS, "Not yet explained: results of exp"]


def test_a_ceiling_comes_down_when_the_fault_has_shrunk(path):
    accept(path, case(EXP, inexact(TAIL, 1000)))
    accept(path, case(EXP, inexact(TAIL, 8)))
    assert statuses(path, case(EXP, inexact(TAIL, 8)), case(EXP, inexact(TAIL, 20))) == ["known", "fail"]


def test_counts_of_format_1_become_regions_under_their_reason(path):
    head = EDITED[: EDITED.rindex("regions = [")].replace("format = 2", "format = 1")
    row = 'op = ["exp", "log"]\ndtype = "f32"\nform = "array"\nkind = "special"\nmax_count.a = 1  # Rare.\n'
    path.write_text(f"{head}[[expectation.findings]]\n{row}")
    accept(path, today := case(EXP, wrong([TAIL], np.nan, 1, "special", family="a")))
    assert reasons(path, today) == reasons(path, case(LOG, finding("special", "a"))) == [OURS]
    assert statuses(path, case(EXP, wrong([1], np.nan, 1, "special", family="a"))) == ["fail"]
    assert "# Rare." in path.read_text() and "format = 2" in path.read_text()


def test_results_with_no_elements_are_accepted_by_their_counts(path):
    accept(path, case(EXP, finding("accuracy")))
    later = [case(EXP, inexact(x, 8, family="specials")) for x in ([1], [1, 2])]
    assert statuses(path, *later) == ["known", "fail"]


def test_an_emptied_entry_goes_only_if_no_person_wrote_it(path):
    accept(path, case(EXP, inexact(1, 8)), case(LOG, replace(inexact(1, 8), reason="Ours.")))
    assert accept(path, case(EXP), case(LOG)).emptied == ["Ours."]
    assert [(entry.reason, entry.regions) for entry in read_expectations(path).expectation] == [("Ours.", [])]


def test_a_finding_that_is_known_already_keeps_its_reason_in_one_entry(path):
    for case_id in (EXP, LOG):
        accept(path, case(case_id, replace(inexact(1, 8), reason="Shipped."), status="known"))
    (entry,) = read_expectations(path).expectation
    assert (entry.reason, len(entry.regions)) == ("Shipped.", 2)


def test_accepting_a_lost_case_takes_only_that_case_off_the_record(path):
    accept(path, case(EXP), case(LOG))
    accept(path, load("module:mine", "cpu", [path]).apply(unsupported(EXP)), case(SIN))
    assert statuses(path, *map(unsupported, (EXP, LOG, SIN))) == ["unsupported", "fail", "fail"]


def test_a_file_with_only_comments_is_a_fresh_start(path):
    path.write_text("# To be filled.")
    accept(path, case(EXP, inexact(1, 8)))
    assert path.read_text().startswith("# To be filled.\nformat = 2\n")


def test_a_file_that_cannot_be_read_is_left_alone(path):
    path.write_text("[project]\n")
    with pytest.raises(UsageError, match="starts with `format = 2`"):
        accept(path, case())
    assert path.read_text() == "[project]\n"


def test_results_that_show_nothing_whole_are_refused(path):
    sweep = case("exp/float32/sweep", sweep=Sweep(exhaustive=True, histogram=[], by_exponent=[]))
    with pytest.raises(UsageError, match="only part of a sweep"):
        accept(path, sweep, partial=True)
    with pytest.raises(UsageError, match="no case ran"):
        accept(path, unsupported(EXP))
    with pytest.raises(UsageError, match="several engines"):
        accept_results([results(case()), results(case(), engine="jax")], path)
    assert not path.exists()
