from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from command_line import opgauge
from opgauge.dtypes import BFLOAT16, BOOL, BY_NAME, FLOAT16, FLOAT32
from opgauge.engines.module import ModuleEngine
from opgauge.judge.verdicts import Rules
from opgauge.numerics import fast
from opgauge.oracle.rowwise import RowOracle
from opgauge.sweep import kernel, screening
from opgauge.sweep.pieces import Piece
from opgauge.sweep.space import Space
from opgauge.table.record import Elementwise
from opgauge.table.registry import OPS
from planted import ENGINE, cases_in, plant


def numpy_with(**functions):
    return ModuleEngine(SimpleNamespace(__name__="planted", asarray=np.asarray, **functions))


def is_predicate(op):
    return type(op) is Elementwise and BFLOAT16 in op.dtypes and op.result(BFLOAT16) == BOOL


def exact_exp(x):
    return np.exp(x.astype(float)).astype(x.dtype)


@pytest.fixture(params=[0, 2**62], ids=["compiled", "on arrays"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(kernel, "_left_to_numpy", request.param)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("pedantic", [False, True])
@pytest.mark.parametrize(
    ("op", "dtype", "chunks"),
    [
        ("exp", "float32", [0, 0x3F80, 0x42B1, 0x7F80, 0xC2AE, 0xC2CF]),
        ("multiply", "bfloat16", [0, 1, 0x3FC1, 0x7F7F, 0x7FC0, 0x8085]),
        ("divide", "float16", [0, 3, 0x4248, 0x7BFF]),
        ("gammaln", "float16", [0]),
        ("maximum", "float8_e5m2", [0]),
        ("power", "float8_e4m3fn", [0]),
        ("exp2", "float16", [0]),
        ("erfinv", "bfloat16", [0]),
    ],
)
def test_the_compiled_screen_gives_the_judges_verdicts(op, dtype, chunks, pedantic):
    space, rules = Space(OPS[op], BY_NAME[dtype], None, 0), Rules(frozenset([FLOAT32, BFLOAT16]), pedantic)
    compiled, rng = screening.screen_for(space, rules, thorough=False), np.random.default_rng(0)
    for chunk in chunks:
        columns = space.columns(chunk)
        right = RowOracle(space.op, space.dtype, [column.values for column in columns]).answer().rounded()
        bits = right.view(f"uint{space.dtype.bits}")
        nudged = (bits + rng.integers(-5, 6, bits.size).astype(bits.dtype)).view(right.dtype)
        constants = (np.full_like(right, value) for value in (0.0, -0.0, np.inf, np.nan, space.dtype.max))
        for got in (right, nudged, -right, rng.permutation(right), *constants):
            want = screening.plain_screen(space, rules, False, columns, got)
            screened = compiled(columns, got)
            assert np.array_equal(screened.verdicts, want.verdicts)
            assert np.array_equal(screened.errors, np.minimum(want.errors, FLOAT32.max).astype("f4"))


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("op", [op for op in OPS.values() if is_predicate(op)], ids=lambda op: op.name)
def test_the_compiled_screen_gives_the_judges_verdicts_on_truth_values(op):
    space, rules = Space(op, BFLOAT16, None, 0), Rules(frozenset([BFLOAT16]))
    compiled = screening.screen_for(space, rules, thorough=False)
    for chunk in {0, 1 % space.chunks, 0x7FC0 % space.chunks, 0xBF80 % space.chunks}:
        columns = space.columns(chunk)
        right = RowOracle(op, BFLOAT16, [column.values for column in columns]).answer().rounded()
        for got in (right, ~right, np.ones_like(right)):
            want, screened = screening.plain_screen(space, rules, False, columns, got), compiled(columns, got)
            assert np.array_equal(screened.verdicts, want.verdicts)
            assert np.array_equal(screened.errors, want.errors)


@pytest.mark.parametrize(("op", "dtype"), [("exp", "float16"), ("add", "int8"), ("where", "uint8")])
def test_an_exhaustive_space_holds_each_input_once(op, dtype):
    space = Space(OPS[op], BY_NAME[dtype], None, 0)
    inputs = Counter()
    for chunk in range(space.chunks):
        bits = (column.values.view(f"u{column.values.itemsize}").tolist() for column in space.columns(chunk))
        inputs.update(zip(*bits, strict=True))
    assert len(inputs) == space.size == inputs.total() >= 2**16


def test_a_sample_meets_every_exponent_and_is_labelled():
    result = Piece("negative", "float64", range(2), samples=2**14)(numpy_with(negative=np.negative))
    assert (result.status, result.values, result.sweep.exhaustive) == ("pass", 2**14, False)
    assert len(result.sweep.by_exponent) == 2 * 2047


def test_one_wrong_input_is_found_and_counted_once():
    engine = numpy_with(exp=lambda x: np.where(x == np.float32(1.2345678), np.float32(3.4369), exact_exp(x)))
    result = Piece("exp", "float32", range(0x3F90, 0x3FA0))(engine)
    (finding,) = result.findings
    assert (finding.count, finding.inputs, finding.want) == (1, ["1.2345678"], "3.4368927")
    assert (result.max_ulp, result.max_ulp_inputs) == (pytest.approx(finding.ulp), finding.inputs)
    assert sum(result.sweep.histogram) == result.values == 2**20 == result.sweep.histogram[0] + 1
    assert [(error.exponent, error.max_ulp) for error in result.sweep.by_exponent] == [
        (0, pytest.approx(finding.ulp))
    ]


def test_a_kernel_that_is_wrong_everywhere_is_counted_without_the_slow_oracle(monkeypatch):
    refined, refine = [], RowOracle.decide
    monkeypatch.setattr(
        RowOracle, "decide", lambda self, rows, *more: refined.append(len(rows)) or refine(self, rows, *more)
    )
    result = Piece("exp", "float32", range(0x3F80, 0x3F90))(numpy_with(exp=lambda x: 2 * exact_exp(x)))
    assert [(finding.kind, finding.count) for finding in result.findings] == [("value", 2**20)]
    assert sum(refined) < 100


def test_multiple_precision_overrules_a_screen_that_is_wrong(monkeypatch):
    monkeypatch.setitem(fast._OWN, "sin", lambda x: np.sin(x) * np.where(x == 2, 1.5, 1))
    result = Piece("sin", FLOAT16.name, range(1))(
        numpy_with(sin=lambda x: np.sin(x.astype(float)).astype(x.dtype))
    )
    assert (result.status, result.values) == ("pass", 2**16)


def test_inputs_that_are_left_open_are_not_fed():
    def floor_divide(x, y):
        assert y.all()
        return x // y

    result = Piece("floor_divide", "int8", range(1))(numpy_with(floor_divide=floor_divide))
    assert (result.status, result.values) == ("pass", 256 * 255 - 1)  # -128 // -1 is free.


def test_shards_of_a_sweep_merge_into_the_whole(tmp_path):
    plant(tmp_path, "def negative(x): return np.where(x > 1e300, x, -x)")
    sweep = "sweep", ENGINE, "--op negative --dtype f64 --samples 100000 --jobs 1"
    assert "a sample" in opgauge(*sweep, "--json whole.json", cwd=tmp_path, status=1)
    for shard in (1, 2):
        opgauge(*sweep, f"--shard {shard}/2 --json {shard}.json", cwd=tmp_path, status=None)
    opgauge("merge 1.json 2.json --json merged.json", cwd=tmp_path, status=1)
    assert cases_in(tmp_path / "merged.json") == cases_in(tmp_path / "whole.json")


def test_a_crash_ends_its_case_which_is_then_not_exhaustive(tmp_path):
    plant(tmp_path, "def negative(x): os.abort()")
    opgauge(
        "sweep", ENGINE, "--op negative --dtype int32,int8 --jobs 1 --json r.json", cwd=tmp_path, status=1
    )
    case = cases_in(tmp_path / "r.json")["negative/int32/sweep"]
    assert [(finding["kind"], finding["count"]) for finding in case["findings"]] == [("crash", 1)]
    assert not case["sweep"]["exhaustive"]


@pytest.mark.nightly
def test_one_wrong_input_among_all_float32_inputs(tmp_path):
    plant(tmp_path, "def negative(x): return np.where(x == np.float32(-7.25e-19), x, -x)")
    opgauge("sweep", ENGINE, "--op negative --dtype f32 --json r.json", cwd=tmp_path, status=1)
    (case,) = cases_in(tmp_path / "r.json").values()
    assert (case["values"], case["sweep"]["exhaustive"]) == (2**32, True)
    assert [(finding["count"], finding["inputs"]) for finding in case["findings"]] == [(1, ["-7.25e-19"])]


@pytest.mark.nightly
def test_a_sweep_needs_no_place_for_a_cache(tmp_path, monkeypatch):
    """This locator serves only a directory that the user names, so numba finds no place."""
    monkeypatch.setenv("NUMBA_CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator")
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    assert "65,536 values" in opgauge("sweep --engine numpy --op negative --dtype f16", cwd=tmp_path)
