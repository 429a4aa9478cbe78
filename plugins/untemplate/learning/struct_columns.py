"""List columns whose items belong together become the members of one list of structs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from untemplate.learning.field_positions import FieldPlace
from untemplate.learning.non_data import TITLE
from untemplate.model.induction import Draft
from untemplate.model.records import Record, Value, texts
from untemplate.model.tree import LINE
from untemplate.templates.rows import shaped

TOGETHER = 0.5  # of a member's items also have the main member's value; else they only stand among them


def group(drafts: Sequence[Draft], records: Sequence[Record], places: dict[str, FieldPlace], depth: int) -> None:
    """`depth` is the number of sets around a record."""
    by_set: dict[str, list[Draft]] = defaultdict(list)
    for draft in drafts:
        place = places[draft.source.field]
        is_own = not draft.many and (draft.source.item is not None or draft.nodes[0].tag == LINE or place.labelled)
        is_own |= not draft.many and draft.whole is not None and draft.whole.many
        is_own |= not draft.many and draft.standing >= TITLE  # the block with the headline may be like those after it
        if draft.worth and len(place.sets) > depth and not is_own:
            by_set[place.sets[depth]].append(draft)
    for set_id, members in by_set.items():
        raw = {draft: [record.values.get(draft.source.field) for record in records] for draft in members}
        filled = {draft: _filled_items(values) for draft, values in raw.items()}
        main = max(members, key=lambda draft: len(filled[draft]))
        together = [draft for draft in members if len(filled[draft] & filled[main]) >= TOGETHER * len(filled[draft])]
        if len(together) < 2 or len(filled[main]) == len({record for record, _ in filled[main]}):
            continue
        for draft in together:
            draft.group = set_id
            draft.many = any(len(texts(item)) > 1 for value in raw[draft] if isinstance(value, list) for item in value)
            draft.values = [shaped(value, draft.source, draft.many, grouped=True) for value in raw[draft]]


def _filled_items(values: Sequence[Value]) -> set[tuple[int, int]]:
    lists = [value if isinstance(value, list) else [] for value in values]
    return {(record, at) for record, items in enumerate(lists) for at, item in enumerate(items) if item}
