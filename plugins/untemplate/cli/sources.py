"""From what the user typed to a spec: a spec's file, a site's name, addresses, or saved pages."""

from __future__ import annotations

import glob
import json
import os
import re
import unicodedata
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from untemplate.model.errors import SpecError
from untemplate.model.wrapper import Wrapper
from untemplate.spec.load import load_spec
from untemplate.spec.mistakes import nearest
from untemplate.spec.names import column_name
from untemplate.spec.site import RESERVED_NAMES, Spec
from untemplate.storage import manifest, wrappers
from untemplate.storage.home import Home

SPEC_SUFFIXES = (".yaml", ".yml")
WARC_SUFFIXES = (".warc", ".warc.gz")
FIRST_LOOK_PAGES = 5  # enough to learn from, and no burden to a site
MAX_DEFAULT_NAME = 40


def is_spec(source: str) -> bool:
    return source.lower().endswith(SPEC_SUFFIXES) and "://" not in source


def spec_files(sources: Sequence[str]) -> list[str]:
    """The specs among these files and directly in these folders, less the shared defaults."""
    found: list[str] = []
    for source in sources:
        inside = map(str, sorted(Path(source).iterdir())) if Path(source).is_dir() else [source]
        found += filter(is_spec, inside)
    return [path for path in found if not Path(path).name.startswith("_") or found == [path]]


def holds_only_specs(source: str) -> bool:
    """Such a folder's subfolders are several sites, not one."""
    files = [path.name for path in Path(source).glob("[!.]*") if path.is_file()] if "://" not in source else []
    return bool(files) and all(map(is_spec, files))


def fetch_key(sources: Sequence[str], max_pages: int | None) -> dict[str, Any]:
    """The spec's `fetch` for addresses, archives or saved pages."""
    if all("://" in source and not source.startswith("file://") for source in sources):
        return {"http": {"start": list(sources), "next": "auto", "max_pages": max_pages or FIRST_LOOK_PAGES}}
    if max_pages:
        raise SpecError("--max-pages is for addresses; saved pages are all read")
    paths = [str(_existing(source)) for source in sources]
    return {"warc" if all(path.lower().endswith(WARC_SUFFIXES) for path in paths) else "files": paths}


def local_path(source: str) -> Path:
    from urllib.request import url2pathname

    path = url2pathname(urlsplit(source).path) if source.startswith("file://") else source
    return Path(os.path.normpath(Path(os.path.expanduser(path)).absolute()))  # noqa: PTH111 (Path's raises on "~odd")


def _existing(source: str) -> Path:
    if is_spec(source):
        raise SpecError(f"{source} is a spec; give either specs, or addresses, or saved pages")
    if (path := local_path(source)).exists() or glob.glob(str(path), recursive=True):  # noqa: PTH207 (it is absolute)
        return path
    if "://" in source and not source.startswith("file://"):
        raise SpecError("give either addresses or saved pages; a spec can list both")
    hint = f"; for an address, write https://{source}" if re.match(r"[\w-]+(\.[\w-]+)*\.[a-z]{2,}(/|$)", source) else ""
    spec = next((f"; did you mean {source}{end}?" for end in SPEC_SUFFIXES if Path(source + end).is_file()), "")
    raise SpecError(f"there is no file or folder {source}{spec or hint}")


def default_name(fetch: dict[str, Any]) -> str:
    """A name that SQL takes without quotes, from the host or the folder."""
    ((plugin, options),) = fetch.items()
    if plugin == "http":
        host = re.sub(r"^\w+://(www\.)?|[:/?#].*", "", options["start"][0])
        words = host.rpartition(".")[0] if re.search(r"\.[a-z]+$", host) else host
    else:
        path = Path(options[0])
        words = path.name if path.is_dir() else path.name.partition(".")[0] if path.is_file() else ""
        words = words if words and len(options) == 1 else path.parent.name
    name = unicodedata.normalize("NFKD", column_name(words)).encode("ascii", "ignore").decode()
    name = re.sub(r"^n_(?=\d)|^_*(?=\d)", "site_", name)[:MAX_DEFAULT_NAME].strip("_") or "site"
    return f"{name}_site" if name in RESERVED_NAMES or quoted(name) != name else name


def quoted(name: str) -> str:
    """The name as one would type it in SQL."""
    import duckdb

    from untemplate.storage import sql

    query = "SELECT 1 FROM duckdb_keywords() WHERE keyword_name = ? AND keyword_category != 'unreserved'"
    with duckdb.connect() as db:
        is_plain = re.fullmatch(r"[^\W\d]\w*", name) and not db.execute(query, [name]).fetchall()
    return name if is_plain else sql.name(name)


def spec_for(fetch: dict[str, Any], name: str | None, home: Home) -> Spec:
    """The spec of a run that has none. Two folders named "pages" are two sites, and neither may replace a spec's."""
    if name is None:
        first = default_name(fetch)
        names = (first if number == 1 else f"{first}_{number}" for number in count(1))
        name = next(each for each in names if home.read(_note(each)) == _source(fetch) or not _is_learned(home, each))
    return load_spec({"name": name, "fetch": fetch})


def note_source(home: Home, site: str, fetch: dict[str, Any] | None) -> None:
    """Notes where a site that has no spec came from, or that it has a spec now."""
    if fetch is None:
        home.remove(_note(site))
    else:
        home.write(_note(site), _source(fetch))


def _note(site: str) -> str:
    return f"{manifest.folder(site)}/source.json"


def _source(fetch: dict[str, Any]) -> bytes:
    (options,) = fetch.values()
    return json.dumps(options["start"] if isinstance(options, dict) else options).encode()


def _is_learned(home: Home, site: str) -> bool:
    return wrappers.WrapperStore(home, site).latest() is not None


def known_sites(home: Home) -> list[str]:
    return sorted({*manifest.sites(home), *wrappers.sites(home)})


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
