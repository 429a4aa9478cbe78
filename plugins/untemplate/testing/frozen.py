"""A frozen site: a folder with some of its pages, its wrapper, and the rows that they must keep giving."""

from __future__ import annotations

import difflib
import os
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import msgspec

from untemplate.engine import formats
from untemplate.engine.typed_rows import Converter
from untemplate.model.errors import SpecError
from untemplate.model.page import Page
from untemplate.model.wrapper import MAIN_TABLE, Wrapper
from untemplate.report.origins import reader_for
from untemplate.spec.load import load_spec
from untemplate.spec.site import Spec
from untemplate.storage import manifest, wrappers
from untemplate.storage.archive import Archive, read_pages, warc_record
from untemplate.storage.home import Home

EXPECTED = "expected.json"
LINES_SHOWN = 60
_UNUSED_KEYS = {"fetch", "folder", "schedule", "airflow", "publish"}  # in reading; and `fetch` may hold secrets
_TEST = '''"""Written by `untemplate freeze`."""

from pathlib import Path

from untemplate.testing import check_frozen


def test_the_frozen_pages_give_the_same_rows():
    check_frozen(Path(__file__).parent)
'''


class _Frozen(msgspec.Struct):
    spec: dict[str, Any]
    pages: dict[str, list[Any]]  # by round: each page's address, outcome and rows


def freeze(spec: Spec, home: Home, folder: Path, limit: int) -> int:
    """Keeps pages from all through the last good run, and gives their number."""
    published = [entry for entry in manifest.load(home, spec.name).runs if entry.status == "ok"]
    wrapper = wrappers.WrapperStore(home, spec.name).load()
    if not published or wrapper is None:
        raise SpecError(f"{spec.name} has no good run to freeze in {home.address}; run it first")
    if folder.is_dir() and any(folder.iterdir()) and not (folder / EXPECTED).is_file():
        raise SpecError(f"{folder} holds other files; give a new folder, or one that was frozen before")
    archive, pages = Archive(home, spec.name), {}
    for round in dict.fromkeys(table.round for table in wrapper.tables):
        refs = archive.refs(published[-1].id, round)
        pages[round] = [archive.load(ref) for ref in refs[:: max(1, len(refs) // limit)][:limit]]
    if not any(page.body for page in pages[MAIN_TABLE]):
        raise SpecError(f"the pages of {spec.name}'s last run are gone; run it again first")
    keys, target = spec.model_dump(mode="json", exclude=_UNUSED_KEYS, exclude_defaults=True), Home(folder)
    target.write(EXPECTED, formats.encode(_Frozen(keys, _results(spec, wrapper, pages)), indent=1))
    target.remove(f"{wrappers.ROOT}/{spec.name}")
    wrappers.WrapperStore(target, spec.name).add(wrapper.version, wrappers.files_of(wrapper, {}))
    for round, kept in pages.items():
        target.write(f"{round}.warc.gz", b"".join(warc_record(page, wrappers.NO_DATE) for page in kept))
    target.write(f"test_frozen_{spec.name.replace('-', '_')}.py", _TEST.encode())
    return sum(map(len, pages.values()))


def check_frozen(folder: str | os.PathLike[str], *, home: str | os.PathLike[str] | None = None) -> None:
    """Asserts that the frozen pages give the frozen rows: with the frozen wrapper, or the one in force in `home`."""
    path = Path(folder, EXPECTED)
    frozen = formats.decode(path.read_bytes(), _Frozen, str(path))
    spec = load_spec(frozen.spec | {"fetch": {"warc": f"{MAIN_TABLE}.warc.gz"}})
    wrapper = wrappers.WrapperStore(Home(home or folder), spec.name).load()
    if wrapper is None:
        raise AssertionError(f"{home or folder} has no wrapper of {spec.name}")
    pages = {}
    for round in frozen.pages:
        with Path(folder, f"{round}.warc.gz").open("rb") as file:
            pages[round] = list(read_pages(file))
    for round, results in _results(spec, wrapper, pages).items():
        for expected, found in zip_longest(frozen.pages[round], results):
            if expected != found:
                lines = difflib.unified_diff(_lines(expected), _lines(found), "frozen", "now", lineterm="")
                url = (expected or found)["url"]
                raise AssertionError("\n".join([f"{url} is read differently:", *list(lines)[:LINES_SHOWN]]))


def _results(spec: Spec, wrapper: Wrapper, pages: Mapping[str, Sequence[Page]]) -> dict[str, list[Any]]:
    converters = {table.name: Converter(table) for table in wrapper.tables}
    results: dict[str, list[Any]] = {round: [] for round in pages}
    for round in pages:
        reader = reader_for(spec, wrapper, round)
        for page in pages[round]:
            result, tables = reader.read(page), {}
            for name, rows in result.rows.items():
                arrays = converters[name].convert(converters[name].on_page(rows, page))
                columns = {column: array.to_pylist() for column, array in arrays.items()}
                cells = (zip(columns, row, strict=True) for row in zip(*columns.values(), strict=True))
                tables[name] = [{column: value for column, value in row if value is not None} for row in cells]
            found = {"url": page.url, "outcome": result.verdict.outcome, "rows": tables}
            results[round].append(msgspec.json.decode(msgspec.json.encode(found)))
    return results


def _lines(result: Any) -> list[str]:
    return msgspec.json.format(msgspec.json.encode(result).decode(), indent=1).splitlines()
