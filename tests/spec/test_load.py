import os
import subprocess
import sys
from datetime import date
from decimal import Decimal
from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from untemplate.model.errors import SpecError
from untemplate.spec.load import load_spec
from untemplate.spec.names import column_name
from untemplate.spec.site import Spec

HEAD = "name: shop\nfetch: {files: pages}\n"
SHOP = HEAD + "fields:\n  Café: {examples: [Crème brûlée]}\n  price:\n    examples:\n      - 19.90\n"


@pytest.fixture
def load(tmp_path):
    def load(text, **keys):
        path = tmp_path / "shop.yaml"
        path.write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
        return load_spec(path, **keys)

    return load


@pytest.fixture
def mistakes(load, tmp_path):
    def mistakes(text):
        with pytest.raises(SpecError) as caught:
            load(text)
        return str(caught.value).replace(f"{tmp_path}{os.sep}", "")

    return mistakes


@pytest.mark.parametrize(
    "saved",
    [
        SHOP.encode("utf-8-sig"),
        SHOP.encode("utf-16"),
        SHOP.replace("\n", "\r\n").encode(),
        SHOP.replace("\n", " \t\n").encode(),
        SHOP.replace("  ", "\xa0 ").replace(": ", ":\xa0").encode(),
        SHOP.rstrip().encode(),
        f"---\n# a shop\n{SHOP}---\n".encode(),
    ],
)
def test_a_spec_means_the_same_however_it_is_saved(load, saved):
    assert load(saved) == load(SHOP)
    assert load(saved).wanted()[0].examples == (("Crème brûlée",),)


def test_examples_are_the_texts_that_they_look_like(load):
    words = ["2024", "no", "19.90", "007", "true", "null", "1e3", "0x1F", "12:30", "2024-03-05", "1_000", "+1"]
    spec = load(f"{HEAD}fields:\n  a: {{examples: [{', '.join(words)}]}}\n  2024: {{examples: 5}}\n")
    assert list(spec.fields["a"].examples) == words
    assert spec.fields["n_2024"].examples == ("5",)


def test_other_keys_take_numbers_and_truth_values_as_people_write_them(load):
    spec = load(HEAD + "types: no\nrepair: False\nlocale: no\npublish: {max_rejected: 0.50}\n")
    assert (spec.types, spec.repair, spec.locale, spec.publish.max_rejected) == (False, False, "no", 0.5)


def test_a_dict_is_a_spec_too(tmp_path):
    fields = {"Year": {"examples": [2024, Decimal("19.90"), ["a", 1]], "min": date(2024, 1, 1)}}
    spec = load_spec({"name": "Shop", "fetch": {"files": [str(tmp_path)]}, "fields": fields})
    (year,) = spec.wanted()
    assert (spec.name, year.name, year.examples, year.many) == (
        "shop",
        "year",
        (("2024",), ("19.90",), ("a", "1")),
        True,
    )
    assert Spec.model_validate_json(spec.model_dump_json()) == spec
    with pytest.raises(SpecError, match=r"^spec: fields\.a\.examples\[0\]: .*never empty"):
        load_spec({"name": "shop", "fetch": {"files": "x"}, "fields": {"a": {"examples": [None]}}})


def test_a_stage_takes_a_name_a_mapping_or_a_list(load):
    spec = load(HEAD + "rich-block: [none, {selector: {css: main}}]\ninduce: selectors\nrecords: {xpath: //li}\n")
    assert [(use.name, use.options) for use in spec.rich_block] == [("none", None), ("selector", {"css": "main"})]
    assert ([use.name for use in spec.induce], spec.verify) == (["selectors"], None)
    assert (spec.records_mode, spec.record_selector) == ("list", ("xpath", "//li"))


