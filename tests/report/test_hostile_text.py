"""Text from a page, a value or a column's name stays text: in the report, and in the lines for the spec."""

import json
from html import escape

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.cli.driver import TEAS, tea_pages
from tests.crawling.server import Server
from tests.report import market
from tests.report.viewer import carried, opened, report, stored
from untemplate.spec.load import load_spec
from untemplate.spec.names import column_name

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
BREAKING = """x"]}, drop: [price] # '${HOME}' {{ 7*7 }} \\n *a &b !!python/none"""


def test_pages_and_values_run_nothing_and_load_nothing_even_with_no_sandbox(tmp_path, browser):
    with Server() as server:
        names = [f'"></iframe><img src={server.url}/value>', "</style></script><script>alert(1)</script>", *TEAS[2:]]
        market.run(tmp_path, "teas", tea_pages(names, extra=ACTIVE.replace("URL/", f"{server.url}/")))
        with opened(browser, report(tmp_path), "teas") as viewer:
            viewer.choose("title")
            assert [row["title"] for row in viewer.grid()] == names
            assert viewer.outlined() == names[:3]
            assert viewer.page.locator("img, main script, iframe:not([sandbox=allow-same-origin])").count() == 0
            bare = tmp_path / "bare.html"
            bare.write_text(viewer.page.locator("iframe").get_attribute("srcdoc"), "utf-8")
        with browser.new_context() as context:
            page = context.new_page()
            page.goto(bare.as_uri())
            assert page.get_by_text(names[0]).is_visible()
            assert page.locator("script, iframe, form, img, link, [href], [onerror], [tabindex]").count() == 0
    assert server.log == []


def test_hostile_headings_name_columns_and_a_hostile_value_is_an_example(tmp_path, browser):
    heads = ["<img src=x onerror=alert(1)>", "__proto__", "constructor", "null"]
    names = [BREAKING, *TEAS[1:]]
    cells = [[name, market.price(at), f"Plot {at * 7}", f"{at + 2} tins"] for at, name in enumerate(names)]
    lines = ["<tr>" + "".join(f"<td>{escape(cell)}" for cell in row) for row in cells]
    head = '<meta charset="utf-8"><table><tr>' + "".join(f"<th>{escape(each)}" for each in heads)
    spec = market.run(tmp_path, "teas", [head + "".join(lines[at : at + 5]) + "</table>" for at in (0, 4)])
    before = stored(tmp_path, "SELECT COLUMNS('^[^_]') FROM teas.records")[0]
    with opened(browser, report(tmp_path), "teas") as viewer:
        assert list(viewer.grid()[0]) == list(before)
        first = next(name for name, value in before.items() if value == BREAKING)
        viewer.choose(first)
        viewer.press("Point at the right value")
        viewer.copy.get_by_text(BREAKING).click()
        viewer.press("Use it")
        viewer.rename(first, "</pre><b>yes: no")
        assert viewer.page.locator("img, .dock b").count() == 0
        viewer.apply(spec)
    after = stored(tmp_path, "SELECT COLUMNS('^[^_]') FROM teas.records")[0]
    assert after == {name.replace(first, "pre_b_yes_no"): value for name, value in before.items()}


def test_a_hostile_reason_is_text_in_the_overview(tmp_path, browser):
    market.run(
        tmp_path, "teas", tea_pages(), 'fields: {title: {examples: [Assam]}, cost: {examples: ["`<img src=x>`"]}}'
    )
    assert "<img src=x>" in json.dumps(carried(report(tmp_path))["teas"]["findings"])
    with opened(browser, report(tmp_path)) as viewer:
        assert viewer.page.locator("img").count() == 0
        viewer.go("teas")
        assert "<img src=x>" in viewer.text(".findings")
        assert viewer.page.locator("img").count() == 0


@pytest.fixture(scope="module")
def script(tmp_path_factory, browser):
    home = tmp_path_factory.mktemp("home")
    market.run(home, "teas", tea_pages())
    with opened(browser, report(home)) as viewer:
        yield home, viewer.page.evaluate


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.text(st.sampled_from("ab1 _:#-'\"\\{}[],&*!|>%@`$\n\t\x85\u2028\u202e\ufeffßİ価²😀"), max_size=12))
@example("${HOME}")
@example("null")
@example("1e3")
@example("no")
def test_any_text_reads_back_from_the_lines_as_itself(script, text):
    home, evaluate = script
    name = evaluate("text => columnName(text)", text)
    assert not name or column_name(name) == name
    lines = evaluate(
        "([name, text]) => yamlLines({fields: new Map([[name, {examples: [text]}]])})", [name or "a", text]
    )
    assert yaml.safe_load(lines) == {"fields": {name or "a": {"examples": [text]}}}
    if text.strip():
        (home / "lines.yaml").write_text(f"name: teas\nfetch: {{files: teas}}\n{lines}", "utf-8")
        assert load_spec(home / "lines.yaml").fields[name or "a"].examples == (text,)
