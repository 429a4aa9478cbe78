"""Puts content where a browser shows it: shadow roots, React's streamed segments, and tables shipped in comments.

Each step changes the parser's own tree, and costs a page that doesn't need it one search.
"""

from __future__ import annotations

import re

import turbohtml
from turbohtml import Comment, Element, Node, Text, XPath

_PLACEHOLDER_ID = re.compile(r"(.*)([BP]):([0-9a-f]+)")
_TABLE_IN_COMMENT = XPath("descendant::comment()[contains(., '</table>')][ancestor::body]")
_OPENS_BLOCK = re.compile(r"\s*<(?:div|table|section)\b")
_AWAITS_CONTENT = re.compile(r"placeholder|lazy|defer|commented|loading|skeleton|spinner", re.IGNORECASE)
_BOUNDARY_STARTS = frozenset({"$", "$?", "$!", "$~"})
MIN_ROWS = 3
MAX_HEADING_TEXT = 200  # a box with more text of its own is not waiting for its content


def put_in_place(root: Element) -> None:
    if templates := root.select("template"):
        _place_segments(root, templates)
        for template in reversed(templates):  # the inner ones first
            _flatten_shadow(template)
    _open_comments(root)


def _place_segments(root: Element, templates: list[Element]) -> None:
    """React sends `<template id="P:3">` for a gap, or "B:3" with a fallback, and later an element with the id "S:3"."""
    gaps = [(each, named) for each in templates if (named := _PLACEHOLDER_ID.fullmatch(each.attr("id") or ""))]
    segments = {each.attr("id"): each for each in root.select('[id*="S:"]')} if gaps else {}
    for gap, named in gaps:
        segment = segments.pop(f"{named[1]}S:{named[3]}", None)
        holder = segment and segment.closest("[hidden]")
        if segment is None or holder is None or segment in gap.ancestors:
            continue
        if named[2] == "B":
            _remove_fallback(gap)
        gap.replace_with(*list(segment.children))
        (segment if holder.text.strip() else holder).extract()


def _remove_fallback(gap: Element) -> None:
    depth = 0
    following = list(gap.next_siblings)
    for number, node in enumerate(following):
        if isinstance(node, Comment):
            depth += (node.data in _BOUNDARY_STARTS) - (node.data == "/$")
            if depth < 0:
                for each in following[:number]:
                    each.extract()
                return


def _flatten_shadow(template: Element) -> None:
    host = template.parent
    if not (template.attr("shadowrootmode") or template.attr("shadowroot")) or not isinstance(host, Element):
        return
    template.extract()
    shadow = template.children[0]
    for style in shadow.select("style"):  # its rules hold only inside it
        style.extract()
    if not shadow.text.strip() and shadow.select_one("img, a[href]") is None:
        return  # it only frames the host's own children
    unplaced = list(host.children)
    for slot in [each for each in shadow.select("slot") if each.closest("template") in (None, template)]:
        name = slot.attr("name") or ""
        assigned = [node for node in unplaced if _slot_of(node) == name]
        unplaced = [node for node in unplaced if _slot_of(node) != name]
        if any(isinstance(node, Element) or node.text.strip() for node in assigned):
            slot.clear()
            slot.extend(assigned)
        for node in slot.children:  # a slot may itself be passed on to an inner component's
            if isinstance(node, Element) and (onward := slot.attr("slot")):
                node.attrs["slot"] = onward
        slot.unwrap()
    host.clear()
    host.extend(list(shadow.children))
    for node in unplaced:
        if isinstance(node, Element):
            node.attrs["hidden"] = ""
            host.append(node)


def _slot_of(node: Node) -> str | None:
    return (node.attr("slot") or "") if isinstance(node, Element) else "" if isinstance(node, Text) else None


def _open_comments(root: Element) -> None:
    comments = _TABLE_IN_COMMENT(root)
    assert isinstance(comments, list)
    waiting = []
    for comment in comments:
        assert isinstance(comment, Comment)
        if _OPENS_BLOCK.match(comment.data) and isinstance(box := comment.parent, Element):
            content = turbohtml.parse_fragment(comment.data, positions=False, scripting=True)
            if len(content.select("tr:has(> * + *)")) >= MIN_ROWS and _awaits(box, root, content):
                waiting.append((comment, content))
    for comment, content in waiting:
        comment.replace_with(*list(content.children))


def _awaits(box: Element, root: Element, content: Element) -> bool:
    """Whether a script will show the table. An old table that was only commented out must stay out."""
    if box.select_one("table") is not None:
        return False
    marks = [box, *(child for child in box.select(":scope > *") if not child.text.strip())]
    if any(_AWAITS_CONTENT.search(f"{each.attr('class')} {each.attr('id')}") for each in marks):
        return True
    if content.select_one("th") is None or _shown_length(box) > MAX_HEADING_TEXT:
        return False
    headings = {cell.text.strip() for cell in content.select("th")}
    if headings <= {cell.text.strip() for cell in root.select("th")}:
        return False
    # With no placeholder, a script must name the box, or else the table is all that the page has to show.
    names = [name for name in (box.attr("id"), *(box.attr("class") or "").split()) if name]
    scripts = " ".join(script.text for script in root.select("script"))
    if any(re.search(rf"""["'#.]{re.escape(name)}["' ]""", scripts) for name in names):
        return True
    is_alone = root.select_one("table, main li, article") is None and box.tag not in ("body", "main")
    return is_alone and _shown_length(root) < len(" ".join(content.stripped_strings)) + MAX_HEADING_TEXT


def _shown_length(element: Element) -> int:
    code = sum(len(text) for each in element.select("script, style") for text in each.stripped_strings)
    return sum(map(len, element.stripped_strings)) - code
