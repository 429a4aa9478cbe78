"""Each feature of the model "records" is higher on a page that shows its sign than on one that doesn't."""

import json

import pytest

from tests.learning.sites import NAMES, framed
from untemplate.engine.given_pages import pages_from
from untemplate.engine.induction import propose, task_for
from untemplate.learning.fitted import Model, model, using
from untemplate.spec.table import TableSpec

ITEM = "<li><b>{name}</b><p>Made of wood number {n}{n}</p>{more}</li>"
SENTENCE = "<p>We have turned {} by hand in our valley for longer than anyone here can remember or cares to."
ESSAY = "".join(SENTENCE.format(name.lower()) for name in NAMES)


def listing(item=ITEM, more="", names=NAMES, around="<ul>{}</ul>", head=""):
    items = (item.replace("{more}", more).format(name=name, n=3 * n % 8 + 1, at=n) for n, name in enumerate(names, 1))
    return [framed(around.format("".join(items)), head=head)]


def details(body="", count=1, title="Woodshop", head=""):
    fill = [{"name": name, "n": n + 2} for n, name in enumerate(NAMES[1 : 1 + count])]
    return [framed(f"<div>Item {{n}}</div>{body}".format(**own), title.format(**own), head) for own in fill]


def linked(item):
    return f"<script type=application/ld+json>{json.dumps({'@context': 'https://schema.org', **item})}</script>"


def feature(name, pages, records, **keys):
    spec = TableSpec(records=records, **{"induce": "fivatech"} | keys)
    found = propose(spec, task_for(spec, list(pages_from(pages))))
    own = [each for each in found if records == "page" or any("Cedar chest" in str(d.values) for d in each.drafts)]
    return max(own, key=lambda each: len(each.record_pages) == len(NAMES)).score_parts.get(name, 0.0)


PLAIN = listing()
WORDY = listing(around=f"<ul>{{}}</ul><article>{ESSAY}</article>")
ONE_TEXT = listing("<li><a href=/{n}>{name}</a>")
ODD = [listing(more="<i>{n} kg</i><img src=/{n}.png>")[0].replace("<i>4 kg</i><img src=/4.png>", "")]
ROWS = "<tr><td>{name}<td>{n} kg"
SIGNS_OF_A_LIST = {
    "coverage": (PLAIN, WORDY),
    "log_coverage": (PLAIN, WORDY),
    "late": (listing(around=f"<article>{ESSAY}</article><ul>{{}}</ul>"), WORDY),
    "repetition": (PLAIN, listing(names=NAMES[:4])),
    "few_records": (listing(names=NAMES[:3]), PLAIN),
    "stated_count": (listing(around="<h1>1–8 of 312</h1><ul>{}</ul>"), listing(around="<h1>9 results</h1><ul>{}</ul>")),
    "declared_list": (listing(head=linked({"@type": "ItemList"})), PLAIN),
    "width": (listing(more="<i>{n} kg</i>"), PLAIN),
    "cells": (listing(more="<i>{n} kg</i>"), ONE_TEXT),
    "one_column": (ONE_TEXT, PLAIN),
    "fill": (PLAIN, ODD),
    "poorest_record": (PLAIN, ODD),
    "odd_record": (ODD, PLAIN),
    "left_between": tuple(listing(ROWS, around=f"<table>{{}}{end}</table>") for end in ("<tr><td>Total<td>36 kg", "")),
    "nested": (listing(more="<ul><li>a{n}<li>b{at}<li>c{n}<li>d{at}</ul>"), PLAIN),
    "headed": tuple(listing(ROWS, around=f"<table>{top}{{}}</table>") for top in ("<tr><th>Name<th>Weight", "")),
    "numbered": (listing(more="<i>{at}.</i>"), PLAIN),
    "length": (PLAIN, ONE_TEXT),
    "distinct": (PLAIN, listing("<li><b>{name}</b><p>Of {name} wood", names=NAMES[:4] * 2)),
    "priced": (listing(more="<i>£{n}</i>"), PLAIN),
    "dated": (listing(more="<i>{n} May 2024</i>"), PLAIN),
    "lopsided": ([PLAIN[0].replace("number 44", "number 44, " + "and so on " * 9)], PLAIN),
    "in_frame": (listing(around=f"<aside><ul>{{}}</ul></aside><article>{ESSAY}</article>"), WORDY),
    "in_main": (PLAIN, [PLAIN[0].replace("main>", "div>")]),
    "record_words": (listing(around="<ul class=search-results>{}</ul>"), PLAIN),
    "aside_words": (listing(around="<ul class=popular>{}</ul>"), PLAIN),
    "carousel": (listing(around=f"<ul class=swiper-wrapper>{{}}</ul><article>{ESSAY}</article>"), WORDY),
    "own_links": (listing(more="<a href=/{n}>See</a>"), listing(more="<a href=/all>See</a>")),
    "only_links": (ONE_TEXT, listing("<li><a href=/{n}><h3>{name}</h3><p>Of wood {n}</p><p>{n} kg</p></a>")),
    "titled": (listing(ITEM.replace("b>", "h3>")), PLAIN),
    "pictured": (listing(more="<img src=/{n}.png>"), PLAIN),
    "facets": (listing("<li><a href=/{n}>{name}</a> <i>({n})</i>"), ONE_TEXT),
    "labels": (listing("<li>{name}: {n} kg", names=[*NAMES, *(f"{a} {b}" for a in NAMES for b in "abc")]), PLAIN),
    "paragraphs": (listing("<p>{name} is of wood {n}", around="{}"), PLAIN),
}  # fmt: skip

