"""What the pipeline expects of every plugin, tried in real runs."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import untemplate
from untemplate import registry
from untemplate.hookspecs import PluginOptions
from untemplate.stages.defaults import DEFAULTS, FOR_FIELDS, FOR_REPAIR
from untemplate.storage.home import Home
from untemplate.storage.wrappers import WrapperStore

SITE = "contract"
# Pages that sites send in the place of their own.
ODD_PAGES = (
    "<p>",
    "<title>Sorry</title><h1>Back soon</h1><p>We are mending the shelves.</p>",
    "<table><tr><td><b>1 < 2<td>\ufffd</table></html><ul><li><li>",
    '{"results": []}',
)
_TEAS = ("Assam", "Sencha", "Oolong", "Darjeeling", "Rooibos", "Keemun", "Ceylon", "Matcha", "Nilgiri")


def check_plugin(
    stage: str,
    name: str,
    options: Any = None,
    *,
    pages: str | os.PathLike[str] | None = None,
    spec: Mapping[str, Any] | None = None,
) -> None:
    """Asserts that an installed plugin keeps its stage's contract.

    It runs on `pages`, a folder, or by default on a small shop. `spec` adds keys, such as `fields`, to those runs.
    """
    plugin = registry.configure(stage, name, options).plugin
    _require(plugin.implements(stage), f"it has no @hookimpl function named {stage}")
    _require(bool(plugin.module.__doc__), "it has no docstring for `untemplate plugins` to show")
    _require(issubclass(plugin.options_model, PluginOptions), "its Options must extend hookspecs.PluginOptions")
    plugin.options_model.model_json_schema()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        fetch = {"files": str(Path(pages).absolute() if pages else _save(folder / "shop", _shop()))}
        keys = {"name": SITE, "fetch": fetch, **(spec or {}), stage: _among_others(stage, name, options)}
        rows, wrapper = _run(keys, folder / "first")
        _require(bool(rows), "a run with it gives no rows")
        _require(_run(keys, folder / "first") == (rows, wrapper), "the stored wrapper reads the same pages otherwise")
        _require(_run(keys, folder / "second") == (rows, wrapper), "the same pages give another wrapper or other rows")
        if stage != "fetch":
            odd = keys | {"fetch": {"files": str(_save(folder / "odd", ODD_PAGES))}}
            for home in ("first", "third"):  # to read them, and to learn from them
                reason = untemplate.run(odd, folder / home, workers=1).reason
                _require(f"plugin {name!r} failed" not in reason, f"an odd page makes it raise: {reason}")


def _among_others(stage: str, name: str, options: Any) -> list[Any]:
    """An extractor may leave a template to the next one, and some inducers only pick among the others' candidates."""
    if stage == "extract":
        return [{name: options}, *(other for other in DEFAULTS[stage] if other != name)]
    picks = stage == "induce" and name in (*FOR_FIELDS, *FOR_REPAIR)
    return [*(DEFAULTS[stage] if picks else ()), {name: options}]


def _run(keys: Mapping[str, Any], home: Path) -> tuple[list[Any], Any]:
    result = untemplate.run(keys, home, workers=1)
    _require(result.status == "ok", f"a run with it fails: {result.reason}")
    with untemplate.connect(home) as db:
        return db.sql(f"SELECT COLUMNS('^[^_]') FROM {SITE}.records").fetchall(), WrapperStore(Home(home), SITE).load()


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise AssertionError(f"the plugin breaks its contract: {fault}")


def _save(folder: Path, pages: tuple[str, ...]) -> Path:
    folder.mkdir()
    for number, page in enumerate(pages):
        (folder / f"{number}.html").write_text(page, encoding="utf-8")
    return folder


def _shop() -> tuple[str, ...]:
    cards = [
        f'<li class="tea"><h2><a href="https://tea.example/{tea.lower()}">{tea}</a></h2>'
        f'<p class="price">£{4 + number}.{25 + 7 * number}</p><p>Weight: {50 + 25 * number} g</p></li>'
        for number, tea in enumerate(_TEAS)
    ]
    frame = '<title>Teas</title><nav><a href="/">Home</a> <a href="/help">Help</a></nav><main><ul>{}</ul></main>'
    return tuple(frame.format("".join(cards[first : first + 3])) for first in range(0, len(cards), 3))
