"""Attribute separation (DeLa 4.2): a text that holds several values is cut at the delimiters that all rows share.

Beyond the paper, delimiters may be words ("by", "Size:"), and prices, dates, times and addresses are single tokens,
so that nothing cuts them up. One piece may hold anything; the others can't hold their own delimiters.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile
from statistics import fmean

from msgspec.structs import replace as replace_stored

from untemplate.model.induction import Draft
from untemplate.model.wrapper import Source
from untemplate.page.currencies import SHARED_SIGNS, SIGNS, SYMBOL
from untemplate.templates.dom.labels import label_key
from untemplate.templates.rows import cut_text, shaped
from untemplate.values.dates import find_moment
from untemplate.values.patterns import outline
from untemplate.values.single import is_one_value

SHARED = 0.85  # of the values, for a token to be a delimiter
STEADY = 0.75  # of the values have it equally often
MAX_STUDIED = 120
GLANCE = 12
MAX_PEELED = 3
MAX_PIECES = 9
NAME_LENGTH = 45
MAX_FORMAT_WORDS = 4
PROSE_LENGTH = 140
LONGEST_CUT = 1000  # characters; a longer text is an article, whatever marks it has
END_LENGTH = 100  # no label or unit is longer
ENOUGH_VALUES = 5  # with fewer, a shared comma or word is chance

_MONTH = r"[^\W\d_]{3,9}\.?"
DATE = (
    rf"\d{{1,4}}[-/.]\d{{1,2}}[-/.]\d{{2,4}}|{_MONTH} \d{{1,2}}(?:st|nd|rd|th)?, ?\d{{4}}"
    rf"|\d{{1,2}}\.? {_MONTH},? (?:19|20)\d\d"
)
_FIRST_DAY = (
    rf"(?:{_MONTH} \d\d?(?:st|nd|rd|th)?|(?<![:.])\d\d?\.?(?: {_MONTH})?)"
    rf"(?: ?[-–—~←-⇿] ?| (?:to|bis|au|al) )(?:{_MONTH},? )??"
)
_LETTERS = "|".join(re.escape(sign) for sign in (*SIGNS, *SHARED_SIGNS) if sign[0].isalpha() and not sign.islower())
_WORDS = "|".join(re.escape(sign) for sign in (*SIGNS, *SHARED_SIGNS) if sign[0].isalpha())
_NUMERAL = r"(?:\d{1,3}(?: \d{3})+(?![.,]?\d{3})(?:[.,]\d+)?|\d(?:[\d.,]*\d)?)(?:[kKM]\b|[万億만])?"
_AMOUNT = (
    rf"(?:[A-Z]{{0,3}}{SYMBOL} ?|\b(?:{_LETTERS}|kr)\.? ?){_NUMERAL}"
    rf"|{_NUMERAL} ?(?:€\d\d\b|{SYMBOL}(?! ?\d)|(?:{_WORDS})\b)"
)
MONEY = rf"(?:{_NUMERAL} ?[-–] ?(?=\d))?(?:{_AMOUNT})(?: ?[-–] ?(?:{_AMOUNT})|[-–]{_NUMERAL})?"
SIZE = rf"{_NUMERAL} ?(?:[kcm]?m[²³]|m2|м²|qm|ft²|sq\.? ?(?:ft|m)|km|kg)(?![\w/])"
_HALF = r" ?[AaPp]\.? ?[Mm]\b\.?"
TIME = rf"\d\d?(?::\d\d(?::\d\d)?(?:{_HALF})?|(?:\.\d\d)?{_HALF})(?: [A-Z]{{1,3}}T\b| UTC)?"
PHONE = r"\(\d{3}\) ?\d{3}-\d{4}"
_TOKEN = re.compile(
    rf"(?<![\w)])[-–−+]{SYMBOL}?\d(?:[\d.,]*\d)?|(?:https?://|www\.)\S*[^\s,;.)]|[\w.+-]+@[\w.-]+\w|(?:{DATE})\b"
    rf"|{PHONE}|(?=[\dA-Zk]|{SYMBOL})(?:{MONEY}|{SIZE}|{TIME})"
    r"|[^\W\d_]{2,}:(?!/)|[^\W_]+(?:(?:[-'’./&_]|(?<=\d)[,:](?=\d))[^\W_]+)*|\S"
)
_STRONG = frozenset("|•·›»")
_MARKS = _STRONG | frozenset(",;:()[]-–—/>")
_CODE = r"\S*\d\S*"


def without_label(draft: Draft, label: str | None = None) -> Draft:
    """The draft less a label, unit or punctuation that all its texts start or end with."""
    values = _studied(draft)
    if not values or draft.source.pattern:
        return draft
    rows = [_tokens(_ends_of(value)) for value in values]
    start = _shared_start(rows)
    start = start[: _label_length(start, values, label)]
    end = _shared_start([row[len(start) :][::-1] for row in rows])[::-1]
    numeric = all(re.fullmatch(r"[\d.,]+[KkM]?", "".join(row[len(start) : len(row) - len(end)])) for row in rows)
    if not (numeric and len(values) >= 3 and len(end) <= 3 and "%" not in end):
        closes = end[-1:] == [")"] and "(" in start
        end = end[-1:] if closes or (end and end[-1] in _MARKS - set(")]")) else []
    if not start and all(re.fullmatch(r"\([^()]*\)", value) for value in values):
        start, end = ["("], [")"]
    suffix = _spelled(end)
    if end and numeric and is_one_value(f"1 {suffix}"):
        end = []  # a unit or a currency is part of the value
    if not start and not end:
        return replace(draft, suffix=suffix) if suffix else draft
    pattern = (
        "^"
        + (rf"(?:{_literal(start)})?\s*" if start else "")
        + "(.*?)"
        + (rf"\s*(?:{_literal(end)})?$" if end else "$")
    )
    return replace(_cut(draft, pattern), prefix=_spelled(start), suffix=suffix, whole=None)


@lru_cache(maxsize=2 * MAX_STUDIED)
def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


def _ends_of(text: str) -> str:
    return text if len(text) <= 2 * END_LENGTH else f"{text[:END_LENGTH]} {text[-END_LENGTH:]}"


def _label_length(start: list[str], values: Sequence[str], label: str | None) -> int:
    """How many of the shared first tokens are no part of the value."""
    colons = [at for at, token in enumerate(start[:7]) if token[-1] in ":："]
    if colons:
        return colons[0] + 1
    if known := [size for size in range(1, len(start) + 1) if label and label_key(" ".join(start[:size])) == label]:
        return known[0]
    marks = next((at for at, token in enumerate(start) if token not in _MARKS), len(start))
    if (
        len(values) >= 3
        and fmean(map(len, values)) < NAME_LENGTH
        and (found := next((at for at, token in enumerate(start[:3]) if token.lower() == "by"), -1)) >= 0
    ):
        return found + 1
    return marks if not {"(", "["} & set(start[:marks]) else 0


def _shared_start(rows: Sequence[list[str]]) -> list[str]:
    start: list[str] = []
    alive = list(rows)
    while alive := [row for row in alive if len(row) > len(start) + 1]:
        token, count = Counter(row[len(start)] for row in alive).most_common(1)[0]
        is_name = token[0].isalpha() and count == len(rows) and alive[0][len(start) + 1] == ":"  # as "ISBN-13:" is
        if count < SHARED * len(rows) or (any(map(str.isdigit, token)) and not is_name):
            break
        alive = [row for row in alive if row[len(start)] == token]
        start.append(token)
    return start


def pieces(draft: Draft, whole: Draft) -> list[Draft]:
    """The values that each of a draft's texts holds side by side. `whole` is the draft as the table shows it."""
    values = _studied(draft)
    if len(values) < 2 or draft.source.pattern:
        return []
    if fmean(map(len, values)) > LONGEST_CUT:
        return []
    rows = list(map(_tokens, values))
    if max(map(len, rows)) < 2 or _are_single(values):
        return []
    cuts = [*_between_delimiters(values, rows)]
    cuts += [*_after_code(values), *(_at_the_ends(values, rows) if len(cuts) < 2 else ()), *_by_format(values)]
    found = []
    for pattern, prefix, suffix in cuts:
        cut = [cut_text(pattern, value) for value in values]
        whole_words = sum(text.count("(") == text.count(")") and text[0] not in ".,;" for text in cut if text)
        if whole_words >= STEADY * len(values) and cut != values:
            found.append(replace(_cut(draft, pattern), prefix=prefix, suffix=suffix, whole=whole))
    return found


