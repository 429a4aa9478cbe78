"""Small sites are learned whole, and each column is then looked up by its first value."""

import pytest

from untemplate.engine.induction import propose, task_for
from untemplate.learning.column_names import name_drafts
from untemplate.model.induction import Candidate, Draft
from untemplate.model.page import Page
from untemplate.model.selector_template import SelectorTemplate
from untemplate.model.wrapper import Source
from untemplate.spec.table import TableSpec
from untemplate.stages.defaults import plugins

BOOKS = [
    ("The Dispossessed", "Ursula Le Guin", "Harper", 9, 387),
    ("Middlemarch", "George Eliot", "Penguin", 12, 880),
    ("Things Fall Apart", "Chinua Achebe", "Anchor", 7, 209),
    ("The Master and Margarita", "Mikhail Bulgakov", "Vintage", 11, 412),
    ("Pedro Páramo", "Juan Rulfo", "Grove", 8, 124),
    ("A Room with a View", "Edward Forster", "Arnold", 6, 321),
]
KEYS = ("title", "author", "press", "cost", "pages")


def filled(markup):
    return [markup.format(n=n, **dict(zip(KEYS, book, strict=True))) for n, book in enumerate(BOOKS, 1)]


def learned(bodies, records):
    spec = TableSpec.model_validate({"records": records, "induce": "fivatech"})
    pages = [Page(f"https://shop.example/{n}", f"<meta charset=utf-8>{body}".encode()) for n, body in enumerate(bodies)]
    task = task_for(spec, pages)
    candidate = propose(spec, task)[0]
    candidate.drafts = [draft for draft in candidate.drafts if draft.worth]
    names = name_drafts(plugins(spec, "label_assign"), candidate, task)
    assert len({(name.group, name.name) for name in names.values()}) == len(names)
    return {draft.texts[0]: name for draft, name in names.items()}


def on_list(item, around="<div>{}</div>"):
    return {text: name.name for text, name in learned([around.format("".join(filled(item)))], "list").items()}


def on_pages(body):
    return {text: name.group or name.name for text, name in learned(filled(body), "page").items()}


@pytest.mark.parametrize("cell", ["<th>{}</th>", "<td><b>{}</b></td>"])
def test_table_headings_name_columns_in_any_script_and_their_links(cell):
    headings = "".join(map(cell.format, ["Book Title", "Автор", "价格", "Pages (most first)"]))
    row = '<tr><td><a href="/b/{n}">{title}</a><td>{author}<td>${cost}<td>{pages}'
    assert on_list(row, f"<table><tr>{headings}</tr>{{}}</table>") == {
        "The Dispossessed": "book_title",
        "https://shop.example/b/1": "book_title_url",
        "Ursula Le Guin": "автор",
        "$9": "价格",
        "387": "pages",
    }


@pytest.mark.parametrize(
    "pair",
    [
        "<dl><dt>{0}</dt><dd>{1}</dd></dl>",
        "<table><tr><th>{0}</th><td>{1}</td></tr></table>",
        "<table><tr><td>{0}</td><td>{1}</td></tr></table>",
        "<p><b>{0}:</b> {1}</p>",
        "<p>{0}: {1}</p>",
        "<div><div>{0}</div><div>{1}</div></div>",
    ],
)
def test_a_label_leaves_the_value_and_names_the_column(pair):
    names = on_pages("<h1>{title}</h1>" + pair.format("Publisher", "{press}") + pair.format("Unit Price", "${cost}"))
    assert names.items() >= {"The Dispossessed": "title", "Harper": "publisher", "$9": "unit_price"}.items()


