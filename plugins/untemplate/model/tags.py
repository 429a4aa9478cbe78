"""The kinds of tags that the page's tree tells apart."""

LINE = "#line"
TEXT = "#text"

HIDDEN = frozenset(
    {"script", "style", "template", "noscript", "svg", "iframe", "select", "textarea", "input", "link", "base", "wbr"}
    | {"map", "object", "embed", "canvas", "datalist", "colgroup", "noframes", "noembed", "rp", "rt", "source"}
    | {"rtc"}
)
FORMATTING = frozenset({"b", "big", "em", "font", "i", "mark", "nobr", "s", "small", "strike", "strong", "tt", "u"})
INLINE = FORMATTING | frozenset(
    {"a", "abbr", "acronym", "bdi", "bdo", "button", "cite", "code", "data", "del", "dfn", "img", "ins", "kbd"}
    | {"label", "picture", "q", "ruby", "samp", "span", "sub", "sup", "time", "var", "spacer", "blink", "o:p", "rb"}
)
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
