"""A wrapper for the library: from a file, or a site's in a home."""

from __future__ import annotations

import os
from pathlib import Path

from untemplate.engine.library import SiteWrapper, load_file
from untemplate.model.errors import SpecError
from untemplate.model.wrapper import MAIN_TABLE
from untemplate.spec.engine_keys import spec_from
from untemplate.spec.mistakes import nearest
from untemplate.storage import wrappers
from untemplate.storage.home import Home
from untemplate.storage.old_wrappers import measured


def load(source: str | os.PathLike[str], address: str | os.PathLike[str] | None) -> SiteWrapper:
    if not isinstance(source, str | os.PathLike):
        raise SpecError(f"give a saved wrapper's path or a site's name, not a {type(source).__name__}")
    path = Path(source).expanduser()
    is_name = isinstance(source, str) and path.name == source and not path.suffix
    if not is_name or (address is None and path.is_file()):
        return load_file(path / wrappers.WRAPPER if (path / wrappers.WRAPPER).is_file() else path)
    home, site = Home(address), path.name.lower()
    store = wrappers.WrapperStore(home, site)
    wrapper = store.load()
    if wrapper is None:
        known = wrappers.sites(home)
        others = f"it has {', '.join(known)}" if known else "run the site first, or give its `home`"
        raise SpecError(
            f"there is no file {source}, and {home.address} has no such site; {nearest(site, known)}{others}"
        )
    spec = spec_from(store.keys(), site)
    return SiteWrapper(spec, measured(spec, store, wrapper, [MAIN_TABLE]))
