import random

import msgspec
import pytest

from untemplate.learning.selector_columns import drafts_for
from untemplate.model.errors import RunError
from untemplate.model.induction import Induction, Region
from untemplate.model.page import Page
from untemplate.model.selector_template import SelectorTemplate
from untemplate.model.wrapper import Column, Layout, Table
from untemplate.registry import configure
from untemplate.spec.table import TableSpec
from untemplate.templates.rows import bind
from untemplate.templates.selector.records import records


def page(body):
    return Page("https://shop.example/list/", f"<!doctype html><meta charset=utf-8><body>{body}".encode())


def task_of(pages, fields, earlier=(), **keys):
    written = {name: {"css": how} if isinstance(how, str) else how for name, how in fields.items()}
    spec = TableSpec.model_validate({"fields": written, **keys})
    regions = [Region(frozenset({each.root})) for each in pages]
    return Induction(pages, regions, earlier, spec.wanted(), spec.records_mode, spec.record_selector)


def induce(*bodies, fields, **keys):
    (candidate,) = configure("induce", "selectors").call("induce", task=task_of([*map(page, bodies)], fields, **keys))
    return candidate


def rows(drafts):
    return list(zip(*(draft.values for draft in drafts), strict=True))


def read_later(candidate, body):
    template = msgspec.json.decode(msgspec.json.encode(candidate.template), type=SelectorTemplate)
    layout = Layout("selectors", (template,), {draft.name: draft.source for draft in candidate.drafts})
    table = Table("records", tuple(Column(d.name, d.name, many=d.many) for d in candidate.drafts), (layout,))
    return bind(table, layout, [records(template, page(body))])


def card(title, price=None, tags=()):
    price = f'<span class="price">{price}</span>' if price else ""
    title = f'<h2><a href="../{title}">{title}</a></h2>' if title else ""
    return f'<div class="card">{title}{price}{"".join(f"<i>{tag}</i> " for tag in tags)}</div>'


SHOP = f'<h1>Mugs</h1><div id="list">{card("A", "$1", "xy")}{card("B")}{card("C", "$3", "z")}</div>'


@pytest.mark.parametrize("keys", [{}, {"records": {"css": ".card"}}, {"records": {"xpath": "//div[h2]"}}])
def test_a_missing_value_shifts_nothing_with_or_without_a_record_selector(keys):
    fields = {"title": "h2", "price": ".price::text", "link": "a::attr(href)", "tags": "i", "category": "h1"}
    assert rows(induce(SHOP, fields=fields, **keys).drafts) == [
        ("A", "$1", "https://shop.example/A", ["x", "y"], "Mugs"),
        ("B", None, "https://shop.example/B", None, "Mugs"),
        ("C", "$3", "https://shop.example/C", ["z"], "Mugs"),
    ]


def test_found_records_come_back_whatever_is_missing_and_however_they_are_wrapped():
    draw = random.Random(1)
    candidate = induce(SHOP, fields={"title": "h2", "price": ".price"})
    for _ in range(20):
        true = [
            draw.choice([{"title": f"T{n}", "price": f"${n}"}, {"title": f"T{n}"}, {"price": "$0"}]) for n in range(6)
        ]
        cards = [card(row.get("title"), row.get("price")) for row in true]
        body = "".join(draw.choice(["{}", "<section>{}</section>"]).format(each) for each in cards)
        assert read_later(candidate, f"<div>{body}</div>") == true


def test_records_at_two_depths_are_all_found():
    item = "<div><b>{0}</b><u>{0}{0}</u></div>".format
    body = f"<aside><div>{item(1)}</div></aside><main>{item(2)}{item(3)}</main>"
    assert rows(induce(body, fields={"a": "b", "b": "u"}).drafts) == [("1", "11"), ("2", "22"), ("3", "33")]


def test_records_that_span_siblings_come_from_a_learned_template():
    entries = [(f"Story number {n}", None if n == 2 else f"{n * 7} points") for n in range(6)]
    body = "<table>{}</table>".format(
        "".join(
            f'<tr class="head"><td><a class="title" href="/{n}">{title}</a></td></tr>'
            f'<tr class="sub"><td><u>by user{n}</u> {f"<span class=score>{score}</span>" if score else ""}</td></tr>'
            for n, (title, score) in enumerate(entries)
        )
    )
    pages, fields = [page(body)], {"title": ".title", "score": ".score"}
    earlier = configure("induce", "fivatech").call("induce", task=task_of(pages, fields))
    (candidate,) = configure("induce", "selectors").call("induce", task=task_of(pages, fields, earlier))
    assert rows(candidate.drafts) == entries
    assert "give `records" in induce(body, fields=fields).warnings[0]


