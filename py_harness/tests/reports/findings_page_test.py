from pathlib import Path

from opgauge.expectations.model import ExpectationsFile
from opgauge.expectations.writing import expectations_for
from opgauge.reports.findings_page import render_findings, render_shipped
from sample_results import case, finding


def test_one_row_per_cause_with_gross_errors_first():
    cases = [
        case("cos/float32/array", finding("accuracy", reason="Slight.")),
        case("sqrt/float32/array", finding(reason="Takes |x|.", link="https://example.org/1")),
        case("sqrt/float64/array", finding(reason="Takes |x|.", link="https://example.org/1", ulp=1.0)),
    ]
    page = render_findings({"jax": ExpectationsFile(1, expectations_for("jax", "cpu", "1.0", cases))})
    gross, slight = page.splitlines()[-2:]
    assert gross == (
        r"| sqrt on float32, float64 | Takes \|x\|. ([upstream](<https://example.org/1>))"
        " | `sqrt(-4.0)` in float32 | `2.0` | `-2.0`"
        " | `opgauge check --engine jax --op sqrt --dtype float32 --form array -- -4.0` |"
    )
    assert "`2.0` (8 ULP)" in slight


def test_the_page_is_in_step_with_the_shipped_expectations():
    page = Path(__file__).parents[3] / "docs" / "findings.md"
    assert page.read_text() == render_shipped(), "run: tools/env python -m opgauge.reports.findings_page"
