"""Attribute separation (DeLa 4.2): a text that holds several values is cut at the delimiters that all rows share.

Beyond the paper, delimiters may be words ("by", "Size:"). One piece may hold anything; the others can't hold their own
delimiters.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from statistics import fmean

from untemplate.learning.labelled_facts import fact_patterns
from untemplate.learning.text_affixes import is_of_headlines
from untemplate.learning.text_tokens import (
    DATE,
    FIRST_DAY,
    MARKS,
    MONEY,
    MONTH,
    PHONE,
    SHARED,
    SIZE,
    STRONG,
    TIME,
    cut_from,
    literal_of,
    spelled,
    studied,
    tokens_of,
)
from untemplate.model.induction import Draft
from untemplate.page.currencies import SYMBOL
from untemplate.templates.rows import cut_text
from untemplate.values.dates import find_moment
from untemplate.values.patterns import outline
from untemplate.values.single import is_one_value

STEADY = 0.75  # of the values have it equally often
GLANCE = 12
MAX_PEELED = 3
MAX_PIECES = 9
MAX_FORMAT_WORDS = 4
PROSE_LENGTH = 140
LONGEST_CUT = 1000  # characters; a longer text is an article, whatever marks it has
ENOUGH_VALUES = 5  # with fewer, a shared comma or word is chance

_CODE = r"\S*\d\S*"


def pieces(draft: Draft, whole: Draft) -> list[Draft]:
    """The values that each of a draft's texts holds side by side. `whole` is the draft as the table shows it."""
    values = studied(draft)
    if not values or draft.source.pattern or fmean(map(len, values)) > LONGEST_CUT:
        return []
    facts = {f"{label}:": pattern for label, pattern in fact_patterns(values).items()}
    cuts = [(pattern, label, "") for label, pattern in facts.items()]
    cuts += [each for each in _before_last_piece(values) or _steady_cuts(values) if not each[1].endswith(tuple(facts))]
    return [
        replace(cut_from(draft, pattern), prefix=prefix, suffix=suffix, whole=whole)
        for pattern, prefix, suffix in cuts
        if not is_of_headlines(prefix, values, draft)
    ]


