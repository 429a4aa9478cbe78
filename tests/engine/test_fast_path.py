"""What a reader remembers of earlier pages changes no row and no doubt of a later one."""

import pickle
import random

import pytest

import untemplate
from tests.engine.designs import framed
from tests.engine.teas import TAUGHT, fields_for, learned, teas
from tests.engine.test_days import CHANGES, page_of
from untemplate.engine import trails
from untemplate.engine.accounting import routine
from untemplate.model.loose_nodes import node_below
from untemplate.model.tree import Document
from untemplate.templates.dom import matcher, shortcuts

SHEET = (
    '<div class="tea"><h1 class="title">{title}</h1><div class="buy">{amount} <a href="/cart">Add</a></div>{where}'
    "<table><tr><td>Packed in</td><td>Tins</td></tr><tr><td>Weight</td><td>100 g</td></tr></table></div>"
)
LABELLED = "<dl><dt>Grade</dt><dd>Fine</dd><dt>Harvest</dt><dd>First</dd><dt>Origin</dt><dd>{origin}</dd></dl>"
SHEET_CHANGES = [
    *(change for change in CHANGES if "amount" in change),
    {"amount": '<span class="price">{price}/kg</span>'},
    {"amount": '<b>Members:</b> <span class="price">{price}</span>'},
    {"amount": '<span class="price">{price} <a href="/b">by post</a></span>'},
    {"amount": '<span class="price">{price} <a href="/b">Buy now</a></span>'},
    {"where": LABELLED.replace("Origin", "Shipped from")},
    {"where": LABELLED.replace("<dt>Grade</dt><dd>Fine</dd>", "")},
    {"card": SHEET.replace("{title}", '<span class="badge">New</span> {title}')},
    {"card": SHEET.replace("<h1", '<h1 class="title">Sale</h1><h1')},
    {"card": SHEET.replace('class="', 'class="x')},
]


def sheet(tea, **changes):
    return framed(str(tea.but(**{"card": SHEET, "where": LABELLED} | changes)), tea.title)


def sheets_wrapper(taught):
    return untemplate.learn([sheet(each) for each in teas(1)], types=False, **fields_for(taught, teas(1)))


def in_both_ways(monkeypatch, wrapper, pages):
    def readings():
        fresh = pickle.loads(pickle.dumps(wrapper))
        return [(each.outcome, each.records, each.doubts) for each in map(fresh.extract, pages)]

    fast = readings()
    for module in (trails, routine, shortcuts):
        monkeypatch.setattr(module, "PATIENCE", -1)
    return fast, readings()


@TAUGHT
def test_lists_with_random_changes(monkeypatch, taught):
    pick = random.Random(0)
    days = [[it.but(**pick.choice([*CHANGES, *[{}] * 30])) for it in teas(day + 3, 12)] for day in range(10)]
    fast, full = in_both_ways(monkeypatch, learned(taught), [page_of(each, pick) for each in days])
    assert fast == full
    assert any(doubts for _, _, doubts in full)


@pytest.mark.parametrize("taught", ["examples", "not at all"])
def test_single_records_with_random_changes(monkeypatch, taught):
    pick = random.Random(0)
    changes = [change for each in pick.sample(SHEET_CHANGES * 2, 2 * len(SHEET_CHANGES)) for change in ({}, {}, each)]
    pages = [sheet(teas(at + 2)[0], **change) for at, change in enumerate(changes)]
    fast, full = in_both_ways(monkeypatch, sheets_wrapper(taught), pages)
    assert fast == full
    assert any(doubts for _, _, doubts in full)


def test_a_page_like_an_earlier_one_is_not_matched(monkeypatch):
    wrapper, (first, second) = sheets_wrapper("examples"), teas(2)[:2]
    wrapper.extract(sheet(first))
    monkeypatch.setattr(matcher, "match_by", None)
    (record,) = wrapper.extract(sheet(second)).records
    assert (record["title"], record["origin"], record["price"]) == (second.title, second.origin, second.price)


def test_rows_that_differ_only_in_their_data_are_checked_once(monkeypatch):
    def page(seed):
        pick = random.Random(seed)
        words = ["Oak", "Elm", "Stool", "Chest", "Bowl", "Tray", "PS5"]
        rows = (
            f"<tr><td>{' '.join(pick.sample(words, 2))} {at}<td id={''.join(pick.sample('bcdfghjklmnp', 9))}><td>"
            f"{pick.choice(words)}"
            f"<td>${pick.choice([5, 75, 1250])}<td>{pick.choice([7, 350, 12000])}"
            for at in range(30)
        )
        return framed(f"<table><tr><th>Name<th>Kind<th>Price<th>Stock{''.join(rows)}</table>", "Stock")

    wrapper, checked = untemplate.learn([page(1), page(2)]), set()
    is_routine = routine.CellCheck.is_routine
    monkeypatch.setattr(routine.CellCheck, "is_routine", lambda it, entry: checked.add(entry) or is_routine(it, entry))
    assert len(wrapper.extract(page(3)).records) == 30
    assert len(checked) == 1


@pytest.mark.parametrize("asks_first", [True, False])
def test_a_loose_node_is_the_trees_own(asks_first):
    document = Document("<div><p>One</p><p>Two <b>and</b> <a>three</a></p></div>")
    link = node_below(document.root, document.select("a")[0], 5)
    if asks_first:
        assert link.previous.text == "and"
    assert [node for node in document.root.walk() if node.tag == "a"] == [link]
    assert (link.index, link.depth, link.parent.text) == (2, 5, "Two and three")
