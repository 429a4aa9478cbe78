"""A home with a site in each state: what the report says first, and that anyone can read it."""

import re
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from tests.cli.driver import TEAS, call, tea_pages
from tests.report import market
from tests.report.viewer import DESK, PHONE, carried, opened, report, stored
from untemplate.report import runs

RUNS = 26  # enough for a pack
BLOCK = "<title>Just a moment...</title><h1>Checking your browser</h1><p>Enable JavaScript and cookies to continue</p>"
PLACES = ["", "blocked", "blocked/_runs", "damaged", "review/_changes", "lossy/records/weight", "lossy/_changes"]
PLACES += ["flawed/records/price", "idle", "steady/_runs"]
FAINT = """() => {
  const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const linear = (part) => (part <= 10.3 ? part / 3294.6 : ((part / 255 + 0.055) / 1.055) ** 2.4);
  const luminance = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const behind = (element) => {
    const colour = channels(getComputedStyle(element).backgroundColor);
    return colour[3] === 0 ? behind(element.parentElement) : colour;
  };
  const hasText = (element) => [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  const shown = [...document.querySelectorAll("body *")].filter((each) => hasText(each) && each.checkVisibility());
  const faint = shown.filter((element) => {
    const pair = [channels(getComputedStyle(element).color), behind(element)].map(luminance);
    return Math.max(...pair) / Math.min(...pair) < 4.5;
  });
  return shown.length ? faint.map((element) => element.outerHTML) : ["no text at all"];
}"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("my home")
    unweighed = [page.replace("<th>Weight</th>", "") for page in tea_pages(redesigned=True)]
    for grams in range(50, 275, 25):
        unweighed = [page.replace(f"<td>{grams} g</td>", "") for page in unweighed]
    days = {
        "blocked": ("", [BLOCK] * 3, 1),
        "review": ("repair: review", tea_pages(redesigned=True), 1),
        "lossy": ("", unweighed, 0),
    }
    for name, (keys, pages, code) in days.items():
        market.run(home, name, tea_pages(), keys)
        market.run(home, name, pages, keys, code)
    for pages in (market.pages(), market.flawed_pages()):
        market.run(home, "flawed", pages, market.FIELDS)
    for day in range(RUNS):
        market.run(home, "steady", [""] * 3 if day == 2 else tea_pages(), code=day == 2)
    market.run(home, "damaged", tea_pages())
    shutil.copytree(home / "wrapper_store/damaged", home / "wrapper_store/idle")
    (home / "wrapper_store/damaged/0001/wrapper.json").write_text("{")
    report(home)
    return home


@pytest.fixture
def viewer(home, browser):
    with opened(browser, home / "report.html") as viewer:
        yield viewer


def test_the_overview_puts_trouble_first_and_its_cause_first(viewer):
    assert viewer.text(".sites h2") == "blocked damaged review flawed lossy idle steady"
    assert viewer.text(".heading .badge") == "3 failing 2 to look at 1 not run 1 healthy"
    said = {name: viewer.text(f"[data-site={name}] .why") for name in viewer.text(".sites h2").split()}
    assert said["blocked"].startswith("3 of 3 pages were blocked by the site")
    assert "Queries still get the last good table: 9 rows" in said["blocked"]
    assert "wrapper.json is damaged" in said["damaged"]
    assert said["review"].startswith("The site changed its design, and a repair waits for your approval.")
    assert re.match(r"The repair of \S+ lost weight.* null in the site's new design", said["lossy"])
    assert "has not run in this home yet" in said["idle"]


def test_failing_sites_still_show_their_stored_rows(viewer):
    for site in ("blocked", "damaged"):
        viewer.go(site)
        assert [row["title"] for row in viewer.grid()] == list(TEAS)
    viewer.go("blocked")
    assert "blocked" in viewer.run(viewer.command("See why")).output


def test_a_repair_names_its_run_and_shows_a_column_before_and_after(home, viewer):
    viewer.go("lossy/_changes")
    assert stored(home, "FROM lossy._runs WHERE wrapper_change = 'repaired'")[0]["run_id"] in viewer.text(".made")
    assert viewer.text(".changes > li:first-child").startswith("weight lost")
    viewer.press("price")
    for side, holder in enumerate(("li", "td")):
        values = viewer.page.locator("iframe").nth(side).content_frame.locator(f"{holder} [data-chosen]")
        assert values.all_inner_texts() == ["£4.25", "£5.32", "£6.39"]
    assert viewer.page.locator(".changes > li", has_text="£4.25").locator(".badge").all_inner_texts() == [
        "moved",
        "sure",
    ]


def test_the_commands_for_a_waiting_repair_work_as_they_stand(tmp_path, browser):
    home = tmp_path / "Bob's home"
    market.run(home, "review", tea_pages(), "repair: review")
    market.run(home, "review", tea_pages(TEAS[::-1], redesigned=True), "repair: review", code=1)
    with opened(browser, report(home), "review/_changes") as viewer:
        assert "waits for your approval" in viewer.text(".revision")
        viewer.run(viewer.command("Accept it"))
        viewer.run(viewer.command("Then read the pages"))
    site = carried(report(home))["review"]
    assert site["state"] == "healthy", site["findings"]
    assert stored(home, "FROM review.records")[0]["title"] == TEAS[-1]


def test_a_long_history_is_listed_whole_by_keyboard(home, viewer):
    viewer.go("steady")
    viewer.tab_to("Runs")
    viewer.keys("Enter")
    viewer.tab_to("Show earlier runs")
    viewer.keys("Enter")
    ids = [row["run_id"] for row in stored(home, "FROM steady._runs ORDER BY started_at DESC")]
    assert viewer.text(".runs code").split() == ids
    assert viewer.text(".span").startswith(f"{RUNS} runs, of which 1 failed")
    viewer.tab_to("Only those with trouble", "Shift+Tab")
    viewer.keys("Enter")
    assert viewer.text(".runs code").split() == [ids[-3], ids[-1]]


def test_runs_past_the_limit_are_counted_and_a_site_that_stopped_running_says_so(home, tmp_path, monkeypatch):
    def daily(*arguments):
        found = real(*arguments)
        first = datetime.now(UTC) - timedelta(days=len(found) + 8, hours=1)
        return [replace(run, started_at=first + timedelta(days=day)) for day, run in enumerate(found)]

    real = runs.results
    monkeypatch.setattr(runs, "RUNS_SHOWN", 12)
    monkeypatch.setattr(runs, "results", daily)
    call("report", "steady", "--home", home, "-o", tmp_path / "report.html")
    site = carried(tmp_path / "report.html")["steady"]
    assert (len(site["runs"]), site["run_count"], site["state"]) == (12, RUNS, "attention")
    assert site["findings"][0]["text"].startswith("It has not run for 9 days")


@pytest.mark.parametrize(("screen", "scheme"), [(DESK, "light"), (PHONE, "dark")], ids=["desk", "phone"])
def test_every_view_fits_the_screen_and_has_aa_contrast(home, browser, screen, scheme):
    with opened(browser, home / "report.html", "flawed", screen, color_scheme=scheme) as viewer:
        viewer.rename("title", "tea")
        for place in PLACES:
            viewer.go(place)
            assert viewer.page.evaluate("document.documentElement.scrollWidth") <= screen["viewport"]["width"], place
            assert [each for frame in viewer.page.frames for each in frame.evaluate(FAINT)] == [], place


@pytest.mark.parametrize("place", ["flawed/records/price", "review/_changes"])
def test_the_keyboard_reaches_every_control_and_each_copy_is_one_stop(viewer, place):
    viewer.go(place)
    controls = viewer.page.locator("a, button, summary, [tabindex='0']").filter(visible=True)
    viewer.page.locator(".brand").focus()
    for control in controls.all():
        assert control.evaluate("each => each === document.activeElement"), viewer.focused()
        viewer.keys("Tab")
    assert viewer.page.locator(".window[tabindex='0']").count() == len(viewer.page.frames) - 1 > 0