def test_a_sections_heading_names_its_list_but_a_subheading_of_one_page_does_not():
    foods = ["flour", "salt", "eggs", "milk", "butter", "sugar", "leeks", "rice", "thyme", "cream", "honey", "oats"]
    bodies = [
        f"{top}<ul>{''.join(f'<li>{food}' for food in foods[n : 2 * n + 2])}</ul></section>"
        for n, top in enumerate(filled("<h1>{title}</h1><section><h2>Ingredients ({cost})</h2><h3>{press}</h3>"))
    ]
    assert learned(bodies, "page")["flour"].name == "ingredients"


def test_words_before_and_after_values_name_them():
    names = on_list(
        "<div><h2>{title}</h2><p>by <a>{author}</a></p><p>{pages} reviews</p><p>Added May {cost}, 2024</p></div>"
    )
    assert names.items() >= {"Ursula Le Guin": "author", "387": "reviews", "May 9, 2024": "added"}.items()


def test_markup_names_columns_but_utility_and_generated_classes_do_not():
    names = on_list(
        """<div class="card"><h2 class="css-1x2y3z"><a href="/b/{n}">{title}</a></h2>
        <img src="/i/{n}.png"><p itemprop="pageCount">{pages}</p>
        <p class="card__publisher mt-2">{press}</p><p class="text-sm flex oa6ri">{author}</p></div>"""
    )
    assert names == {
        "The Dispossessed": "text",
        "https://shop.example/b/1": "url",
        "https://shop.example/i/1.png": "image",
        "387": "page_count",
        "Harper": "publisher",
        "Ursula Le Guin": "name",
    }


def test_names_come_with_their_evidence_and_are_the_same_each_time():
    bodies = filled("<h1>{title}</h1><p>Publisher: <span>{press}</span></p>")
    names = learned(bodies, "page")
    assert "the label 'Publisher'" in names["Harper"].evidence
    assert names == learned(bodies, "page")


def named(*drafts, taken=()):
    candidate = Candidate("test", drafts[0].template, list(drafts), [0] * len(drafts[0].values))
    task = task_for(TableSpec(), [Page("https://shop.example/", b"<p>A page")])
    names = name_drafts(plugins(TableSpec(), "label_assign"), candidate, task, taken)
    return [(name.group, name.name) if name.group else name.name for name in names.values()]


def draft(*values, **keys):
    return Draft(SelectorTemplate({}), Source("f"), list(values), **keys)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("date", ["25/03/2024", "May 3, 2024"]),
        ("price", ["$5.00", "$10 - $20"]),
        ("email", ["ann@shop.example"]),
        ("phone", ["(555) 123-4567", "+44 20 7946 0958"]),
        ("isbn", ["978-0-441-01359-3", "0441013597"]),
        ("number", ["9780441013594"]),
        ("image", ["https://shop.example/a.jpg"]),
        ("url", ["https://shop.example/a"]),
        ("address", ["12 High Street, Leeds"]),
        ("rank", ["1.", "2.", "3.", "4."]),
        ("description", ["word " * 30]),
        ("text", ["red", "green"]),
    ],
)
def test_a_conventional_format_names_a_column(name, values):
    assert named(draft(*values)) == [name]


def test_the_specs_names_and_the_tables_other_columns_are_never_taken():
    drafts = draft("$1"), draft("x", name="price"), draft("2024-01-01"), draft("a", heading="_url")
    assert named(*drafts, taken=["date"]) == ["price_2", "price", "date_2", "url"]


def test_pieces_and_lines_are_named_after_their_column():
    whole = draft("Leeds, north", heading="Place")
    line, value = draft("$5 each", heading="Cost"), draft("$5", heading="Cost", worth=1)
    assert named(whole, draft("north", heading="Place", whole=whole), line, value) == [
        "place",
        "place_part",
        "cost_text",
        "cost",
    ]


def test_a_list_of_structs_has_a_name_and_its_members_need_differ_only_from_each_other():
    members = draft(["red", "blue"], heading="Tags", group="s"), draft(["$1", "$2"], group="s")
    assert named(draft("$5"), *members) == ["price", ("tags", "text"), ("tags", "price")]
