from itertools import product
from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from opgauge.dtypes import BY_NAME
from opgauge.expectations import Expectations
from opgauge.expectations.compacting import cases_for
from opgauge.expectations.entries import entries_for
from opgauge.expectations.reading import parse_expectations
from opgauge.expectations.writing import render_file
from opgauge.results.ranking import occurrences_in
from sample_results import case, inexact, wrong

quick = settings(derandomize=True, max_examples=60, database=None, deadline=None)
KEYS = list(product(["exp", "log", "sin"], ["float16", "float32", "float64"], ["array", "scalar"]))


def written(*runs):
    return render_file(entries_for("module:mine", "cpu", "1.0", list(map(occurrences_in, runs))))


def known_from(*cases):
    return Expectations("module:mine", "cpu", [parse_expectations(written(cases), Path("mine.toml"))])


def test_regions_that_differ_only_in_op_and_dtype_are_one_line():
    x = np.linspace(20, 40, 200)
    cases = [case("/".join(key), replace(wrong([x], 0, 1, dtype=key[1]), reason="Tail.")) for key in KEYS]
    assert written(cases).splitlines()[-3:] == [
        "regions = [",
        '  {op = ["exp", "log", "sin"], dtype = ["float16", "float32", "float64"],'
        ' where = {x = "18 to 46"}, result = "zero"},',
        "]",
    ]


def test_a_fault_that_some_run_lacks_is_rare():
    assert "rare = true" in written([case("exp/float32/array", inexact(1, 8))], [])


def test_huge_x_or_tiny_y_does_not_become_everything():
    rng = np.random.default_rng(0)
    anything, huge = 2 ** rng.uniform(-100, 100, 300), 2 ** rng.uniform(70, 100, 300)
    operands = [np.append(huge, anything), np.append(anything, 1 / huge)]
    known = known_from(case("divide/float32/array", wrong(operands, np.nan, 1, "special")))
    for x, y, is_known in ((3e25, 7, True), (7, 3e-25, True), (3, 7, False), (1e9, 1e-3, False)):
        assert known.explains(case("divide/float32/array", wrong([x, y], np.nan, 1, "special"))) == is_known


@quick
@given(st.sets(st.sampled_from(KEYS)))
def test_compacting_covers_each_case_once_and_no_other(keys):
    assert sorted(key for cases in cases_for(keys) for key in cases.case_keys()) == sorted(keys)


@quick
@given(
    reason=st.text(min_size=1),
    dtype=st.sampled_from(["int8", "uint64", "float8_e5m2", "float16", "float64", "complex64"]),
    arity=st.integers(1, 3),
    size=st.sampled_from([1, 5, 40, 3000]),
    seed=st.integers(0, 2**32),
)
def test_what_is_written_holds_every_element_that_it_was_drawn_around(reason, dtype, arity, size, seed):
    numpy_type = BY_NAME[dtype].numpy
    bits = np.random.default_rng(seed).integers(0, 256, (arity + 2, size * numpy_type.itemsize), np.uint8)
    *operands, got, want = bits.view(numpy_type)
    with np.errstate(all="ignore"):
        whole = replace(wrong(operands, got, want, dtype=dtype), reason=reason)
        known = known_from(case(f"add/{dtype}/array", whole))
        # Small pieces are not thinned, so they have the elements that the whole has dropped.
        for piece in np.array_split(np.arange(size), -(-size // 1000)):
            part = wrong([each[piece] for each in operands], got[piece], want[piece], dtype=dtype)
            assert [each.reason for each in known.apply(case(f"add/{dtype}/array", part)).findings] == [
                reason
            ]
