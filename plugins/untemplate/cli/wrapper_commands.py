"""`wrappers`: list, diff, approve, reject and rollback."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from untemplate.cli import terminal
from untemplate.cli.options import HomeOption, JsonOption, SiteArgument, SitesArgument
from untemplate.cli.terminal import inert, say
from untemplate.model.errors import SpecError

if TYPE_CHECKING:
    from untemplate.storage.wrappers import WrapperStore

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def _alone(context: typer.Context, home: HomeOption = None) -> None:
    """List, compare, approve and roll back wrappers."""
    if context.invoked_subcommand is None:
        versions(home=home)
    elif home:
        context.default_map = {context.invoked_subcommand: {"home": home}}


@app.command("list")
def versions(site: SitesArgument = None, home: HomeOption = None, json: JsonOption = False) -> None:
    """List the stored versions."""
    from untemplate.cli import sources
    from untemplate.storage.home import Home
    from untemplate.storage.wrappers import WrapperStore

    header, rows = ("site", "version", "made", "columns", "layouts", "state"), []
    for spec in sources.site_specs(site, Home(home)):
        store = WrapperStore(Home(home), spec.name)
        stored = store.versions()
        states = dict.fromkeys(stored, "") | dict.fromkeys(stored[-1:], "in force")
        for wrapper in filter(None, [*map(store.load, stored), store.candidate()]):
            state = states.get(wrapper.version, "waits for review")
            table = wrapper.tables[0]
            rows.append((spec.name, wrapper.version, wrapper.reason, len(table.columns), len(table.layouts), state))
    if json:
        say(terminal.as_json([dict(zip(header, row, strict=True)) for row in rows]))
    else:
        terminal.grid(header, ([str(cell) for cell in row] for row in rows), right={1, 3, 4})


@app.command()
def diff(
    site: SiteArgument,
    old: Annotated[int | None, typer.Argument(metavar="[OLD]", help="Default: the version before NEW.")] = None,
    new: Annotated[
        int | None, typer.Argument(metavar="[NEW]", help="Default: a repair that waits, or else the one in force.")
    ] = None,
    home: HomeOption = None,
    json: JsonOption = False,
) -> None:
    """Show which column moved where, and on what evidence."""
    from untemplate.cli.sources import stored
    from untemplate.report.columns import changes

    store = _store(site, home)
    candidate = store.candidate()
    after = candidate if candidate and new in (None, candidate.version) else stored(store, new)
    earlier = [version for version in store.versions() if version < after.version]
    if old is None and not earlier:
        raise SpecError(f"version {after.version} is the first of {store.site}'s wrapper; `untemplate show` shows it")
    before = stored(store, earlier[-1] if old is None else old)
    found = changes(before, after)
    if json:
        say(terminal.as_json({"site": store.site, "old": before.version, "new": after.version, "columns": found}))
        return
    waiting = ", waits for review" if after is candidate else ""
    say(f"{store.site}: version {before.version} to {after.version} ({inert(after.reason)}{waiting})", "good")
    for each in (each for each in found if each.change):
        say(inert(f"{each.table}.{each.column}: {each.change}"), "bad" if each.before and not each.after else "strong")
        for word, text in {"from": each.before, "to": each.after, "because": each.evidence}.items():
            if text:
                say(f"  {word:<9}{inert(text)}")
    if same := [each.column for each in found if not each.change]:
        say(inert(f"Unchanged: {', '.join(same)}"), "faint")


@app.command()
def approve(site: SiteArgument, home: HomeOption = None) -> None:
    """Put the repair that waits for review in force."""
    store = _store(site, home)
    _in_force(store, store.approve(), site, home)


@app.command()
def reject(site: SiteArgument, home: HomeOption = None) -> None:
    """Discard the repair that waits for review."""
    store = _store(site, home)
    if store.candidate() is None:
        raise SpecError(f"no repair of {store.site}'s wrapper is waiting for review")
    store.reject()
    say(f"{store.site}: the repair is discarded. Edit the spec's `fields`, or the next run will propose it again.")


@app.command()
def rollback(
    site: SiteArgument,
    version: Annotated[
        int | None, typer.Argument(metavar="[VERSION]", help="Default: the one before the last.")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Put an earlier version in force again, as a new version."""
    store = _store(site, home)
    if version is None and len(store.versions()) < 2:
        raise SpecError(f"{store.site}'s wrapper has no earlier version")
    _in_force(store, store.roll_back(store.versions()[-2] if version is None else version), site, home)
    say("A run may repair it again, unless the spec has `repair: review` or `repair: false`.")


def _store(site: str, home: str | None) -> WrapperStore:
    from untemplate.cli import sources
    from untemplate.storage.home import Home
    from untemplate.storage.wrappers import WrapperStore

    return WrapperStore(Home(home), sources.site_spec(site, Home(home)).name)


def _in_force(store: WrapperStore, version: int, site: str, home: str | None) -> None:
    from untemplate.cli import summary
    from untemplate.pipeline import spec_source

    say(f"{store.site}: version {version} is in force.", "good")
    spec = site if spec_source.is_spec(site) else "SPEC"
    summary.suggest("Apply it", terminal.command("replay", spec, home=home))