def test_a_page_with_lists_of_its_own_is_one_record():
    body = "<h1>Soup</h1><ul><li>leek<li>salt</ul><ol><li>chop<li>boil</ol>"
    fields = {"title": "h1", "ingredients": "ul li", "steps": "ol li"}
    assert rows(induce(body, fields=fields).drafts) == [("Soup", ["leek", "salt"], ["chop", "boil"])]


def test_one_selector_gives_a_row_a_match_unless_the_spec_says_otherwise():
    assert rows(induce(SHOP, fields={"title": "h2"}).drafts) == [("A",), ("B",), ("C",)]
    assert rows(induce(SHOP, fields={"title": "h2"}, records="page").drafts) == [(["A", "B", "C"],)]


@pytest.mark.parametrize(
    ("holders", "cell"),
    [
        ({"css": "body > table > tbody > tr"}, {"css": "td:nth-child(2)"}),
        ({"css": "table > tr"}, {"css": "body > table > tbody > tr > td:nth-child(2)"}),
        ({"xpath": "/html/body/table/tbody/tr"}, {"xpath": "td[2]/text()"}),
        ({"xpath": "//table/tr"}, {"xpath": "//td[2]"}),
        ({"css": "tr"}, {"xpath": "normalize-space(td[2])"}),
    ],
)
def test_selectors_work_with_and_without_the_implied_tbody(holders, cell):
    body = "<table><tr><th>Name<th>Age<tr><td>Ann<td>31<tr><td>Bo<td>4</table>"
    assert rows(induce(body, fields={"age": cell}, records=holders).drafts) == [("31",), ("4",)]


@pytest.mark.parametrize(
    ("how", "value"),
    [
        ("p", "Only $19.99 today"),
        ("p ::text", "Only $19.99 today"),
        ("p::text", "Only $ .99 today"),
        ("span", "one two"),
        ("img", "https://shop.example/list/real.png"),
        ("meta[name=sku]", "X1"),
        ("option[selected]", "Red"),
        ("script::text", "var a = 1;"),
        ("a::attr(href)", "https://shop.example/same"),
        ("a::attr(data-id)", "7"),
        ({"xpath": "count(//a)"}, "2"),
        ({"xpath": "//a[re:test(., '^b')][has-class('k')]"}, "buy"),
    ],
)
def test_what_a_match_gives(how, value):
    body = """<template><p></p></template><p>Only $<b>19</b>.99 today</p><div><span>one<br>two</span></div>
        <img src="data:," data-src="real.png"><meta name="sku" content="X1"><script>var a = 1;</script>
        <select><option>Blue<option selected>Red</select><a href="/same" data-id="7">see</a>
        <font><div><a class="k" href="/same">buy</a></div></font>"""
    assert rows(induce(body, fields={"value": how}).drafts) == [(value,)]


def test_a_selector_that_matches_nothing_is_a_warning_and_a_null_column():
    candidate = induce(SHOP, fields={"title": "h2", "sku": ".sku"}, records={"css": ".card"})
    assert rows(candidate.drafts) == [("A", None), ("B", None), ("C", None)]
    (warning,) = candidate.warnings
    assert "fields.sku" in warning and "'.sku'" in warning


def test_two_fields_of_which_one_matches_nothing_still_give_a_row_a_match():
    assert rows(induce(SHOP, fields={"title": "h2", "sku": ".sku"}).drafts) == [("A", None), ("B", None), ("C", None)]


def test_a_record_selector_that_matches_nothing_fails_by_name():
    with pytest.raises(RunError, match=r"records: the selector '\.item'"):
        induce(SHOP, fields={"title": "h2"}, records={"css": ".item"})


def test_selector_fields_join_the_records_of_any_candidate():
    pages = [page(SHOP)]
    task = task_of(pages, {"title": {"examples": ["A"]}}, records={"css": ".card"})
    (candidate,) = configure("induce", "selectors").call("induce", task=task)
    assert [nodes[0].text[0] for nodes in candidate.record_nodes] == ["A", "B", "C"]
    fields = task_of(pages, {"price": ".price", "category": "h1"}).fields
    assert rows(drafts_for(fields, candidate, pages)) == [("$1", "Mugs"), (None, "Mugs"), ("$3", "Mugs")]


def test_the_rich_block_is_what_the_selector_picks():
    shop = page(SHOP)
    (region,) = configure("rich_block", "selector", {"css": "#list", "without": "i"}).call("rich_block", pages=[shop])
    held = [node.text for node in shop.root.walk() if node.tag == "#text" and region.holds(node)]
    assert held == ["A", "$1", "B", "C", "$3"]
    with pytest.raises(RunError, match="'main'"):
        configure("rich_block", "selector", "main").call("rich_block", pages=[shop])