def _are_single(values: Sequence[str]) -> bool:
    """Whether the texts are each one value, such as a range of prices, whose pieces would mislead."""
    misses = 0
    for value in values[:GLANCE]:
        misses += not is_one_value(value)
        if misses > (1 - STEADY) * len(values[:GLANCE]):
            return False
    return True


def _studied(draft: Draft) -> list[str]:
    distinct = list(dict.fromkeys(draft.texts))
    return distinct[:: 1 + len(distinct) // MAX_STUDIED]


def _cut(draft: Draft, pattern: str) -> Draft:
    step = Source(draft.source.field, pattern=pattern)
    values = [shaped(value, step, draft.many) for value in draft.values]
    return replace(draft, source=replace_stored(draft.source, pattern=pattern), values=values)


def _shared_tokens(values: Sequence[str], rows: Sequence[list[str]]) -> set[str]:
    presence = Counter(token for row in rows for token in set(row))
    shared = {token for token, count in presence.items() if count >= SHARED * len(rows)}
    labels = {token for token in shared if len(token) > 1 and token[-1] == ":"}
    labels |= _before_labels(shared, labels, rows[0])
    if len(values) >= ENOUGH_VALUES and fmean(map(len, values)) <= PROSE_LENGTH:
        marks = labels | (shared & _MARKS)
        return marks | _fixed_words(shared, marks, rows[0])
    return labels | (shared & _STRONG)


def _before_labels(shared: set[str], labels: set[str], row: Sequence[str]) -> set[str]:
    """The first words of labels that have several, such as "End" of "| End date:"."""
    found: set[str] = set()
    for at in (at for at, token in enumerate(row) if token in labels):
        words = list(takewhile(lambda token: token in shared and token.isalpha(), reversed(row[:at])))
        if len(words) < MAX_FORMAT_WORDS and (len(words) == at or row[at - len(words) - 1] in _MARKS):
            found.update(words)
    return found


def _fixed_words(shared: set[str], marks: set[str], row: Sequence[str]) -> set[str]:
    """The shared words that join two values ("by", "on"), or stand between a mark and a number ("Filed", "kB").

    Other shared words, as in "United States v. Doe" or "2024 UT 40", are part of a value.
    """
    found = {token for token in shared if len(token) > 1 and token.isalpha() and token.islower()}
    for tokens in (row, row[::-1]):
        words: list[str] | None = []
        for token in tokens:
            if token in marks:
                words = []
            elif words is not None and token in shared and (token.isalpha() or token == "."):
                words.append(token)
            else:
                found.update(words if words and any(map(str.isdigit, token)) else ())
                words = None
    return found


def _between_delimiters(values: Sequence[str], rows: Sequence[list[str]]) -> Iterator[tuple[str, str, str]]:
    steady = {
        token
        for token in _shared_tokens(values, rows)
        if Counter(row.count(token) for row in rows).most_common(1)[0][1] >= STEADY * len(rows)
    }
    skeletons = [_skeleton(row, steady) for row in rows]
    delimiters, count = Counter(skeleton for skeleton, _ in skeletons).most_common(1)[0]
    if count < 0.6 * len(rows) or not 2 < len(delimiters) <= MAX_PIECES + 1:
        yield from _after_start(delimiters, count, len(rows))
        return
    lengths = [[len(piece) for piece in parts] for skeleton, parts in skeletons if skeleton == delimiters]
    free = max(range(len(delimiters) - 1), key=lambda at: max(found[at] for found in lengths))
    literals = [_literal(delimiter) for delimiter in delimiters]
    has_dates = any(re.search(DATE, value) for value in values)  # their commas divide nothing
    bodies = []
    for at in range(len(delimiters) - 1):
        towards_free = literals[at + 1] if at < free else literals[at]
        step = "." if at == free else f"(?!{towards_free})."
        bodies.append(f"(?>{DATE}|{step})+?" if has_dates else f"(?:{step})+?")
    for at in range(len(bodies)):
        parts = [f"({body})" if number == at else body for number, body in enumerate(bodies)]
        pattern = "".join(literal + part for literal, part in zip(literals, [*parts, ""], strict=True))
        yield f"^{pattern}$", _spelled(delimiters[at]), _spelled(delimiters[at + 1])


def _after_start(delimiters: tuple[tuple[str, ...], ...], count: int, total: int) -> Iterator[tuple[str, str, str]]:
    """One piece between fixed words, as in "Case No. 123"."""
    if len(delimiters) == 2 and any(delimiters) and count >= SHARED * total:
        start, end = delimiters
        yield f"^{_literal(start)}(.+?){_literal(end)}$", _spelled(start), _spelled(end)


def _skeleton(row: list[str], steady: set[str]) -> tuple[tuple[tuple[str, ...], ...], list[list[str]]]:
    """A row as its delimiters, of which the first and the last may be empty, and the pieces between them."""
    delimiters: list[list[str]] = [[]]
    parts: list[list[str]] = []
    for token in row:
        if token in steady:
            delimiters[-1].append(token)
        elif delimiters[-1] or not parts:
            parts.append([token])
            delimiters.append([])
        else:
            parts[-1].append(token)
    return tuple(map(tuple, delimiters)), parts


def _after_code(values: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """A number or a code that opens a free text."""
    opened = fmean(bool(re.match(rf"(?=\S{{2}}){_CODE}\s+\D", it)) and not _opens_with_value(it) for it in values)
    if len(values) >= ENOUGH_VALUES - 1 and opened >= SHARED and _alike([value.split()[0] for value in values]):
        yield rf"^({_CODE})\s", "", ""
        yield rf"^{_CODE}\s+(?:[-–—]\s+)?(.+)$", "", ""  # that dash is no minus


def _opens_with_value(text: str) -> bool:
    """Whether its first word is only the start of a date or of a range."""
    if re.match(rf"{SYMBOL}?[\d.,]+[kK]? [-–] {SYMBOL}?\d", text):
        return True
    found = re.match(rf"\d\d?\.? {_MONTH},? \d{{4}}", text)
    return found is not None and find_moment(found[0]) is not None


def _at_the_ends(values: Sequence[str], rows: Sequence[list[str]]) -> Iterator[tuple[str, str, str]]:
    """A value of one format at either end of a free text, whatever the text holds."""
    if len(values) < ENOUGH_VALUES - 1:
        return
    presence = Counter(token for row in rows for token in set(row) if token in _MARKS - set(")]:"))
    for mark in sorted(token for token, count in presence.items() if count >= SHARED * len(rows)):
        literal = _literal([mark])
        yield from _heads(values, literal, mark)
        yield from _tails(values, literal, mark)


def _heads(values: Sequence[str], literal: str, mark: str) -> Iterator[tuple[str, str, str]]:
    step = f"(?>{DATE}|.)+?"
    passed = "^"
    for _ in range(MAX_PEELED):
        if not _alike([cut_text(f"{passed}({step}){literal}", value) or "" for value in values]):
            break
        yield f"{passed}({step}){literal}", mark * (passed != "^"), mark
        passed += f"(?>{step}{literal})"
    if passed != "^":
        yield f"{passed}(.+)$", mark, ""


def _tails(values: Sequence[str], literal: str, mark: str) -> Iterator[tuple[str, str, str]]:
    tail = f"^.+{literal}(.+?)[)\\]]?$"
    if _alike([cut_text(tail, value) or "" for value in values]):
        yield f"^(.+){literal}", "", mark
        yield tail, mark, ""


def _alike(texts: Sequence[str]) -> bool:
    """Whether texts are of one kind: of one or two formats with digits, or a few words used again and again."""
    if fmean(len(text.split()) for text in texts) > MAX_FORMAT_WORDS:
        return False
    forms = Counter(outline(text) for text in texts if any(map(str.isdigit, text)))
    return (
        sum(count for _, count in forms.most_common(3)) >= STEADY * len(texts) or 1 < len(set(texts)) <= len(texts) / 3
    )


def _by_format(values: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    if fmean(map(len, values)) <= PROSE_LENGTH:
        for expression in (DATE, TIME, MONEY, SIZE, PHONE):
            counts = [len(re.findall(expression, value)) for value in values]
            if counts.count(1) >= SHARED * len(values):
                yield rf"(?<!\w)({_with_ranges(values) if expression == DATE else expression})", "", ""


def _with_ranges(values: Sequence[str]) -> str:
    """Takes all of "Aug 30 - Sep 1, 2025", whose last day is not its date, unless the texts have "Room 4 - ..."."""
    found = (re.search(rf"(?<!\w)({_FIRST_DAY})(?:{DATE})", value) for value in values)
    return rf"(?:{_FIRST_DAY})?(?:{DATE})" if all(is_one_value(each[0]) for each in found if each) else DATE


def _literal(tokens: Sequence[str]) -> str:
    """An expression for a delimiter, which doesn't match inside a word or a number."""
    parts = []
    for token in tokens:
        escaped = re.escape(token)
        if token[0].isalnum():
            # "1 review" has the delimiter of "2 reviews".
            escaped = rf"\b{escaped}" + "?" * (len(token) > 3 and token[-1] == "s") + r"\b" * token[-1].isalnum()
        elif token in "-–":
            escaped = rf"(?:(?<!\w){escaped}(?!{SYMBOL}?\d)|{escaped}(?!\w|{SYMBOL}))"
        elif token == "/":
            escaped = r"(?:(?<!\w)/|/(?!\w))"
        elif token in ",:":
            escaped = rf"(?:(?<!\d){escaped}|{escaped}(?!\d))"
        parts.append(escaped)
    return r"\s*".join(parts)


def _spelled(tokens: Sequence[str]) -> str:
    return re.sub(r" ([:,;.)])", r"\1", " ".join(tokens))
