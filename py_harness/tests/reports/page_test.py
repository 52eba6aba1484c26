"""The HTML page. The tests in a browser are nightly, since the pinned toolchain has none."""

import os
import re
import shutil

import pytest

from opgauge.dtypes import BY_NAME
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
    labels = {each.text: float(each.get_attribute("y")) for each in find(".sweep text[text-anchor=end]")}
    assert min(labels, key=lambda text: abs(labels[text] - exact)) == "0"
    assert {"0.125", "1", "4"} <= {each.text for each in find(".sweep text[text-anchor=middle]")}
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
    find("#findings > button")[0].click()
    assert len(find(".finding")) == 100


GELU = results(
    case("gelu/float64/array", max_ulp=0.5, budget_ulp=16),
    case("gelu/float64/reverse", finding(inputs=["-4.0", "1.0"], by="x"), max_ulp=7e13, budget_ulp=32),
    case("exp/float64/array", finding(reason="Known.", ordinary=False), status="known"),
    case("log/float64/array", max_ulp=0.5),
    *(unsupported(f"{op}/int8/array", f"no kernel for {op}") for op in ("exp", "log")),
)


def ops_shown(find):
    return [each.text for each in find("#matrix tbody th")]


@pytest.mark.nightly
def test_a_filter_chooses_cells_and_never_changes_their_verdicts(opened):
    find = opened(GELU)
    find("[name=status]")[0].send_keys("pass")
    assert ops_shown(find) == ["log"]
    find("[type=reset]")[0].click()
    find("[name=ordinary]")[0].click()
    assert [(each.get_attribute("class"), each.text) for each in find("#matrix button span")] == [
        ("fail", "7e13")
    ]


@pytest.mark.nightly
def test_budgets_gradients_unexpected_findings_and_what_did_not_run_are_named(opened):
    find = opened(GELU)
    assert "1 unexpected finding." in find("#files")[0].text
    assert [each.text for each in find(".finding .tag")] == ["unexpected", "ordinary", "known"]
    find("summary")[0].click()
    assert find("#not-run article")[0].text == "2 cases, unsupported: no kernel for <op>\nexp, log on int8"
    find("[data-op=gelu]")[0].click()
    assert find("#cases tr")[2].text == "gradient, reverse mode fail 100 7e13 32"
    assert "gradient of gelu(-4.0) gave 2.0" in find(".finding")[0].text


@pytest.mark.nightly
def test_the_address_holds_the_view_and_back_and_forward_restore_it(opened, browser):
    find = opened(GELU)

    def view():
        fields = [find(f"[name={name}]")[0].get_attribute("value") for name in ("op", "dtype")]
        return fields, ops_shown(find), [each.text for each in find("#cases h2")]

    views = [view()]
    for act in (
        lambda: find("[name=op]")[0].send_keys("gelu, log"),
        lambda: find("[name=dtype]")[0].send_keys("f"),
        lambda: find("[data-op=gelu]")[0].click(),
    ):
        act()
        views.append(view())
    assert views[-1] == (["gelu, log", "float64"], ["gelu", "log"], ["gelu float64"])
    shared = browser.current_url
    assert shared.startswith("file://")
    for earlier in reversed(views[:-1]):
        browser.back()
        assert view() == earlier
    browser.forward()
    assert view() == views[1]
    browser.get("about:blank")
    browser.back()
    assert view() == views[1]
    browser.get("about:blank")
    browser.get(shared)
    assert view() == views[-1]


@pytest.mark.nightly
def test_the_keyboard_picks_a_cell_and_copies_its_command(opened, browser):
    from selenium.webdriver import ActionChains, Keys

    find = opened(GELU)
    find("[type=reset]")[0].send_keys(Keys.TAB)
    ActionChains(browser).send_keys(Keys.RIGHT, Keys.DOWN, Keys.ENTER, Keys.TAB).perform()
    assert (find("#cases h2")[0].text, browser.switch_to.active_element.text) == ("gelu float64", "Copy")
    ActionChains(browser).send_keys(Keys.ENTER).perform()
    command = find(".command")[0].text
    find("[name=op]")[0].send_keys(Keys.CONTROL, "v")
    assert find("[name=op]")[0].get_attribute("value") == command


@pytest.mark.nightly
@pytest.mark.parametrize("width", [390, 1280])
def test_every_column_and_the_picked_cell_s_details_can_be_seen(opened, browser, width):
    screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    ops = [f"dynamic_update_slice_{number}" for number in range(60)]
    find = opened(results(*(case(f"{op}/{dtype}/array", max_ulp=7e13) for op in ops for dtype in BY_NAME)))

    def is_on_top(element):
        script = """const box = arguments[0].getBoundingClientRect();
            const seen = document.elementFromPoint(box.right - 2, box.top + box.height / 2);
            return arguments[0].contains(seen)"""
        return browser.execute_script(script, element)

    last, name = find("#matrix tbody tr:first-child button")[-1], find("#matrix tbody th")[0]
    assert is_on_top(last) == (width == 1280)
    browser.execute_script("arguments[0].scrollIntoView({block: 'nearest', inline: 'end'})", last)
    assert is_on_top(last) and is_on_top(name)
    last.click()
    assert is_on_top(find("#cases h2")[0])
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
