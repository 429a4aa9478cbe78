"""Finds the items at a list's ends that are about the list: a pager, a count of results, "Back to top"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from untemplate.model.records import Record
from untemplate.templates.dom.cues import NO_MARKUP, jaccard, markup, shape

MAX_AT_AN_END = 3
MAX_TEXT = 160  # a longer item has something of its own to say
MAX_BESIDE_LINKS = 25  # characters; a pager is little but links
MIN_VALUES = 3  # fewer may be a pager's
NEIGHBOURS = 4
SAME_LOOK = 0.75
_STEP = (
    "next|prev|previous|older|newer|weiter|zurück|nächste|vorherige|suivante?|précédente?|siguiente|anterior|próxim[ao]"
    "|successiv[ao]|precedente|volgende|vorige|następna|poprzednia|далее|назад|следующая|предыдущая|次へ|前へ|下一页"
    "|上一页|다음|이전"
)
_STEP_LINK = re.compile(rf"\W*(?:{_STEP})(?: \d+)?(?: (?:page|seite|página|results|matches|posts|entries))?\W*", re.I)
_VIEW_LINK = re.compile(
    r"\W*(?:(?:sort|order|group) by|hide|show|sortieren|trier par|ordenar por)(?: \w+){1,2}\W*", re.I
)
_SHORTCUT = re.compile(
    r"\W*(?:(?:(?:go |back |return )?to (?:the )?)?top(?: of (?:the )?page)?|nach oben|haut de page"
    r"|(?:load|show|see|view) (?:more|all)(?: \d+)?(?: \w+)?|more results|mehr (?:laden|anzeigen)|alle anzeigen"
    r"|voir (?:plus|tout)|ver (?:más|mais|todos?)|показать (?:ещё|еще|все)|もっと見る)\W*",
    re.I,
)
_PAGE_NUMBERS = re.compile(rf"(?:\W|\d|pages?|seite|first|last|{_STEP})+", re.I)
_COUNT = re.compile(
    r"\d ?(?:[-–]|to|through|bis|à|a) ?\d+ (?:of|von|sur|de|di|van|из) (?:about )?\d|\bpage \d+ of \d"
    r"|^\W*(?:showing|displaying|results?|found|matches|documents)\b\D{0,20}\d|^\W*(?:search )?results for\b"
    r"|^\W*\d[\d,.]* (?:results?|matches|hits|treffer|ergebnisse|résultats|resultados|risultati|\w+ found)\b",
    re.I,
)


def controls(items: Sequence[Record]) -> Iterator[int]:
    """Their places among one page's items. A film may be called "Next", so a control is also unlike the records."""
    middle = items[max(1, (len(items) - NEIGHBOURS) // 2) : -1][:NEIGHBOURS]
    for end in (range(len(items)), range(len(items) - 1, -1, -1)) if middle else ():
        for at in end[:MAX_AT_AN_END]:
            if _is_toolbar(items[at]) or (end.step < 0 and _repeats_the_top(items[at], items[0])):
                yield at
                continue
            if _is_full(items[at], middle) or not _speaks_of_list(items[at]):
                break
            others = [each for each in middle if not _speaks_of_list(each)]
            if 2 * len(others) < len(middle) or _is_like(items[at], others):
                break
            yield at


def _is_toolbar(item: Record) -> bool:
    """Several links, each of which sorts, folds or turns the list."""
    first = item.nodes[0].element
    link = next(filter(None, (" ".join(each.text.split()) for each in first.select("a, button"))), "") if first else ""
    if link and not (_VIEW_LINK.search(link[:MAX_TEXT]) or _STEP_LINK.search(link[:MAX_TEXT])):
        return False  # which is known without building its nodes
    links = [text for text in _links(item) if text] if len(_text(item)) <= MAX_TEXT else []
    is_bare = len(_text(item)) - sum(map(len, links)) <= MAX_BESIDE_LINKS
    return is_bare and len(set(links)) > 1 and all(_VIEW_LINK.fullmatch(t) or _STEP_LINK.fullmatch(t) for t in links)


def _is_full(item: Record, others: Sequence[Record]) -> bool:
    """Whether it has a record's classes, and as many values as one."""
    own = markup(item.nodes[0])
    alike = [len(each.values) for each in others if markup(each.nodes[0]) == own is not NO_MARKUP]
    return bool(alike) and len(item.values) >= max(MIN_VALUES, min(alike))


def _links(item: Record) -> list[str]:
    return [inner.text for node in item.nodes for inner in node.walk() if inner.tag in ("a", "button")]


def _repeats_the_top(item: Record, first: Record) -> bool:
    """Whether it says just what stands above the list, as headings and controls do that are shown again below it."""
    top = first.nodes[0]
    above = top.parent.children[max(0, top.index - NEIGHBOURS) : top.index] if top.parent else []
    text = _text(item) if above else ""
    return " " in text and len(text) <= MAX_TEXT and any(node.text == text for node in above)


def _text(item: Record) -> str:
    return " ".join(node.text for node in item.nodes).strip()


def _speaks_of_list(item: Record) -> bool:
    text = _text(item)
    if not 0 < len(text) <= MAX_TEXT:
        return False
    links = _links(item)
    is_pager = sum(map(str.isdecimal, links)) > 1 and bool(_PAGE_NUMBERS.fullmatch(text))
    is_bare = len(text) - sum(map(len, links)) <= MAX_BESIDE_LINKS
    is_step = is_bare and any(map(_STEP_LINK.fullmatch, links))
    return is_pager or is_step or bool(_COUNT.search(text) or _STEP_LINK.fullmatch(text) or _SHORTCUT.fullmatch(text))


def _is_like(item: Record, others: Sequence[Record]) -> bool:
    return any(jaccard(_look(item), _look(other)) > SAME_LOOK for other in others)


def _look(item: Record) -> set[str]:
    return {cue for node in item.nodes for cue in (*markup(node), *shape(node))}
