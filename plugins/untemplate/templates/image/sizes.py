"""What an image's address says of its size, and which addresses are one picture in several sizes.

A bare number may be a picture's id, so it counts as a size only in a form that image servers use for one.
"""

from __future__ import annotations

import re
from functools import lru_cache
from math import inf
from typing import NamedTuple
from urllib.parse import unquote

MIN_UNIQUE = 16  # characters of a name that no other picture has, whatever folder it is in
MIN_ID = 7  # or digits in a row
AS_UPLOADED = 5000  # the width that an address with no size counts as

_NAMED_SIZES = {
    word: width
    for width, words in {
        100: "xxs xs tiny mini micro thumb thumbs thumbnail thumbnails tn th square cart",
        250: "small sm preview compact",
        500: "medium med md home",
        1000: "large lg big grande",
        1600: "xl xlarge xxl xxxl huge enlarge zoom hires retina thickbox",
        AS_UPLOADED: "original originals orig full master max",
    }.items()
    for word in words.split()
}
_WORDS = "|".join(_NAMED_SIZES)
_SIZE = re.compile(
    r"(?<![a-z\d])(?:[a-z]{0,4}(\d{2,4})x(\d{0,4})[a-z]{0,3}(?:q\d+)?|x(\d{2,4})"
    r"|(?:w|h|s|s-l|width|height|wid|hei|size|mw)[-_=:]?(\d{2,4})|(\d{2,4})(?:w|px)"
    rf"|({_WORDS})(?:_default)?|[1-3]x|scaled)(?![a-z\d])"
)
_OPTIONS = re.compile(r"(?<=/)(?:[a-z]{1,3}_[^/,]+,)+[a-z]{1,3}_[^/,]+/|\._[^/]*_(?=\.\w+$)|[;!~=][^/]*$")
_SIDE_IN_OPTIONS = re.compile(r"(?<![a-z])(?:[su][xylsr]|[whs])[_=]?(\d{2,4})")
_PAGESPEED = re.compile(r"(?<=/)(?:[\dn]+x[\dn]+)?x([^/]+)\.pagespeed\.[^/]+$")  # a module of web servers
_FORMAT = re.compile(r"(?:[._]\.?(?:jpe?g|png|gif|webp|avif))+_?$")
_WRAPPED = re.compile(r"(?<=[/=])(?:https?:/+|/)([^&?]+\.(?:jpe?g|png|gif|webp|avif))\b|(?<=[/=])https?:/+([^&?]+)")
_SIZE_KEY = re.compile(r"(?:im|max_?|odn)?(?:w|h|wid|hei|width|height)|s[wh]|size|sz|resize|rule|f|format|impolicy")
_ID_KEY = re.compile(r".*(?:id|no|nr|sku|key|file|name|path|src|source|url|img|image|photo|set|center|[pn]|idx|index)")
_NO_SIZE = re.compile(r"image|img|photo|url|src|[-_]")
# After an id or a long word, as in "12752_1200": the usual widths, and the usual proportions.
_BARE_SIZE = re.compile(
    r"(?:(?<=\d\d\d)|(?<=[a-z]{8}))(?:[-_][a-z]+[-_]\d\d?)??(?P<all>(?:[-_]v?(?:1[x_]1|4[x_]3|16[x_]9))?"
    r"(?:[-_](?P<side>[1-9]00|150|250|320|480|640|768|1024|1200|1280|1600|1920)){1,2}|[-_](?:1x1|4x3|16x9))$"
)
_UNIQUE = re.compile(rf"(?=[a-z\d-]*\d)(?=[\d-]*[a-z])[a-f\d-]{{{MIN_UNIQUE},}}|\d{{{MIN_ID},}}")


class Rendition(NamedTuple):
    picture: str  # the same for all its sizes and formats
    width: float  # as far as the address says


@lru_cache(maxsize=4096)
def rendition(address: str) -> Rendition:
    path, _, query = address.lower().partition("#")[0].partition("?")
    path = re.sub(r"^\w*:?//[^/]*", "", path)  # a site's pictures come from several hosts
    pairs = [(key, unquote(value)) for key, _, value in (each.partition("=") for each in query.split("&") if each)]
    sides = [side for key, value in pairs if _SIZE_KEY.fullmatch(key) for side in _sides(value)]
    path = _PAGESPEED.sub(r"\1", unquote(path))
    if wrapped := _WRAPPED.search(path) or _WRAPPED.search(unquote(query)):
        is_in_path = wrapped.string is path
        sides += [_side(each) for each in _SIZE.finditer(path[: wrapped.start()] if is_in_path else "")]
        inner = rendition(("//" if "http" in wrapped[0][:4] else "/") + (wrapped[1] or wrapped[2]))
        return Rendition(inner.picture, min(inner.width, max(sides, default=inf) or inf))
    sides += [int(side) for each in _OPTIONS.findall(path) for side in _SIDE_IN_OPTIONS.findall(each)]
    path = _OPTIONS.sub("", path)
    is_file = bool(_FORMAT.search(path))
    path = _FORMAT.sub("", path)
    sides += map(_side, _SIZE.finditer(path))
    *folders, name = path.split("/")
    if ending := _BARE_SIZE.search(name):
        name, sides = name[: ending.start("all")], [*sides, int(ending["side"] or 0)]
    bare = _words(_SIZE.sub("", name))
    if _UNIQUE.search(bare):
        sides += [int(each) for each in folders if re.fullmatch(r"\d{2,3}0", each)] if not sides else []
        return Rendition(bare, max(sides, default=0) or AS_UPLOADED)
    # With no file's name in it, the query may be all that tells pictures apart.
    kept = (f"{key}={value}" for key, value in pairs if _ID_KEY.fullmatch(key) or not (is_file or _is_option(key)))
    parts = (*(_words(_SIZE.sub("", each)) for each in folders), bare, *sorted(kept))
    return Rendition("/".join(filter(None, parts)), max(sides, default=0) or AS_UPLOADED)


def size_named(key: str) -> int | None:
    """The width that a key of JSON stands for, such as "thumbUrl". A plain "image" is of middling size."""
    word = _NO_SIZE.sub("", key.lower())
    return _NAMED_SIZES.get(word or "medium") if word != "home" else None


def _is_option(key: str) -> bool:
    return bool(_SIZE_KEY.fullmatch(key) or re.fullmatch(r"\$.*|q|qlt|quality|fmt?|fit|crop|dpr|auto|ts|v|bgc?", key))


def _sides(value: str) -> list[int]:
    return [int(each) for each in re.findall(r"(?<!\d)\d{2,4}(?!\d)", value)] or [_NAMED_SIZES.get(value, 0)]


def _side(size: re.Match[str]) -> int:
    return _NAMED_SIZES[size[6]] if size[6] else max(int(each or 0) for each in size.groups())


def _words(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text))
