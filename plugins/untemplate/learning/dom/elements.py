"""Makes a template's element from the sample's nodes that an inducer has put in one place."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import count, islice

from untemplate.model.hidden_text import is_for_screen_readers
from untemplate.model.induction import Induction
from untemplate.model.template import Element, Field, LabelPlace, Part, Set
from untemplate.model.tree import INLINE, LINE, TEXT, Node
from untemplate.page import drawn, ratings
from untemplate.page.field_values import LINK_ATTRIBUTES, PICTURE_ATTRIBUTES, image_address, link_address
from untemplate.templates.dom.cues import markup, shares
from untemplate.values.units import unit_of

MAX_COMPOSITE_TEXT = 300  # a container with more text is a section, and no value, unless it is prose
MAX_PHRASE_CELLS = 3  # so few cells may be one phrase, as in "2 | cups | flour"
MAX_PHRASE = 120
MAX_KEY = 60
MAX_DESCRIBED = 60  # nodes enough to know a place
MAX_ALIKE = 12  # for its cues, where all have the same markup
MAX_PASSED = 6  # where it holds no data
_PROSE_TAGS = frozenset({"p", LINE, "br", "ul", "ol", "blockquote", "h2", "h3", "h4"})
_VALUE_ATTRIBUTES = ("href", "alt", "title", "content", "datetime")
_NEVER_VALUES = frozenset({"style", "src", "srcset", "target", "rel"})


class Describer:
    """Numbers the fields and sets of one template."""

    def __init__(self, task: Induction) -> None:
        self._every_attribute = task.guided
        # An example or an old column may be a number without its unit.
        self._joins_units = task.previous is None and not any(field.examples for field in task.fields)
        self._numbers = count(1)

    def set_id(self) -> str:
        return f"s{next(self._numbers)}"

    def set_of(self, parts: tuple[Part, ...], items: Sequence[Sequence[Node]]) -> Set:
        """Short items of several siblings get a field for their whole text, as in "2 cups" and "flour"."""
        shown = [[node for node in item if node.text] for item in items[:MAX_DESCRIBED]]
        spans = sum(
            1 < len(item) <= MAX_PHRASE_CELLS and sum(len(n.text) for n in item) <= MAX_PHRASE for item in shown
        )
        is_phrase = 2 * spans > len(shown) and all(node.tag != TEXT for item in shown for node in item)
        return Set(self.set_id(), parts, (Field(f"f{next(self._numbers)}"),) if is_phrase else ())

    def element(
        self,
        nodes: Sequence[Node],
        children: tuple[Part, ...] = (),
        label: tuple[LabelPlace, str] | None = None,
        *,
        tag: str | None = None,
        data: bool = True,
    ) -> Element:
        """With `data`, everything in the nodes that may be a value is a field; drafting decides which to keep."""
        some = nodes[:: 1 + len(nodes) // MAX_DESCRIBED]
        texts = {node.text for node in nodes}
        fixed = next(iter(texts)) if len(texts) == 1 < len(nodes) and not children else None
        ways: list[tuple[str | None, str | None]] = []
        if data:
            readers = drawn.readers_for(some, self._every_attribute) if tag != TEXT or nodes[0].tag == TEXT else []
            if any(texts) and _has_own_text(nodes, children) and (self._every_attribute or not _are_keys(some)):
                ways += [(None, reader) for reader in self._text_readers(some)]
            ways += [(None, reader) for reader in readers]
            ways += [(name, None) for name in self._attributes(some, bool(readers))] if tag != TEXT else []
        return Element(
            tag or nodes[0].tag,
            shares(_for_cues(some) if data else _spread(some, MAX_PASSED)),
            label[1] if label else None,
            label[0] if label else "start",
            fixed[:MAX_COMPOSITE_TEXT] if fixed else None,
            tuple(Field(f"f{next(self._numbers)}", *way) for way in ways),
            children,
        )

    def _text_readers(self, nodes: Sequence[Node]) -> list[str | None]:
        """A number and its unit are one value, however the markup divides them: the next page may say "1 hr"."""
        if self._joins_units:
            if _precede_units(node for node in nodes if node.parent and node is not node.parent.children[-1]):
                return [drawn.UNIT]
            if _precede_units(node.previous for node in nodes):
                return []  # these are the units, which their numbers' field reads
        return [drawn.completion_for(nodes)]

    def _attributes(self, nodes: Sequence[Node], is_read: bool) -> list[str]:
        """`is_read` says that what the nodes draw has a field already."""
        names = {name for node in nodes for name in node.attribute_names}
        has_picture = not names.isdisjoint(PICTURE_ATTRIBUTES) and any(map(image_address, nodes))
        found = ["src"] if nodes[0].tag == "img" or has_picture else []
        if "href" not in names and not names.isdisjoint(LINK_ATTRIBUTES) and any(map(link_address, nodes)):
            found.append("href")
        found += [name for name in _VALUE_ATTRIBUTES if name in names]
        is_state = not any(node.text for node in nodes) and len({node.attr("class") for node in nodes}) > 1
        if is_state and (self._every_attribute or not (is_read or _is_star(nodes[0]))):
            found.append("class")  # a state that only a style sheet draws
        if self._every_attribute:
            found += sorted(name for name in names - {*found, "class"} - _NEVER_VALUES if not name.startswith("on"))
        return found


def _for_cues(nodes: Sequence[Node]) -> Sequence[Node]:
    return _spread(nodes, MAX_ALIKE) if len(nodes) > MAX_ALIKE and len(set(map(markup, nodes))) == 1 else nodes


def _spread(nodes: Sequence[Node], count: int) -> Sequence[Node]:
    return nodes if len(nodes) <= count else [nodes[at * len(nodes) // count] for at in range(count)]


def _are_keys(nodes: Sequence[Node]) -> bool:
    """Whether they are hidden in cells that show something else, to sort by, or are the marks of footnotes."""
    holder = next((each for each in nodes[0].ancestors() if each.tag not in INLINE and each.tag != LINE), None)
    if holder is None or (holder.tag not in ("td", "th") and nodes[0].tag != "sup"):
        return False
    return all(node.hidden and len(node.raw) < MAX_KEY and not is_for_screen_readers(node.element) for node in nodes)


def _precede_units(nodes: Iterable[Node | None]) -> bool:
    """Whether all are numbers with units of one measure. Amounts of mixed measures have a column for the unit."""
    measures = set()
    for node in nodes:
        if node is None or not (word := drawn.word_after(node)) or not (unit := unit_of(word)):
            return False
        measures.add(unit.measure)
    return len(measures) == 1


def _is_star(node: Node) -> bool:
    return any(len(ratings.icon_states(each)) >= ratings.MIN_ICONS for each in islice(node.ancestors(), 3))


def _has_own_text(nodes: Sequence[Node], children: tuple[Part, ...]) -> bool:
    """Whether the nodes' whole text is worth a field beside the fields inside them."""
    first = nodes[0]
    if first.tag in (LINE, TEXT):
        return any(node.parent is not None and len(node.parent.children) > 1 for node in nodes)
    if not children or first.tag in INLINE:
        return True
    if first.tag in ("html", "head", "body", "table", "tbody", "thead"):
        return False
    if first.tag == "tr" and sum(bool(cell.text) for cell in first.children) > MAX_PHRASE_CELLS:
        return False
    inner = [child for node in nodes for child in node.children]
    if len(inner) == len(nodes) and len({child.tag for child in inner}) == 1 and inner[0].tag != LINE:
        return False
    length = sum(len(node.text) for node in nodes)
    prose = sum(len(child.text) for child in inner if child.tag in _PROSE_TAGS)
    return length <= MAX_COMPOSITE_TEXT * len(nodes) or prose > 0.8 * length
