"""How much data each part of the sample's pages holds."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from untemplate.model.induction import Induction, Region
from untemplate.model.page import Page
from untemplate.model.tree import LINE, TEXT, Node
from untemplate.page import frame
from untemplate.templates.dom.labels import first_texts
from untemplate.values.patterns import squeezed

LENGTH_POWER = 0.7  # a text twice as long is not twice as much data
ON_EVERY_PAGE = 0.1
IN_FRAME = 0.15
IN_LINK = 0.8
MIN_TITLE, MAX_TITLE = 6, 250
TITLE_BLOCK = 500  # characters around a title that are about the same thing
MAX_FRAME_SHARE = 0.6  # a part with more of the page's text is no frame, whatever it is called


def text_volume(text: str) -> float:
    return float(len(text) ** LENGTH_POWER)


class Sample:
    """A text counts once however often it stands in the sample, and little in a site's frame."""

    def __init__(self, pages: Sequence[Page], regions: Sequence[Region]) -> None:
        self._by_tag = {page: _by_tag(page) for page in pages}
        leaves = [[node.text for node in self.nodes(page, TEXT)] for page in pages]
        self._occurrences = Counter(text for found in leaves for text in found)
        self._pages_with = Counter(text for found in leaves for text in set(found))
        self._everywhere = max(2.0, 0.7 * len(pages))
        self._volumes: dict[Node, float] = {}
        self._in_frame: set[Node] = set()
        self._around_title: set[Node] = set()
        self._near_title: set[Node] = set()
        for page, region in zip(pages, regions, strict=True):
            self._find_title(page)
            self._weigh(page.root, region, len(page.root.text), False, False, 1.0)
        self.size = len(self._volumes)  # nodes
        self.total = sum(self._volumes[page.root] for page in pages)

    @classmethod
    def of(cls, task: Induction) -> Sample:
        key = ("sample", *task.pages, *task.regions)
        memo = task.pages[0].memo
        if key not in memo:
            memo[key] = cls(task.pages, task.regions)
        sample: Sample = memo[key]
        return sample

    def volume(self, node: Node) -> float:
        return self._volumes.get(node, 0.0)

    def nodes(self, page: Page, tag: str) -> list[Node]:
        """In page order."""
        return self._by_tag[page].get(tag, [])

    def share(self, nodes: Iterable[Node]) -> float:
        return sum(map(self.volume, nodes)) / (self.total or 1)

    def holds_title(self, node: Node) -> bool:
        return node in self._around_title

    def in_frame(self, node: Node) -> bool:
        return node in self._in_frame

    def near_title(self, node: Node) -> bool:
        return not self._near_title.isdisjoint(node.ancestors())

    def _find_title(self, page: Page) -> None:
        """The lines that name the page's subject, as its `<h1>` or its `<title>` does, and the blocks they head."""
        named = squeezed(" ".join(element.text for element in page.document.select("head > title")))
        in_head = {node for part in page.root.children[:-1] for node in part.walk()}
        lines = [node for node in self.nodes(page, LINE) if 3 < len(node.text) <= MAX_TITLE and node not in in_head]
        own = [line for line in lines if self._pages_with[first_texts(line, 1)[0].text] < self._everywhere]
        headed = [line for line in own if line.parent is not None and line.parent.tag == "h1"]
        quoted = [line for line in own if len(text := squeezed(line.text)) >= MIN_TITLE and text in named]
        if title := next(iter(headed), None) or max(quoted, key=lambda line: len(line.text), default=None):
            for line in [line for line in own if line.text == title.text and line.children[0].tag != "a"][:3] or [
                title
            ]:
                self._around_title.update(line.ancestors())
                self._near_title.update(up for up in line.ancestors() if len(up.text) <= len(line.text) + TITLE_BLOCK)

    def _weigh(self, node: Node, region: Region, length: int, rich: bool, framed: bool, factor: float) -> float:
        rich = node not in region.holes and (rich or node in region.roots)
        if not framed and node.element is not None and node not in self._around_title:
            framed = _is_frame(node) and len(node.text) < MAX_FRAME_SHARE * length
        if framed or not rich:
            self._in_frame.add(node)
        if node.tag == TEXT:
            lines = (
                node.raw.splitlines()
                if len(node.text) > 200 and any(up.tag == "pre" for up in node.ancestors())
                else [node.text]
            )
            volume = factor * sum(map(text_volume, lines)) / self._occurrences[node.text]
            volume *= ON_EVERY_PAGE if self._pages_with[node.text] >= self._everywhere else 1.0
            volume *= IN_FRAME if framed or not rich else 1.0
        else:
            factor = IN_LINK if node.tag == "a" else factor
            volume = 0.0
            for child in node.children:
                volume += self._weigh(child, region, length, rich, framed, factor)
        self._volumes[node] = volume
        return volume


def _by_tag(page: Page) -> dict[str, list[Node]]:
    found: dict[str, list[Node]] = defaultdict(list)
    for node in page.root.walk():
        found[node.tag].append(node)
    return found


def _is_frame(node: Node) -> bool:
    if not node.attribute_names:
        return frame.is_landmark(node)
    if node.attr("hidden") is not None or "display:none" in (node.attr("style") or "").replace(" ", ""):
        return True
    return frame.is_landmark(node) or frame.is_named(node, frame.FRAME_WORDS, frame.SIDE_BOX_WORDS)
