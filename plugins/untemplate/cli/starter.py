"""The spec that `init` writes: it runs as it is, and its comments hold the site's own columns, ready to use."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import Any

from untemplate.cli import sources
from untemplate.cli.terminal import inert
from untemplate.engine.reader import Reader
from untemplate.model.records import Row, texts
from untemplate.model.wrapper import Column
from untemplate.pipeline import spec_source
from untemplate.spec.site import Spec
from untemplate.storage.wrappers import WrapperStore

PAGES_READ = 5
EXAMPLES = 2
MAX_EXAMPLE = 60  # a longer one is no use to a reader, and the learned column is meant without it


def spec_text(spec: Spec, fetch: dict[str, Any], store: WrapperStore, target: Path) -> str:
    wrapper = sources.stored(store)
    table, reader = wrapper.tables[0], Reader(spec, wrapper)
    rows = [row for page in store.pages()[:PAGES_READ] for row in reader.read(page).rows.get(table.name, ())]
    names = [_yaml(column.name) for column in table.columns]
    lines = [
        f"name: {_yaml(spec.name)}",
        "fetch:",
        *_fetch(fetch, spec_source.local_path(str(target)).parent),
        "",
        "# All that follows is optional. To use a line, take out its '# '.",
        '# schedule: "@daily"  # for Airflow',
        "# publish: {mode: append}  # keep every run's rows; by default a run replaces the table",
        "",
        "# The table has the columns that learning chose. You can change them:",
        f"# rename: {{{names[0]}: new_name}}",
        f"# drop: [{names[-1]}]",
        *(f"# keep: [{_yaml(each.name)}]  # `untemplate show` lists what was left out" for each in table.left_out[:1]),
        "",
        "# Or list the columns that you want. A plain name, such as `price: {}`, is often enough; examples are sure.",
        "# fields:",
        *(f"#   {name}: {field}" for name, field in _fields(table.columns, rows).items()),
    ]
    return "\n".join(lines) + "\n"


def _fetch(fetch: dict[str, Any], folder: Path) -> list[str]:
    ((plugin, options),) = fetch.items()
    if plugin != "http":
        # A path that leaves the project is written in full, so that the spec can move.
        near = Path(options[0]).is_relative_to(Path.cwd()) and folder.is_relative_to(Path.cwd())
        return [f"  {plugin}: {_yaml(os.path.relpath(options[0], folder) if near else options[0])}"]
    return [
        "  http:",
        f"    start: {_yaml(options['start'][0])}",
        "    next: auto",
        f"    max_pages: {options['max_pages']}  # raise it when the table looks right",
    ]


def _fields(columns: tuple[Column, ...], rows: list[Row]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for column in columns:
        values = [found for row in rows if (found := texts(row.get(column.id))) and len("".join(found)) <= MAX_EXAMPLE]
        is_list = column.many or column.group is not None
        if is_list:
            values.sort(key=lambda found: len(found) < 2)
        examples = list(dict.fromkeys(_quoted(found if is_list else found[0]) for found in values))[:EXAMPLES]
        if examples:
            name = f"{column.group}_{column.name}" if column.group else column.name
            fields[_yaml(name)] = f"{{examples: [{', '.join(examples)}]}}"
        elif column.group is None:
            fields[_yaml(column.name)] = "{}  # as it was learned"
    return fields


def _yaml(text: str) -> str:
    return text if re.fullmatch(r"[\w./][\w./-]*", text) and text.lower() != "null" else _quoted(text)


def _quoted(value: str | list[str]) -> str:
    return inert(json.dumps(value, ensure_ascii=False))
