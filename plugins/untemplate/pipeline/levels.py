"""Brings the pages of one level of `follow`: from the site or, where the spec allows, from the last run."""

from __future__ import annotations

import hashlib
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from untemplate.model.fetching import CHAIN, LINK, PARENT_URL, REQUEST, FetchJob, Notice
from untemplate.model.page import PageRef
from untemplate.pipeline import fetchers
from untemplate.pipeline.links import links
from untemplate.pipeline.past_pages import PastPages, loses_records
from untemplate.spec import rounds
from untemplate.spec.follow import Follow

DIGEST = 10  # characters


class Level:
    """`rows` are those of the table above."""

    def __init__(self, follow: Follow, past: PastPages, rows: Iterator[Mapping[str, Any]]) -> None:
        self.follow, self.past = follow, past
        self.parents: dict[str, str] = {}  # each link, with the first page that shows it
        shown: dict[str, set[str]] = defaultdict(set)
        place = "follow." * (rounds.levels(past.state.spec).index(follow) + 1)
        for link, row in links(follow.link, rows, f"{place}link"):
            self.parents.setdefault(link, row["_url"])
            shown[link].add(_digest([(name, value) for name, value in row.items() if _is_data(name, value)]))
        # What each link's pages are fetched for: how they are turned, and what its rows say.
        self.digests = {link: _digest(repr(follow.next)) + _digest(sorted(shown[link])) for link in shown}

    def pages(self, job: FetchJob) -> fetchers.Fetched:
        """In the order of the links."""
        kept = self._unchanged()
        wanted = {link: parent for link, parent in self.parents.items() if link not in kept}
        places = {link: place for place, link in enumerate(self.parents)}
        waiting = deque(sorted(kept, key=places.__getitem__))
        turns = self.follow.next or (False if "next" in self.follow.model_fields_set else None)
        for item in fetchers.linked(self.past.state.spec, replace(job, next=turns), wanted):
            while waiting and not isinstance(item, Notice) and places[waiting[0]] < places[item.meta[LINK]]:
                yield from self._copied(kept[waiting.popleft()])
            yield item
        for link in waiting:
            yield from self._copied(kept[link])

    def _unchanged(self) -> dict[str, list[PageRef]]:
        index = self.past.index
        if self.follow.only == "all" or index is None:
            return {}
        compared = DIGEST if self.follow.only == "new" else 2 * DIGEST
        found: dict[str, list[PageRef]] = defaultdict(list)
        for ref in index.refs:
            link = ref.meta.get(LINK, "")
            if link in self.digests and index.links.get(link, "")[:compared] == self.digests[link][:compared]:
                found[link].append(ref)
        kept = {link: refs for link, refs in found.items() if self._are_good(refs)}
        self.digests |= {link: index.links[link] for link in kept}
        return kept

    def _are_good(self, refs: Sequence[PageRef]) -> bool:
        """Whether they came from the site, whole and not too long ago, and were read in full."""
        days = self.follow.max_age
        for page in map(self.past.state.archive.load, refs):
            is_old = days is not None and (datetime.now(UTC) - page.fetched_at) / timedelta(days=1) > days
            if is_old or not page.meta.get(REQUEST) or page.meta.get(CHAIN, {}).get("stopped"):
                return False
            result = self.past.read(page)
            if result is None or result.verdict.outcome not in ("ok", "empty") or loses_records(result):
                return False
        return True

    def _copied(self, refs: Sequence[PageRef]) -> fetchers.Fetched:
        """Into this run's archive, so that pruning the last run's loses nothing."""
        for page in map(self.past.state.archive.load, refs):
            page.meta[PARENT_URL] = self.parents[page.meta[LINK]]
            yield page


def _is_data(name: str, value: Any) -> bool:
    return not name.startswith("_") and value is not None


def _digest(value: Any) -> str:
    return hashlib.sha256(repr(value).encode(errors="replace")).hexdigest()[:DIGEST]