FACTS = "<dl><dt>Weight:<dd>{n} kg<dt>Height:<dd>{n}0 cm</dl>"
SIGNS_OF_ONE_RECORD = {
    "title": (details("<p>{name}", 2, "{name} | Woodshop"), details("<p>{name}", 2)),
    "title_is_heading": (details("<h1>{name}</h1>", 2, "{name}"), details("<p>{name}", 2, "{name}")),
    "labelled": (details(FACTS, 2), details(count=2)),
    "scalars": (details(FACTS + PLAIN[0], 2), details(PLAIN[0], 2)),
    "scalar_count": (details(FACTS, 2), details(count=2)),
}
SIGNS_OF_ONE_RECORD |= {
    **{f"varying_{name}": (pages, pages[:1]) for name, (pages, _) in SIGNS_OF_ONE_RECORD.items()},
    "few_scalars": (details(count=2), details(FACTS, 2)),
    "several_pages": (details(count=2), details()),
    "prose": (details(ESSAY), details()),
    "own_price": (details("<h1>{name}</h1><p>£{n}"), details("<h1>{name}</h1><p>{n} kg")),
    "buy_button": (details("<input name=quantity>"), details()),
    "declared_thing": (details(head=linked({"@type": "Product", "name": "Woodshop"})), details()),
    "open_graph": (details(head="<meta property=og:type content=product>"), details()),
    "pager": (details("<a href=?p=2>2</a> <a href=?p=3>3</a>"), details()),
    "results_title": (details(title="Search results"), details()),
}


@pytest.mark.parametrize("name", SIGNS_OF_A_LIST)
def test_a_sign_of_a_list(name):
    shown, not_shown = SIGNS_OF_A_LIST[name]
    assert feature(name, shown, "list") > feature(name, not_shown, "list")


@pytest.mark.parametrize("name", SIGNS_OF_ONE_RECORD)
def test_a_sign_of_one_record(name):
    shown, not_shown = SIGNS_OF_ONE_RECORD[name]
    assert feature(name, shown, "page") > feature(name, not_shown, "page")


def test_every_weight_has_a_tested_feature():
    given_by_inducers = {"list", "page", "challenger", "same_records", "json"}
    assert model("records").weights.keys() <= {*SIGNS_OF_A_LIST, *SIGNS_OF_ONE_RECORD, *given_by_inducers}


def test_a_forms_labels_are_no_values():
    fields = "<p>Weight: {n} kg <input name=w></p><p>Height: {n}0 cm <input name=h></p>"
    assert feature("labelled", details(fields), "page") == 0


def test_a_part_that_has_a_sidebar_is_not_one():
    beside, within = (listing(around=f"<ul class={it}>{{}}</ul>{ESSAY}") for it in ("has-sidebar", "sidebar"))
    assert feature("in_frame", beside, "list") < feature("in_frame", within, "list")


def test_an_odd_row_of_a_long_table_is_no_labelled_value():
    def table(rows):
        body = "".join(f"<tr><td>{at} May<td>{{name}} {at}<td>{{n}}{at} kg" for at in range(rows))
        return details(f"<table><tr class=last><td colspan=3>Last order: {{n}} June{body}</table>", 2)

    assert feature("labelled", table(30), "page") < feature("labelled", table(10), "page")


def test_a_challenger_says_when_it_has_found_the_same_records():
    spec = TableSpec(records="list", induce=["fivatech", "dela"])
    with using({"records": Model()}):  # sure of nothing, so the challenger runs
        found = propose(spec, task_for(spec, list(pages_from(PLAIN))))
    lists = [each for each in found if len(each.record_pages) == len(NAMES)]
    assert {each.inducer: "same_records" in each.score_parts for each in lists} == {"fivatech": False, "dela": True}
