"""Which of a sample's pages are learned from together, where the spec gives examples.

Pages of one template may differ so much, by their reviews or their offers, that they are sorted apart. Each part
then has one example of a field, which stands in many places, where two examples would have left one.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from untemplate.learning.example_texts import shows
from untemplate.model.induction import Candidate, WantedField
from untemplate.model.page import Page
from untemplate.values.patterns import squeezed

Cluster = list[Page]
MOST = 0.6  # of a cluster's own examples


def with_own_examples(clusters: Sequence[Cluster], fields: Sequence[WantedField]) -> list[Cluster]:
    """Those that show an example which no other does."""
    return [each for each in clusters if len(clusters) > 1 and _own_examples(each, clusters, fields)]


def serves_all(candidate: Candidate, clusters: Sequence[Cluster], fields: Sequence[WantedField]) -> bool:
    """Whether what was learned from these clusters together gives most of each one's examples."""
    given = {(draft.name, squeezed(text)) for draft in candidate.drafts for text in draft.texts}
    found = ([each in given for each in _own_examples(cluster, clusters, fields)] for cluster in clusters)
    return all(sum(each) >= MOST * len(each) for each in found)


def as_shown(fields: Sequence[WantedField], pages: Cluster, others: Sequence[Page]) -> list[WantedField]:
    """The fields less the examples that only other pages show, unless that leaves a field none."""

    def kept(field: WantedField) -> tuple[tuple[str, ...], ...]:
        return tuple(each for each in field.examples if shows(pages, each) or not shows(others, each))

    return [replace(field, examples=kept(field) or field.examples) if others else field for field in fields]


def _own_examples(own: Cluster, clusters: Sequence[Cluster], fields: Sequence[WantedField]) -> list[tuple[str, str]]:
    others = [page for cluster in clusters if cluster is not own for page in cluster]
    examples = ((field.name, example) for field in fields for example in field.examples)
    return [(name, squeezed(each[0])) for name, each in examples if shows(own, each) and not shows(others, each)]
