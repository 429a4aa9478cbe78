"""Turn web sites into tables."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import os
    from collections.abc import Callable, Collection, Mapping
    from typing import Any

    from duckdb import DuckDBPyConnection

    from untemplate.engine.given_pages import GivenPages
    from untemplate.engine.library import SiteWrapper
    from untemplate.spec.site import Spec
    from untemplate.storage.audit import RunResult

__all__ = ["connect", "learn", "load", "run"]


def learn(pages: GivenPages, **keys: Any) -> SiteWrapper:
    """Learn a site's wrapper from some of its pages, in memory. It writes no file.

    A page is HTML as `str` or `bytes`, a `Path`, or an `(address, html)` pair. `keys` are a spec's keys on learning,
    such as `fields` and `locale`.
    """
    from untemplate.engine import library

    return library.learn(pages, keys)


def load(source: str | os.PathLike[str], home: str | os.PathLike[str] | None = None) -> SiteWrapper:
    """The wrapper in a file that `save` wrote or, given a site's name, the one in force in `home`."""
    from untemplate.storage import site_wrapper

    return site_wrapper.load(source, home)


def run(
    spec: str | os.PathLike[str] | Mapping[str, Any] | Spec,
    home: str | os.PathLike[str] | None = None,
    *,
    workers: int | None = None,
    progress: Callable[[str, str, int, int | None], None] | None = None,
) -> RunResult:
    """Fetch, learn if need be, verify, extract and publish. Only a bad spec raises: see the result's `status`.

    `spec` is a YAML file's path or a dict, or else an address or a folder of saved pages. `home` is a folder or an
    object store's address: by default $UNTEMPLATE_HOME, or else the current folder. `workers` is the most processes to
    use: by default one for each core.
    `progress` is called with the step, the round, the pages done, and their total if it is known.
    """
    from untemplate.pipeline import runner

    return runner.run(spec, home, workers, progress)


def connect(home: str | os.PathLike[str] | None = None, *, sites: Collection[str] | None = None) -> DuckDBPyConnection:
    """An in-memory DuckDB connection with views of the tables as they stand now, of all sites or only of `sites`."""
    from untemplate.storage import views
    from untemplate.storage.home import Home

    return views.connect(Home(home), sites)
