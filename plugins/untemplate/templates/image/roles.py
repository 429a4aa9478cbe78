"""What the markup around an image says of its role on the page."""

from __future__ import annotations

import re

from untemplate.model.tree import Node
from untemplate.page.frame import FRAME_TAGS, MASTHEAD, is_landmark

MAX_TRACKER_SIDE = 3  # pixels
MAX_ICON_SIDE = 64  # the smallest thumbnails of content are larger
MAX_ELONGATION = 7  # a longer strip is a rule, a border or a banner
MAX_BOX_SHARE = 0.5  # of the page's text; a larger box is the layout, whatever its name


def _any_word(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{words})(?![a-z])")


_ADVERT_SIZES = {(728, 90), (468, 60), (320, 50), (970, 90), (970, 250), (160, 600), (120, 600), (300, 600), (336, 280)}
_NAMED = {
    "logo": _any_word("logos?"),
    "icon": _any_word("(?:fav)?icons?|sprites?|avatars?|emoji|spinner|spacer"),
    "advert": _any_word("ads?|adverts?|advertisement|adserver|doubleclick|sponsor(?:ed|s)?"),
}
_ORNAMENT = _any_word(
    r"\w*logo\w*|\w*icon\w*|ico|sprites?|avatars?|badges?|banners?|buttons?|btn|flags?|payments?|social|author|user|profile"
    r"|publisher|seller|editor|brand|manufacturer|placeholder|no-?(?:image|picture|photo)|arrow\w*|close|bg|stars|rating"
    r"|qr|seal|ribbon|picto\w*|promo\w*|newsletter|map|leaflet|app-?store|google-?play|swatch|label|review"
)
_FRAME = _any_word(r"\w*nav|navbar|navigation|\w*menu\w*|\w*footer|masthead|offcanvas")
_ASIDE = _any_word(
    r"\w*related\w*|similar\w*|reco(?:s|mmend\w*)?|suggest\w*|(?:up|cross)-?sell\w*|also|recent\w*|popular|sidebar|aside"
    r"|widget|teasers?|read-?(?:next|more)|accessor\w*|comments?|reviews?|navigation|\w*menu|footer|header|cookies?|consent"
)
_BANNER = _any_word("banners?|category|collection|page-header|logo")
_NO_ADVERT = re.compile(r"/ad/(?=[0-9a-f]{2})|\w*\d\w*ad\w*|ad\d\w*|\w-ads/|(?i:(?<=[a-z][-_])ad(?=[-_][a-z]))")
_GALLERY = _any_word(
    r"\w*gallery|zoom\w*|lightbox|fancybox|photos?|hero|visuals?|thumbs|thumbnails|images|main-?(?:image|img|media|photo)"
    r"|(?:product|featured)-?(?:image|img|photo)"
)
_PROSE = _any_word(r"(?:entry|post|article|story)-*(?:content|body|text)|steps?|instructions?|description")
_ADVERT_BOX = re.compile(r"(?i)(?:^|\s)(?:ads?|advert\w*|sponsor\w*|ad[-_](?:slot|unit|box|banner|container))(?:\s|$)")
_PHOTO = re.compile(r"(?i)\.jpe?g$")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
# These say what a box has or looks like, not what it is.
_MODIFIER = re.compile(r"--[a-zA-Z](?:(?!__)[\w-])*|(?<![\w-])(?:has|with|no|is)-[\w-]+")


def boxes(image: Node) -> list[Node]:
    """The image, and what it stands in, from the inside out."""
    return [box for box in (image, *image.ancestors()) if box.tag not in ("body", "html")]


def names(node: Node) -> str:
    return _MODIFIER.sub("", f"{node.attr('class') or ''} {node.attr('id') or ''}")


def stated_size(image: Node) -> tuple[int, ...]:
    sides = ((image.attr(side) or "").removesuffix("px") for side in ("width", "height"))
    return tuple(int(side) for side in sides if side.isdecimal() and len(side) < 6)


def by_size(width: int, height: int) -> str | None:
    """What an image of this size is, unless it may be content."""
    if max(width, height) <= MAX_TRACKER_SIDE:
        return "tracker"
    if max(width, height) <= MAX_ICON_SIDE:
        return "icon"
    if (width, height) in _ADVERT_SIZES:
        return "advert"
    return "decoration" if max(width, height) > MAX_ELONGATION * min(width, height) else None


def by_name(written: str, path: str) -> str | None:
    """By its markup's names and its path. A photograph's path says what it shows ("logo-shirt.jpg"), not its role."""
    # A hash is cut into words too, and "ad" is among them often enough.
    words = "" if _PHOTO.search(path) else _NO_ADVERT.sub("/", path)
    return next((kind for kind, pattern in _NAMED.items() if _has(pattern, f"{written} {words}")), None)


def is_advert(above: list[Node]) -> bool:
    return any(_ADVERT_BOX.search(names(box)) or "sponsored" in (box.attr("rel") or "") for box in _small(above))


def in_landmark(above: list[Node]) -> bool:
    """A header or a footer inside an article or a list's item is content."""
    for at, box in enumerate(above):
        if box.tag in (MASTHEAD, *FRAME_TAGS) and all(up.tag not in ("article", "main", "li") for up in above[at:]):
            return True
    return False


def in_frame(above: list[Node]) -> bool:
    return in_landmark(above) or any(_has(_FRAME, names(box)) or box.tag == "nav" for box in _small(above))


def in_side_box(above: list[Node]) -> bool:
    return any(is_aside(names(box)) or is_landmark(box) for box in _small(above))


def may_be_photo(image: Node, path: str) -> bool:
    above = boxes(image)
    if image.tag != "img" or path.endswith((".svg", ".gif", ".png")) or any(side < 150 for side in stated_size(image)):
        return False
    written = " ".join([path, *map(names, above[:3])])
    return not (in_frame(above) or in_side_box(above) or is_ornament(written) or is_aside(written))


def in_gallery(above: list[Node]) -> bool:
    return any(is_gallery(names(box)) for box in _small(above)) or above[0].attr("itemprop") == "image"


def in_article(above: list[Node]) -> bool:
    return any(box.tag in ("article", "figure") or _has(_PROSE, names(box)) for box in above)


def is_ornament(written: str) -> bool:
    return _has(_ORNAMENT, written)


def is_ornaments_path(path: str) -> bool:
    """In a photograph's name only the last word says what it is: "shirt-logo.jpg", but "logo-shirt.jpg"."""
    folder, _, name = path.rpartition("/")
    return is_ornament(folder) or is_ornament(
        " ".join(re.findall("[a-z]+", name)[-2:-1]) if _PHOTO.search(name) else name
    )


def is_banner(image: Node) -> bool:
    return _has(_BANNER, " ".join([image.attr("src") or "", *map(names, boxes(image)[:3])]))


def is_aside(written: str) -> bool:
    return _has(_ASIDE, written)


def is_gallery(written: str) -> bool:
    return _has(_GALLERY, written)


def _has(words: re.Pattern[str], written: str) -> bool:
    return not written.isspace() and bool(words.search(_HUMP.sub("-", written).lower().replace("_", "-")))


def _small(above: list[Node]) -> list[Node]:
    page = above[-1].parent
    return [box for box in above if page is None or len(box.text) <= MAX_BOX_SHARE * len(page.text)]
