"""From what a user gives to a spec: a spec's file, or else addresses or saved pages, which need none."""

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
from untemplate.page.files import MARKUP
from untemplate.spec.load import load_spec
from untemplate.spec.names import column_name
from untemplate.spec.site import RESERVED_NAMES, Spec
from untemplate.storage import manifest, wrappers
from untemplate.storage.home import Home

SPEC_SUFFIXES = (".yaml", ".yml")
WARC_SUFFIXES = (".warc", ".warc.gz", ".wacz", ".har")
SPEC_NOTE = "spec.json"
FIRST_LOOK_PAGES = 5  # enough to learn from, and no burden to a site
MAX_DEFAULT_NAME = 40


def is_spec(source: str) -> bool:
    return source.lower().endswith(SPEC_SUFFIXES) and "://" not in source


def spec_for_pages(
    sources: Sequence[str], home: Home, name: str | None = None, max_pages: int | None = None
) -> tuple[Spec, dict[str, Any]]:
    """The spec for addresses or saved pages, and its `fetch` as `note_source` takes it."""
    first = sources[0]
    if first in known_sites(home) and not local_path(first).exists():
        raise SpecError(f"{first} is a site's name; give its spec, its address or its folder")
    if holds_specs(first):
        raise SpecError(f"{first} holds specs; name one of them, or run them all with `untemplate run {first}`")
    fetch = fetch_key(sources, max_pages)
    return spec_for(fetch, name, home), fetch


def holds_specs(source: str) -> bool:
    """Such a folder's subfolders are several sites, not one. A saved site may have YAML files of its own."""
    files = [path for path in Path(source).glob("[!.]*") if path.is_file()] if "://" not in source else []
    specs = [path for path in files if is_spec(path.name)]
    if any(path.name.lower().removesuffix(".gz").endswith(MARKUP) for path in files):
        return False
    return any(specs == files or re.search(rb"(?m)^fetch:", path.read_bytes()) for path in specs)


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


def note_file(home: Home, spec: Spec) -> None:
    """So that advice on a stored site can name its spec."""
    note = f"{manifest.folder(spec.name)}/{SPEC_NOTE}"
    if spec.file and home.read(note) != (data := json.dumps([str(spec.file)]).encode()):
        home.write(note, data, durable=False)


def source_of(home: Home, site: str) -> list[str]:
    """What to give `run` or `replay` for this site: its addresses or paths, or its spec's file. Empty if unknown."""
    try:
        return list(json.loads(home.read(_note(site)) or home.read(f"{manifest.folder(site)}/{SPEC_NOTE}") or b"[]"))
    except ValueError:
        return []


def _note(site: str) -> str:
    return f"{manifest.folder(site)}/source.json"


def _source(fetch: dict[str, Any]) -> bytes:
    (options,) = fetch.values()
    return json.dumps(options["start"] if isinstance(options, dict) else options).encode()


def _is_learned(home: Home, site: str) -> bool:
    return wrappers.WrapperStore(home, site).latest() is not None


def known_sites(home: Home) -> list[str]:
    return sorted({*manifest.sites(home), *wrappers.sites(home)})
