import sys

import pytest

from untemplate import registry
from untemplate.templates.kinds import kind_named


def forget_plugins():
    registry.entries.cache_clear()
    kind_named.cache_clear()
    registry.load.cache_clear()
    sys.modules.pop("mine", None)


@pytest.fixture
def target(tmp_path, monkeypatch):
    """A folder to install into."""
    (folder := tmp_path / "target").mkdir()
    monkeypatch.syspath_prepend(folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("UNTEMPLATE_HOME", raising=False)
    forget_plugins()
    yield folder
    forget_plugins()


def install(target, entries, source):
    """`entries` are the names of the module's entry points, with spaces between them."""
    (target / "mine.py").write_text(source)
    (info := target / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[untemplate]\n" + "".join(f"{each} = mine\n" for each in entries.split()))
