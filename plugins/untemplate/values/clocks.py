"""Times of day: "19:30", "8 pm", "19.30 Uhr", "午後7時30分"."""

from __future__ import annotations

import re
from datetime import time, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo

from untemplate.values import locales

# Hours from UTC. Abbreviations with several meanings, such as CST, IST and BST, are left out.
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "mez": 1, "mesz": 2, "eet": 2, "eest": 3, "jst": 9}
_ZONES |= {"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "kst": 9, "msk": 3}
_REGIONS = {"et": "New_York", "ct": "Chicago", "mt": "Denver", "pt": "Los_Angeles"}
CLOCK = re.compile(
    r"(?<![\d:])(?P<hour>\d\d?)(?:[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?(?![\d:])"
    r"|(?= ?[ap]\.?m\b))(?: ?(?P<half>[ap])\.?m\b\.?)?"
    rf"(?: ?(?P<zone>(?:{'|'.join(_ZONES)})\b|(?<=[m.] )(?:{'|'.join(_REGIONS)})\b))?"
    r"(?: ?(?P<sign>[-+])(?P<hours>\d\d|(?<=[tc][-+])\d)(?::?(?P<minutes>[0-5]\d))?$)?"
)
_PERIODS = dict.fromkeys(["午前", "上午", "早上", "凌晨", "오전", "ص", "π.μ."], "am")
_PERIODS |= dict.fromkeys(
    ["午後", "下午", "晚上", "中午", "오후", "م", "μ.μ.", "in the afternoon", "in the evening"], "pm"
)
_PERIODS |= {"in the morning": "am", "at night": "night"}
_START = r"(?<![\d:.])"
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        r"(?<=\d)[ :]?([ap])(?:\.? ?m\b\.?)": r" \1m",
        r"(?<=\d:\d\d)([ap])\b": r" \1m",
        rf"{_START}(\d\d?)\.(\d\d)(?= [ap]m\b| ?(?:uhr|uur|h)\b)": r"\1:\2",
        r"\b(kl\.?|klo|godz\.|ore|pukul) ?(\d\d?)[.:](\d\d)(?![.\d])": r"\2:\3",
        rf"{_START}(\d\d?) ?(?:uhr|uur)\b": r"\1:00",
        r"(?<=:\d\d) ?(?:uhr|uur|hrs?|hs?|น)\b\.?": "",
        rf"{_START}(\d\d?)(?: h |u)(\d\d)\b": r"\1:\2",
        r"\b(?:12(?::00)? ?)?(?:noon|midday)\b": "12:00 pm",
    }.items()
]
_EASTERN = re.compile(r"(\d\d?) ?[時时点點시](?!間|间)(?: ?(\d\d?) ?[分분]|(半))?(?: ?(\d\d?) ?[秒초])?")
_MAY_DIFFER = re.compile(r"[a-z]")


def plain_clocks(text: str, locale: str | None) -> str:
    """A text in lower case with its times as `CLOCK` knows them."""
    if not text.isascii():
        text = _EASTERN.sub(_with_colons, text)
    elif not _MAY_DIFFER.search(text):
        return text
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    pattern, periods = _periods(locales.foreign(locale))
    return pattern.sub(lambda found: _with_half(found, periods), text)


def clock_of(match: re.Match[str]) -> time:
    """Of a match of `CLOCK`. Raises `ValueError` if there is no such time."""
    hour = int(match["hour"])
    if match["half"] and hour <= 12:
        hour = hour % 12 + (12 if match["half"] == "p" else 0)
    zone: tzinfo | None = None
    if match["sign"]:
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
        zone = timezone(-offset if match["sign"] == "-" else offset)
    elif match["zone"] in _REGIONS:
        zone = ZoneInfo(f"America/{_REGIONS[match['zone']]}")
    elif match["zone"]:
        zone = timezone(timedelta(hours=_ZONES[match["zone"]]))
    microsecond = int((match["fraction"] or "").ljust(6, "0")[:6])
    return time(hour, int(match["minute"] or 0), int(match["second"] or 0), microsecond, zone)


def ends_later(match: re.Match[str]) -> bool:
    """In "10:00-12:00" the second time is an end, and no offset from UTC. An offset is written more formally."""
    if match["sign"] != "-" or match["second"] or match["zone"] or match.string[: match.start()].endswith("t"):
        return False
    return not re.search(r" -|-\d{4}$", match[0])


def may_be_either_half(match: re.Match[str]) -> bool:
    is_formal = match["second"] and (match["zone"] or match["sign"])
    return not match["half"] and not is_formal and 0 < int(match["hour"]) <= 12


def sharing_half(low: str, high: str) -> str:
    """The start of a range such as "7-9 pm" or "11-1 pm", with its own half of the day. The texts are plain."""
    start, end = re.search(r"(?<![\d:/.-])(\d\d?)(:\d\d)?$", low), CLOCK.match(high)
    if not start or not end or int(start[1]) > 23:
        return low
    if not end["half"]:
        return low if start[2] or start.start() else f"{low}:00"
    crosses_noon = int(start[1]) % 12 > int(end["hour"]) % 12
    return f"{low} {'ap'[(end['half'] == 'p') != crosses_noon]}m"


@cache
def _periods(language: str | None) -> tuple[re.Pattern[str], dict[str, str]]:
    periods = _PERIODS | (locales.day_periods(language) if language else {})
    periods = {word: half for word, half in periods.items() if not re.fullmatch(r"[ap]\.? ?m\.?", word)}
    words = "|".join(map(re.escape, sorted(periods, key=len, reverse=True)))
    phrases = "|".join(re.escape(each) for each in periods if " " in each)  # after a bare hour, "2 дня" is two days
    clock = r"(?<![\d:])\d\d?(?::\d\d){1,2}(?![\d:])"
    before, after = (
        rf"(?<![a-zа-я\u0600-\u06ff])({words}) ?({clock})",
        rf"({clock}|\b\d\d?(?= (?:{phrases}))) ?({words})(?!\w)",
    )
    return re.compile(f"{after}|{before}"), periods


def _with_half(found: re.Match[str], periods: dict[str, str]) -> str:
    clock, half = found[1] or found[4], periods[found[2] or found[3]]
    if half == "night":
        half = "pm" if 6 <= int(clock.partition(":")[0]) < 12 else "am"
    return f" {clock} {half}"


def _with_colons(found: re.Match[str]) -> str:
    minute = 30 if found[3] else int(found[2] or 0)
    return f"{found[1]}:{minute:02}" + (f":{int(found[4]):02}" if found[4] else "")
