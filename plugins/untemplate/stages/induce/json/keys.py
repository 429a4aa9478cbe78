"""What a key's words say about its values: that they are plumbing, an address, a price or a title."""

from __future__ import annotations

import re
from collections.abc import Sequence

from untemplate.model.json_template import EACH, Path
from untemplate.templates.json.paths import words
from untemplate.values.addresses import IMAGE_FILE

# All that is under these is about the site, the visitor or other records.
_ASIDE = re.compile(
    r"\b(?:\w*configs?|conf|configuration|settings|env|flags|toggles|experiments?|ab tests?|i18n|l10n|translations?"
    r"|messages|analytics|tracking|trackers?|telemetry|metrics|gtm|gtag|data ?layer|utag|pixels?|beacon|ads?|adverts?"
    r"|advertising|targeting|consent|cookies?|sentry|session|nav|navigation|menus|(?:main|mega|top|site) menu|footer"
    r"|breadcrumbs?|routes?|router|theme|styles|css|widgets?|facets?|filters|pagination|paging|seo|related|similar"
    r"|recommended|recommendations|newsletter|potential action|is part of|main entity of page|speakable|logo"
    r"|copyright holder|locales)\b"
)
_PLUMBING = re.compile(
    r"\b(?:typename|csrf|nonce|cursor|api key|class name|css class|blur\w*|lqip|srcset|aspect ratio|utm|tracking"
    r"|analytics|beacon|(?:build|request|trace|correlation|impression|component|widget|module|element|query) (?:id|key)"
    r"|(?:best|worst) rating|same as|main entity of page|is part of|breadcrumb)\b"
)
# In a page, though not in a response that a user asked for, these too are the program's.
_INTERNAL = re.compile(r"\b(?:token|hash|checksum|signature|mime|click|template|layout|component|theme|ads?|seo|gtm)\b")
_PAGING = re.compile(r"\b(?:pages?|total|count|next|prev|previous|offset|limit|size|status|success|query|took|more)\b")
_SWITCH = re.compile(r"^(?:show|hide|enable|disable|display|use|should|can|allow)\b|\b(?:enabled|disabled)$")
_PICTURE = re.compile(r"\b(?:images?|img|photos?|pictures?|thumbnails?|thumb|poster|avatar|cover|logo)\b")
_LINK = re.compile(r"\b(?:urls?|uri|href|link|permalink|src)$")
_ADDRESS = re.compile(r"(?:https?://|\.{0,2}/)[^\s<>]*[^\s<>/][^\s<>]*")
_PRICE = re.compile(r"(?:^|/)(?:(?:sale|current|final|selling|offer|product) )?price(?:/(?:value|amount|current))?$")
_TITLE = re.compile(r"(?:\w+ )?(?:name|title)|headline")


def _spoken(path: Path) -> list[str]:
    return [words(step) for step in path if isinstance(step, str) and step != EACH and step != "*"]


def is_aside(path: Path) -> bool:
    """Whether the object or list at this path is something else than the page's data."""
    return any(_ASIDE.search(step) for step in _spoken(path))


def is_plumbing(path: Path) -> bool:
    steps = _spoken(path)
    last = str(path[-1])
    if last.startswith(("@", "__", "$")) or (last.startswith("_") and last != "_id"):
        return True
    of_picture = len(steps) > 1 and bool(_PICTURE.search(steps[-2])) and steps[-1] in ("width", "height", "id", "type")
    return of_picture or any(_PLUMBING.search(step) for step in steps[-1:])


def is_internal(path: Path, texts: Sequence[str]) -> bool:
    is_flag = set(texts) <= {"true", "false"}
    return any(_INTERNAL.search(step) or (is_flag and _SWITCH.search(step)) for step in _spoken(path)[-1:])


def is_paging(path: Path) -> bool:
    return any(_PAGING.search(step) for step in _spoken(path))


def is_id(path: Path) -> bool:
    return any(step.split()[-1:] in (["id"], ["ids"], ["uuid"], ["guid"], ["key"]) for step in _spoken(path)[-1:])


def is_price(path: Path) -> bool:
    """The price to pay now, which a page that shows prices must show."""
    return bool(_PRICE.search("/".join(_spoken(path))))


def is_title(path: Path) -> bool:
    return any(_TITLE.fullmatch(step) for step in _spoken(path)[-1:])


def attribute_for(path: Path, texts: Sequence[str]) -> str | None:
    """The attribute in which HTML would hold these texts, if they are addresses."""
    steps = _spoken(path) or [""]
    files = all(IMAGE_FILE.search(text) for text in texts)
    named = bool(_LINK.search(steps[-1]) or _PICTURE.search(steps[-1]))
    relative = named and all(" " not in text and (files or "/" in text or ".htm" in text) for text in texts)
    if not (relative or all(_ADDRESS.fullmatch(text) and "//schema.org/" not in text for text in texts)):
        return None
    return "src" if files or any(_PICTURE.search(step) for step in steps[-2:]) else "href"
