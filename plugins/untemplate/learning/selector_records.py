"""Finds the records that hold several selectors' matches, where the spec has no record selector.

Zipping the lists of matches would shift a column at each missing value. Instead, the matches' ancestors are sorted
by their path of tags, and the records are those of the path at which most different fields meet.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from untemplate.model.page import Page
from untemplate.model.selector_template import Selection
from untemplate.templates.selector.matches import Copy, elements, select, upwards

Path: TypeAlias = tuple[str, ...]
Found: TypeAlias = list[tuple[str, Copy]]  # each match's field and element


def record_selection(fields: Mapping[str, Selection], pages: Sequence[Page]) -> Selection | None:
    """A selector for the elements that are records, if several stand on one page."""
    left = [
        (name, match.element)
        for page in pages
        for name, how in fields.items()
        for match in select(how, page)
        if match.element is not None
    ]
    matched = {above for _, element in left for above in upwards(element)}
    chosen: dict[Path, set[Copy]] = {}
    # A page may have records at several depths, such as featured ones in a box.
    while best := _best_path(left, chosen):
        path, holders = best
        chosen[path] = holders
        left = [entry for entry in left if holders.isdisjoint(upwards(entry[1]))]
    everything = set().union(*chosen.values())
    if len(everything) <= len({holder.getroottree().getroot() for holder in everything}):
        return None
    shortest = (
        next(
            expression
            for expression in _expressions(path, holders)
            if holders <= _selected(expression, pages) & matched <= everything or expression[1] != "/"
        )
        for path, holders in chosen.items()
    )
    return Selection("xpath", " | ".join(dict.fromkeys(shortest)))


def _best_path(found: Found, chosen: Mapping[Path, set[Copy]]) -> tuple[Path, set[Copy]] | None:
    taken = {above for holders in chosen.values() for holder in holders for above in upwards(holder)}
    held: dict[Path, dict[Copy, set[str]]] = defaultdict(lambda: defaultdict(set))
    for name, element in found:
        line = list(upwards(element))[::-1]
        tags = tuple(above.tag for above in line)
        for depth, above in enumerate(line, 1):
            if above not in taken:
                held[tags[:depth]][above].add(name)
    meetings = {path: sum(len(names) - 1 for names in holders.values()) for path, holders in held.items()}
    best = max(held, key=lambda path: (meetings[path], len(held[path]), len(path)), default=None)
    return (best, set(held[best])) if best and meetings[best] else None


def _expressions(path: Path, holders: set[Copy]) -> Iterator[str]:
    """Ways to select the holders, first those that the rest of the page can least upset."""
    steps = [tag if tag.isalnum() else "*" for tag in path]
    yield f"//{steps[-1]}"
    shared = set.intersection(*(set(holder.get("class", "").split()) for holder in holders))
    for name in sorted(shared, key=lambda name: (len(name), name)):
        if "'" not in name:
            yield f"//{steps[-1]}[has-class('{name}')]"
    for length in range(2, len(steps)):
        yield "//" + "/".join(steps[-length:])
    yield "/" + "/".join(steps)


def _selected(expression: str, pages: Sequence[Page]) -> set[Copy]:
    return {element for page in pages for element in elements(Selection("xpath", expression), page)}
