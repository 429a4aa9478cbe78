"""DeLa's first heuristic: the column in which a form element's queries come back takes that element's label."""

from __future__ import annotations

import re
from collections import defaultdict

from untemplate.hookspecs import hookimpl
from untemplate.model.fetching import QUERY
from untemplate.model.induction import Candidate, Draft, Induction, Proposal
from untemplate.model.records import texts

MIN_ECHO = 0.5  # the paper's "mostly"
TRUST = 0.85  # a label is the site's own word for the column, though written for a search

# A box that searches every column names none.
_ANY_COLUMN = re.compile(
    r"(?i)q|s|query|terms?|text|key ?words?|(?:quick |site )?(?:search|find|filter)(?: for| terms?)?"
)
_INSTRUCTION = re.compile(r"(?i)^(?:(?:search|filter|browse|find) (?:by|for|in)|select|choose|enter)(?: an?| the)? ")


@hookimpl
def label_assign(candidate: Candidate, task: Induction) -> list[Proposal]:
    asked: dict[str, dict[int, set[str]]] = defaultdict(dict)  # by label: each record's query, as words
    for record, page in enumerate(candidate.record_pages):
        for label, keywords in task.pages[page].meta.get(QUERY, {}).items():
            if words := _words(keywords):
                asked[label][record] = words
    proposals = []
    for label, queries in asked.items():
        name = _INSTRUCTION.sub("", label).strip(" .…")
        if candidate.drafts and not _ANY_COLUMN.fullmatch(name):
            (share, _), draft = max(((_echo(d, queries), d) for d in candidate.drafts), key=lambda found: found[0])
            if share > MIN_ECHO:
                evidence = f"holds what was entered under {label!r} in {share:.0%} of those results"
                proposals.append(Proposal(draft, name, TRUST * share, evidence))
    return proposals


def _echo(draft: Draft, queries: dict[int, set[str]]) -> tuple[float, float]:
    """The share of records that hold their query and, to settle a tie, how little else they hold."""
    held, closeness = 0, 0.0
    for record, asked in queries.items():
        shown = _words(" ".join(texts(draft.values[record])))
        if all(
            any(word.startswith(keyword) or (not word.isascii() and keyword in word) for word in shown)
            for keyword in asked
        ):
            held += 1
            closeness += len(asked) / len(shown)
    # An address often spells out the title that it leads to.
    return held / len(queries) * (0.5 if draft.attribute in ("href", "src") else 1.0), closeness


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
