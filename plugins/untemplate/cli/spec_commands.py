"""`init`, `check` and `plugins`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

from untemplate.cli import progress, terminal
from untemplate.cli.options import JsonOption, MaxPagesOption, NameOption
from untemplate.cli.terminal import say
from untemplate.model.errors import PluginError, SpecError


def init(
    source: Annotated[str, typer.Argument(metavar="URL|FOLDER", help="A site's address, or its saved pages.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="The spec, or its folder. Default: NAME.yaml."),
    ] = None,
    name: NameOption = None,
    max_pages: MaxPagesOption = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it is there.")] = False,
) -> None:
    """Learn a site, preview its table, and write a short spec to edit."""
    import tempfile

    import untemplate
    from untemplate.cli import starter, summary
    from untemplate.engine.atomic_file import replacing
    from untemplate.pipeline import spec_source
    from untemplate.spec.load import load_spec
    from untemplate.storage.home import Home
    from untemplate.storage.wrappers import WrapperStore

    fetch = spec_source.fetch_key([source], max_pages)
    spec = load_spec({"name": name or spec_source.default_name(fetch), "fetch": fetch})
    target = output if output and not output.is_dir() else Path(output or "", f"{spec.name}.yaml")
    if not spec_source.is_spec(target.name):
        raise SpecError(f"a spec's file ends in .yaml, and {target} doesn't")
    if target.exists() and not force:
        raise SpecError(
            f"{target} is there already; give --output or --name for another file, or --force to replace it"
        )
    with tempfile.TemporaryDirectory() as home:
        with progress.shown(spec.name) as advance:
            result = untemplate.run(spec, home, progress=advance)
        if result.status != "ok":
            terminal.complain(f"no spec was written: {terminal.inert(result.reason)}")
            raise typer.Exit(1)
        summary.preview(spec.name, home)
        summary.caveats(result)
        text = starter.spec_text(spec, fetch, WrapperStore(Home(home), spec.name), target)
    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as file:
        file.write(text.encode())
    say(f"Wrote {target}. Its comments show how to choose and rename columns.", "good")
    summary.suggest("Run it", terminal.command("run", str(target)))


def check(
    spec: Annotated[
        list[str] | None, typer.Argument(metavar="[SPEC|FOLDER]...", help="Default: the specs in this folder.")
    ] = None,
    schema: Annotated[bool, typer.Option("--schema", help="Print the spec's JSON Schema instead.")] = False,
    json: JsonOption = False,
) -> None:
    """Validate specs, and fetch nothing."""
    from json import dumps

    from untemplate.cli import sources
    from untemplate.pipeline import spec_source
    from untemplate.spec.schema import json_schema

    if schema:
        say(dumps(json_schema(), indent=2))
        return
    given = spec or ["."]
    paths = [*sources.spec_files(given), *(p for p in given if not spec_source.is_spec(p) and not Path(p).is_dir())]
    if not paths:
        raise SpecError(f"there is no spec in {', '.join(given)}; `untemplate init` writes one")
    found = sources.checked(paths)
    mistakes = {path: str(each).split("\n") if isinstance(each, SpecError) else [] for path, each in found.items()}
    if json:
        say(terminal.as_json(mistakes))
    else:
        for path, lines in mistakes.items():
            if lines:
                terminal.log("\n".join(lines), "bad")
            else:
                say(f"{path}: ok")
    raise typer.Exit(2 * any(mistakes.values()))


def plugins(
    name: Annotated[
        str | None, typer.Argument(metavar="[STAGE|NAME]", help="Only these, each with its options.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """List the installed plugins of each stage."""
    from untemplate import registry
    from untemplate.spec.mistakes import nearest

    installed = [(stage, plugin) for stage, names in registry.installed().items() for plugin in sorted(names)]
    wanted = name and name.replace("-", "_")
    chosen = [each for each in installed if wanted in (None, *each, ".".join(each))]
    if not chosen:
        hint = nearest(name or "", {word for each in installed for word in each})
        raise SpecError(f"no stage or plugin is named {name!r}; {hint}`untemplate plugins` lists them")
    described = [_described(*each) for each in chosen]
    if json:
        say(terminal.as_json(described))
    elif name is None:
        rows = ((one["stage"], one["name"] + "*" * one["default"], one["package"], one["summary"]) for one in described)
        terminal.grid(("stage", "plugin", "package", "what it does"), rows)
        say("* runs when the spec doesn't name the stage", "faint")
    else:
        for each in described:
            say(f"{each['stage']}: {each['name']}", "good")
            say("\n".join([each["summary"], *(f"  {key:<15} {text}" for key, text in each["options"].items()), ""]))


def _described(stage: str, name: str) -> dict[str, Any]:
    from untemplate import registry
    from untemplate.stages.defaults import DEFAULTS

    package = registry.installed()[stage][name].dist
    try:
        plugin = registry.load(stage, name)
        summary, fields = (plugin.module.__doc__ or "").partition("\n\n")[0], plugin.options_model.model_fields
    except PluginError as error:
        summary, fields = str(error), {}
    return {
        "stage": stage,
        "name": name,
        "package": package.name if package else "",
        "default": name in DEFAULTS.get(stage, ()),
        "summary": " ".join(summary.split()),
        "options": {key: " ".join((field.description or "").split()) for key, field in fields.items()},
    }
