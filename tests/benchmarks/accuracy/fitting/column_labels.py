"""Model-labelled columns of some of the corpus's sites, since its truth names only a few fields of each.

column_labels.json has, for each site, all the columns that a person would have typed. Each is known by a digest of
its first and last value, and has its concept, or "" where it has a name of its own. With a "?" it is another form of
such a column, and is neither right nor wrong.
"""

from __future__ import annotations

import json
import zlib
from functools import cache
from pathlib import Path

from untemplate.model.induction import Draft
from untemplate.model.records import texts
from untemplate.values.patterns import squeezed

FILE = Path(__file__).with_suffix(".json")


def digest(draft: Draft) -> str:
    cells = [texts(value) for value in draft.values if value]
    ends = [squeezed(" ".join(cell))[-80:] for cell in (cells[0], cells[-1])]
    return f"{zlib.crc32(' '.join(ends).encode()):08x}"


def labels_of(folder: Path, drafts: list[Draft]) -> dict[int, str] | None:
    """By place; None for a site that has no labels, or whose records are no longer the ones that were labelled."""
    known = _all().get(f"{folder.parent.name}/{folder.name}", {})
    digests = {at: digest(draft) for at, draft in enumerate(drafts) if known and draft.worth and draft.texts}
    found = {at: known[each] for at, each in digests.items() if each in known}
    return found if 2 * len(known.keys() & digests.values()) > len(known) else None


@cache
def _all() -> dict[str, dict[str, str]]:
    return json.loads(FILE.read_text("utf-8"))
