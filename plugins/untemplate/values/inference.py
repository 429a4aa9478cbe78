"""Decides a column's type and formats from its texts on the sample.

Each type in turn gets the formats that the texts show, with the locale for those that they leave open. It is taken
if it then reads the column. What would need a guess stays text, with a warning.
"""

from __future__ import annotations

import dataclasses
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import get_args

from msgspec.structs import replace

from untemplate.model.page import Page
from untemplate.model.value_type import Tense, TypeName, ValueType
from untemplate.values.column_type import Misread, parser, type_named
from untemplate.values.ranges import BOUND
from untemplate.values.sample import CODE_NAME, GLANCE, ColumnSample

MAX_TEXTS = 2000  # distinct texts of a column that are looked at
MAX_FIXED_WORDS = 3  # on each side of a value
MIN_TEXTS = 3  # for a word that they share to be no chance
MOST = 0.6

_BLANK = re.compile(r"[-–—.?/* ]*|n/?a|n\.a\.|none|null|nil|unknown|tb[adc]|not \w+", re.IGNORECASE)
_GLUED_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{2,6}(?=\d)")  # in scripts with no spaces
_OUT_OF = "/|out of|von|sur|su|de|van de|из"
_RATING = re.compile(rf"\D{{0,20}}?(\d\d?(?:[.,]\d\d?)?) ?({_OUT_OF}) ?(5|10)(?:[.,]0)?\D{{0,15}}")
_COUNTS_FROM_NOW = re.compile(r"\b(?:ago|vor|fa|hace|há|temu|назад|geleden|sedan|önce|il y a)\b|前|منذ", re.IGNORECASE)


def infer_type(
    texts: Sequence[str],
    *,
    name: str = "",
    attribute: str | None = None,
    locale: str | None = None,
    forced: TypeName | None = None,
    format: str | None = None,
    pattern: str | None = None,
    pages: Sequence[Page] = (),
    tense: Tense | None = None,
) -> tuple[ValueType, list[str]]:
    """The type, with warnings. `attribute` is where the texts were read, and `pages` are those that hold them.

    `forced`, `format`, `pattern`, `locale` and `tense` are the spec's.
    """
    if forced == "text":
        return ValueType(pattern=pattern), []
    distinct = [text for text in _within(pattern, texts) if not _BLANK.fullmatch(text)]
    forced = forced or (_type_for(format) if format else None)
    sample = ColumnSample(distinct[:MAX_TEXTS], name.lower(), attribute, locale, pages, tense, forced is not None)
    type, told = _declared(ValueType(forced, format=format), sample) if forced else _inferred(sample, pattern is None)
    title = f"the column {name!r}" if name else "a column"
    return replace(type, pattern=pattern or type.pattern), [f"{title} {each}" for each in told]


def _inferred(sample: ColumnSample, may_cut: bool) -> tuple[ValueType, list[str]]:
    for name, view, pattern in _attempts(sample, may_cut) if sample.texts else ():
        kind, type = type_named(name), _fitted(ValueType(name), view)
        unread = _unread(type, view.texts)
        figures = sum(bool(re.search(r"\d", text)) for text in unread)
        is_read = kind.accepts(view, Misread(len(view.texts) - len(unread), len(unread) - figures, figures))
        if doubt := kind.doubt(type, view) if is_read else _open_format(type, unread):
            return ValueType(), [f"stays text: {doubt}"]
        if is_read:
            return replace(type, pattern=pattern), kind.remarks(type, view)
    return ValueType(), []


def _declared(type: ValueType, sample: ColumnSample) -> tuple[ValueType, list[str]]:
    kind, strict = type_named(type.name), _fitted(type, sample)
    # Where the sample's values stand alone, a later "Call 555 now" holds no value.
    is_alone = 2 * len(_unread(strict, sample.texts)) < max(1, len(sample.texts))
    type = strict if is_alone else _fitted(replace(type, loose=True), sample)
    unread = _unread(type, sample.texts)
    if doubt := _open_format(type, unread) or kind.doubt(type, sample):
        return type, [f"has nulls: {doubt}"]
    if unread and len(unread) == len(sample.texts):
        return type, [f"is null: no value, such as {unread[0][:60]!r}, reads as {type.name}"]
    return type, kind.remarks(type, sample)


