"""Dates that count from the time of reading: "yesterday", "3 days ago", "vor 2 Stunden"."""

from __future__ import annotations

import re
from datetime import timedelta
from typing import NamedTuple

from untemplate.values import locales

MAX_WORDS = 4  # in one phrase

_DAYS = {
    word.replace("_", ""): days
    for days, words in {
        -2: "vorgestern avant-hier anteayer anteontem eergisteren przedwczoraj позавчера 一昨日 前天 그저께",
        -1: "yesterday gestern hier ayer ieri ontem gisteren wczoraj вчера вчора včera tegnap dün igår i_går eilen "
        "kemarin χθες أمس دیروز אתמול 昨日 昨天 어제",
        0: "today tonight just_now just_posted heute gerade_eben aujourd'hui hoy oggi hoje vandaag dzisiaj dziś "
        "сегодня только_что сьогодні dnes astăzi azi bugün idag i_dag tänään hari_ini σήμερα اليوم امروز היום "
        "今日 本日 今天 刚刚 오늘",
        1: "tomorrow morgen demain mañana domani amanhã jutro завтра zítra holnap mâine yarın imorgon i_morgen "
        "huomenna besok αύριο غدًا فردا מחר 明日 明天 내일",
    }.items()
    for word in words.split()
}
_ENGLISH_UNITS = {
    word: unit
    for unit, words in {
        "second": "s sec", "minute": "m min", "hour": "h hr", "day": "d", "week": "w wk", "month": "mo mth",
        "year": "y yr",
    }.items()
    for word in (unit, *words.split())
}  # fmt: skip
_ENGLISH = re.compile(r"(?:about)?(in)?(#\+?|an?|one)([a-z]+?)s?(?(1)|ago)")
_ONE = frozenset({"einer", "einem", "un", "une", "una", "um", "uma", "een", "en", "ett", "bir"})
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}


class Shift(NamedTuple):
    """How far from now. `by` is None where the words name no one day, as "2 months ago" and "30+ days ago" don't."""

    by: timedelta | None
    in_days: bool


def find_shift(words: list[str], locale: str | None, loose: bool) -> Shift | None:
    """The shift that these words in lower case are or, if `loose`, the only one that they hold."""
    if locales.foreign(locale) and len(words) > 1:
        words = ["1" if word in _ONE else word for word in words]
    if found := _shift("".join(words), locale):
        return found
    for size in range(min(MAX_WORDS, len(words) - 1), 0, -1) if loose else ():
        for start in range(len(words) - size + 1):
            if found := _shift("".join(words[start : start + size]), locale):
                return None if re.search(r"\d", "".join(words[:start] + words[start + size :])) else found
    return None


def _shift(phrase: str, locale: str | None) -> Shift | None:
    phrase = phrase.replace(".", "").strip(",:()")
    if phrase in _DAYS:
        return Shift(timedelta(_DAYS[phrase]), True)
    number = re.search(r"\d{1,4}", phrase)
    key = re.sub(r"\d{1,4}", "#", phrase, count=1)
    if (english := _ENGLISH.fullmatch(key)) and english[3] in _ENGLISH_UNITS:
        unit, direction = _ENGLISH_UNITS[english[3]], 1 if english[1] else -1
    elif (language := locales.foreign(locale)) and (own := locales.relative_phrases(language).get(_usual(key))):
        unit, direction = own
    else:
        return None
    if unit not in _SECONDS or "+" in key:
        return Shift(None, True)
    return Shift(
        timedelta(seconds=direction * int(number[0] if number else 1) * _SECONDS[unit]), unit in ("day", "week")
    )


def _usual(key: str) -> str:
    """Arabic has two words for "ago", and CLDR one."""
    return key.replace("+", "").replace("منذ", "قبل")
