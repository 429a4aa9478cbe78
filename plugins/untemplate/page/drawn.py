"""Values that a page shows in another way than as one element's text, and the choice of a reader for a place."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial

from untemplate.model.hidden_text import POWER_BASE
from untemplate.model.joined_text import is_raised_cents
from untemplate.model.tree import INLINE, LINE, TEXT, Node
from untemplate.page import ratings, states
from untemplate.page.currencies import SHARED_SIGNS, SIGNS, SYMBOL

AMOUNT, POWER, UNIT = "amount", "with its power", "with its unit"
MAX_CONTROLS = 4  # in one element
MAX_UNIT = 12  # characters
MOST = 0.8

_NUMBER = re.compile(r"[-−(]?\d[\d.,'’ ]*(?:[-–]|\))?")
_WHOLE = re.compile(rf"(?:{SYMBOL} ?)?(?:\d+|\d{{1,3}}(?:[.,'’ ]\d{{3}})+)[.,€]?")
_CENTS = re.compile(rf"[.,€]?\d\d(?: ?{SYMBOL})?")
_CENTS_NAME = re.compile(r"(?<![a-z])(?:cents?|centimes?|fraction|decimals?|dec|pence)(?![a-z])", re.IGNORECASE)
_OPENS = frozenset({*SIGNS, *SHARED_SIGNS, "(", "($", "$(", "-$"})
_CLOSES = frozenset({*SIGNS, *SHARED_SIGNS, ")", "%", ")%", "%)"})
_BESIDE = _OPENS | _CLOSES


def amount(node: Node) -> str:
    """A number with the currency sign, the cents or the bracket that stand in the element or the cell beside it."""
    text = node.text
    if not (is_bare := _NUMBER.fullmatch(text)) and not _WHOLE.fullmatch(text):
        return text
    while node.parent is not None and node.tag not in ("td", "th") and len(node.parent.children) == 1:
        node = node.parent
    if not any(
        each.text in _BESIDE or (_CENTS.fullmatch(each.text) and each.tag != "td") for each in _neighbours(node)
    ):
        return text
    row = [each for each in (node.parent.children if node.parent else ()) if each is node or not each.hidden]
    at = row.index(node) if row else 0
    if at + 1 < len(row) and _WHOLE.fullmatch(text) and (_is_cents(row[at + 1], text) or is_raised_cents(row, at + 1)):
        cents = row.pop(at + 1).text
        text += " " * (text[-1].isdigit() and cents[0].isdigit()) + cents
    if not is_bare:
        return text
    # Signs stand all before or all after their numbers, and the first in the row shows which.
    first = next((number for number, each in enumerate(row) if each.text in SIGNS or each.text in SHARED_SIGNS), 0)
    signs_follow = first > 0 and bool(_NUMBER.fullmatch(row[first - 1].text))
    if node.tag in ("td", "th") and row[first].text in ("$", "£"):
        signs_follow = False
    before = row[at - 1].text if at else ""
    after = row[at + 1].text if at + 1 < len(row) else ""
    if "(" in before and ")" not in text + after[:2]:
        before = ""  # the bracket is around more than the number
    if before in _OPENS and (before == "(" or not signs_follow):
        text = f"{before}{' ' * before[-1].isalpha()}{text}"
    if after in _CLOSES and (after[0] in ")%" or signs_follow):
        text = f"{text}{' ' * (after[0] not in ')%')}{after}"
    return text


def _neighbours(node: Node) -> list[Node]:
    """The shown siblings on either side, found without a look at the rest of a wide row."""
    row = node.parent.children if node.parent else [node]
    sides = (range(node.index - 1, -1, -1), range(node.index + 1, len(row)))
    return [near for side in sides if (near := next((row[at] for at in side if not row[at].hidden), None))]


def _is_cents(node: Node, whole: str) -> bool:
    if not _CENTS.fullmatch(node.text) or node.tag in ("td", "th"):
        return False
    is_marked = node.tag == "sup" or bool(_CENTS_NAME.search(node.attr("class") or ""))
    return is_marked or (whole[-1] in ".,€") == node.text[0].isdigit()


def with_power(node: Node) -> str:
    """In "54 m<sup>2</sup>" the text before the raised digit is no length."""
    text, parent = node.text, node.parent
    after = parent.children[node.index + 1] if parent and node.index + 1 < len(parent.children) else None
    is_power = after is not None and after.tag == "sup" and after.text in ("2", "3") and POWER_BASE.search(text[-12:])
    return text + "²³"[after.text == "3"] if after and is_power else text


def word_after(node: Node) -> str | None:
    """The short word that follows a bare number and ends its line, as in "<b>45</b> <small>min</small>"."""
    rest = node.parent.children[node.index + 1 : node.index + 4] if node.parent else []
    if not 0 < len(rest) <= 2 or not _NUMBER.fullmatch(node.text):
        return None
    after, word = rest[0], with_power(rest[0])
    ends_line = len(rest) == 1 or word != after.text
    is_word = len(word) <= MAX_UNIT and word[:1].isalpha() and not after.hidden
    return word if ends_line and is_word and (after.tag == TEXT or after.tag in INLINE) else None


def with_unit(node: Node) -> str:
    word = word_after(node)
    return f"{node.text} {word}" if word else node.text


def completion_for(nodes: Sequence[Node]) -> str | None:
    """The reader that adds to these nodes' texts what belongs to them and stands beside them."""
    if is_amount(nodes):
        return AMOUNT
    return POWER if any(with_power(node) != node.text for node in nodes) else None


