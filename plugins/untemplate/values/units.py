"""Units of measure: their symbols, their words in each language, and the exact factors between them."""

from __future__ import annotations

import re
import unicodedata
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from untemplate.model.value_type import DecimalMark
from untemplate.values import locales
from untemplate.values.numbers import FRACTION, MAX_TEXT, NUMERAL, plain, read_numeral

# Each line has a symbol, its name in CLDR, its size, and other spellings. Units of one block convert to each other.
# Those that have no one size, such as a gigabyte, a cup or a month, stand alone.
_TABLE = """
mm length-millimeter 0.001 millimeter millimetre
cm length-centimeter 0.01 centimeter centimetre
m length-meter 1 meter metre
km length-kilometer 1000 kms kilometer kilometre

in length-inch 1 inch inches " ″ ” '' zoll pouce
ft length-foot 12 foot feet ' ′
yd length-yard 36 yds yard
mi length-mile 63360 mile

cm² area-square-centimeter 0.0001 cm2
m² area-square-meter 1 m2 qm mq sqm ㎡ м2 квм 平米 平方米 squaremeter squaremetre
ha area-hectare 10000 hectare
km² area-square-kilometer 1000000 km2 sqkm

ft² area-square-foot 1 ft2 sqft sf squarefeet squarefoot
ac area-acre 43560 acre

mg mass-milligram 0.001 milligram
g mass-gram 1 gr gm gms gram гр
kg mass-kilogram 1000 kgs kilo kilogram
t mass-tonne 1000000 tonne

oz mass-ounce 1 ounce
lb mass-pound 16 lbs pound

ml volume-milliliter 0.001 milliliter millilitre
cl volume-centiliter 0.01
dl volume-deciliter 0.1
l volume-liter 1 L ltr liter litre
m³ volume-cubic-meter 1000 m3 cbm

W power-watt 1 w watt
kW power-kilowatt 1000
MW power-megawatt 1000000

Wh - 1
kWh energy-kilowatt-hour 1000

Hz frequency-hertz 1
kHz frequency-kilohertz 1000
MHz frequency-megahertz 1000000
GHz frequency-gigahertz 1000000000

ms duration-millisecond 0.001
s duration-second 1 sec secs second sek
min duration-minute 60 mins minute mn
h duration-hour 3600 hr hrs hour std

d duration-day 1 day
wk duration-week 7 wks week

mo duration-month 1 mos mth mths month
yr duration-year 12 yrs year
"""
_ALONE = """
cm³ volume-cubic-centimeter 1 cm3 cc ccm
fl_oz volume-fluid-ounce 1 floz
gal volume-gallon 1 gallon
cup volume-cup 1 cups
tbsp volume-tablespoon 1 tablespoon
tsp volume-teaspoon 1 teaspoon
mi² area-square-mile 1 sqmi mi2
yd² area-square-yard 1 sqyd
ft³ volume-cubic-foot 1 cuft
坪 - 1 평
kB digital-kilobyte 1 ko
MB digital-megabyte 1
GB digital-gigabyte 1 Go
TB digital-terabyte 1 To
Mbps - 1 mbit/s
Gbps - 1 gbit/s
km/h speed-kilometer-per-hour 1 kmh kph
m/s speed-meter-per-second 1
mph speed-mile-per-hour 1
mpg consumption-mile-per-gallon 1
rpm - 1 u/min
hp - 1 bhp
PS - 1 cv лс
Nm torque-newton-meter 1
V electric-volt 1 v volt
mAh - 1
Ah - 1
kcal energy-kilocalorie 1 calorie calories cal
kJ energy-kilojoule 1
°C temperature-celsius 1 ℃ ºc
°F temperature-fahrenheit 1 ℉ ºf
° - 1 º
bar pressure-bar 1
hPa pressure-hectopascal 1
psi pressure-pound-force-per-square-inch 1
dB - 1
lm light-lumen 1 lumen
MP graphics-megapixel 1
px graphics-pixel 1
µg mass-microgram 1 μg mcg
"""
MAX_UNIT_WORDS = 3
MAX_UNIT_LENGTH = 25


class Quantity(NamedTuple):
    value: Decimal
    unit: str  # its symbol


