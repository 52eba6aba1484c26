import numpy as np
import pytest

from known_findings import refresh
from opgauge.expectations.reading import read_expectations
from opgauge.judge.elements.building import of_elementwise
from opgauge.judge.elements.describing import finding_from
from opgauge.results.model import FORMAT, CaseResult, Environment, Results


def run(backend="cpu", **wrong_inputs):
    environment = Environment(engine="jax", backend=backend, device="", versions={"jax": "1"}, seed=0)
    return Results(
        format=FORMAT, environment=environment, cases=list(map(case, wrong_inputs, wrong_inputs.values()))
    )


def case(op, inputs):
    x = np.array(inputs, np.float32)
    findings = [finding_from("typical", "value", [of_elementwise([x], x * 0, x, x * 1e7)])] if inputs else []
    return CaseResult(id=op, op=op, dtype="float32", form="array", status="pass", values=9, findings=findings)


def rows(entries):
    return [(entry.reason, each.op, each.where["x"]) for entry in entries for each in entry.regions]


@pytest.fixture
def explained(tmp_path):
    (path := tmp_path / "jax.toml").write_text("format = 2\n")
    entries = refresh(path, [run(exp=[1], log=[1], sin=[])])
    assert [entry.reason for entry in entries] == [
        f"Not yet explained: results of {op}" for op in ("exp", "log")
    ]
    for entry in entries:
        path.write_text(path.read_text().replace(entry.reason, "Coarse."))
    return path


def test_entries_with_one_reason_become_one_and_what_ran_is_recorded(explained):
    assert rows(refresh(explained, [run(exp=[1], cos=[])])) == [("Coarse.", ["exp", "log"], "0.95 to 1.1")]
    (record,) = read_expectations(explained).ran
    assert [cases.op for cases in record.cases] == [["cos", "exp", "log", "sin"]]


def test_a_mended_fault_goes_and_other_backends_stay(explained):
    refresh(explained, [run("gpu", exp=[1])])
    assert [(entry.backend, entry.regions[0].op) for entry in refresh(explained, [run(exp=[])])] == [
        ("cpu", ["log"]),
        ("gpu", ["exp"]),
    ]


def test_only_redrawing_changes_a_region_that_still_holds(explained):
    explained.write_text(explained.read_text().replace("0.95 to 1.1", "0 to max"))
    assert rows(refresh(explained, [run(exp=[1])])) == [("Coarse.", ["exp", "log"], "0 to max")]
    assert rows(refresh(explained, [run(exp=[1])], redraw=True)) == [
        ("Coarse.", ["exp"], "0.95 to 1.1"),
        ("Coarse.", ["log"], "0 to max"),
    ]
