"""The spec that a site runs with, as far as the report can know it, and the keys of it that corrections rewrite."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

import msgspec

from untemplate.model.errors import UntemplateError
from untemplate.model.wrapper import MAIN_TABLE, Table
from untemplate.report.commands import Commands
from untemplate.spec.engine_keys import engine_keys, spec_from
from untemplate.spec.follow import Follow
from untemplate.spec.load import load_spec
from untemplate.spec.site import Spec
from untemplate.spec.table import TableSpec
from untemplate.storage.wrappers import WrapperStore

REWRITTEN = {"fields", "columns", "rename", "drop", "keep"}


class Keys(msgspec.Struct, omit_defaults=True):
    """Of one table."""

    under: list[str] = []  # the keys that lead to them in the spec
    given: dict[str, Any] = {}
    beside: dict[str, str] = {}  # what a short form of `follow` stands for, since the lines take its place
    used: dict[str, list[str]] = {}  # by column, the other keys that name it
    refusal: str = ""  # why the report can't correct the table


def resolved(given: Spec, store: WrapperStore, commands: Commands) -> Spec:
    """For a site that is given by its name alone: the spec that it last ran with, or the keys stored of that."""
    if engine_keys(given) or given.follow:
        return given
    with suppress(UntemplateError):
        if commands.spec_file and (found := load_spec(commands.spec_file, check_options=False)).name == given.name:
            return found
    with suppress(UntemplateError):
        return spec_from(store.keys(), given.name)
    return given


def keys_of(spec: Spec, table: Table | None) -> Keys:
    if table is None:
        return Keys(refusal="Its wrapper is not in the store.")
    if table.name != table.round:
        return Keys(refusal=f"A spec's keys apply to `{table.round}`, and not to a page's further lists.")
    keys: TableSpec | None = spec
    under: list[str] = []
    while keys is not None and getattr(keys, "table", MAIN_TABLE) != table.name:
        keys, under = getattr(keys, "follow", None), [*under, "follow"]
    if keys is None:
        return Keys(refusal="The report found no spec with keys for this table. Give `untemplate report` the spec.")
    given = keys.model_dump(mode="json", include=REWRITTEN, exclude_defaults=True)
    link = getattr(keys, "link", "auto")
    return Keys(under, given, {"link": link} if link != "auto" else {}, _uses(spec, keys, table))


def _uses(spec: Spec, keys: TableSpec, table: Table) -> dict[str, list[str]]:
    level = keys if isinstance(keys, Follow) else spec
    identity = {"key": level.key} if isinstance(level, Follow) else {"publish.key": spec.publish.key}
    texts = {
        "transform": [*level.transform.add.values(), level.transform.where or ""],
        "follow": [level.follow.link] if level.follow else [],
        **identity,
    }
    words = {key: set(re.findall(r"\w+", " ".join(own).lower())) for key, own in texts.items()}
    found = {column.name: [key for key in words if column.name in words[key]] for column in table.columns}
    return {name: own for name, own in found.items() if own}