def _state(node: Node, number: int) -> str | None:
    found = states.shown_states(node)
    return found[number] if number < len(found) else None


_RATINGS: dict[str, Callable[[Node], str | None]] = {
    "rating in a label": ratings.in_label,
    "rating in a class": ratings.in_class,
    "rating in a class, of 50": partial(ratings.in_class, full=50),
    "rating in a class, of 100": partial(ratings.in_class, full=100),
    "rating in a width": ratings.in_width,
    "lit icons": partial(ratings.in_icons, unmarked="unlit"),
    "icons less the unlit": partial(ratings.in_icons, unmarked="lit"),
}
READERS: dict[str, Callable[[Node], str | None]] = {
    AMOUNT: amount,
    POWER: with_power,
    UNIT: with_unit,
    "icon": states.icon_meaning,
    "icon or text": lambda node: states.icon_meaning(node) or node.text,
    "control or text": lambda node: _state(node, 0) or node.text,
    **{f"control {number + 1}": partial(_state, number=number) for number in range(MAX_CONTROLS)},
    **_RATINGS,
}


def is_amount(nodes: Sequence[Node]) -> bool:
    """Whether these nodes' texts are numbers whose signs stand beside them."""
    numbers = [
        node for node in nodes if len(node.raw) < 60 and (_NUMBER.fullmatch(node.text) or _WHOLE.fullmatch(node.text))
    ]
    if len(numbers) < MOST * sum(bool(node.text) for node in nodes):
        return False
    completed = [text for node in numbers if (text := amount(node)) != node.text]
    return not all(text[0] == "(" and text[-1] == ")" for text in completed) or (
        bool(completed) and nodes[0].tag == "td"
    )


def readers_for(nodes: Sequence[Node], constants: bool) -> list[str]:
    """The readers that find values in the nodes of one place. Unless `constants`, the values must vary."""
    is_text = nodes[0].tag in (TEXT, LINE)
    if nodes[0].tag in ("html", "head", "body", "meta") or (is_text and not _has_siblings(nodes[0])):
        return []
    constants = constants or len(nodes) == 1 or nodes[0].tag in ("td", "dd")
    if not constants and are_written_alike(nodes):
        return []
    found = [_rating_reader(nodes)] if any(map(ratings.may_be_rating, nodes[:8])) else []
    if not any(found) and not is_text:
        found = [*_control_readers(nodes), _icon_reader(nodes)]
    return [name for name in found if name and (constants or len({*map(READERS[name], nodes)} - {None}) > 1)]


def is_rating(reader: str | None) -> bool:
    return reader in _RATINGS


def are_written_alike(nodes: Sequence[Node]) -> bool:
    """Of lines and texts, only the words are compared."""
    written = (node.element.html if node.element is not None else "" for node in nodes)
    if any(node.text != nodes[0].text for node in nodes):
        return False
    first = next(written)
    return all(each == first for each in written)


def _has_siblings(node: Node) -> bool:
    return node.parent is not None and len(node.parent.children) > 1


def _rating_reader(nodes: Sequence[Node]) -> str | None:
    """The one that finds a rating for the most nodes, and of those the most exact."""
    rows = [row for node in nodes if (row := ratings.icon_states(node))]
    marks = {state for row in rows for state in row}
    names = ["rating in a label", "rating in a class", "rating in a class, of 50", "rating in a class, of 100"]
    names.append("rating in a width")
    if 1.0 in marks and 0.0 not in marks:
        names.append("lit icons")
    elif 0.0 in marks or len(set(map(len, rows))) > 1:  # equal rows of unmarked icons are coloured by a style sheet
        names.append("icons less the unlit")
    if max(map(len, rows), default=0) < ratings.MIN_ICONS:
        names = names[:5]
    values = {name: [value for node in nodes if (value := READERS[name](node))] for name in names}
    best = max(names, key=lambda name: (len(set(values[name])) > 1, len(values[name])))
    if best == "rating in a class" and set(values[best]) <= {"0", "10"}:
        return None  # one star of five, or ten of ten
    return best if values[best] else None


def _control_readers(nodes: Sequence[Node]) -> list[str | None]:
    counts = [len(states.shown_states(node)) for node in nodes]
    if max(counts) == 1 and not any(node.text for node, count in zip(nodes, counts, strict=True) if count):
        return ["control or text"]
    return [f"control {number + 1}" for number in range(min(max(counts), MAX_CONTROLS))]


def _icon_reader(nodes: Sequence[Node]) -> str | None:
    short = [node for node in nodes if len(node.raw) < 200 and node.tag not in ("a", "button")]
    meanings = {node: meaning for node in short if (meaning := states.icon_meaning(node))}
    if nodes[0].tag not in ("td", "dd") and not {states.YES, states.NO} & set(meanings.values()):
        return None
    if all(meaning == states.NO and states.shows_flag(node) for node, meaning in meanings.items()):
        return None  # no icon says anything, or only Norway's flag does
    return "icon" if any(node.text for node in meanings) else "icon or text"
