"""XML, such as a feed, as a tree that the HTML inducers can learn: each element is a `div` named by `itemprop`.

The document type is cut off before parsing, so no entity is ever declared, expanded or fetched.
"""

from __future__ import annotations

import html
import re
from dataclasses import dataclass, field
from html.entities import html5
from typing import Any
from xml.parsers import expat

import turbohtml
from turbohtml import Element, Text

from untemplate.model.errors import PageError

# Declarations, comments and a document type with its own declarations; then the root's name and attributes.
_PROLOG = re.compile(
    r"""\ufeff?(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE\s+(?!html)[^>\[]*+(?:\[(?:"[^"]*+"|'[^']*+'|[^\]])*+\]\s*)?>)*+"""
    r"(?=<([^\W\d][\w:.-]*)([^>]*)>)",
    re.DOTALL | re.IGNORECASE,
)
_HTML_ROOTS = frozenset(
    "html head body title meta link base script style div span table tbody tr td p ul ol li dl main section article "  # noqa: SIM905
    "header footer nav aside form pre center font a b i u em strong h1 h2 h3 h4 h5 h6 br hr img svg frameset figure "
    "blockquote select label small template noscript details picture button time address code".split()
)
_LOOSE_AMPERSAND = re.compile(r"<!\[CDATA\[.*?\]\]>|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)(\w+;)?", re.S)
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ESCAPED_HTML = re.compile(r"</[a-zA-Z]\w*>|<(?:br|img|p)\b[^<>]*>|&#?\w+;")
_ADDRESS_ATTRIBUTES = ("href", "url", "src", "rdf:resource")
_NAMING_ATTRIBUTES = ("name", "key", "rel")
_NO_VALUES = re.compile(r"xmlns|xml:|xsi:|isPermaLink$")


@dataclass(slots=True)
class XmlElement:
    name: str
    attributes: dict[str, str]
    content: list[XmlElement | str] = field(default_factory=list)


def parse(text: str, max_depth: int) -> XmlElement | None:
    """The root, or None if the text is not XML, or is XHTML."""
    prolog = _PROLOG.match(text)
    if prolog is None or prolog[1].lower().rpartition(":")[2] in _HTML_ROOTS:
        return None
    is_declared = "<?xml" in prolog[0] or "xmlns" in prolog[2] or prolog[1] in ("rss", "feed")
    if not is_declared and ("-" in prolog[1] or not text.rstrip().endswith(f"</{prolog[1]}>")):
        return None
    top = XmlElement("", {})
    open_ = [top]

    def start(name: str, attributes: dict[str, str]) -> None:
        if len(open_) > max_depth:
            raise PageError(f"the page nests more than {max_depth} elements deep")
        open_.append(XmlElement(name, attributes))
        open_[-2].content.append(open_[-1])

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: open_.pop()
    parser.CharacterDataHandler = lambda data: open_[-1].content.append(data)
    try:
        parser.Parse(_LOOSE_AMPERSAND.sub(_escaped, _CONTROLS.sub("", text[prolog.end() :])), True)
    except expat.ExpatError as error:
        if not is_declared:
            return None
        if len(open_) > 1 or not top.content:  # what follows a whole document does no harm
            line = error.lineno + prolog[0].count("\n")
            raise PageError(
                f"the XML is cut short or malformed: {expat.ErrorString(error.code)}, line {line}"
            ) from error
    assert isinstance(top.content[0], XmlElement)
    return top.content[0]


def _escaped(found: re.Match[str]) -> str:
    """Feeds are often written with HTML's entities and with bare ampersands. Any other entity stays as it is typed."""
    if found[0].startswith("<"):
        return found[0]
    return html.escape(html5.get(found[1], found[0]))


def as_html(root: XmlElement) -> Element:
    return Element("html", None, [Element("head"), Element("body", None, [_block(root)])])


def _block(element: XmlElement) -> Element:
    """Its children come first, in the order of `as_lxml`'s, so that a selector's match leads back to them."""
    values = {name: value for name, value in element.attributes.items() if not _NO_VALUES.match(name)}
    prefix, _, name = element.name.rpartition(":")
    name = prefix if name == "encoded" else name
    marks = {"class": element.name.replace(":", "-"), "itemprop": name}
    naming = next((each for each in _NAMING_ATTRIBUTES if each in values), None)
    is_leaf = all(isinstance(each, str) for each in element.content)
    if naming == "rel" or (naming and is_leaf and (element.content or set(values) == {naming, "value"})):
        given = re.sub(r"\W+", "_", values.pop(naming or ""))  # as in <field name="price">
        marks = {"class": f"{marks['class']}-{given}", "itemprop": name if given == "alternate" else given}
    if address := next((each for each in _ADDRESS_ATTRIBUTES if each in values), None):
        marks["href"] = values.pop(address)
    if is_leaf:
        children = _text_of("".join(each for each in element.content if isinstance(each, str)))
    else:
        children = [Text(each) if isinstance(each, str) else _block(each) for each in element.content]
    for key, value in values.items():
        own = key.rpartition(":")[2]
        itemprop = marks["itemprop"] if own in ("value", "term") else f"{marks['itemprop']}_{own}"
        if element.content or address:
            children.append(Element("meta", {"itemprop": itemprop, "content": value}))
        else:  # its attributes are all that it has to show
            children.append(
                Element("div", {"class": own, "itemprop": own if len(values) > 1 else itemprop}, [Text(value)])
            )
    return Element("div", marks, children)


def _text_of(text: str) -> list[Element | Text]:
    """HTML that is carried as text gives its words and its first picture."""
    if not _ESCAPED_HTML.search(text):
        return [Text(text)] if text else []
    fragment = turbohtml.parse_fragment(text, positions=False, scripting=True)
    fragment.remove("script, style, noscript")
    for block in fragment.select("p, div, br, li, td, th, h1, h2, h3, h4, h5, h6, blockquote, figure, dt, dd"):
        block.insert_before(Text(" "))
        block.insert_after(Text(" "))
    image = fragment.select_one("img[src]")
    return [Text(f" {fragment.text}"), *([Element("img", {"src": image.attr("src")})] if image else [])]


def as_lxml(root: XmlElement) -> Any:
    """For selectors: the document's own names, with `dc:creator` as `dc_creator`."""
    from lxml import etree

    builder = etree.TreeBuilder()

    def add(element: XmlElement) -> None:
        name = element.name.replace(":", "_")
        builder.start(name, {key.replace(":", "_"): value for key, value in element.attributes.items()})
        for each in element.content:
            if isinstance(each, str):
                builder.data(each)
            else:
                add(each)
        builder.end(name)

    add(XmlElement("html", {}, [XmlElement("head", {}), XmlElement("body", {}, [root])]))
    return builder.close()
