import pytest

import untemplate
from tests.page.tables import ADDRESS, TEAS, cards, columns, page, table
from untemplate.model.errors import PageError
from untemplate.model.page import Page
from untemplate.model.tree import MAX_DEPTH, Document

MORE = "and is picked by hand in the first weeks of spring"


def shown(html):
    return Document(html).root.children[-1].text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ('<p><span style="display: none">0042</span>42', "42"),
        ('<p><span style="font-size:0">7</span>4<span style="position:absolute;left:-9999px">7</span>2', "42"),
        ('<p><span style="font-size:0"><b style="font-size:1em">4</b></span><i style="font-size:0.8em">2</i>', "42"),
        ('<p><span style="color:red;VISIBILITY:hidden">00</span>42', "42"),
        ("<p><span hidden>0042</span>42", "42"),
        ('<p>42<span class="visually-hidden"> tins</span>', "42"),
        ('<style>.k, .j { display: none }</style><p><span class="k">0042</span>42', "42"),
        ('<style>@media print { .k { display: none } }</style><p><span class="k">4</span>2', "42"),
        ('<p><span class="hidden md:inline">Monday</span><span class="md:hidden">Mon</span>', "Monday"),
        ('<p><span class="sr-only">$4.50</span><span aria-hidden="true">$4.50</span>', "$4.50"),
        (f"<p>It is green <span hidden>{MORE}</span>", f"It is green {MORE}"),
        ('<div><p>Green</p><div role="tabpanel" hidden>Sweet</div></div>', "Green Sweet"),
        ("<p>Kräu&shy;ter<wbr>tee&#8203;", "Kräutertee"),
        ("<p><ruby>緑<rp>(</rp><rt>りょく</rt><rp>)</rp></ruby><ruby>茶<rt>ちゃ</rt></ruby>です", "緑茶です"),
        ('<p>1,200<sup><a href="#note-3">3</a></sup>', "1,200"),
        ('<p>1,200<a href="#note-3"><sup>3</sup></a>', "1,200"),
        ("<p>1,200<sup>[a]</sup><sup>†</sup>", "1,200"),
        ("<p>120<sup>1</sup></p><p><sup>1</sup> Estimated", "120 1 Estimated"),
        ("<p>54 m<sup>2</sup></p><p><sup>2</sup> Estimated", "54 m2 2 Estimated"),
        ("<p>3<sup>rd</sup> flush, items[1]", "3rd flush, items[1]"),
    ],
)
def test_only_what_a_reader_takes_for_the_text_is_in_it(html, text):
    assert shown(html) == text


def test_a_hidden_sort_key_stays_out_of_its_number():
    found = columns(page(table(f'<span style="display:none">{n:06}</span>{n}' for n in (7, 120, 35, 4, 61))))
    assert found["detail"] == [7, 120, 35, 4, 61]


@pytest.mark.parametrize("field", [{"css": ".sku"}, {"examples": ["T-10"]}])
def test_selectors_and_examples_reach_hidden_elements(field):
    html = cards(f'<p>In stock<span class="sku" hidden>T-1{n}</span></p>' for n in range(4))
    found = columns(html, fields={"tea": {"css": "h2"}, "sku": field})
    assert found["sku"] == ["T-10", "T-11", "T-12", "T-13"]


def test_a_shadow_root_is_shown_with_its_slots_filled():
    shadow = '<template shadowrootmode="open"><style>b{}</style><b><slot name="n">?</slot></b> <slot></slot></template>'
    assert shown(f'<x-tea>{shadow}green <i slot="n">Sencha</i><i slot="none">unplaced</i></x-tea>') == "Sencha green"
    assert shown("<p>Tea<template><b>inert</b></template>") == "Tea"


