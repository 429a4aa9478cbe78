"""Large menus and one-off sections are not looked into, and all that may hold data is."""

import pytest

from untemplate.engine.given_pages import pages_from
from untemplate.engine.induction import propose, task_for
from untemplate.model.template import Element, walk
from untemplate.spec.table import TableSpec
from untemplate.stages.induce.fivatech.tree_merge import merge_pages

TEAS = ["Assam", "Sencha", "Oolong", "Darjeeling", "Rooibos", "Matcha"]


def links(tea):
    return "".join(f"<li><a href='/{tea}/{n}'>{tea} shelf {n}</a></li>" for n in range(8))


def facts(tea):
    return "".join(f"<dt>{label}</dt><dd><b>{label} of {tea}</b></dd>" for label in ("Origin", "Grade", "Leaf", "Year"))


def offer(tea):
    return "<div><div><span>Free tin</span></div></div>" * 10 if tea == "Oolong" else ""


def is_looked_into(part, **keys):
    """`part` gives the markup, with the id "part", that a tea's page has beside its content."""
    pages = [
        f"<title>{tea}</title><main><h1>{tea}</h1>"
        + "".join(f"<p>Note {n} on {tea}: it is picked by hand, and dried in the sun for days.</p>" for n in range(30))
        + f"</main>{part(tea)}"
        for tea in TEAS
    ]
    root = merge_pages(task_for(TableSpec(**keys), list(pages_from(pages))))
    (element,) = (each for each in walk(root) if isinstance(each, Element) and ".#part" in each.cues)
    return bool(element.children)


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        (lambda tea: f"<nav id=part><ul>{links(tea)}</ul></nav>", False),
        (lambda tea: f"<nav id=part><ul class=breadcrumbs>{links(tea)}</ul></nav>", True),
        (lambda tea: f"<section id=part><ul>{links(tea)}</ul></section>", True),
        (lambda tea: f"<aside id=part><dl>{facts(tea)}</dl></aside>", True),
        (lambda tea: offer(tea) and f"<section id=part>{offer(tea)}</section>", False),
        (lambda tea: offer(tea) and f"<section id=part>{offer(tea)}<dl>{facts(tea)}</dl></section>", True),
        (lambda _: "<section id=part><p>We ship daily</p><div>Ask us</div></section>", False),
        (lambda _: "<section id=part><p>Seller: Leaf</p><div>Ask us</div></section>", True),
    ],
    ids=[
        "menu",
        "breadcrumbs",
        "links in the content",
        "labelled side box",
        "one page's offer",
        "one page's facts",
        "fixed text",
        "fixed labelled value",
    ],
)
def test_only_what_may_hold_data_is_looked_into(part, expected):
    assert is_looked_into(part) is expected


def test_a_menu_is_looked_into_when_the_spec_names_its_records():
    assert is_looked_into(lambda tea: f"<nav id=part><ul>{links(tea)}</ul></nav>", records={"containing": "shelf 1"})


def test_among_hundreds_of_values_a_rare_one_needs_a_label():
    def page(tea):
        values = "".join(
            f"<div id=part-{a}{b}>{tea} {a}{b}</div>" for a in "abcdefghijklmno" for b in "abcdefghijklmno"
        )
        rare = "<p class=note>Seldom seen</p><p class=stock><b>Stock:</b> 12 tins</p>" * (tea == "Oolong")
        return f"<title>{tea}</title><h1>{tea}</h1>{values}<section>{rare}</section>"

    spec = TableSpec(records="page", induce="fivatech")
    (candidate,) = propose(spec, task_for(spec, list(pages_from(map(page, TEAS)))))
    kept = [text for draft in candidate.drafts if draft.worth for text in draft.texts]
    assert "12 tins" in kept
    assert "Seldom seen" not in kept
