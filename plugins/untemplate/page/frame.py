"""The site's frame: the menus, masthead, footer and side boxes that stand around each page's own content."""

from __future__ import annotations

import re
from functools import lru_cache

from untemplate.model.tree import Node

MASTHEAD = "header"  # inside an article or a record, it is content
FRAME_TAGS = frozenset({"head", "nav", "footer", "aside"})
FRAME_SELECTOR = ", ".join(sorted({MASTHEAD, *FRAME_TAGS}))
_FRAME_ROLES = frozenset({"navigation", "contentinfo", "complementary", "dialog"})
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")

_HAVING = re.compile(r"(?<![a-z])(?:with|without|has|no)[-_]\S*")  # "has-sidebar" is the part beside the sidebar


def any_word(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^|[-_ ])(?:{words})(?:$|[-_ ])")


# Words of classes and ids.
FRAME_WORDS = any_word("nav|navbar|navigation|menu|megamenu|footer|sidebar|breadcrumbs?")
MASTHEAD_WORDS = any_word("header|cart|basket")
SIDE_BOX_WORDS = any_word(
    "pagination|pager|facets?|filters|cookies?|consent|modal|dropdown|related|recommendations|similar|comments|share"
    "|social|ads?|advert|sponsored"
)


def is_landmark(node: Node) -> bool:
    """Whether its tag or its role sets it apart from the content."""
    return node.tag in FRAME_TAGS or node.tag == "dialog" or node.attr("role") in _FRAME_ROLES


def is_named(node: Node, *words: re.Pattern[str]) -> bool:
    """Whether its class or its id has one of these words."""
    names = f"{node.attr('class') or ''} {node.attr('id') or ''}"
    return len(names) > 1 and _has_word(names, words)


@lru_cache(maxsize=8192)
def _has_word(names: str, words: tuple[re.Pattern[str], ...]) -> bool:
    names = _HAVING.sub("", _HUMP.sub("-", names).lower())
    return any(each.search(names) for each in words)
