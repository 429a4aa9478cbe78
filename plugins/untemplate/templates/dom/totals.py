"""Finds the rows that sum up the others, so that a sum in SQL isn't doubled.

A company may be called Total, and a number may be a sum by chance, so it takes two signs of three: the word, the
arithmetic, and a look of its own. A table's foot needs no second sign.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from untemplate.model.records import Record
from untemplate.model.tree import Node, span
from untemplate.templates.dom.cues import markup
from untemplate.templates.dom.node_memo import noted

MIN_SUMMED = 2  # rows
MIN_SUMMED_UNNAMED = 3  # 1 + 2 = 3 is too easily chance
MAX_LABEL = 40
MAX_ROW_TEXT = 2000
MAX_LINE_TEXT = 80  # outside a table, an item with more has something of its own to say
NEIGHBOURS = 4
LABEL_AMONG = 2  # a row's first texts
_WORDS = (
    "(?:sub|grand )?-?tota(?:l|ls|le|les|li|ux|al|lt|is)|sum|summe|summa|suma|somme|soma"
    "|(?:ins)?gesamt(?:summe|betrag)?|zwischensumme|sous-total|ensemble|overall|average|mean|durchschnitt|moyenne|promedio"
    "|razem|ogółem|celkem|spolu|összesen|yhteensä|i alt|(?:genel )?toplam|ukupno|jumlah|tổng(?: cộng)?"
    "|итого|всего|усього|разом|общо|σύνολο"
    '|المجموع|الإجمالي|סה"כ|รวม|合計|合计|総計|总计|總計|小計|小计|計|합계|총계|소계'
)
_ONLY_WORD = re.compile(rf"\W*(?:{_WORDS})[\W\d]*", re.I)
_STARTS_WITH_WORD = re.compile(rf"\W*(?:{_WORDS})(?!\w)", re.I)
_MARK = re.compile("total|sum(?!mary|m[ei]r)|summary-?row|footer", re.I)
_AMOUNT = re.compile(r"[^\d\-−(]{0,4}([-−(]?)\D{0,2}(\d[\d.,' ]*)\D{0,8}")
_DECIMALS = re.compile(r"[.,](\d{1,2}|\d{4,})$")

Amounts = dict[int, tuple[float, float]]  # by column from the right: the number, and half of its last digit's unit


def totals(items: Sequence[Record]) -> Iterator[int]:
    """The places of the totals among one page's items."""
    rows = [item.nodes[0] for item in items]
    if len(rows) <= MIN_SUMMED:
        return
    body: list[Node] = []  # the rows since the last total
    summed: list[Node] = []  # and those before it
    for at, row in enumerate(rows):
        is_last = at + 1 == len(rows) or (row.tag == "tr" and rows[at + 1].parent is not row.parent)
        if not at or (at == 1 and body and not _amounts(body[0])):  # the first, or the first under the headings
            found = _is_named(items[at]) and _is_total(row, [rows[at + 1 :]], True)
        elif row.parent is not None and row.parent.tag == "tfoot":
            found = rows[0].parent is not row.parent
        else:
            found = (is_last or _is_named(items[at])) and _is_total(row, [body, summed + body], is_last)
        if found:
            yield at
            summed, body = summed + body, []
        else:
            body.append(row)


def _is_named(item: Record) -> bool:
    """A quick look at its first texts, since every item of every page gets it."""
    firsts = (value for value in item.values.values() if isinstance(value, str))
    if (row := item.nodes[0]).tag == "tr":
        firsts = (cell.text for cell in row.children)
    return any(map(_has_word, islice(firsts, LABEL_AMONG)))


def _has_word(label: str) -> bool:
    """As in "Total spend" and "Northern total"."""
    if len(label) > MAX_LABEL:
        return False
    return bool(_STARTS_WITH_WORD.match(label) or _ONLY_WORD.fullmatch(label.rpartition(" ")[2]))


