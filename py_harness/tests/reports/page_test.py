"""The HTML page. The tests in a browser are nightly, since the pinned toolchain has none."""

import os
import re
import shutil

import pytest

from opgauge.reports.page import render_page
from opgauge.results.model import ExponentError, Sweep
from sample_results import case, error, finding, results, unsupported

MARKUP = '</script><img src=x onerror="document.title=1"><!--'
SWEEP = Sweep(
    exhaustive=True,
    histogram=[75, 25] + [0] * 11,
    by_exponent=[ExponentError(False, -3, 0.0), ExponentError(False, 2, 0.9), ExponentError(True, 2, 0.6)],
)
OLD = results(
    case("exp/float32/sweep", max_ulp=0.9, max_ulp_inputs=["4.5"], budget_ulp=3, sweep=SWEEP),
    case("log/float16/array", error(MARKUP)),
    case("sqrt/float32/array", finding(reason=MARKUP, link="javascript:alert(1)"), status="known"),
    unsupported("sqrt/int8/array"),
    device=MARKUP,
)
NEW = results(case("sqrt/float32/array", max_ulp=0.5), versions={"mine": "2.0"})


def test_the_page_loads_nothing_and_holds_no_foreign_markup():
    page = render_page([(MARKUP, OLD)])
    assert "<img" not in page and page.count("</script>") == 2
    assert not re.search(r"<(link|script)[^>]*(href|src)=|url\(|@import", page)


@pytest.fixture(scope="module")
def browser():
    from selenium import webdriver

    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    assert chromium and driver, "this test needs chromium and chromedriver on PATH"
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    switches = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    switches += " disable-component-update disable-sync disable-dev-shm-usage window-size=1400,900"
    for switch in switches.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{switch}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a page from disk, and gives a function that finds its elements."""

    def open_page(*files):
        (tmp_path / "page.html").write_text(
            render_page([(f"{n}.json", each) for n, each in enumerate(files)])
        )
        browser.get((tmp_path / "page.html").as_uri())
        return lambda selector: browser.find_elements("css selector", selector)

    yield open_page
    assert browser.get_log("browser") == []


@pytest.mark.nightly
def test_matrix_has_a_stripe_per_file_and_a_cell_opens_its_findings(opened):
    find = opened(OLD, NEW)
    assert [each.text for each in find("#matrix tbody th")] == ["exp", "log", "sqrt"]
    (cell,) = find('[data-op="sqrt"][data-dtype="float32"]')
    stripes = cell.find_elements("css selector", "span")
    assert [(each.get_attribute("class"), each.text) for each in stripes] == [("known", "!"), ("pass", "0.5")]
    cell.click()
    assert [each.text for each in find(".command")] == [
        "opgauge check --engine module:mine --op sqrt --dtype float32 --form array -- -4.0"
    ]
    cell.click()
    assert len(find(".finding")) == 2


@pytest.mark.nightly
def test_a_cell_does_not_look_more_supported_than_it_is(opened):
    refused = [unsupported(f"{op}/int8/array") for op in ("abs", "add")]
    find = opened(results(*refused, case("abs/int8/constant"), case("add/int8/empty", values=0)))
    assert [each.get_attribute("class") for each in find("#matrix button span")] == [
        "pass partly",
        "unsupported",
    ]


@pytest.mark.nightly
def test_filters(opened):
    find = opened(OLD)
    find("[name=op]")[0].send_keys("Sqrt, log")
    assert [each.text for each in find("#matrix tbody th")] == ["log", "sqrt"]
    find("[name=status]")[0].send_keys("fail")
    assert [each.text for each in find(".finding b")] == ["log/float16/array"]
    find("[name=kind]")[0].send_keys("value")
    assert find("#matrix caption")[0].text == "No case matches the filters."


@pytest.mark.nightly
def test_a_sweep_is_plotted(opened):
    find = opened(OLD)
    assert "maximum error 0.9 ULP at exp(4.5)" in find(".sweep")[0].text
    exact, inexact = (float(each.get_attribute("cy")) for each in find("circle.positive"))
    assert float(find("line.budget")[0].get_attribute("y1")) < inexact < exact
    assert (len(find("circle.negative")), len(find(".sweep rect"))) == (1, 2)


@pytest.mark.nightly
def test_an_engine_s_text_stays_text(opened, browser):
    find = opened(OLD)
    assert find(".finding pre")[0].text == MARKUP
    assert (find("img"), find("a"), browser.title) == ([], [], "opgauge report")


@pytest.mark.nightly
def test_thousands_of_findings_come_a_page_at_a_time(opened):
    find = opened(results(*(case(f"op{n % 200}/float32/form{n}", finding()) for n in range(10_000))))
    assert len(find(".finding")) == 50
    find("#findings button")[0].click()
    assert len(find(".finding")) == 100
