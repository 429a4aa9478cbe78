"""Tells of a table's doubts: once for each column and cause, with an example and what to do."""

from __future__ import annotations

from collections.abc import Iterable

from untemplate.model.doubt import Doubt

QUOTED = 60


def doubt_warnings(table: str, doubts: Iterable[tuple[str, Doubt]]) -> list[str]:
    """Each doubt comes with its page's address."""
    kinds: dict[tuple[str | None, str], list[tuple[str, Doubt]]] = {}
    for url, doubt in doubts:
        kinds.setdefault((doubt.column, doubt.cause), []).append((url, doubt))
    return [_warning(table, found) for found in kinds.values()]


def _warning(table: str, found: list[tuple[str, Doubt]]) -> str:
    (url, first), count, pages = found[0], len(found), len({url for url, _ in found})
    if first.cause == "count":
        what = f"{table}: records are missing"
    elif first.column is None:
        blocks = "block that looks like a record was" if count == 1 else "blocks that look like records were"
        what = f"{table}: {count} {blocks} not read"
    elif first.withholds:
        what = f"{table}.{first.column}: {count} {'value is' if count == 1 else 'values are'} in doubt, and null"
    elif first.cause == "spare":
        what = f"{table}.{first.column}: {count} {'value is' if count == 1 else 'values are'} not in the usual place"
    else:
        what = f"{table}.{first.column}: {count} {'record has' if count == 1 else 'records have'} a further value"
    where = url + (f" and {pages - 1} more" if pages > 1 else "")
    return f"{what}: {first.reason} ({first.text[:QUOTED]!r} on {where}); {first.remedy}"
