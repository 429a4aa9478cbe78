"""Compares the values with their columns' profiles, after RAPTURE (Kushmerick 1999).

RAPTURE multiplies the probabilities of all features, and raises an alarm at any change. Data changes all the time, so
here values are rejected only when they are of another kind, or fit another column far better than their own.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import log, log2

from untemplate.hookspecs import hookimpl
from untemplate.model.profile import Profile
from untemplate.model.records import Row, texts
from untemplate.model.verdict import USUAL_FILL, Finding, Harvest, Reading, Verdict
from untemplate.model.wrapper import Column
from untemplate.templates.dom.labels import MAX_LABEL_LENGTH, label_key
from untemplate.templates.kinds import kind_of
from untemplate.values.patterns import outline
from untemplate.values.profiles import (
    digit_share,
    format_of,
    length_spread,
    measure,
    resemblance,
    seen_before,
    value_key,
)

NUMERIC = 0.25  # the share of digits from which a column is one of numbers, codes or dates
WORDY = 0.12
MOST = 0.8
ENOUGH_VALUES = 3  # different ones, since "Call for price" may stand in every row
GLANCE = 6  # rows of a page
SEEN_WEIGHT = 6.0
ODD_LENGTH = 1.5  # standard deviations
CHANCE = 0.8  # more gain for each doubling of the columns, since among many some pair fits by chance
FEW_COLUMNS = 8
MAIN_COLUMNS = 12
SINGLE_VALUE = 1.2
TRADE_GAIN = 2.3  # what each of two columns must gain by the other's values, as `resemblance` counts
GOOD_FIT = 1.0
DRIFT = -5.0
ENOUGH_ROWS = 10  # for a run's statistics
_NO_VALUE = re.compile(
    r"(?i)^\W*$|\b(?:n/?a|no|not|none|unknown|un(?:available|rated)|tb[adc]|free|call|contact|ask|request|see|varies"
    r"|sold|stock|soon|negotiable|price|anfrage|kostenlos|gratis|gratuit|demande|consultar|agotado)\b"
)


@hookimpl
def verify(reading: Reading) -> Verdict | None:
    if kind_of(reading.layout.templates[0]).fits_any_page:
        return None
    rows = reading.rows[:: 1 + len(reading.rows) // GLANCE]
    columns = [each for each in reading.table.columns if each.profile.length and not each.profile.attribute]
    found = {each.id: [text for row in rows for text in texts(row.get(each.id))[:GLANCE]] for each in columns}
    for column in columns:
        if found[column.id] and _gained_label(column, found[column.id][0]):
            return Verdict("mismatch", f"{_changed(column, found[column.id])}, with its label")
    is_single, is_wide = len(rows) < ENOUGH_VALUES, len(columns) > MAIN_COLUMNS
    if is_single:  # among many single values some look like another column's by chance
        columns = [each for at, each in enumerate(columns) if at < MAIN_COLUMNS or each.definition]
    odd = [each for each in columns if found[each.id] and _is_odd(each.profile, found[each.id], columns)]
    if not odd:
        return None
    for column in odd:
        if reason := _of_another_kind(column, columns, found):
            return Verdict("mismatch", reason)
    odd = [each for each in odd if each.definition or not (is_single and is_wide)]
    crowd = CHANCE * log2(max(1.0, len(columns) / FEW_COLUMNS)) * is_single
    findings = _trades(odd, reading.rows[: 5 * GLANCE], 1 if is_single else ENOUGH_VALUES, crowd)
    return next((Verdict("mismatch", finding.message) for finding in findings), None)


@hookimpl
def verify_run(harvest: Harvest) -> list[Finding]:
    if kind_of(harvest.table.layouts[0].templates[0]).fits_any_page:
        return []
    columns = [each for each in harvest.table.columns if each.profile.length]
    findings = list(_trades([each for each in columns if not each.profile.attribute], harvest.sample, ENOUGH_VALUES))
    traded = {column for finding in findings for column in finding.columns}
    for column in columns:
        old, fill = column.profile, harvest.filled.get(column.id, 0) / max(1, harvest.rows)
        new = measure([row.get(column.id) for row in harvest.sample])
        if harvest.rows and not fill and old.fill >= USUAL_FILL:
            findings.append(Finding(f"{column.name} is null in every row; the pages no longer show it, it seems"))
        elif harvest.rows >= ENOUGH_ROWS <= old.count and 0 < fill < old.fill / 2:
            findings.append(Finding(f"{column.name} has a value in {fill:.0%} of the rows, and had in {old.fill:.0%}"))
        if column.id in traded or len(new.samples) < ENOUGH_VALUES:
            continue
        if len(old.samples) >= ENOUGH_VALUES and _lost_its_digits(old, new.samples):
            findings.append(Finding(_changed(column, new.samples), True, (column.id,)))
        elif min(old.count, new.count) >= ENOUGH_ROWS and _fit(old, new) < DRIFT:
            findings.append(Finding(f"{column.name} has changed, from {_such_as(old)} to {_such_as(new)}"))
    return findings


def _is_odd(profile: Profile, found: Sequence[str], columns: Sequence[Column]) -> bool:
    """A quick look, which most columns of a good page pass."""
    if found[0] in profile.samples:
        return False
    if abs(digit_share(found[0]) - profile.digits) > WORDY:
        return True
    if profile.digits >= NUMERIC and format_of(found[0]) not in profile.formats:
        return True
    apart = abs(log(sum(map(len, found)) / len(found) / profile.length))
    if apart > ODD_LENGTH * length_spread(profile):
        return True
    return len(found) >= ENOUGH_VALUES and any(found[0] in each.profile.samples for each in columns)


def _gained_label(column: Column, text: str) -> bool:
    start, colon, _ = text[:MAX_LABEL_LENGTH].partition(": ")
    if not colon or any(": " in sample for sample in column.profile.samples):
        return False
    return label_key(start) in (label_key(column.name), *column.profile.labels)


def _lost_its_digits(profile: Profile, found: Sequence[str]) -> bool:
    if profile.digits < NUMERIC or sum(digit_share(text) <= WORDY for text in found) < MOST * len(found):
        return False
    return all(digit_share(text) > WORDY for text in profile.samples)


def _of_another_kind(column: Column, columns: Sequence[Column], found: Mapping[str, list[str]]) -> str | None:
    """Words in a column of numbers, or numbers in one of words. One such value may be right, as "Free" or "1984" is."""
    own, others = found[column.id], [each for each in columns if each is not column]
    if _lost_its_digits(column.profile, own):
        owner = next((each for each in others if _belongs_to(each, own, found[each.id])), None)
        # No type would keep them out of a column that the user asked for.
        is_exposed = column.definition and column.type.name == "text" and not _NO_VALUE.search(own[0])
        if owner is None and is_exposed and not _is_value_with_note(column.profile, own[0]):
            owner = next((each for each in others if _fit(each.profile, measure([*own])) > GOOD_FIT), None)
        return _changed(column, own, owner) if owner or len(set(own)) >= ENOUGH_VALUES else None
    if column.profile.digits <= WORDY and all(digit_share(text) > 2 * NUMERIC for text in own):
        for each in others:
            is_lost = not found[each.id] and each.profile.fill >= USUAL_FILL and each.profile.digits >= NUMERIC
            if is_lost and _fit(each.profile, measure([*own])) > 0:
                return _changed(column, own, each)
    return None


def _is_value_with_note(profile: Profile, text: str) -> bool:
    """Whether it opens with a number and a unit in the column's format, as "3 rooms, one of them a loft" does."""
    return any("9" in form != "9" and outline(text).startswith(form) for form in profile.formats)