class Unit(NamedTuple):
    symbol: str
    measure: str  # such as "length"
    scale: int  # units convert within one scale
    size: Decimal


class Measure(NamedTuple):
    """One number with its unit, as it is written."""

    numeral: str  # it may be a fraction, as in "1 1/2"
    word: str

    def value(self, mark: DecimalMark | None) -> Decimal | None:
        parts = _FRACTION.fullmatch(self.numeral)
        if parts is None:
            return read_numeral(self.numeral, mark)
        share = Fraction(unicodedata.normalize("NFKC", parts[2]).replace("⁄", "/")) + int(parts[1] or 0)
        return round(Decimal(share.numerator) / share.denominator, 9).normalize()


UNITS: dict[str, Unit] = {}
_SPELLINGS: dict[str, Unit] = {}
_CLDR: dict[str, Unit] = {}
for _scale, _block in enumerate([*_TABLE.strip().split("\n\n"), *_ALONE.strip().splitlines()]):
    for _symbol, _name, _size, *_others in map(str.split, _block.splitlines()):
        _measure = "time" if _symbol in ("ms", "s", "min", "h") else _name.partition("-")[0] or _symbol
        _unit = UNITS[_symbol.replace("_", " ")] = Unit(_symbol.replace("_", " "), _measure, _scale, Decimal(_size))
        _SPELLINGS |= dict.fromkeys([_symbol, *_others, *(f"{each}s" for each in _others if len(each) > 2)], _unit)
        # "5G" is no weight, and "5 mW" and "5 MW" differ.
        _SPELLINGS |= {_symbol.lower(): _unit} if len(_symbol) > 1 and _symbol not in ("MW", "Nm") else {}
        _CLDR |= {_name: _unit} if _name != "-" else {}

_FRACTION = re.compile(rf"(?:(\d{{1,4}}) ?)??({FRACTION}|(?<!\d)[1-7]/(?:[2348]|16))")
MEASURE = re.compile(
    rf"((?:\d{{1,4}} ?)?{FRACTION}|(?:\d{{1,4}} )?[1-7]/(?:[2348]|16)(?!\d)|{NUMERAL}) ?"
    r"((?:[^\d\s,(]|(?<=[mмt])[23](?![\d.,]\d| ?[^\W\d]{1,3}\b)| (?=[^\d\s(]))++)"
)


def unit_of(word: str, locale: str | None = None) -> Unit | None:
    key = word.replace(" ", "").replace(".", "")
    if key in _SPELLINGS or (len(key) <= 1 and key.isascii()) or len(key) > MAX_UNIT_LENGTH:
        return _SPELLINGS.get(key)
    own = locales.unit_words(language, tuple(_CLDR)) if (language := locales.foreign(locale)) else {}
    return _CLDR.get(own.get(key.lower(), "")) or _SPELLINGS.get(key.lower())  # "Mo" is a megabyte in French


def leading_unit(words: str, locale: str | None = None) -> Unit | None:
    """The unit that the words after a number begin with. In "22 in stock" there is none."""
    found = words.partition("(")[0].partition(",")[0].split()
    for count in range(min(len(found), MAX_UNIT_WORDS), 0, -1):
        if (unit := unit_of(" ".join(found[:count]), locale)) and (found[0] != "in" or len(found) == 1):
            return unit
    return None


def find_measures(text: str) -> list[Measure]:
    """The parts of a text such as "5 ft 11 in" or "1 h, 30 min", or none if it holds anything else."""
    text, at, found = plain(text) if len(text) <= MAX_TEXT else "", 0, []
    while at < len(text):
        if not (part := MEASURE.match(text, at)):
            return []
        found.append(Measure(part[1], _JOINING_WORD.sub("", part[2])))
        at = len(text) - len(text[part.end() :].lstrip(", "))
    return found


def converted(value: Decimal, unit: Unit, to: Unit) -> Decimal | None:
    """None unless the result is exact."""
    if unit.scale != to.scale:
        return None
    result = value * unit.size / to.size
    return result if result * to.size == value * unit.size and result.scaleb(9) == int(result.scaleb(9)) else None


_JOINING_WORD = re.compile(r" (?:and|und|et|y|e|en|i|и|&)$")