def test_all_mistakes_come_at_once_each_with_its_file_line_key_and_remedy(mistakes):
    found = mistakes("""\
        name: shop
        fetch: fils
        rich_block:
          selector:
            css: main
            withuot: .ad
        fields:
          price:
            exampels: [5]
            type: mony
        shedule: "@daily"
        """).splitlines()
    expected = [
        ("shop.yaml:2: fetch:", "files"),
        ("shop.yaml:6: rich_block.selector.withuot:", "without"),
        ("shop.yaml:9: fields.price.exampels:", "examples"),
        ("shop.yaml:10: fields.price.type:", "money"),
        ("shop.yaml:11: shedule:", "schedule"),
    ]
    for line, (place, meant) in zip(found, expected, strict=True):
        assert line.startswith(place) and f"did you mean {meant!r}?" in line


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name: other\n", ":3: name: is already given on line 1"),
        ("fields:\n\ta: {css: h1}\n", ":4: not valid YAML at `a: {css: h1}`"),
        ("fields:\n\ta: {css: h1}\n", "use spaces"),
        ("schedule: @daily\n", "put the value in quotes"),
        ("schedule: daily\n", "did you mean '@daily'?"),
        ("schedule: every day\n", "is no schedule"),
        ("schedule: */5 * * * *\n", "put the value in quotes"),
        ("drop: [a, b\nrepair: false\n", ":3: not valid YAML"),
        ("fields:\n  a: {examples: [£1,299.00]}\n", "£1,299.00 could be one example or two"),
        ("fields:\n  a: {examples: [Dune: Part Two]}\n", "in quotes"),
        ("fields:\n  a:\n    examples:\n      - Issue #5\n", ":6: fields.a.examples[0]: YAML reads #5 as a comment"),
        ("fields:\n  a:\n    css: div #price\n", "YAML reads #price as a comment"),
        ("fields:\n  a:\n    css: #price\n", "YAML reads #price as a comment"),
        ("fields:\n  a:\n    examples: [!important note]\n", "as a tag"),
        ('fields:\n  a: {pattern: "\\d+"}\n', "single quotes"),
        ("fields:\n  a: {pattern: '('}\n", "not a valid regular expression"),
        ("fields:\n  a: {css: 'p:bogus'}\n", ":4: fields.a.css: 'p:bogus' is not a valid css selector"),
        ("fields:\n  a: {css: //p}\n", "after `xpath:`"),
        ("fields:\n  a: {xpath: '//p['}\n", "not a valid xpath selector"),
        ("fields:\n  a: {css: p, xpath: //p}\n", "keep one"),
        ("fields:\n  a: Dune\n", "{examples: [Dune]}"),
        ("fields:\n  a: {min: 5, max: 1}\n", "`min` is above `max`"),
        ("fields:\n  a: {min: cheap}\n", "neither a number"),
        ("fields:\n  Unit Price: {}\n  unit_price: {}\n", "would both be the column 'unit_price'"),
        ("fields:\n  '???': {}\n", "can't name a column"),
        ("rename: {a: c, b: C}\n", "would both be the column 'c'"),
        ("records: {css: 'li::text'}\n", "must select elements"),
        ("records: {cs: li}\n", "records.cs: unknown key; did you mean 'css'?"),
        ("records: div.card\n", "{css: ...}"),
        ("rich_block: none\nrich-block: none\n", "both spellings"),
        ("induce: []\n", "at least one plugin"),
        ("folder: /etc\n", "folder: unknown key"),
        ("locale: English\n", "is no locale"),
        ("locale: en-UK\n", "is no locale"),
        ("---\nname: other\n", "second spec"),
        ("a: &a [*a]\n", "levels"),
        ("a: " + "[" * 3000 + "]" * 3000, "levels"),
        ("a: \0\n", "control character U+0000"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_named_by_its_cause(mistakes, text, cause):
    assert cause in mistakes(HEAD + text)


@pytest.mark.parametrize("name", ["../up", "my shop", "a.b", "main", "_private", "café", "x" * 64, "''"])
def test_a_name_must_suit_a_schema_and_a_folder(mistakes, name):
    assert mistakes(f"name: {name}\nfetch: {{files: pages}}\n").startswith("shop.yaml:1: name: ")


def test_files_that_are_no_spec(mistakes, tmp_path):
    assert "shop.yaml:4: the file's encoding is not UTF-8" in mistakes(SHOP.encode("cp1252"))
    assert "`name` is missing" in mistakes("")
    assert "`key: value`" in mistakes("<html><p>A page</p></html>")
    assert "1,000,000 bytes" in mistakes("#" * 1_000_001)
    with pytest.raises(SpecError, match="can't read the spec"):
        load_spec(tmp_path / "absent.yaml")


def test_a_spec_may_turn_off_the_following_that_the_defaults_ask_for(load, tmp_path):
    (tmp_path / "_defaults.yaml").write_text("follow: {table: pages}\n")
    assert load(HEAD).follow.table == "pages"
    assert load(HEAD + "follow: false\n").follow is load(HEAD + "follow: no\n").follow is None


def test_defaults_beside_the_spec_are_merged_but_add_no_plugin(load, mistakes, tmp_path):
    defaults = tmp_path / "_defaults.yaml"
    defaults.write_text(
        "schedule: '@daily'\npublish: {max_rejected: 0.5, mode: append}\n"
        "fetch: {http: {next: auto}}\nrich-block: {selector: {without: .ad}}\n"
    )
    spec = load(HEAD + "publish: {mode: replace}\nrich_block: {selector: {css: main}}\n")
    assert (spec.schedule, spec.publish.max_rejected, spec.publish.mode) == ("@daily", 0.5, "replace")
    assert [use.name for use in spec.fetch] == ["files"]
    assert spec.rich_block[0].options == {"without": ".ad", "css": "main"}
    short = load("name: shop\nfetch: {http: 'https://shop.example/'}\nrich_block: {selector: main}\n")
    assert short.rich_block[0].options == {"without": ".ad", "css": "main"}
    defaults.write_text("\ntypes: maybe\n")
    assert mistakes(HEAD).startswith("_defaults.yaml:2: types: ")


def test_secrets_stay_unexpanded_and_loading_can_leave_plugins_unimported(tmp_path):
    path = tmp_path / "shop.yaml"
    path.write_text("name: shop\nfetch:\n  http:\n    start: https://shop.example/?key=${KEY}\n")
    script = (
        "import sys; from untemplate.spec.load import load_spec;"
        "print(load_spec(sys.argv[1], check_options=False).fetch[0].options);"
        "print([name for name in sys.modules if name.startswith('untemplate.stages')])"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, path], capture_output=True, text=True, env=os.environ | {"KEY": "k"}, check=True
    )
    assert done.stdout.splitlines() == ["{'start': 'https://shop.example/?key=${KEY}'}", "[]"]


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("Unit Price", "unit_price"),
        ("datePublished", "date_published"),
        ("ISBN-13:", "isbn_13"),
        ("Author(s)", "authors"),
        ("Case #", "case_number"),
        ("U.S. Rank", "us_rank"),
        ("30 day avg.", "n_30_day_avg"),
        ("_url", "url"),
        ("Größe", "größe"),
        ("Цена, руб", "цена_руб"),
        ("价格", "价格"),
        ("मूल्य", "मूल्य"),
    ],
)
def test_words_become_a_column_name(words, name):
    assert column_name(words) == name


@settings(derandomize=True, max_examples=200)
@given(st.text(st.sampled_from("aAbZ1٣_ .(s)%#İßǅ½№é\u0301ि价-")))
def test_a_column_name_is_its_own_name(words):
    assert column_name(column_name(words)) == column_name(words)


KEYS = st.sampled_from([*Spec.model_fields, "files", "selector", "css", "examples", "min", "key", "link", 1, None])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | KEYS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_dict_loads_or_gets_a_message(keys):
    try:
        assert load_spec({"name": "shop", "fetch": {"files": "pages"}} | keys).fetch
    except SpecError as error:
        assert str(error).startswith("spec: ")