def test_streamed_segments_take_the_place_of_their_fallbacks():
    gap = '<main><!--$?--><template id="B:0"></template><p>Loading</p><!--/$--></main><footer>End</footer>'
    first = '<div hidden id="S:0"><table><tr><td>Assam</td></tr><template id="P:1"></template></table></div>'
    second = '<table hidden><tbody id="S:1"><tr><td>Mint</td></tr></tbody></table>'
    assert shown(gap + first + second) == "Assam Mint End"
    assert shown(gap) == "Loading End"


def test_a_table_that_waits_in_a_comment_is_read_and_one_that_was_replaced_is_not():
    waiting = f'<div><div class="placeholder"></div><!-- {table("12345")} --></div>'
    assert columns(page(waiting))["detail"] == [1, 2, 3, 4, 5]
    assert columns(page(f"<div><!-- {table('12345')} --></div>{table('67898')}"))["detail"] == [6, 7, 8, 9, 8]


@pytest.mark.parametrize("tag", ["div", "span", "b", "ul><li"])
def test_a_page_just_within_the_depth_limit_is_learned(tag):
    opened = f"<{tag}>" * ((MAX_DEPTH - 10) // (1 + tag.count("<")))
    assert TEAS[:5] in columns(page(opened + table("12345"))).values()


FEED = """<?xml version="1.0"?>{doctype}<rss xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>Teas</title>
{items}</channel></rss>"""
ITEM = """<item><title><![CDATA[{tea} & milk]]></title><link>https://shop.example/{tea}</link>
<dc:creator>Grower {tea}{extra}</dc:creator><pubDate>0{day} Mar 2024 09:00:00 +0100</pubDate>
<description>&lt;p&gt;All about &lt;b&gt;{tea}&lt;/b&gt;&lt;/p&gt;</description></item>"""


def feed(doctype="", extra=""):
    return FEED.format(
        doctype=doctype, items="".join(ITEM.format(tea=tea, day=day, extra=extra) for day, tea in enumerate(TEAS, 1))
    )


def test_a_feed_is_a_table():
    found = {name: values[0] for name, values in columns(feed()).items()}
    assert {
        "title": "Assam & milk",
        "author": "Grower Assam",
        "description": "All about Assam",
    }.items() <= found.items()
    assert "https://shop.example/Assam" in found.values()
    assert "2024-03-01 08:00:00+00:00" in map(str, found.values())


def test_an_atom_entrys_link_is_its_address():
    entries = "".join(f'<entry><title>{tea}</title><link href="{tea}.html"/></entry>' for tea in TEAS)
    found = columns(f'<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/all/">{entries}</feed>')
    assert [f"https://shop.example/all/{tea}.html" for tea in TEAS] in found.values()


def test_selectors_use_the_names_of_the_xml():
    fields = {"grower": {"css": "dc_creator"}, "link": {"xpath": "link/text()"}}
    found = columns(feed(), records={"css": "item"}, fields=fields)
    assert (found["grower"][1], found["link"][1]) == ("Grower Sencha", "https://shop.example/Sencha")


def test_no_entity_is_expanded_or_fetched(tmp_path):
    (file := tmp_path / "note.txt").write_text("private")
    doctype = f'<!DOCTYPE rss [<!ENTITY a "expanded"><!ENTITY b SYSTEM "{file.as_uri()}">]>'
    found = columns(feed(doctype, " &a; &b; &eacute;"), records={"css": "item"}, fields={"by": {"css": "dc_creator"}})
    assert found["by"][0] == "Grower Assam &a; &b; é"


def test_xml_that_is_cut_short_is_refused():
    with pytest.raises(PageError, match="cut short"):
        _ = Page(ADDRESS, feed()[:-40].encode()).root
    assert untemplate.learn([(ADDRESS, feed())]).extract(feed()[:-40]).outcome == "error"


def test_elements_that_have_only_attributes_are_records():
    teas = "".join(f'<tea name="{tea}" tins="{n * 7 % 11}"/>' for n, tea in enumerate(TEAS))
    records = untemplate.learn([xml := f'<?xml version="1.0"?><stock>{teas}</stock>']).extract(xml).records
    assert (len(records), records[1]["tins"]) == (len(TEAS), 7)
