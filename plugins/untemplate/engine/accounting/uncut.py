"""Notices a text that several columns are cut from, and that none of their cuts fits any more."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from untemplate.engine.accounting.entries import Entry
from untemplate.model.verdict import ALWAYS_FILLED
from untemplate.model.wrapper import Column, Layout


def cut_together(columns: Iterable[Column], layout: Layout) -> list[list[Column]]:
    """For each such text, its columns. A single cut may well be one that picks out what only some texts have."""
    by_text: dict[object, list[Column]] = {}
    for column in columns:
        if (source := layout.sources.get(column.id)) and source.pattern and column.group is None:
            by_text.setdefault((source.template, source.field, source.item), []).append(column)
    return [own for own in by_text.values() if sum(each.profile.fill >= ALWAYS_FILLED for each in own) > 1]


def check(columns: Sequence[Column], entries: Iterable[Entry]) -> None:
    for entry in entries:
        if not any(each.id in entry.row or each.id in entry.doubts for each in columns):
            text = " ".join(node.text for node in entry.origins.get(columns[0].id, ())).strip()
            for column in columns if text else ():
                entry.doubt(column, "format", "the text that it is cut from has another form", text)
