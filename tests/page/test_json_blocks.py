import html
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from untemplate.model.errors import PageError
from untemplate.model.json_template import JsonField, JsonTemplate
from untemplate.model.page import Page
from untemplate.page.json.blocks import block, main_item, unreadable
from untemplate.page.json.blocks import blocks as json_blocks
from untemplate.page.json.blocks import objects as json_objects
from untemplate.page.json.literals import Unreadable, literal
from untemplate.templates.json.records import records as json_records

QUICK = settings(derandomize=True, max_examples=150, deadline=None, database=None)
MUG = '{"@type": "Product", "name": "Blue mug"}'


def page_of(markup, **meta):
    return Page("https://shop.example/mugs/blue-mug", markup.encode(), "text/html; charset=utf-8", meta=meta)


def linked(*texts, title="Blue mug"):
    return page_of(
        f"<title>{title}</title>" + "".join(f"<script type='application/ld+json'>{t}</script>" for t in texts)
    )


def read(page, *path, **how):
    found = json_records(JsonTemplate({"it": JsonField(path, **how)}), page)
    return found[0].values["it"] if found else None


def pushes(stream, *cuts):
    chunks = [stream[start:end] for start, end in zip((0, *cuts), (*cuts, None), strict=True)]
    return page_of("".join(f"<script>self.__next_f.push({json.dumps([1, chunk])})</script>" for chunk in chunks))


@pytest.mark.parametrize(
    "text",
    [
        MUG.replace(" mug", "\nmug"),
        MUG + ";",
        MUG[:-1] + ",}",
        f"//<![CDATA[\n{MUG}\n//]]>",
        f"/* <![CDATA[ */ {MUG} /* ]]> */",
        f"<![CDATA[{MUG}]]>",
        f"<!-- {MUG} -->",
        html.escape(MUG),
        MUG.replace(" mug", "&amp;nbsp;mug"),
        MUG.replace("Blue", "<b>Blue<\\/b>"),
        f'{{"@graph": [{{"@type": "WebSite"}}, {MUG}]}}',
        f'{{"@type": "WebSite"}}\n{MUG}',
        f'{{"@type": "WebPage", "mainEntity": {MUG}}}',
        f"[{MUG}]",
        MUG.replace('"Product"', '["Thing", "https://schema.org/ProductGroup"]'),
    ],
)
def test_json_ld_is_read_as_sites_write_it(text):
    assert read(linked(text), "item", "Product", "name") == "Blue mug"


def test_a_hopeless_block_leaves_its_neighbour_readable():
    page = linked('{"@type": "Product", "name": "A "big" mug', MUG)
    assert read(page, "item", "Product", "name") == "Blue mug"
    assert unreadable(page) == ["ld+json"]


def test_a_script_in_a_comment_is_no_block():
    assert json_blocks(page_of(f'<!-- <script type="application/ld+json">{MUG}</script> -->')) == {}


@pytest.mark.parametrize("author", ["Ada", {"name": "Ada"}, [{"@type": "Person", "name": "Ada"}], {"@id": "#ada"}])
@pytest.mark.parametrize("path", [("author",), ("author", "name"), ("author", "[]", "name")])
def test_a_path_survives_the_forms_of_a_value(author, path):
    graph = [{"@type": "BlogPosting", "author": author}, {"@type": "Person", "@id": "#ada", "name": "Ada"}]
    for items in (graph, graph[::-1]):
        assert read(linked(json.dumps({"@graph": items})), "item", "Article", *path) in ("Ada", ["Ada"])


def test_sections_give_their_steps_in_order():
    steps = [{"@type": "HowToStep", "name": "Mix…", "text": "Mix it."}, {"@type": "HowToStep", "text": "Wait."}]
    section = {"@type": "HowToSection", "name": "Dough", "itemListElement": steps}
    page = linked(json.dumps({"@type": "Recipe", "recipeInstructions": [section, "Bake."]}))
    assert read(page, "item", "Recipe", "recipeInstructions") == ["Mix it.", "Wait.", "Bake."]
    assert read(page, "item", "Recipe", "recipeInstructions", headed=True) == [["Dough", "Mix it."], ["Wait."], "Bake."]