def _belongs_to(column: Column, words: Sequence[str], own: Sequence[str]) -> bool:
    """Whether words that stand in a column of numbers are this column's: it has them too, or numbers, or nothing."""
    profile = column.profile
    if profile.digits >= NUMERIC or _NO_VALUE.search(words[0]):
        return False
    if own:
        is_same = words[0] in own[0] if column.definition else words == own
        return is_same or all(digit_share(text) >= profile.digits + NUMERIC for text in own)
    return profile.fill >= USUAL_FILL and _fit(profile, measure([*words])) > 0


def _trades(columns: Sequence[Column], rows: Sequence[Row], least: int, crowd: float = 0.0) -> Iterator[Finding]:
    """Pairs of columns, with at least so many values, that fit each other's profiles. Fewer values must fit better."""
    gain = TRADE_GAIN + SINGLE_VALUE / least**2 + crowd
    if len(columns) < 2:
        return
    now = {column.id: measure([row.get(column.id) for row in rows]) for column in columns}
    known = [each for each in columns if now[each.id].count * now[each.id].fill > least - 0.5]
    own = {column.id: _fit(column.profile, now[column.id]) for column in known}
    for pair in combinations(known, 2):
        if all(_fit(to.profile, now[of.id]) >= max(0, own[to.id] + gain) for to, of in (pair, pair[::-1])):
            one, other = pair
            message = f"{one.name} and {other.name} seem to have traded places: {one.name} has {_such_as(now[one.id])}"
            yield Finding(message, True, (one.id, other.id))


def _fit(old: Profile, new: Profile) -> float:
    return sum(resemblance(old, new).values()) + SEEN_WEIGHT * seen_before(old, set(map(value_key, new.samples)))


def _changed(column: Column, found: Sequence[str], owner: Column | None = None) -> str:
    whose = f", which looks like {owner.name}" if owner else ""
    return f"{column.name} had {_such_as(column.profile)}, and now has {found[0][:40]!r}{whose}"


def _such_as(profile: Profile) -> str:
    return f"values such as {profile.samples[0][:40]!r}"
