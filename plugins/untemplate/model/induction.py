"""What learning passes between its stages."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from untemplate.model.page import Page
from untemplate.model.records import Value, texts
from untemplate.model.tree import Node
from untemplate.model.wrapper import Source, Table, Template


@dataclass(frozen=True)
class Region:
    """Where one page's data is: under the `roots`, less what is under the `holes`."""

    roots: frozenset[Node]
    holes: frozenset[Node] = frozenset()

    def holds(self, node: Node) -> bool:
        for above in (node, *node.ancestors()):
            if above in self.holes:
                return False
            if above in self.roots:
                return True
        return False


@dataclass(frozen=True)
class WantedField:
    """An entry of the spec's `fields`."""

    name: str
    examples: tuple[tuple[str, ...], ...] = ()  # each is one record's texts
    many: bool = False
    css: str | None = None
    xpath: str | None = None
    required: bool = False
    description: str = ""
    type: str | None = None
    learned_as: str | None = None  # the name to look for, where the spec's `rename` gives it its own


@dataclass(eq=False)
class Draft:
    """A column in the making, with its values on the sample and its surroundings."""

    template: Template
    source: Source
    values: list[Value]  # for each of the candidate's records, shaped as in a `Row`
    many: bool = False
    group: str | None = None  # the id of the set that it shares with other drafts
    nodes: list[Node] = field(default_factory=list)  # where its texts stand
    attribute: str | None = None
    json_path: tuple[str, ...] = ()  # the keys down to its value in the page's JSON, or to its co-type there
    heading: str = ""  # a name that the template itself knows, such as a heading row's cell
    whole: Draft | None = None  # the draft whose text this one is cut from
    prefix: str = ""  # the fixed texts that the cut leaves before and after it
    suffix: str = ""
    standing: float = 1.0  # above 1 where a label or markup ties it to its meaning; below 1 in the site's frame
    worth: float = 0.0  # above 0 where it may be data; 0 leaves it out of a table that has no `fields`
    name: str | None = None  # the spec's field that it answers
    column: str | None = None  # the id of the previous table's column that it continues

    @property
    def texts(self) -> list[str]:
        return texts(self.values)


@dataclass(eq=False)
class Candidate:
    """One inducer's proposal for a table. Its drafts may come from other templates than the one for its records."""

    inducer: str
    template: Template
    drafts: list[Draft]
    record_pages: list[int]  # for each record, its page's place in the sample
    record_nodes: list[list[Node]] = field(default_factory=list)  # for each record, what it covers, if known
    score: float = 0.0
    score_parts: dict[str, float] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Induction:
    """An inducer's task."""

    pages: Sequence[Page]
    regions: Sequence[Region]  # one for each page
    earlier: Sequence[Candidate] = ()  # from the inducers that ran before this one, the best first
    fields: Sequence[WantedField] = ()
    records: Literal["auto", "page", "list"] = "auto"
    record_selector: tuple[Literal["css", "xpath"], str] | None = None
    previous: Table | None = None  # the table to repair
    record_text: str | None = None  # the records are the list that shows this text
    record_path: str | None = None  # the records are the list at this path of the pages' JSON
    vocabulary: Mapping[str, Any] = field(default_factory=dict)  # the concepts that the spec adds

    @property
    def guided(self) -> bool:
        """Whether examples or old columns will pick among the candidates, so that unlikely ones are wanted too."""
        return bool(self.fields) or self.previous is not None


@dataclass(frozen=True)
class Proposal:
    """A labeller's name for a draft, in the page's own words."""

    draft: Draft
    name: str
    score: float  # from 0 to 1
    evidence: str
    source: str = "label"  # or "affix", "key", "markup", "format"; the field model weighs the first two as clues
