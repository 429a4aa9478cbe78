"""Numbers that are shortened with a word or a letter: "1.2k", "3 Mio.", "1億2000万"."""

from __future__ import annotations

import re
from decimal import Decimal

from untemplate.model.value_type import DecimalMark
from untemplate.page.currencies import SYMBOL
from untemplate.values import locales
from untemplate.values.numbers import MAX_TEXT, NUMERAL, plain, read_numeral

_POWERS = {
    word: power
    for power, words in {
        3: "k thousand tsd tys тыс 千 천",
        4: "万 萬 만",
        5: "lakh lakhs lac lacs",
        6: "m mn million millions millionen mio mln млн",
        7: "cr crore crores",
        8: "億 亿 억",
        9: "b bn billion mrd mld млрд",
        12: "tn trn trillion 兆 조",
    }.items()
    for word in words.split()
}
_MYRIAD = "[千천万萬만億亿억兆조]"
_PART = re.compile(rf"({NUMERAL}) ?({_MYRIAD}*)")
SHORTENED = re.compile(
    rf"(?:{NUMERAL} ?{_MYRIAD}+(?: (?=\d))?)+(?:{NUMERAL})?"
    rf"|(?P<numeral>{NUMERAL})(?P<space> ?)(?P<word>[^\W\d_]{{1,12}})(?![\w/-])(?:\.(?!\d))?"
)
_RUPEES = re.compile(r"₹|\b(?:Rs|INR)\b")
_ENDS = re.compile(rf" ?(?:({SYMBOL})|$)")


def written_out(text: str, mark: DecimalMark | None, locale: str | None) -> str:
    """The text with all the digits of each shortened number. One that is in doubt stays as it is."""

    def digits(found: re.Match[str]) -> str:
        if found["word"] is None:
            parts = [(numeral, sum(map(_POWERS.__getitem__, signs))) for numeral, signs in _PART.findall(found[0])]
        elif power := power_of(found, locale):
            parts = [(found["numeral"], power)]
        else:
            return found[0]
        total = Decimal(0)
        for numeral, power in parts:
            # Ten thousands are counted in four digits, so a comma there groups them.
            value = read_numeral(numeral, None) or read_numeral(numeral, mark if found["word"] else ".")
            if value is None:
                return found[0]
            total += value.scaleb(power)
        return str(int(total)) if total == int(total) else found[0]

    return SHORTENED.sub(digits, plain(text)) if len(text) <= MAX_TEXT and _HAS_WORD.search(text) else text


def power_of(found: re.Match[str], locale: str | None) -> int | None:
    """Of ten, for a match of `SHORTENED` that has a word. The language goes first: Turkish "B" is a thousand."""
    word = found["word"].lower()
    if found["word"] == "L" and (_RUPEES.search(found.string) or (locale or "").endswith("-IN")):
        return _POWERS["lakh"]
    if found["word"] == "T" and not found["space"] and found.string[: found.start()].endswith("$"):
        return _POWERS["trillion"]  # elsewhere it may be tonnes, or a German thousand
    own = locales.magnitudes(language).get(word) if (language := locales.foreign(locale)) else None
    if len(word) == 1 and found["space"] and word != "k" and not own:  # "$20 M" may be a size
        ending = _ENDS.match(found.string, found.end())
        if not ending or not (ending[1] or re.search(r"[.,]\d$", found["numeral"])):
            return None
    return own or _POWERS.get(word)


_HAS_WORD = re.compile(r"\d\s?[^\W\d_]")
