"""`show`, `explain` and `report`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from untemplate.cli import terminal
from untemplate.cli.options import HomeOption, JsonOption, SiteArgument, SitesArgument
from untemplate.cli.terminal import inert, say

SAMPLE_LENGTH = 60


def show(
    site: SitesArgument = None,
    home: HomeOption = None,
    version: Annotated[
        int | None, typer.Option(metavar="N", help="The wrapper's version. Default: the one in force.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="List every column that learning left out.")] = False,
    json: JsonOption = False,
) -> None:
    """Show a site's columns, why each has its name, and what else the pages have."""
    from untemplate.cli import column_choices, record_choice, sources
    from untemplate.report import columns
    from untemplate.report.words import clipped, percent
    from untemplate.storage.home import Home
    from untemplate.storage.wrappers import WrapperStore

    for spec in sources.site_specs(site, Home(home)):
        store = WrapperStore(Home(home), spec.name)
        if not site and not store.versions():
            continue
        wrapper = sources.stored(store, version)
        if json:
            tables = {table.name: columns.described(table) for table in wrapper.tables}
            choices = {table.name: column_choices.as_data(table) for table in wrapper.tables}
            say(terminal.as_json({"site": spec.name, "version": wrapper.version, "tables": tables, "choices": choices}))
            continue
        for table in wrapper.tables:
            say(f"{spec.name}.{inert(table.name)}", "good")
            say(f"Wrapper version {wrapper.version}: {inert(columns.method(table))}\n", "faint")
            rows = (
                (
                    column.name,
                    column.type,
                    percent(column.fill) if column.place else "not found",
                    " | ".join(clipped(text, SAMPLE_LENGTH) for text in column.samples[:2]),
                    column_choices.why_named(stored),
                )
                for stored, column in zip(table.columns, columns.described(table), strict=True)
            )
            terminal.grid(("column", "type", "filled", "samples", "named by"), rows, right={2})
            say()
            column_choices.tell(table, everything)
            if table.choice:
                record_choice.tell(table.choice)


def explain(
    site: SiteArgument,
    page: Annotated[
        str, typer.Argument(metavar="PAGE", help="A saved page, or the address of one that a run fetched, or its end.")
    ],
    home: HomeOption = None,
    run: Annotated[
        str | None, typer.Option("--run", metavar="RUN_ID", help="Take the page and the wrapper of this run.")
    ] = None,
    rows: Annotated[int, typer.Option(min=0, metavar="N", help="How many of the page's rows to trace.")] = 3,
    json: JsonOption = False,
) -> None:
    """Say why a page passed or failed, and where each value came from."""
    from untemplate.cli import explanation, sources
    from untemplate.storage.home import Home

    found = explanation.explain(sources.site_spec(site, Home(home)), Home(home), page, run, rows)
    if json:
        say(terminal.as_json(found))
    else:
        explanation.tell(found)


def report(
    site: SitesArgument = None,
    home: HomeOption = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", dir_okay=False, help="The file to write.")
    ] = Path("untemplate-report.html"),
) -> None:
    """Write one HTML file with the sites' health, in which to judge and correct their tables."""
    from untemplate.cli import sources
    from untemplate.engine.atomic_file import replacing
    from untemplate.report.document import build
    from untemplate.storage.home import Home

    page = build(sources.site_specs(site, Home(home)), Home(home))
    output.parent.mkdir(parents=True, exist_ok=True)
    with replacing(output) as file:
        file.write(page)
    say(f"Wrote {output}. Open it in a browser: {output.absolute().as_uri()}")
