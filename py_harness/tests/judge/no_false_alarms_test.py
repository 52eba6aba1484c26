import pytest

from opgauge.cases.drawn import LARGE_FORMS
from opgauge.cases.forms import dtypes_of, forms_of
from opgauge.dtypes import FLOAT32
from opgauge.runner.execute import run_forms
from opgauge.table.registry import OPS
from opgauge.testing.exact_engine import ExactEngine, FlushingEngine


def pairs(engine):
    """Presubmit takes float32 without flushing and each op's dtypes in turn with it, but no large form."""
    for turn, op in enumerate(OPS.values()):
        dtypes = dtypes_of(op, engine.features)
        if engine.flushes:
            dtypes = [dtype for dtype in dtypes if dtype.real in engine.flushes] or dtypes[:1]
        quick = FLOAT32 if FLOAT32 in dtypes and not engine.flushes else dtypes[turn % len(dtypes)]
        for dtype in dtypes:
            marks = () if dtype == quick else pytest.mark.nightly
            name = f"{type(engine).__name__}-{op.name}-{dtype}"
            yield pytest.param(engine, op, dtype, False, marks=marks, id=name)
            if not set(LARGE_FORMS).isdisjoint(forms_of(op, dtype, engine.features)):
                yield pytest.param(engine, op, dtype, True, marks=pytest.mark.nightly, id=f"{name}-large")


@pytest.mark.parametrize(
    ("engine", "op", "dtype", "large"), [*pairs(ExactEngine()), *pairs(FlushingEngine())]
)
def test_an_engine_that_is_right_gets_no_finding(engine, op, dtype, large):
    forms = [form for form in forms_of(op, dtype, engine.features) if (form in LARGE_FORMS) == large]
    cases = run_forms(engine, op, dtype, forms)
    assert [(case.id, case.findings) for case in cases if case.status != "pass"] == []
    assert sum(case.values for case in cases) > 0
    assert [case.id for case in cases if case.form in ("reverse", "forward") and not case.values] == []


@pytest.mark.parametrize("name", ["arctan", "erf", "exp", "sin"])
def test_a_flush_within_the_budget_is_not_the_largest_error(name):
    cases = run_forms(FlushingEngine(), OPS[name], FLOAT32, ["array"])
    assert 0.4 < cases[0].max_ulp <= 0.5


def test_flushing_is_counted_and_is_a_finding_when_pedantic_or_undeclared():
    def array_case(engine, **options):
        return run_forms(engine, OPS["multiply"], FLOAT32, ["array"], **options)[0]

    silent = FlushingEngine()
    silent.results, silent.flushes = FlushingEngine().results, frozenset()
    assert array_case(FlushingEngine()).counted["subnormal"] > 0
    assert array_case(FlushingEngine(), pedantic=True).status == "fail"
    assert array_case(silent).status == "fail"
