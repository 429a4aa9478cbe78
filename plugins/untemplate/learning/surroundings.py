"""What stands around a draft's values, for the labellers."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import mode
from typing import NamedTuple

from untemplate.model.induction import Candidate, Draft, Proposal
from untemplate.model.tree import Node
from untemplate.page.drawn import with_unit

NODES_STUDIED = 5  # of a draft's nodes, spread over the sample
MAX_CLIMB = 9
MIN_AGREEMENT = 0.5  # words around fewer of a draft's values are another value, not a name
PIECE = 0.6  # what stands around a text names the whole before any of its pieces


class Holder(NamedTuple):
    """A value's node, or one above it."""

    node: Node
    height: int
    own: Counter[Node]  # for each node, how many of its text's characters are the draft's

    def share(self, label: str = "", among: Sequence[Node] = ()) -> float:
        """How much of its text, or of these nodes' text, is the draft's, a label and its colon apart."""
        nodes = among or [self.node]
        length = sum(len(node.text) for node in nodes) - len(label) - 2
        return min(1.0, sum(self.own[node] for node in nodes) / max(1, length))


class Hint(NamedTuple):
    words: str
    score: float
    evidence: str


def to_name(candidate: Candidate) -> list[Draft]:
    """The drafts that stand in the page's tree and that the spec hasn't named."""
    return [draft for draft in candidate.drafts if draft.nodes and draft.name is None]


def record_tops(candidate: Candidate) -> set[Node]:
    return {node for nodes in candidate.record_nodes for node in nodes} if candidate.template.is_list else set()


def climbs(draft: Draft, tops: set[Node]) -> list[list[Holder]]:
    """For some of the draft's values, the nodes from the value up to its record, which is one of `tops`."""
    own: Counter[Node] = Counter()
    lines = []
    # The nodes of a list column fill their holders together, so all of them count.
    for node in draft.nodes if draft.many or draft.group else draft.nodes[:: 1 + len(draft.nodes) // NODES_STUDIED]:
        line = [node]
        while len(line) < MAX_CLIMB and line[-1] not in tops and (parent := line[-1].parent) and parent.depth > 1:
            line.append(parent)
        own.update(dict.fromkeys(line, len(_text_read(draft, node)) + 1))
        lines.append(line)
    return [
        [Holder(node, height, own) for height, node in enumerate(line)]
        for line in lines[:: 1 + len(lines) // NODES_STUDIED]
    ]


def _text_read(draft: Draft, node: Node) -> str:
    """A number may be read with the unit beside it. A list's values are no texts, and its nodes are many."""
    text = node.text if draft.many or draft.group else with_unit(node)
    return text if text != node.text and text in draft.values else node.text


def agreed(draft: Draft, hints: Iterable[Iterable[Hint]], source: str = "label") -> Iterator[Proposal]:
    """Proposals of the words that most values have around them. `hints` has an entry for each value."""
    found: dict[str, list[Hint]] = defaultdict(list)
    each_value = [sorted(own, key=lambda hint: hint.score) for own in hints]
    for own in each_value:
        for key, best in {hint.words.casefold().replace("(s)", "").removesuffix("s"): hint for hint in own}.items():
            found[key].append(best)
    for same in found.values():
        if len(same) > MIN_AGREEMENT * len(each_value):
            usual = mode(hint.words for hint in same)
            score = sum(hint.score for hint in same) / len(each_value) * (PIECE if draft.whole else 1)
            evidence = next(hint.evidence for hint in same if hint.words == usual)
            yield Proposal(draft, usual, round(score, 3), evidence, source)
