import pytest
from msgspec.structs import replace

from known_findings import refreshed
from opgauge.errors import UsageError
from opgauge.results.model import FORMAT, CaseResult, Environment, Finding, Results


def run(*cases, backend="cpu"):
    environment = Environment(engine="jax", backend=backend, device="", versions={"jax": "1"}, seed=0)
    return Results(format=FORMAT, environment=environment, cases=list(cases))


def case(op, count=0, ulp=10.0):
    wrong = Finding(family="tiny", kind="accuracy", count=count, inputs=["1"], got="2", want="3", ulp=ulp)
    findings = [wrong] if count else []
    return CaseResult(id=op, op=op, dtype="float32", form="array", status="pass", findings=findings)


def rows(entries):
    return [(entry.reason, row.op, row.max_count, row.max_ulp) for entry in entries for row in entry.findings]


def test_ceilings_cover_every_run_with_a_margin_that_does_not_compound():
    entries = refreshed([], [run(case("exp", 10)), run(case("exp", 5, ulp=20.0))])
    assert rows(entries) == [("Not yet explained: `accuracy` findings of exp", ["exp"], {"tiny": 12}, 26.0)]
    assert rows(refreshed(entries, [run(case("exp", 10, ulp=20.0))])) == rows(entries)


def test_reasons_stay_and_so_do_cases_and_backends_that_did_not_run():
    first = refreshed([], [run(case("cos", 5), case("exp", 5), case("log", 5))])
    explained = [replace(entry, reason="Coarse.") for entry in first]
    gpu = refreshed([], [run(case("exp", 5), backend="gpu")])
    assert rows(refreshed(explained + gpu, [run(case("exp", 10), case("log"))])) == [
        ("Coarse.", ["cos"], {"tiny": 6}, 13.0),
        ("Coarse.", ["exp"], {"tiny": 12}, 13.0),
        *rows(gpu),
    ]


def test_runs_of_two_backends_are_refused():
    with pytest.raises(UsageError, match="one engine and backend"):
        refreshed([], [run(), run(backend="gpu")])
