import json

import numpy as np
import pytest

from given import result_for, right_outputs, trial_of_arrays
from opgauge.errors import UsageError
from opgauge.judge.elements.describing import elements_of, joined
from opgauge.judge.elements.relations import BITS
from opgauge.reports.phrases import describe
from opgauge.results.store import read_results, write_results
from opgauge.table.registry import OPS
from sample_results import case, inexact, results, wrong, wrong_array

INF = np.inf


def test_very_many_elements_keep_their_count_their_ends_and_their_worst_in_any_grouping():
    rng = np.random.default_rng(0)
    x, ulps = np.float32(2 ** rng.uniform(-40, 40, 9000)), rng.uniform(4, 99, 9000)
    a, b, c = (inexact(x[piece], ulps[piece]) for piece in np.split(np.arange(9000), [500, 4000]))
    whole = inexact(x, ulps)
    assert joined([joined([a, b]), c]) == joined([b, joined([c, a])]) == whole
    (kept,) = elements_of(whole)
    assert len(kept) < 500 and (whole.count, whole.ulp) == (9000, ulps.max())
    assert (kept.operands[0].min(), kept.operands[0].max()) == (x.min(), x.max())
    assert whole.ordinary_count == np.count_nonzero((x >= 2**-20) & (x <= 2**20))


@pytest.mark.parametrize(
    ("finding", "is_ordinary"),
    [
        (wrong([2**-20, -(2**20), 0], 2, 1), True),
        (wrong([1, 2**-21], 2, 1), False),
        (wrong([complex(1, 2**21)], 2, 1, dtype="complex64"), False),
        (wrong([2**21], 2, 1, dtype="int32"), False),
        (wrong([-INF], 2, 0), True),
        (wrong([-INF], 2, INF, "special"), False),
        (wrong([np.nan], 2, 1), False),
        (wrong([1], 0, -0.0, "zero_sign"), False),
        (wrong_array([1, -INF], 2, 1), True),
        (wrong_array([-INF, -INF], 2, 1), False),
        (wrong_array([1, INF], 2, 1), False),
    ],
)
def test_which_findings_are_ordinary(finding, is_ordinary):
    assert finding.ordinary is is_ordinary


def test_a_finding_on_whole_arrays_has_its_own_element_s_budget():
    """The first row's sum has 4 terms, so 2 + 2 sqrt(4) ULPs. The second's has 400."""
    x, y = np.full((2, 400), 0.3, np.float32), np.ones((400, 1), np.float32)
    x[0, 4:] = 0
    trial = trial_of_arrays(OPS["matmul"], [x, y])
    (got,) = right_outputs(trial)
    got[0, 0] += 20 * np.spacing(got[0, 0])
    judged = result_for(trial, [got])
    assert judged.budget_ulp == 42 and "20 ULP, budget 6;" in describe(judged, *judged.findings)


@pytest.mark.parametrize(
    ("op", "got", "is_misplaced"),
    [("sort", [5, 3, 7], True), ("sort", [4, 6, 7], False), ("cumsum", [5, 7, 15], False)],
)
def test_only_an_op_that_moves_numbers_can_misplace_one(op, got, is_misplaced):
    trial = trial_of_arrays(OPS[op], [np.float32([7, 3, 5])], {"axis": 0})
    (wrong_ones,) = elements_of(*result_for(trial, [np.float32([got])]).findings)
    assert (wrong_ones.relations & BITS["misplaced"] > 0).tolist() == [is_misplaced] * 2


def test_elements_come_back_from_a_file_and_damage_is_named(tmp_path):
    written = results(case("exp/float32/array", inexact([1, 2], 8), wrong_array([1, 2], 2, 1)))
    write_results(written, path := tmp_path / "r.json")
    assert read_results(path) == written
    document = json.loads(path.read_text())
    document["cases"][0]["findings"][0]["elements"] = "AAAA"
    path.write_text(json.dumps(document))
    with pytest.raises(UsageError, match="`elements` are damaged"):
        elements_of(read_results(path).cases[0].findings[0])
