"""Facts in a row of like elements, as in "Leeds", "Full-time", "£30,000". When one comes or goes, the others move.

Their markup says nothing, so the texts that recur in the sample say which is which.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from untemplate.engine.accounting.entries import Entry
from untemplate.engine.accounting.evidence import Expectation
from untemplate.engine.accounting.places import Stand, signature, stand_of, text_leaves
from untemplate.model.baseline import Items
from untemplate.model.tree import Node

MIN_ROWS = 5
MAX_CHILDREN = 16
MAX_TERMS = 40
TERM_LENGTH = 40
MOSTLY = 0.6


def row_of(stand: Stand) -> list[Node]:
    """The value's element and its siblings in the same markup. A label or a column tells more than any term."""
    top = stand.chain[-1]
    if stand.explicit or top.element is None or top.tag in ("td", "th") or top.parent is None:
        return [top]
    siblings, name = top.parent.children, signature(top)
    return [top] if len(siblings) > MAX_CHILDREN else [it for it in siblings if signature(it) == name and it.text]


def measure(cells: Iterable[tuple[Entry, Stand]]) -> Items | None:
    """None unless there are terms, and no text was both a value of the column and another item."""
    found = ((stand.chain[-1], row_of(stand)) for entry, stand in cells if stand.chain[-1] not in entry.nodes)
    rows = [(top, row) for top, row in found if len(row) > 1 and top in row]
    own = Counter(top.text for top, _ in rows)
    others = Counter(each.text for top, row in rows for each in row if each is not top)
    if len(rows) < MIN_ROWS or not own.keys().isdisjoint(others):
        return None
    own_terms, other_terms = _terms(own), _terms(others)
    own_terms = own_terms if sum(map(own.__getitem__, own_terms)) >= MOSTLY * len(rows) else ()
    leading = sum(each.text in other_terms for top, row in rows for each in _after(top, row)[:1])
    items = Items(max(len(row) for _, row in rows), own_terms, other_terms, leading >= MOSTLY * len(rows))
    return items if own_terms or other_terms else None


def _terms(counts: Counter[str]) -> tuple[str, ...]:
    return tuple(sorted(text for text, n in counts.most_common(MAX_TERMS) if n > 1 and len(text) <= TERM_LENGTH))


def _after(item: Node, row: Sequence[Node]) -> Sequence[Node]:
    return [each for each in row if each.index > item.index]


def rightful(expected: Expectation, items: Items, entry: Entry, taken: Node, row: Sequence[Node]) -> Node | None:
    """In a row of another size: the item to take in place of the template's. Short of one, it may raise a doubt."""
    if taken.text in items.own_terms:
        return None
    if len(terms := [each for each in row if each.text in items.own_terms]) == 1:
        return terms[0]
    later = [each.text in items.other_terms for each in _after(taken, row)]
    if taken.text in items.other_terms:
        entry.doubt(expected.column, "markup", "an item has come or gone, and it is another item's value")
    elif len(row) > items.size and items.leads_term and any(later) and not later[0]:
        reason = "a further item stands beside it, and either may be the value"
        entry.doubt(expected.column, "second", reason, _after(taken, row)[0].text)
    return None


def moved_term(expected: Expectation, items: Items, entry: Entry, scope: Iterable[Node]) -> Node | None:
    """Where the template found no value: the one item that is a term of the column."""
    leaves = (each for each in chain.from_iterable(map(text_leaves, scope)) if each.text in items.own_terms)
    found = [each for each in leaves if stand_of(each, entry.nodes).place in expected.spot.places]
    return found[0] if len(found) == 1 else None
