"""Decides which of a page's blocks are the list's records: those that were read, less teasers, and the leftovers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from untemplate.engine.accounting import surroundings
from untemplate.engine.accounting.entries import Entry
from untemplate.engine.accounting.evidence import Expectation
from untemplate.engine.accounting.leftovers import Leftover, Search, Stands, is_familiar
from untemplate.engine.accounting.places import elements_in, has_text, holder_of, is_within
from untemplate.model.baseline import ListBaseline
from untemplate.model.records import texts
from untemplate.model.tree import Node
from untemplate.model.verdict import Reading

FURTHER = " in a further list"
UNREADABLE = ", unreadable"


@dataclass
class Roll:
    """A page's records, called over."""

    entries: list[Entry]
    unread: list[tuple[Leftover, str]] = field(default_factory=list)  # each with its form
    set_aside: list[Node] = field(default_factory=list)  # what the template took for records, and misread


def call_over(
    reading: Reading,
    stands: Mapping[Entry, Stands],
    expectations: Mapping[str, Expectation],
    baseline: ListBaseline,
) -> Roll:
    entries = list(stands)
    good = [each for each in entries if is_familiar(each, stands[each], expectations)]
    search = Search(reading, good or entries, expectations)
    roll, leftovers = Roll(entries), search.leftovers([node for each in entries for node in each.nodes], baseline)
    if good and len(good) < len(entries) and len(good[0].nodes) == 1:
        leftovers += _strangers(roll, set(good), search, baseline)
    leftovers = [each for each in leftovers if key_of(each, each.form) not in baseline.ignored]
    holders = {holder_of(each.nodes[0]) for each in entries}
    if not leftovers and len(holders) == 1:
        return roll
    loose = {each.entry: each for each in leftovers if each.entry is not None}
    parts = _parts([*roll.entries, *loose])
    parts = _less_teasers(parts, set(loose), baseline)
    longest = max(parts, key=len, default=[])
    kept = []
    for part in parts:
        for entry in part:
            leftover = loose.get(entry)
            is_further = leftover and not leftover.is_among and part is not longest and baseline.holders == 1
            form = leftover.form + FURTHER * bool(is_further) if leftover else ""
            if leftover is None or form in baseline.forms:
                kept.append(entry)
            elif key_of(leftover, form) not in baseline.ignored:
                roll.unread.append((leftover, form))
    roll.unread += [(each, each.form) for each in leftovers if each.entry is None]
    roll.entries = (
        sorted(kept, key=lambda each: surroundings.order_of(each.nodes[0])) if loose else _among(entries, kept)
    )
    _share_context(roll.entries, set(loose), reading)
    return roll


def key_of(leftover: Leftover, form: str) -> str:
    return form + UNREADABLE * (leftover.entry is None)


def _among(entries: list[Entry], kept: Sequence[Entry]) -> list[Entry]:
    wanted = set(kept)
    return [each for each in entries if each in wanted]


def _strangers(roll: Roll, good: set[Entry], search: Search, baseline: ListBaseline) -> list[Leftover]:
    """A template reads what it can of a record in another design. That stands only if analogy reads the same."""
    found, kept = [], []
    for entry in roll.entries:
        root = entry.nodes[0]
        again = None if entry in good or len(entry.nodes) > 1 else search.like_a_record(root, True)
        is_new = entry not in good and surroundings.form_of(root) not in baseline.forms
        if again is None and is_new and len(entry.nodes) == 1:
            found += [] if surroundings.is_advert(root) else [Leftover(root, True)]
        elif again is None or (again.entry is None and not is_new) or _agree(entry, again.entry):
            kept.append(entry)
            roll.set_aside += entry.nodes if again else []
            continue
        else:
            found.append(again)
        roll.set_aside += entry.nodes
    roll.entries = kept
    return found


def _agree(entry: Entry, again: Entry | None) -> bool:
    return again is not None and again.row.items() <= entry.row.items()


def _parts(entries: Sequence[Entry]) -> list[list[Entry]]:
    """By the element that holds them. One that holds a single record is only its wrapper."""
    parts: dict[Node | None, list[Entry]] = {}
    for entry in entries:
        holder = holder_of(entry.nodes[-1])
        while holder is not None and len(holder.children) < 3 and sum(map(has_text, elements_in(holder))) == 1:
            holder = holder_of(holder)
        parts.setdefault(holder, []).append(entry)
    return list(parts.values())


def _less_teasers(parts: list[list[Entry]], loose: set[Entry], baseline: ListBaseline) -> list[list[Entry]]:
    """Less the parts whose heading says that they are of another list, and those that only repeat records."""
    roots = {node for part in parts for entry in part for node in entry.nodes}
    is_grown = len(parts) > baseline.holders

    def new_heading(part: list[Entry]) -> str:
        heading = surroundings.heading_of(min((each.nodes[0] for each in part), key=surroundings.order_of), roots)
        return "" if heading in baseline.headings else heading

    headings = [new_heading(part) for part in parts] if len(parts) > 1 else [""] * len(parts)
    kept = dict(enumerate(parts))
    for at in sorted(kept, key=lambda at: (not headings[at], len(parts[at]))):
        if headings[at] or (is_grown and baseline.holders == 1) or loose.issuperset(parts[at]):
            others = {_identity(each) for other, part in kept.items() if other != at for each in part}
            is_repeat = all(_identity(each) in others for each in parts[at])
            if is_repeat or (others and surroundings.is_teasers_heading(headings[at])):
                del kept[at]
    read = {_identity(each) for part in kept.values() for each in part if loose and each not in loose}
    return [[each for each in part if each not in loose or _identity(each) not in read] for part in kept.values()]


def _identity(entry: Entry) -> tuple[str, ...]:
    own = (name for name, nodes in entry.origins.items() if name in entry.row and is_within(nodes[0], entry.nodes))
    return tuple(text for name in sorted(own) for text in texts(entry.row[name]))


def _share_context(entries: list[Entry], loose: set[Entry], reading: Reading) -> None:
    """Gives each leftover the values that stand outside the records, such as its group's heading, if they are sure."""
    read = [each for each in entries if each not in loose]
    for column in reading.table.columns if read and len(read) < len(entries) else ():
        having = [each for each in read if column.id in each.row]
        nodes = having[0].origins.get(column.id) if having else None
        if len(having) < len(read) or (nodes and is_within(nodes[0], having[0].nodes)):
            continue
        is_constant = len(read) > 1 and all(each.row[column.id] == read[0].row[column.id] for each in read)
        for at, entry in enumerate(entries):
            if column.id in entry.row:
                continue
            before = next((each for each in reversed(entries[:at]) if each not in loose), None)
            after = next((each for each in entries[at:] if each not in loose), None)
            if is_constant or (nodes and before and after and before.row[column.id] == after.row[column.id]):
                entry.row[column.id] = (before or read[0]).row[column.id]
            else:
                entry.doubt(column, "markup", "the record is in a new form, in which this can't be read", "")