def test_the_main_item_is_the_one_that_the_title_names():
    other = MUG.replace("Blue mug", "Red teapot")
    assert main_item(linked(other, MUG))["name"] == "Blue mug"
    assert main_item(linked(other, MUG, title="All our things")) is None
    assert main_item(linked(MUG, '{"@type": "CollectionPage"}')) is None
    assert main_item(linked('{"@type": "Organization", "name": "Blue mug"}')) is None


def test_a_script_is_read_and_never_run():
    page = page_of(
        """<script>var seen = 1; window.state = { // a comment
        name: 'It\\'s \\u00e9\\x21', /* another */ gone: undefined, word: "undefined", on: !0, price: 19.90,
        list: [1, , 2,], call: fetch("/x", {a: 1}), sum: 1 + 2, f: function () { return {name: "no"} }, t: `${x}`,
        }; start();</script>"""
    )
    assert block(page, "variable:state") == {
        "name": "It's é!",
        "gone": None,
        "word": "undefined",
        "on": True,
        "price": "19.90",
        "list": [1, None, 2],
        **dict.fromkeys(["call", "sum", "f", "t"]),
    }


@pytest.mark.parametrize(
    ("markup", "path"),
    [
        ('<script id="__NEXT_DATA__" type="application/json">{"p": "é"}</script>', ("script:__NEXT_DATA__", "p")),
        ('<script id="product-981" type="application/json">{"p": "é"}</script>', ("script:product-*", "p")),
        ('<script>window["app"] = JSON.parse("{\\"p\\": \\"\\\\u00e9\\"}")</script>', ("variable:app", "p")),
        ("""<script>const app = JSON.parse('{"p": "é"}')</script>""", ("variable:app", "p")),
        ('<script>hydrate({"p": "é"})</script>', ("variable:hydrate", "p")),
        ('<script>app = {"inner": "{\\"p\\": \\"é\\"}"}</script>', ("variable:app", "inner", "p")),
        ('<div data-page="{&quot;p&quot;:&quot;é&quot;}">', ("attribute:data-page", "p")),
        ("""<div data-page='{"p": "é"}'>""", ("attribute:data-page", "p")),
        ('<script>window.__NUXT__=(function(a,b){b.x=1;return {p:a}}("é",{}));</script>', ("variable:__NUXT__", "p")),
        (
            '<script type="application/json" id="__NUXT_DATA__">[["Reactive",1],{"p":2,"q":-1,"r":0},"é"]</script>',
            ("script:__NUXT_DATA__", "p"),
        ),
        (')]}\',\n{"p": "é"}', ("body", "p")),
    ],
)
def test_each_kind_of_block_is_found(markup, path):
    assert read(page_of(markup), *path) == "é"
    assert path[0] in json_blocks(page_of(markup))


def test_flight_data_is_read_wherever_it_is_cut():
    text = "Größe:\n2 l"
    props = {"mug": {"name": "Jug", "price": "$$5", "about": "$a", "maker": "$b:0", "old": "$undefined"}}
    stream = f'1:I[7,[],""]\na:T{len(text.encode()):x},{text}b:[{{"name":"Ada"}}]\n'
    stream += f"2:{json.dumps(['$', '$L1', None, props])}\n"
    for cut in range(1, len(stream), 7):
        mug = {"name": "Jug", "price": "$5", "about": text, "maker": {"name": "Ada"}, "old": None}
        assert block(pushes(stream, cut), "flight") == {"mug": [{"mug": mug}]}


def test_ids_as_keys_and_references_are_followed():
    for number in (17, 90210):
        cache = {f'mug({{"id":{number}}})': {"__ref": f"Mug:{number}"}, f"Mug:{number}": {"name": "Jug"}}
        page = page_of(f"<script>window.cache = {json.dumps(cache)}</script>")
        assert (
            read(page, "variable:cache", "mug(*)", "name") == read(page, "variable:cache", "Mug:*", "name") == ["Jug"]
        )


