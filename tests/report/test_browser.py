"""The report in headless Chromium, opened as a file."""

import io
import re
import shutil

import pytest
from pypdf import PdfReader

from tests.report.reports import check, large_pool, make_report, survey
from tests.support.tasks import cite
from veriharness.testing.sandbox_suite import skip_if_unavailable

FLAGS = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PLACES = """
    rollout file notes plan reason skipped locator before after open reading warning surveyed camp claim
    conclusion candidate key particular command output quote model record
""".split()  # noqa: SIM905
TEXT = {place: f"\"'></pre></title><img src=x.png data-planted>{place}&amp;{{{{7*7}}}}" for place in PLACES}
TEXT["key"] = "<b data-planted>key"


def marked_up(folder):
    t = TEXT
    rollouts = [t["rollout"], "r2", "r3"]
    evidence = cite("c-1", t["quote"])
    finding = {
        "claim": t["claim"],
        "verdict": "resolved",
        "conclusion": t["conclusion"],
        "candidates": [{"value": t["candidate"], "rollouts": rollouts[:1], "right": True}],
        t["key"]: t["particular"],
        "evidence": evidence,
    }
    camps = [{"value": t["camp"], "rollouts": rollouts}]
    records = {
        "survey": survey([], [{"id": "A1", "claim": t["surveyed"], "camps": camps}]),
        "look": {"findings": [finding], "notes": t["record"]},
        "pick": {"notes": t["notes"], "plan": [{"change": t["plan"], "evidence": evidence}]},
        "edit": {"changes": [{"file": t["file"], "change": t["reason"]}], "skipped": [t["skipped"]]},
    }
    return make_report(
        folder,
        records,
        [check("c-1", t["command"], f"{t['output']}\n{t['quote']}\nonly in the output")],
        rollouts=rollouts,
        outcome="revised",
        decision="pick",
        delivery="edit",
        model=t["model"],
        files=[t["file"]],
        changed_files=[t["file"]],
        diffs={t["file"]: f"- {t['locator']}\t{t['before']}\n+ {t['locator']}\t{t['after']}\n"},
        unresolved=[{"claim": t["open"], "readings": [t["reading"]]}],
        warnings=[t["warning"]],
    )


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    skip_if_unavailable(None if program else "Chromium is not installed")
    from playwright.sync_api import sync_playwright

    home = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": "/usr/bin:/bin"}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=FLAGS, env=home)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_context(offline=True).new_page()


@pytest.fixture
def show(tab, tmp_path):
    """Opens a report. Afterwards it must have asked for nothing else, and broken no rule of its own policy."""
    requests, complaints = [], []
    listeners = {"request": lambda r: requests.append(r.url), "console": lambda m: complaints.append(m.text)}
    for name, listener in listeners.items():
        tab.on(name, listener)

    def show(make=marked_up, width=1100):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(make(tmp_path).path.as_uri())
        return tab

    yield show
    for name, listener in listeners.items():
        tab.remove_listener(name, listener)
    assert (requests, complaints) == ([(tmp_path / "report.html").as_uri()], [])


def open_all(page):
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")


def test_markup_stays_text(show):
    page = show()
    open_all(page)
    assert page.locator("[data-planted], img, script").count() == 0
    text = page.inner_text("body")
    assert [place for place in PLACES if TEXT[place] not in text] == []
    assert TEXT["rollout"] in page.title()
    assert page.inner_text(".finding mark") == TEXT["quote"]
    assert re.fullmatch(r"deliverables/[\w%./-]+", page.get_attribute(".files a", "href"))


def test_the_policy_would_stop_a_script(tab, tmp_path):
    report = marked_up(tmp_path).path
    report.write_text(report.read_text().replace("<main>", "<main><script>document.title = 'ran'</script>"))
    tab.goto(report.as_uri())
    assert tab.locator("script").count() == 1
    assert tab.title() != "ran"


def tab_to(page, selector, key="Tab"):
    for _ in range(30):
        page.keyboard.press(key)
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") != "none"
            return
    pytest.fail(f"Tab never reached {selector}")


def test_the_keyboard_opens_a_finding_from_the_grid_or_its_own_heading(show):
    page = show()
    quote = page.locator(".finding mark")
    assert not quote.is_visible()
    tab_to(page, ".grid a")
    page.keyboard.press("Enter")
    quote.wait_for(state="visible")
    tab_to(page, ".finding > summary", "Shift+Tab")
    for state in ("hidden", "visible"):
        page.keyboard.press("Enter")
        quote.wait_for(state=state)


@pytest.mark.parametrize("make", [marked_up, large_pool])
def test_nothing_runs_off_a_phone(show, make):
    page = show(make, width=320)
    open_all(page)
    too_wide = "html, .card:not(.scroll), .scroll:has(.worded)"
    assert (
        page.eval_on_selector_all(too_wide, "all => all.filter(e => e.scrollWidth > e.clientWidth).length")
        == 0
    )


def test_findings_are_open_in_print(show):
    page = show()
    assert "only in the output" not in page.inner_text("body")
    printed = "".join(sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf())).pages)
    assert printed.count("only in the output") == 2


COLOURS = """[...document.body.querySelectorAll('*')]
    .filter(e => [...e.childNodes].some(node => node.nodeType == Node.TEXT_NODE && node.data.trim()))
    .map(e => {
        let behind = e;
        while (getComputedStyle(behind).backgroundColor == 'rgba(0, 0, 0, 0)') behind = behind.parentElement;
        return [getComputedStyle(e).color, getComputedStyle(behind).backgroundColor];
    })"""


def luminance(colour):
    channels = (int(number) / 255 for number in re.findall(r"\d+", colour))
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def test_all_text_has_the_contrast_that_wcag_aa_asks_in_light_and_dark(show):
    page = show()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        for text, behind in page.evaluate(COLOURS):
            ink, paper = luminance(text) + 0.05, luminance(behind) + 0.05
            assert (paper / ink if scheme == "light" else ink / paper) >= 4.5, (text, behind)
