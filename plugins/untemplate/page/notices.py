"""Recognises the pages that a site sends in the place of its data, with the status 200.

A good page may mention a captcha or hold a login box, so a phrase counts only where it is what the page is about:
in its title, its headline or the first of a few lines. A wall in an unknown language shows by its structure.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from untemplate.model.page import Page
from untemplate.model.tree import LINE, Node
from untemplate.model.verdict import Verdict
from untemplate.page import frame, notice_phrases
from untemplate.page.currencies import SYMBOL
from untemplate.page.json.blocks import is_json
from untemplate.page.notice_phrases import Kind, compiled

LONGEST_NOTICE = 200
LITTLE_TEXT = 1500  # a consent wall explains itself at some length
LINES_READ = 1000  # no notice stands further down, and a huge page's tree is not built for one
FEW_LINES = 8
LONG_RESPONSE = 100_000  # bytes of JSON, which it is dear to parse as HTML
OPENING_LINES = 3
LIST_OPENING_LINES = 15  # headings and filters stand before the results
WALL_LINES = 2  # beside its form: a heading and an instruction

_UNSEEN = re.compile(r"display: ?none|(?:^| )(?:hidden|hide|d-none)(?: |$)")
_EMPTY_MARK = re.compile(r"no[-_]?(?:results?|items|products|matches)|(?:^| )empty(?:[-_]?(?:state|results?))?(?: |$)")
_TITLE_MARKS = re.compile(r" [-|–—·»/:]+ |\|")
_PRICE = re.compile(rf"{SYMBOL} ?\d|\d ?{SYMBOL}")
_WALLS = {
    notice_phrases.LOGIN: "input[type=password]",
    notice_phrases.HUMAN_CHECK: ".g-recaptcha, .h-captcha, .cf-turnstile, #challenge-form, #px-captcha, "
    "[src*=captcha]:not(script)",
    notice_phrases.CONSENT: "form[action*=consent]",
}


@dataclass(frozen=True)
class _Line:
    text: str
    headline: bool
    link: bool
    in_form: bool
    marked_empty: bool


def notice(page: Page, mismatched: bool = False) -> Verdict | None:
    """What the page says in the place of data. Less evidence is needed of a page that `mismatched` its wrapper."""
    if len(page.body) > LONG_RESPONSE and is_json(page):
        return None
    every = _content(page)
    lines = [line for line in every if not line.link]
    titles = [part for title in page.document.select("head > title")[:1] for part in _TITLE_MARKS.split(title.text)]
    headlines = [line.text for line in lines if line.headline]
    little = sum(len(line.text) for line in lines) <= LITTLE_TEXT
    priced = any(_PRICE.search(line.text) for line in lines)
    for kind in notice_phrases.KINDS:
        is_gone = kind is notice_phrases.GONE
        prominent = titles + (headlines if all(_says(kind, text) for text in headlines[1:]) else [])
        if not headlines and (len(every) <= FEW_LINES or (mismatched and is_gone)) and (is_gone or not priced):
            prominent += [line.text for line in lines[:OPENING_LINES]]
        for text in prominent:
            if (little and _says(kind, text)) or ((is_gone or mismatched) and _is_named(kind, text)):
                return _verdict(kind, f"({' '.join(text.split())[:80]!r})")
    beside = [line for line in every if not line.in_form]
    words = [line.text for line in beside if not line.link]
    if len(beside) <= FEW_LINES and len(words) <= WALL_LINES and not re.search(r"\d", "".join(words)):
        for kind, css in _WALLS.items():
            if any(each.closest(frame.FRAME_SELECTOR) is None for each in page.document.select(css)):
                return _verdict(kind, "and nothing else")
    if len(every) <= FEW_LINES and not priced:
        return _saying(notice_phrases.NO_RESULTS, lines[:OPENING_LINES])
    return None


def no_results(page: Page) -> Verdict | None:
    """For a page whose list gave no record: whether it says that there are none."""
    lines = [line for line in _content(page) if not line.link][:LIST_OPENING_LINES]
    marked = (Verdict("empty", f"the page says {line.text[:80]!r}") for line in lines if line.marked_empty)
    return _saying(notice_phrases.NO_RECORDS, lines) or next(marked, None)


def may_be_notice(text: str) -> bool:
    return any(_says(kind, text) for kind in notice_phrases.KINDS)


def _saying(expression: str, lines: list[_Line]) -> Verdict | None:
    for line in lines:
        if len(line.text) <= LONGEST_NOTICE and compiled(expression).search(_plain(line.text)):
            return Verdict("empty", f"the page says {line.text[:80]!r}")
    return None


def _verdict(kind: Kind, evidence: str) -> Verdict:
    return Verdict(kind.outcome, f"the page is {kind.what} {evidence}" + (kind.remedy and f"; {kind.remedy}"))


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split())


def _says(kind: Kind, text: str) -> bool:
    return len(text) <= LONGEST_NOTICE and bool(_is_named(kind, text) or compiled(kind.sentence).search(_plain(text)))


def _is_named(kind: Kind, text: str) -> bool:
    rest = compiled(notice_phrases.FILLERS).sub("", _plain(text[:LONGEST_NOTICE]))
    return bool(compiled(rf"\W*(?:{kind.name})\W*").fullmatch(rest))


def _content(page: Page) -> list[_Line]:
    """The lines that a reader sees outside the site's frame."""
    if _content not in page.memo:
        page.memo[_content] = list(islice(_lines(page.root, False, False, False, False), LINES_READ))
    lines: list[_Line] = page.memo[_content]
    return lines


def _lines(parent: Node, headline: bool, link: bool, in_form: bool, empty: bool) -> Iterator[_Line]:
    for node in parent.children:
        names = f"{node.attr('class') or ''} {node.attr('id') or ''}".lower()
        if node.tag == LINE:
            linked = sum(len(inner.text) for inner in node.walk() if inner.tag == "a")
            if node.text:
                yield _Line(node.text, headline, link or 2 * linked > len(node.text), in_form, empty)
        elif not _is_unseen(node, names) and not _is_frame(node):
            is_empty = empty or bool(_EMPTY_MARK.search(names))
            is_form = in_form or (node.tag == "form" and len(node.text) <= LONGEST_NOTICE)  # some hold a whole page
            yield from _lines(node, headline or node.tag == "h1", link or node.tag == "a", is_form, is_empty)


def _is_unseen(node: Node, names: str) -> bool:
    hidden = "hidden" in node.attribute_names or _UNSEEN.search(f"{names} {node.attr('style') or ''}")
    return bool(hidden) and node.tag != "body"


def _is_frame(node: Node) -> bool:
    if node.tag == frame.MASTHEAD:
        return all(above.tag not in ("main", "article") for above in node.ancestors())
    if node.tag in frame.FRAME_TAGS:
        return True
    if node.tag == "body" or node.element is None or not frame.is_named(node, frame.FRAME_WORDS, frame.MASTHEAD_WORDS):
        return False
    return node.element.select_one("h1, main, article") is None
