"""Where a cell stands, and the part of its page in which its rivals may be."""

from __future__ import annotations

from untemplate.engine.accounting.entries import Entry
from untemplate.engine.accounting.evidence import Expectation
from untemplate.engine.accounting.places import (
    Stand,
    elements_in,
    is_within,
    narrowed,
    short_signature,
    stand_of,
    vicinity,
)
from untemplate.model.page import Page
from untemplate.model.records import texts
from untemplate.model.tree import LINE, Node

WIDE_RECORD = 12


def stand_in(entry: Entry, expected: Expectation) -> Stand | None:
    """Where the entry's value for a column stands, or its first."""
    nodes, found = entry.origins.get(expected.column.id), texts(entry.row.get(expected.column.id))
    if not nodes or not found:
        return None
    node = narrowed(nodes, found[0]) if expected.spot.shown else None
    return stand_of(node, entry.nodes, found[0]) if node else stand_of(nodes[0], entry.nodes)


def scope_of(entry: Entry, stand: Stand, is_list: bool) -> list[Node]:
    """Where a value's rivals may be."""
    if is_list and is_within(stand.node, entry.nodes) and not _parts_if_wide(entry):
        return entry.nodes
    return list(vicinity(stand.chain[-1], entry.nodes))


def own_line(stand: Stand) -> list[Node]:
    """The value with what stands beside it under the same label."""
    top = stand.chain[-1]
    return [top.parent if top.parent is not None and top.parent.tag == LINE else top]


def scope_without(entry: Entry) -> list[Node]:
    """Where a list's record may show a value that it seems to lack."""
    if not (parts := _parts_if_wide(entry)):
        return entry.nodes
    if entry.spare is None:
        taken = {above for nodes in entry.origins.values() for above in (nodes[0], *nodes[0].ancestors())}
        entry.spare = [each for each in parts if each not in taken]
    return entry.spare


def _parts_if_wide(entry: Entry) -> list[Node]:
    """Among so many cells, a far one is no rival, and to compare each with all would take their number squared."""
    if len(entry.origins) <= WIDE_RECORD:
        return []
    parts = entry.nodes[0].children if len(entry.nodes) == 1 else entry.nodes
    return parts if len(parts) > WIDE_RECORD else []


def way_to(node: Node) -> tuple[str, ...]:
    return tuple(short_signature(each) for each in reversed([*node.ancestors()]) if each.tag != LINE)[1:]


def at_end_of(page: Page, way: tuple[str, ...]) -> list[Node]:
    """Where such a way leads on another page. Many columns share most of theirs."""
    key = at_end_of, way
    if way and key not in page.memo:
        above = at_end_of(page, way[:-1]) if way[1:] else [page.root]
        page.memo[key] = [each for node in above for each in elements_in(node) if short_signature(each) == way[-1]]
    found: list[Node] = page.memo.get(key, [])
    return found