def _attempts(sample: ColumnSample, may_cut: bool) -> Iterator[tuple[TypeName, ColumnSample, str | None]]:
    yield from ((name, sample, None) for name in _ranked() if type_named(name).is_likely(sample))
    if may_cut and (pattern := _out_of(sample)):
        yield "decimal", dataclasses.replace(sample, texts=_within(pattern, sample.texts), name="rating"), pattern
    for pattern in _fixed_words(sample) if may_cut else ():
        view = dataclasses.replace(sample, texts=_within(pattern, sample.texts))
        names = (name for name in _ranked() if type_named(name).among_words)
        yield from ((name, view, pattern) for name in names if type_named(name).is_likely(view))


def _fitted(type: ValueType, sample: ColumnSample) -> ValueType:
    kind = type_named(type.name)
    type = kind.fit(type, sample)
    if kind.high:
        wider = replace(type, range=True)
        read = parser(wider)
        if any(read(text) for text in _unread(type, sample.texts)):
            return wider
    return type


def _unread(type: ValueType, texts: Sequence[str]) -> list[str]:
    read = parser(type)
    return [text for text in texts if read(text) is None]


def _open_format(type: ValueType, unread: Sequence[str]) -> str | None:
    """Why texts that some format would read are not read."""
    if (open_ := type_named(type.name).open_format(type)) is None:
        return None
    readers = [parser(each) for each in open_.choices]
    example = next((text for text in unread if any(read(text) is not None for read in readers)), None)
    return example and f"its values don't show {open_.question} in {example!r}; {open_.remedy}"


def _out_of(sample: ColumnSample) -> str | None:
    """A pattern for ratings such as "Rated 4.5 out of 5", if all have one scale. "1/5" may count pages."""
    found = [_RATING.fullmatch(text) for text in sample.glance]
    scales = {each and each[3] for each in found}
    if len(scales) != 1 or None in scales or all(re.fullmatch(r"\d+/\d+", text) for text in sample.glance):
        return None
    return rf"^\D{{0,20}}?(\d\d?(?:[.,]\d\d?)?) ?(?:{_OUT_OF}) ?{scales.pop()}(?:[.,]0)?\D{{0,15}}$"


def _fixed_words(sample: ColumnSample) -> Iterator[str]:
    """Patterns that pass over the words that most texts begin or end with, as in "Expires 17 Apr 2025"."""
    rows = [text.split() for text in sample.texts[:GLANCE]]
    if len(sample.glance) < MIN_TEXTS or sample.is_named(CODE_NAME):
        return
    glued = {found and found[0] for found in map(_GLUED_WORD.match, sample.glance)}
    if len(glued) == 1 and (word := glued.pop()) and not BOUND.search(word):
        yield f"^(?:{word})?(.+?)$"
    first, last = _shared_start(rows), _shared_start([row[::-1] for row in rows])
    for size in range(1, len(first) + len(last) + 1):
        for before in range(max(0, size - len(last)), min(size, len(first)) + 1):
            lead, trail = " ".join(first[:before]), " ".join(last[: size - before][::-1])
            if not BOUND.search(f"{lead} {trail}") and not _COUNTS_FROM_NOW.search(f"{lead} {trail}"):
                start, end = f"(?:{re.escape(lead)} )?" * bool(lead), f"(?: {re.escape(trail)})?" * bool(trail)
                yield f"^{start}(.+?){end}$"


def _shared_start(rows: list[list[str]]) -> list[str]:
    start: list[str] = []
    for at in range(MAX_FIXED_WORDS):
        words = Counter(row[at] for row in rows if len(row) > at + 1 and row[:at] == start).most_common(1)
        if not words or words[0][1] < MOST * len(rows) or re.search(r"\d", words[0][0]):
            break
        start.append(words[0][0])
    return start


def _within(pattern: str | None, texts: Sequence[str]) -> list[str]:
    read = parser(ValueType(pattern=pattern))
    return list(dict.fromkeys(texts if pattern is None else filter(None, map(read, texts))))


def _type_for(format: str) -> TypeName:
    has_day, has_clock = re.search(r"%-?[dj]", format), re.search(r"%-?[HI]", format)
    if has_clock:
        return "timestamp" if has_day else "time"
    return "duration" if re.search("%-?[MS]", format) else "date"


@cache
def _ranked() -> list[TypeName]:
    return sorted(
        (name for name in get_args(TypeName) if type_named(name).rank), key=lambda name: type_named(name).rank
    )