def _steady_cuts(values: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """Those that nearly all the texts allow: each one's expression, and the fixed texts before and after it."""
    rows = list(map(tokens_of, values))
    if len(values) < 2 or max(map(len, rows)) < 2 or _are_single(values):
        return
    cuts = [*_between_delimiters(values, rows)]
    cuts += [*_after_code(values), *(_at_the_ends(values, rows) if len(cuts) < 2 else ()), *_by_format(values)]
    for pattern, prefix, suffix in cuts:
        cut = [cut_text(pattern, value) for value in values]
        whole_words = sum(text.count("(") == text.count(")") and text[0] not in ".,;" for text in cut if text)
        if whole_words >= STEADY * len(values) and cut != values:
            yield pattern, prefix, suffix


def _are_single(values: Sequence[str]) -> bool:
    """Whether the texts are each one value, such as a range of prices, whose pieces would mislead."""
    misses = 0
    for value in values[:GLANCE]:
        misses += not is_one_value(value)
        if misses > (1 - STEADY) * len(values[:GLANCE]):
            return False
    return True


def _shared_tokens(values: Sequence[str], rows: Sequence[list[str]]) -> set[str]:
    presence = Counter(token for row in rows for token in set(row))
    shared = {token for token, count in presence.items() if count >= SHARED * len(rows)}
    labels = {token for token in shared if len(token) > 1 and token[-1] == ":"}
    labels |= _before_labels(shared, labels, rows[0])
    if len(values) >= ENOUGH_VALUES and fmean(map(len, values)) <= PROSE_LENGTH:
        marks = labels | (shared & MARKS)
        return marks | _fixed_words(shared, marks, rows[0])
    return labels | (shared & STRONG)


def _before_labels(shared: set[str], labels: set[str], row: Sequence[str]) -> set[str]:
    """The first words of labels that have several, such as "End" of "| End date:"."""
    found: set[str] = set()
    for at in (at for at, token in enumerate(row) if token in labels):
        words = list(takewhile(lambda token: token in shared and token.isalpha(), reversed(row[:at])))
        if len(words) < MAX_FORMAT_WORDS and (len(words) == at or row[at - len(words) - 1] in MARKS):
            found.update(words)
    return found


def _fixed_words(shared: set[str], marks: set[str], row: Sequence[str]) -> set[str]:
    """The shared words that join two values ("by", "on"), or stand between a mark and a number ("Filed", "kB").

    Other shared words, as in "United States v. Doe" or "2024 UT 40", are part of a value.
    """
    found = {token for token in shared if len(token) > 1 and token.isalpha() and token.islower()}
    found |= {"By"} & shared & {row[0]}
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
    literals = [literal_of(delimiter) for delimiter in delimiters]
    has_dates = any(re.search(DATE, value) for value in values)  # their commas divide nothing
    bodies = []
    for at in range(len(delimiters) - 1):
        towards_free = literals[at + 1] if at < free else literals[at]
        step = "." if at == free else f"(?!{towards_free})."
        bodies.append(f"(?>{DATE}|{step})+?" if has_dates else f"(?:{step})+?")
    for at in range(len(bodies)):
        parts = [f"({body})" if number == at else body for number, body in enumerate(bodies)]
        pattern = "".join(literal + part for literal, part in zip(literals, [*parts, ""], strict=True))
        yield f"^{pattern}$", spelled(delimiters[at]), spelled(delimiters[at + 1])


def _before_last_piece(values: Sequence[str]) -> list[tuple[str, str, str]]:
    """The pieces of "Acme · Leeds · $40,000", where only some texts have the last, and its format tells it."""
    for mark in sorted(STRONG.intersection("".join(values[:GLANCE]))) if len(values) >= ENOUGH_VALUES else ():
        rows = [value.split(mark) for value in values]
        size = min(map(len, rows))
        lasts = [row[size] for row in rows if len(row) == size + 1]
        if not (1 < size < MAX_PIECES and lasts) or any(len(row) > size + 1 for row in rows):
            continue
        for form in (MONEY, DATE, r"\d"):
            if all(re.search(form, each) for each in lasts) and not any(re.search(form, row[size - 1]) for row in rows):
                return list(_cuts_with_optional_last(mark, size, form))
    return []


def _cuts_with_optional_last(mark: str, size: int, form: str) -> Iterator[tuple[str, str, str]]:
    """One for each of the `size` pieces that every text has, and one for the last, which has this form."""
    bar, piece, last = re.escape(mark), f"[^{mark}]+", f"[^{mark}]*?(?:{form})"
    for at in range(size + 1):
        *others, final, optional = (f"({piece})" if number == at else piece for number in range(size + 1))
        pattern = f"^{bar.join(others)}{bar}(?!{last}){final}(?:{bar}(?={last}){optional})?$"
        yield pattern, mark * bool(at), mark * (at < size)


def _after_start(delimiters: tuple[tuple[str, ...], ...], count: int, total: int) -> Iterator[tuple[str, str, str]]:
    """One piece between fixed words, as in "Case No. 123"."""
    if len(delimiters) == 2 and any(delimiters) and count >= SHARED * total:
        start, end = delimiters
        yield f"^{literal_of(start)}(.+?){literal_of(end)}$", spelled(start), spelled(end)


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
    found = re.match(rf"\d\d?\.? {MONTH},? \d{{4}}", text)
    return found is not None and find_moment(found[0]) is not None


def _at_the_ends(values: Sequence[str], rows: Sequence[list[str]]) -> Iterator[tuple[str, str, str]]:
    """A value of one format at either end of a free text, whatever the text holds."""
    if len(values) < ENOUGH_VALUES - 1:
        return
    presence = Counter(token for row in rows for token in set(row) if token in MARKS - set(")]:"))
    for mark in sorted(token for token, count in presence.items() if count >= SHARED * len(rows)):
        literal = literal_of([mark])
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
    found = (re.search(rf"(?<!\w)({FIRST_DAY})(?:{DATE})", value) for value in values)
    return rf"(?:{FIRST_DAY})?(?:{DATE})" if all(is_one_value(each[0]) for each in found if each) else DATE
