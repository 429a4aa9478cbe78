"""The addresses that `follow` fetches: those of the spec's column, or of the one with each record's own link."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any, TypeAlias
from urllib.parse import urldefrag, urlsplit

from untemplate.model.errors import RunError
from untemplate.values.addresses import is_image

Row: TypeAlias = Mapping[str, Any]

ROWS_TO_CHOOSE_BY = 200  # several pages' records
# What a link counts for, against one to a plain page of the list's own host.
TO_OTHER_HOST = 0.3
TO_FILE = 0.1
WITH_QUERY = 0.9


def links(column: str, rows: Iterator[Row], key: str = "follow.link") -> Iterator[tuple[str, Row]]:
    """Each address in the column, with its row."""
    first = list(islice(rows, ROWS_TO_CHOOSE_BY))
    if not first:
        return
    worth = {name: _link_worth(name, first, name == column) for name in first[0] if not name.startswith("_")}
    choices = [name for name in worth if worth[name]]
    if column == "auto" and choices:
        column = max(choices, key=worth.__getitem__)
    elif column not in worth or (not worth[column] and any(row[column] for row in first)):
        wanted = "no column" if column == "auto" else f"no column named {column!r}"
        remedy = f"choose one of {', '.join(choices)}" if choices else "add the records' link to `fields`"
        raise RunError(f"{key}: {wanted} holds web addresses; {remedy}")
    for row in chain(first, rows):
        yield from ((link, row) for link in _addresses(row, column))


def _link_worth(column: str, rows: list[Row], has_named: bool) -> float:
    """A record's own link is one for each record, on the list's host, to a page and with no action in its query.
    One to the list's own page counts only if the spec `has_named` its column."""
    worth: dict[str, float] = {}
    for row in rows:
        own = _addresses(row, column)
        own = own if has_named else [link for link in own if urldefrag(link).url != row["_url"]]
        for link in own:
            address = urlsplit(link)
            worth[urldefrag(link).url] = (
                (1.0 if host(link) in ("", host(row["_url"])) else TO_OTHER_HOST)
                * (TO_FILE if is_image(address.path) or address.path.lower().endswith((".pdf", ".zip")) else 1.0)
                * (WITH_QUERY if address.query else 1.0)
                / len(own) ** 2
            )
    return sum(worth.values())


def _addresses(row: Row, column: str) -> list[str]:
    """Only a saved page may link to a file."""
    values = row[column] if isinstance(row.get(column), list) else [row.get(column)]
    local = ("file:///", "/") if row["_url"].startswith("file:") else ()
    return [
        text
        for text in values
        if isinstance(text, str)
        and ((text.startswith(("http://", "https://")) and host(text)) or (text.startswith(local) and " " not in text))
    ]


def host(address: str) -> str:
    try:
        return urlsplit(address).netloc
    except ValueError:
        return ""
