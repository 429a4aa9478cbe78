"""Names a column after the conventional format of its values (DeLa's fourth heuristic)."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from statistics import fmean

from untemplate.hookspecs import hookimpl
from untemplate.learning.field_positions import field_places
from untemplate.learning.looks import counts_up, looks_of
from untemplate.learning.reduced_prices import gives_former_price, is_struck
from untemplate.model.induction import Candidate, Draft, Proposal
from untemplate.model.template import DomTemplate
from untemplate.page.drawn import is_rating
from untemplate.values.addresses import IMAGE_FILE
from untemplate.values.dates import ENGLISH_MONTH, find_moment
from untemplate.values.money import find_price

SHARED = 0.7  # of the values must have the format
TEXTS_STUDIED = 30
PROSE_WORDS = 16  # titles have fewer
FALLBACK = 0.1  # better than "text", and than nothing else


def _is_price(text: str) -> bool:
    return bool(len(text) < 60 and re.fullmatch(r"(?:\D{0,12}\d[\d., ]*){1,3}\D{0,12}", text)) and any(
        (price := find_price(part)) and price.currency for part in re.split(r" (?:-|–|to) ", text)
    )


def _is_isbn(text: str) -> bool:
    digits = re.sub(r"[- ]", "", text)
    if re.fullmatch(r"97[89][0-9]{10}", digits):
        return sum(int(digit) * (3 if at % 2 else 1) for at, digit in enumerate(digits)) % 10 == 0
    if re.fullmatch(r"[0-9]{9}[0-9X]", digits):
        return sum((10 - at) * "0123456789X".index(digit) for at, digit in enumerate(digits)) % 11 == 0
    return False


def _like(expression: str) -> Callable[[str], object]:
    return re.compile(expression, re.IGNORECASE).fullmatch


_STREETS = "st|street|ave|avenue|rd|road|blvd|boulevard|dr|drive|ln|lane|way|hwy|highway|pkwy|pl|place|sq|square|ct"
# The first format that fits names the column. The more particular it is, the greater its score.
_FORMATS: list[tuple[str, float, Callable[[str], object]]] = [
    ("email", 0.7, _like(r"(mailto:)?[\w.+-]+@[\w-]+(\.[\w-]+)+(\?.*)?")),
    ("image", 0.45, lambda text: " " not in text and IMAGE_FILE.search(text)),
    ("url", 0.4, _like(r"(https?|file|ftp)://\S+")),
    ("website", 0.6, _like(r"www\.\S+|[\w.-]+\.(com|org|net|edu|gov)(/\S*)?")),
    ("isbn", 0.8, _is_isbn),
    ("date", 0.55, find_moment),
    ("date", 0.45, _like(r"(\d+|an?) \w+ ago|today|yesterday|\d\d?/\d\d?/\d{2,4}")),
    ("date", 0.45, _like(rf"(\d\d? )?{ENGLISH_MONTH}( \d\d?|,? \d{{4}})|\d\d? {ENGLISH_MONTH}")),
    ("phone", 0.65, _like(r"tel:.+|\+\d[\d ().-]{7,}|(1[ .-])?\(?\d{3}\)?[ ./-]*\d{3}[ .-]\d{4}( ?(x|ext).{1,7})?")),
    ("price", 0.55, _is_price),
    ("time", 0.35, _like(r"\d\d?:\d\d(:\d\d)?( ?[ap]\.?m\.?)?")),
    ("duration", 0.35, _like(r"PT?\d\w+|(\d+ ?(h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?)\.?,? ?)+")),
    ("rating", 0.55, _like(r"\d(\.\d+)?( ?/ ?| out of )(5|10)(\.0)?( stars)?|\d(\.\d)? stars?|[★☆]+")),
    ("percent", 0.3, _like(r"[-+]?[\d.,]+ ?%")),
    ("year", 0.35, _like(r"\(?(1[89]|20)\d\d\)?")),
    ("weight", 0.35, _like(r"[\d.,]+ ?(kg|lbs?|oz|pounds|ounces)\.?")),
    ("size", 0.35, _like(r"[\d.,]+ ?[kmg]i?b")),
    ("address", 0.55, _like(rf"\d+[a-z]? (\S+ ){{1,4}}({_STREETS})\b.{{0,60}}")),
    ("address", 0.55, _like(r".{3,60}, ?(?-i:[A-Z]{2}),? \d{5}(-\d+)?")),
    ("location", 0.45, _like(r"[^\d,]{3,30}, ?(?-i:[A-Z]{2})(,? USA?)?")),
    ("number", FALLBACK, _like(r"[-+#]?[\d.,]+")),
    ("file", 0.3, _like(r"[\w-]+\.(html?|pdf|docx?|xlsx?|csv|txt|zip)")),
    ("number", 0.2, _like(r"(?=.*\d\d)(?-i:[A-Z\d/.,: -]{4,25})|(?=\S*\d\d)[\w/.:-]{4,25}")),
    ("name", FALLBACK, lambda text: 1 < len(text.split()) <= 4 and text.istitle() and not re.search(r"\d", text)),
]  # fmt: skip


@hookimpl
def label_assign(candidate: Candidate) -> list[Proposal]:
    drafts = [draft for draft in candidate.drafts if draft.name is None]
    drawn = [Proposal(draft, "rating", 0.9, "stars that the page draws") for draft in filter(_is_drawn_rating, drafts)]
    drawn += [Proposal(draft, "old price", 0.9, "it is a former amount") for draft in filter(_is_former_price, drafts)]
    return drawn + [Proposal(draft, *found, "format") for draft in drafts for found in _formats(draft)]


def _is_former_price(draft: Draft) -> bool:
    if gives_former_price(draft.source.pattern):
        return True
    is_plain = bool(draft.nodes) and not draft.many and not draft.attribute
    return is_plain and all(is_struck(node) and "money" in looks_of(node.text) for node in draft.nodes[:TEXTS_STUDIED])


def _formats(draft: Draft) -> Iterator[tuple[str, float, str]]:
    texts = draft.texts
    studied = texts[:: 1 + len(texts) // TEXTS_STUDIED]
    if not texts:
        return
    if counts_up(texts):
        yield "rank", 0.4, "values that count up"
    for name, score, fits in _FORMATS:
        if _most_fit(fits, studied):
            yield name, score, f"values such as {studied[0][:40]!r}"
            return
    if fmean(len(text.split()) for text in studied) >= PROSE_WORDS:
        yield "paragraphs" if draft.many else "description", 0.3, "values that are prose"


def _most_fit(fits: Callable[[str], object], texts: list[str]) -> bool:
    left = len(texts)
    for text in texts:
        left -= len(text) >= 500 or not fits(text)
        if left < SHARED * len(texts):
            return False
    return True


def _is_drawn_rating(draft: Draft) -> bool:
    place = field_places(draft.template).get(draft.source.field) if isinstance(draft.template, DomTemplate) else None
    return place is not None and any(is_rating(it.drawn) for it in place.element.fields if it.id == draft.source.field)