def test_the_responses_of_one_address_make_one_list():
    responses = [
        {"url": f"https://shop.example/api/v2/mugs?page={n}", "text": f'{{"all": [{{"n": {n}}}]}}'} for n in "121"
    ]
    template = JsonTemplate({"n": JsonField(("n",))}, ("response:/api/v*/mugs", "all", "[]"))
    assert [each.values["n"] for each in json_records(template, page_of("<p>", responses=responses))] == ["1", "2"]


def test_values_are_texts_and_addresses_absolute():
    data = {"url": "a?x=1&copy=2", "about": "<p>One &amp; two</p><p>Three<\\/p>", "odd": "a <b and <none>", "n": 0}
    page = page_of(
        f"<head><base href=/shop/></head><script>data = {json.dumps(data).replace(chr(92) * 2, chr(92))}</script>"
    )
    assert read(page, "variable:data", "url", address=True) == "https://shop.example/shop/a?x=1&copy=2"
    assert read(page, "variable:data", "about") == "One & two Three"
    assert read(page, "variable:data", "about", lines=True) == ["One & two", "Three"]
    assert read(page, "variable:data", "odd") == "a <b and <none>"
    assert read(page, "variable:data", "n") == "0"
    assert "a?x=1&copy=2" in [each.get("url") for each in json_objects(page)]
    assert "document" not in vars(page)


def test_references_that_multiply_are_refused(monkeypatch):
    monkeypatch.setattr("untemplate.templates.json.paths.MAX_STEPS", 10_000)
    table = [entry for level in range(12) for entry in ({"a": 2 * level + 1}, [2 * level + 2] * 10)]
    page = page_of(f'<script type="application/json" id="__NUXT_DATA__">{json.dumps(table)}</script>')
    with pytest.raises(PageError, match="steps"):
        read(page, "script:__NUXT_DATA__", *["a"] * 12)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4),
    max_leaves=12,
)


@QUICK
@given(VALUES, st.booleans())
def test_the_lenient_reader_agrees_with_json(value, escaped):
    assert literal(f"[/* not JSON */ {json.dumps(value, ensure_ascii=escaped)}]")[0] == [value]


@QUICK
@given(st.lists(st.sampled_from([*"{}[](),:\"'`\\/*=1a \n", "JSON.parse(", "(function(a){", "return", "\\u{ffffff}"])))
def test_no_script_raises(pieces):
    text = "".join(pieces)
    try:
        assert 0 < literal(text)[1] <= len(text)
    except Unreadable as error:
        assert error.position <= len(text)
    heads = ("<script>__NUXT__=", "<script type=application/ld+json>", "<script>self.__next_f.push([", "")
    assert all(isinstance(json_blocks(page_of(head + text)), dict) for head in heads)


def test_maps_and_sets_in_flight_data_are_read():
    props = {"mug": {"sizes": "$Q3", "tags": "$W4"}}
    stream = f'2:{json.dumps(["$", "$L1", None, props])}\n3:[["small","$5"],["large","$$9"]]\n4:["red"]\n'
    stream += '5:{"price":"7"}\n'
    mug = {"sizes": {"small": {"price": "7"}, "large": "$9"}, "tags": ["red"]}
    assert block(pushes(stream), "flight") == {"mug": [{"mug": mug}]}


@pytest.mark.parametrize(
    ("entries", "value"),
    [
        ([["EmptyRef", 2], "false"], False),
        ([["EmptyShallowRef", 2], '""'], ""),
        ([["EmptyRef", 2], "_"], None),
        ([["EmptyRef", 2], "null"], None),
        ([["URL", "https://shop.example/jug"]], "https://shop.example/jug"),
        ([["URL", 2], "https://shop.example/jug"], "https://shop.example/jug"),
    ],
)
def test_nuxts_empty_references_and_addresses_are_read(entries, value):
    page = page_of(f'<script type="application/json" id="__NUXT_DATA__">{json.dumps([{"it": 1}, *entries])}</script>')
    assert block(page, "script:__NUXT_DATA__") == {"it": value}
