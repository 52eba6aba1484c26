from pathlib import Path

from msgspec.structs import replace

from opgauge.expectations.entries import entries_for
from opgauge.expectations.model import ExpectationsFile
from opgauge.reports.findings_page import render_findings, render_shipped
from opgauge.results.ranking import occurrences_in
from sample_results import case, inexact, wrong


def test_one_row_per_cause_with_ordinary_inputs_first():
    cause = {"reason": "Takes |x|.", "link": "https://example.org/1", "intended": True}
    cases = [
        case("abs/float32/array", replace(wrong([1e30], 0, 1), reason="Extreme.")),
        case("cos/float32/array", replace(inexact(3, 8), reason="Slight.")),
        case("sqrt/float32/array", replace(wrong([[-4, -9]], [2, 3], [-2, -3]), **cause)),
        case("sqrt/float64/array", replace(wrong([-4], 2, -2, dtype="float64"), **cause)),
    ]
    entries = entries_for("jax", "cpu", "1.0", [occurrences_in(cases)])
    widest, slight, extreme = render_findings({"jax": ExpectationsFile(2, entries)}).splitlines()[-3:]
    assert widest == (
        r"| sqrt on float32, float64 | Takes \|x\|. Documented as intended."
        " ([upstream](<https://example.org/1>)) | 2% | `sqrt(-4.0)` in float32 | `2.0` | `-2.0`"
        " | `opgauge check --engine jax --op sqrt --dtype float32 --form array -- -4.0` |"
    )
    assert "`1.000001` (relative error 9.5e-07, 8 ULP)" in slight and "Extreme. | none" in extreme


def test_the_page_is_in_step_with_the_shipped_expectations():
    page = Path(__file__).parents[3] / "docs" / "findings.md"
    assert page.read_text() == render_shipped(), "run: tools/env python -m opgauge.reports.findings_page"
