import json
import shutil
from contextlib import contextmanager

import pytest

from tests.cli.driver import TEAS, call, save, tea_pages, tea_site
from tests.crawling.server import Server
from untemplate.report.snapshot import POLICY

FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
FLAGS += ["--disable-component-update", "--disable-sync"]
ACTIVE = """
<script>document.title = "ran"; fetch("URL/script")</script><script src="URL/source"></script>
<link rel="stylesheet" href="URL/link"><link rel="prefetch" href="URL/prefetch"><base href="URL/">
<meta http-equiv="refresh" content="0;URL/refresh">
<style>@import "URL/import"; body{background:URL(URL/css)} nav{background:\\75rl(URL/escape)} body{display:none}
main{background:image-set("URL/set" 1x)}</style><svg><style>&lt;/style>&lt;img src="URL/out"></style></svg>
<img src="URL/image" srcset="URL/srcset 2x" onerror="console.log('ran')"><iframe src="URL/frame"></iframe>
<video poster="URL/poster"></video><table background="URL/table"><tr><td style="background:url(URL/cell)">Sale</table>
<form action="URL/form"><button class='"><img src=URL/class>'>Go</button></form><a href="javascript:alert(1)">Offer</a>
"""


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs untemplate[browser]")
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=FLAGS)


@contextmanager
def opened(browser, file):
    """Fails if the page asks for anything but its own file, or if the browser has to refuse something."""
    events = []
    with browser.new_context() as context:
        context.route("**/*", lambda route: route.continue_() if route.request.url == file.as_uri() else route.abort())
        page = context.new_page()
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.goto(file.as_uri())
        yield page
    assert events == [file.as_uri()]


def report(home, *sites):
    call("report", *sites, "--home", home, "-o", home / "report.html")
    return home / "report.html"


def outlined(frame, column):
    return frame.locator(f"[title~='{column}'], [title~='{column},']")


def test_it_shows_health_runs_columns_troubles_and_repairs(tmp_path, browser):
    spec = tea_site(tmp_path, "publish: {max_rejected: 0.5}")
    call("run", spec, "--home", tmp_path)
    save(tmp_path / "pages", [*tea_pages(redesigned=True), ""])
    call("run", spec, "--home", tmp_path)
    call("run", save(tmp_path / "blank", [""]), "--home", tmp_path, code=1)
    with opened(browser, report(tmp_path)) as page:
        assert page.locator(".overview a").all_inner_texts() == ["blank", "teas"]
        assert page.locator(".overview .badge").all_inner_texts() == ["failing", "attention"]
        site = page.locator("#site-teas")
        assert site.locator(".bars").first.locator(".run em").all_inner_texts() == ["", "repaired"]
        assert "the file is empty" in site.locator(".troubles").inner_text()
        price = site.locator(".columns tr", has=page.get_by_text("price", exact=True))
        assert "'price'" in price.inner_text()
        colour = price.locator(".swatch").evaluate("swatch => getComputedStyle(swatch).color")
        for caption, holder in {"Sample page": "td", "Before": "li", "After": "td"}.items():
            values = outlined(site.frame_locator(f"[title='{caption}']").locator(holder), "price")
            assert values.all_inner_texts() == ["£4.25", "£5.32", "£6.39"]
            assert colour in values.first.evaluate("value => getComputedStyle(value).boxShadow")
        page.set_viewport_size({"width": 400, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 400


def test_scraped_pages_and_values_run_nothing_and_load_nothing_even_with_no_sandbox(tmp_path, browser):
    with Server() as server:
        names = [f'"></iframe><img src={server.url}/value>', "</style><script>alert(1)</script>", *TEAS[2:]]
        pages = tea_pages(names, extra=ACTIVE.replace("URL/", f"{server.url}/"))
        call("run", tea_site(tmp_path, pages=pages), "--home", tmp_path)
        file, bare = report(tmp_path), tmp_path / "bare.html"
        with opened(browser, file) as page:
            assert page.locator("script, img, iframe:not([sandbox=''])").count() == 0
            assert outlined(page.frame_locator("iframe"), "title").all_inner_texts() == names[:3]
            bare.write_text(
                page.locator("iframe").get_attribute("srcdoc").replace(POLICY, "default-src * data: 'unsafe-inline'")
            )
        with opened(browser, bare) as page:
            assert outlined(page, "title").first.is_visible()
            assert page.locator("script, iframe, form, [href], [onerror]").count() == 0
    assert server.log == []


def test_values_that_were_read_from_json_are_outlined_where_the_page_shows_them(tmp_path, browser):
    pages = []
    for first, page in zip(range(0, 9, 3), tea_pages(), strict=True):
        teas = [{"name": TEAS[at], "price": f"£{4 + at}.{25 + 7 * at}", "weight": 50 + 25 * at} for at in range(9)]
        pages.append(f'{page}<script type="application/json">{json.dumps({"teas": teas[first : first + 3]})}</script>')
    call("run", tea_site(tmp_path, "induce: json", pages), "--home", tmp_path)
    with opened(browser, report(tmp_path, "teas")) as page:
        assert outlined(page.frame_locator("iframe"), "title").all_inner_texts() == list(TEAS[:3])


def test_values_in_a_text_are_outlined_in_their_own_lines(tmp_path, browser):
    lines = [f"{name:<12}{at % 2 + 1:>6}{at + 1:>8}" for at, name in enumerate(TEAS)]
    pages = ["\n".join(["<pre>Tea           Tins   Shelf", *lines[at : at + 5], "</pre>"]) for at in (0, 4)]
    call("run", tea_site(tmp_path, "induce: plain_text", pages), "--home", tmp_path)
    with opened(browser, report(tmp_path)) as page:
        marks = page.frame_locator("iframe").locator("[title]")
        shown = marks.evaluate_all("marks => marks.map(mark => mark.title + ' ' + mark.innerText)")
        assert shown[:6] == ["tea Assam", "tins 1", "shelf 1", "tea Sencha", "tins 2", "shelf 2"]


def test_a_damaged_site_is_reported_beside_the_others(tmp_path):
    for name in ("sound", "damaged"):
        call("run", save(tmp_path / name), "--home", tmp_path)
    (tmp_path / "wrapper_store/damaged/0001/wrapper.json").write_text("{")
    text = report(tmp_path).read_text()
    assert "wrapper.json is damaged" in text
    assert "sound.records" in text
