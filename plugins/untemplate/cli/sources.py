"""The specs and the stored wrappers that a command's arguments name."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from untemplate.model.errors import SpecError
from untemplate.model.wrapper import Wrapper
from untemplate.pipeline.spec_source import is_spec, known_sites
from untemplate.spec.load import load_spec
from untemplate.spec.mistakes import nearest
from untemplate.spec.site import Spec
from untemplate.storage import wrappers
from untemplate.storage.home import Home


def spec_files(sources: Sequence[str]) -> list[str]:
    """The specs among these files and directly in these folders, less the shared defaults."""
    found: list[str] = []
    for source in sources:
        inside = map(str, sorted(Path(source).iterdir())) if Path(source).is_dir() else [source]
        found += filter(is_spec, inside)
    return [path for path in found if not Path(path).name.startswith(("_", ".")) or found == [path]]


def checked(paths: Sequence[str]) -> dict[str, Spec | SpecError]:
    """Each file's spec, or what is wrong with it. Of two with one name, the file that is named after it keeps it."""
    found: dict[str, Spec | SpecError] = {}
    for path in paths:
        try:
            found[path] = load_spec(path)
        except SpecError as error:
            found[path] = error
    specs = {path: spec for path, spec in found.items() if isinstance(spec, Spec)}
    owners: dict[str, str] = {}
    for path in sorted(specs, key=lambda path: Path(path).stem != specs[path].name):
        if owners.setdefault(name := specs[path].name, path) != path:
            found[path] = SpecError(f"{path}: name: {owners[name]} has the name {name!r} too; change one")
    return found


def site_spec(site: str, home: Home) -> Spec:
    """The spec in a file or, for a stored site's name, one with the default plugins."""
    if is_spec(site):
        return load_spec(site)
    known = known_sites(home)
    if site.lower() not in known:
        others = f"it has {', '.join(known)}" if known else "run one first, or give --home"
        raise SpecError(f"{home.address} has no site {site!r}; {nearest(site, known)}{others}")
    return load_spec({"name": site, "fetch": "files"}, check_options=False)


def site_specs(sites: Sequence[str] | None, home: Home) -> list[Spec]:
    """Of these sites, or else of all."""
    if not sites and not (sites := known_sites(home)):
        raise SpecError(f"{home.address} has no sites yet; run one first, or give --home")
    return [site_spec(site, home) for site in sites]


def stored(store: wrappers.WrapperStore, version: int | None = None) -> Wrapper:
    """That version of a site's wrapper, or the one in force."""
    if wrapper := store.load(version):
        return wrapper
    if versions := store.versions():
        raise SpecError(f"{store.site}'s wrapper has no version {version}; stored: {', '.join(map(str, versions))}")
    raise SpecError(f"{store.site} has no wrapper in {store.home.address}; its first good run learns one")
