"""`run`, `replay` and `load`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer

from untemplate.cli import progress, terminal
from untemplate.cli.options import HomeOption, JsonOption, MaxPagesOption, NameOption, WorkersOption
from untemplate.model.errors import SpecError

if TYPE_CHECKING:
    from untemplate.spec.site import Spec
    from untemplate.storage.audit import RunResult


def run(
    source: Annotated[
        list[str],
        typer.Argument(
            metavar="SPEC|URL|FOLDER...", help="Specs or their folder; or one site's addresses; or its saved pages."
        ),
    ],
    home: HomeOption = None,
    name: NameOption = None,
    max_pages: MaxPagesOption = None,
    workers: WorkersOption = None,
    json: JsonOption = False,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="The most specs to run at once. Default, for a folder: two for a core."),
    ] = None,
) -> None:
    """Fetch a site, learn or verify its pages, and publish its tables."""
    from untemplate.cli import sources, summary
    from untemplate.pipeline import runner, spec_source
    from untemplate.storage.home import Home

    folders = list(filter(spec_source.holds_specs, source))
    if (folders or jobs) and all(each in folders or spec_source.is_spec(each) for each in source):
        _refuse_options(name, max_pages)
        raise typer.Exit(int(not _run_all(source, home, jobs, workers, json)))
    specs, fetch = _specs(source, home, name, max_pages)
    failed = False
    for spec, path in zip(specs, source if fetch else sources.spec_files(source), strict=False):
        with progress.shown(spec.name) as advance:
            result = runner.run(spec, home, workers, advance)
        if result.status != "failed":
            spec_source.note_source(Home(home), spec.name, fetch)
        _close(result, home, json, path, preview=fetch is not None)
        if fetch is not None and result.status == "ok" and not json and len(source) == 1:
            summary.suggest("Write a spec", terminal.command("init", source[0], "--name", spec.name))
        failed |= result.status != "ok"
    raise typer.Exit(int(failed))


def replay(
    source: Annotated[str, typer.Argument(metavar="SPEC|URL|FOLDER", help="As it was given to `run`.")],
    run_id: Annotated[
        str | None, typer.Argument(metavar="[RUN_ID]", help="A run_id of SITE._runs. Default: the last.")
    ] = None,
    home: HomeOption = None,
    name: NameOption = None,
    workers: WorkersOption = None,
    json: JsonOption = False,
) -> None:
    """Extract a past run's pages again, offline, with today's wrapper."""
    from untemplate.pipeline import runner

    (spec,), _ = _specs([source], home, name, None)
    with progress.shown(spec.name) as advance:
        result = runner.replay(spec, run_id, home, workers, advance)
    _close(result, home, json, source)
    raise typer.Exit(int(result.status != "ok"))


def load(
    spec: Annotated[list[str], typer.Argument(metavar="SPEC|FOLDER...", help="Specs that have `publish.to`.")],
    home: HomeOption = None,
    json: JsonOption = False,
) -> None:
    """Load the published tables into `publish.to`, and fetch nothing."""
    import os

    from untemplate.cli import sources, summary
    from untemplate.loading import tables
    from untemplate.spec.load import load_spec
    from untemplate.storage.home import Home

    specs = [load_spec(path) for path in sources.spec_files(spec)]
    if not specs:
        raise SpecError(f"there is no spec in {', '.join(spec)}; give a YAML file that has `publish.to`")
    failed = False
    for each in [each for each in specs if each.publish.to] or specs:
        try:
            loaded = tables.load(each, Home(home), os.environ)
        except (tables.LoadError, SpecError) as error:
            if len(specs) == 1:
                raise
            terminal.complain(f"{each.name}: {error}")
            failed = True
        else:
            line = f"{each.name}: loaded {summary.tables(loaded)}"
            terminal.say(terminal.as_json({"site": each.name, "loaded": loaded}) if json else line)
    raise typer.Exit(int(failed))


def _run_all(given: list[str], home: str | None, jobs: int | None, workers: int | None, json: bool) -> bool:
    """Whether all went well. A broken spec is one site's failure."""
    from contextlib import closing
    from datetime import UTC, datetime
    from pathlib import Path

    from untemplate.cli import sources, summary
    from untemplate.pipeline import runner, side_by_side, spec_source
    from untemplate.storage.home import Home

    paths = [path for path in dict.fromkeys(sources.spec_files(given)) if path in given or Path(path).name[0] != "_"]
    if not paths:
        raise SpecError(f"there is no spec in {', '.join(given)}; `untemplate init` writes one")
    found, began = sources.checked(paths), datetime.now(UTC)
    specs = {path: spec for path, spec in found.items() if not isinstance(spec, SpecError)}
    results = {path: runner.failure(Path(path).stem, "", str(found[path]), began) for path in found.keys() - specs}
    if results and not specs:
        raise SpecError("\n".join(results[path].reason for path in paths))
    files = {spec.name: path for path, spec in specs.items()}
    with (
        progress.of_sites() as (advance, end),
        closing(side_by_side.run_all(list(specs.values()), Home(home), jobs, workers, advance)) as runs,
    ):
        for count, result in enumerate(runs, 1):
            results[files[result.site]] = result
            if result.status != "failed":
                spec_source.note_source(Home(home), result.site, None)
            end(result.site, f"{result.site}: {result.status} ({count} of {len(specs)} done)")
    if json:
        terminal.say("\n".join(terminal.as_json(results[path]) for path in paths))
    else:
        summary.of_all({path: results[path] for path in paths}, home, (datetime.now(UTC) - began).total_seconds())
    return all(result.status == "ok" for result in results.values())


def _refuse_options(name: str | None, max_pages: int | None) -> None:
    if name or max_pages:
        raise SpecError("--name and --max-pages are for a run with no spec; a spec has `name` and `max_pages`")


def _specs(
    given: list[str], home: str | None, name: str | None, max_pages: int | None
) -> tuple[list[Spec], dict[str, Any] | None]:
    """The specs that were given, or else one made for the pages, with its `fetch`."""
    from untemplate.cli import sources
    from untemplate.pipeline import spec_source
    from untemplate.spec.load import load_spec
    from untemplate.storage.home import Home

    if all(map(spec_source.is_spec, given)):
        _refuse_options(name, max_pages)
        return [load_spec(path) for path in sources.spec_files(given)], None
    spec, fetch = spec_source.spec_for_pages(given, Home(home), name, max_pages)
    return [spec], fetch


def _close(result: RunResult, home: str | None, json: bool, source: str, preview: bool = False) -> None:
    from untemplate.cli import summary

    if json:
        terminal.say(terminal.as_json(result))
        return
    if preview and result.status == "ok":
        summary.preview(result.site, home)
    summary.outcome(result)
    summary.next_steps(result, home, source)
