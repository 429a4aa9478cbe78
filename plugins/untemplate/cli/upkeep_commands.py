"""`prune` and `freeze`."""

from __future__ import annotations

import re
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from untemplate.cli import terminal
from untemplate.cli.options import HomeOption, JsonOption, SiteArgument, SitesArgument
from untemplate.model.errors import SpecError

_HOURS = {"h": 1, "d": 24, "": 24, "w": 7 * 24}


def prune(
    site: SitesArgument = None,
    home: HomeOption = None,
    older_than: Annotated[str, typer.Option(metavar="AGE", help="Such as 12h, 30d or 8w.")] = "30d",
    history: Annotated[bool, typer.Option("--history", help="Delete those runs' history too.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and delete nothing.")] = False,
    json: JsonOption = False,
) -> None:
    """Delete old page archives. The tables and their history stay."""
    from untemplate.cli import sources
    from untemplate.report.words import counted
    from untemplate.storage import manifest, retention
    from untemplate.storage.home import Home

    age = re.fullmatch(r"(\d{1,4}) ?(?:(h)(?:ours?)?|(d)(?:ays?)?|(w)(?:eeks?)?|())", older_than.strip().lower())
    if age is None:
        raise SpecError(f"--older-than takes hours, days or weeks, such as 12h, 30d or 8w, not {older_than!r}")
    limit = timedelta(hours=int(age[1]) * _HOURS[age[age.lastindex or 0]])
    for name in [spec.name for spec in sources.site_specs(site, Home(home))] if site else manifest.sites(Home(home)):
        pruned = retention.prune(Home(home), name, limit, history, dry_run)
        done = "would delete" if dry_run else "deleted"
        line = f"{name}: {done} {counted(pruned.files, 'file')}, {pruned.bytes / 1e6:,.1f} MB"
        terminal.say(terminal.as_json({"site": name, **pruned._asdict()}) if json else line)


def freeze(
    site: SiteArgument,
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", file_okay=False, help="Such as tests/frozen/SITE.")],
    home: HomeOption = None,
    pages: Annotated[int, typer.Option(min=1, metavar="N", help="The most pages to keep of each round.")] = 10,
) -> None:
    """Save the last run's pages and rows as a regression test."""
    from untemplate.cli import sources, summary
    from untemplate.report.words import counted
    from untemplate.storage.home import Home
    from untemplate.testing import frozen

    spec = sources.site_spec(site, Home(home))
    count = frozen.freeze(spec, Home(home), folder, pages)
    terminal.say(
        f"Froze {counted(count, 'page')} of {spec.name} in {folder}. Read {frozen.EXPECTED}, and commit it all."
    )
    summary.suggest("Run the test", f"pytest {folder}")
