"""A wrapper of format 1 has no baselines. They are measured as it is loaded, on the pages that the store keeps."""

from __future__ import annotations

from collections.abc import Iterable

from untemplate.engine.baselines import lacks_baseline, with_baselines
from untemplate.model.wrapper import Wrapper
from untemplate.spec.site import Spec
from untemplate.storage.wrappers import WrapperStore

VERSIONS_READ = 8  # each layout's pages are with the version that added it


def measured(spec: Spec, store: WrapperStore, wrapper: Wrapper, rounds: Iterable[str]) -> Wrapper:
    """The stored version stays as it is. The next one keeps what was measured."""
    for round in rounds:
        if lacks_baseline(wrapper, round):
            versions = [each for each in store.versions() if each <= wrapper.version]
            some = dict.fromkeys([*versions[::-1][:VERSIONS_READ], *versions[:1]])
            pages = {page.body: page for version in some for page in store.pages(version, round)}
            wrapper = with_baselines(spec, wrapper, round, [*pages.values()])
    return wrapper