def _is_total(row: Node, groups: Sequence[Sequence[Node]], at_end: bool) -> bool:
    others, cells = groups[-1], _cells(row).values()
    length = len(" ".join(cells))
    if len(others) < MIN_SUMMED or length > MAX_ROW_TEXT or not (own := _amounts(row)):
        return False
    label = next((text for text in cells if re.search(r"[^\W\d]", text)), "")
    label = "" if _AMOUNT.fullmatch(label) else label
    is_named = _has_word(label)
    if not is_named and row.tag != "tr" and length > MAX_LINE_TEXT:
        return False
    if not is_named and not _may_be_sum(own, groups[0][-NEIGHBOURS:]):
        return False
    stands_out = _stands_out(row, others)
    if not is_named and not stands_out and (len(own) < 2 or not _exceeds(own, others[-NEIGHBOURS:])):
        return False
    least = MIN_SUMMED if is_named else MIN_SUMMED_UNNAMED
    sums = max(_summed_columns(own, group) if len(group) >= least else 0 for group in groups)
    if not is_named:
        return 2 * sums >= len(own) and sums + stands_out >= 2
    # The total of a list of many pages is no sum of this page's rows, but it is more than each.
    return sums > 0 or (bool(_ONLY_WORD.fullmatch(label)) and (stands_out or (at_end and _exceeds(own, others, 1.0))))


def _may_be_sum(own: Amounts, rows: Sequence[Node]) -> bool:
    """In half of its columns, of rows among which these are the last."""
    theirs = [_amounts(row) for row in rows]
    parts = {at: [each[at][0] for each in theirs if at in each] or [0.0] for at in own}
    return 2 * sum(min(own[at][0], *parts[at]) < 0 or own[at][0] >= max(parts[at]) for at in own) >= len(own)


def _exceeds(own: Amounts, rows: Sequence[Node], share: float = 0.5) -> bool:
    """Whether it has the greatest number in this share of its columns."""
    theirs = [_amounts(row) for row in rows]
    return sum(all(own[at] > each[at] for each in theirs if at in each) for at in own) >= share * len(own)


def _cells(row: Node) -> dict[int, str]:
    """Counted from the right, since a total's label often spans the first columns."""
    if row.tag == "tr" and row.children:
        width = row.children[-1].column + span(row.children[-1], "colspan")
        return {width - cell.column - span(cell, "colspan"): cell.text for cell in row.children}
    found = [*map(row.tidied, row.first_strings(MAX_ROW_TEXT))]
    return {len(found) - 1 - at: text for at, text in enumerate(found)}


@noted
def _amounts(row: Node) -> Amounts:
    """Marks before three digits are taken for groups. That misreads 1.250 kg, but all of its column alike."""
    found = {}
    for column, text in _cells(row).items():
        if len(text) <= MAX_LABEL and (amount := _AMOUNT.fullmatch(text)):
            numeral = amount[2].rstrip(".,' ")
            unit = 10.0 ** -len(decimals[1]) if (decimals := _DECIMALS.search(numeral)) else 1.0
            found[column] = (int(re.sub(r"\D", "", numeral)) * unit * (-1 if amount[1] else 1), unit / 2)
    return found


def _summed_columns(own: Amounts, rows: Sequence[Node]) -> int:
    """In how many columns the number is the sum of these rows'. Large numbers may be off by their rounding."""
    theirs = [_amounts(row) for row in rows]
    count = 0
    for column, (total, rounding) in own.items():
        parts = [each[column][0] for each in theirs if each.get(column, (0,))[0]]
        slack = min(rounding * len(parts), abs(total) / 500) + 1e-9
        count += len(parts) >= MIN_SUMMED and abs(sum(parts) - total) <= slack
    return count


def _stands_out(row: Node, others: Sequence[Node]) -> bool:
    """Whether it has a mark that the rows beside it lack: a class that says so, bold print, or a gap in its cells."""
    own = _marks(row)
    for other in (*others[:2], *others[-2:]):
        own = own and own - _marks(other)
    return bool(own)


def _marks(row: Node) -> set[object]:
    inner = list(islice(row.walk(), 60))
    marks: set[object] = {node.tag for node in inner if node.tag in ("th", "b", "strong") and node.text}
    marks |= {cue for node in inner for cue in markup(node) if _MARK.search(cue)}
    if row.tag == "tr":
        marks |= {("span", cell.column) for cell in row.children if span(cell, "colspan") > 1}
        marks |= {"no label" for cell in row.children[:1] if not cell.text}
    return marks
