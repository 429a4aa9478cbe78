from pathlib import Path

import pytest

from untemplate.model.fetching import FetchJob, Notice
from untemplate.registry import configure


@pytest.fixture
def fetched(tmp_path):
    names = ["p10.html", "p2.HTM", "p1.html.gz", "p[3].html", "sub/p4.html", "notes.txt", "data/a.json", "logo.png"]
    for name in [
        *names,
        "p10_files/frame.html",
        "p10.files/f.html",
        "p2-Dateien/f.html",
        ".git/x.html",
        "wrapper_store/shop/0001/wrapper.json",
    ]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()

    def fetch(options, **job):
        found = configure("fetch", "files", options).call("fetch", job=FetchJob(tmp_path, **job))
        return [item if isinstance(item, Notice) else str(Path(item.path).relative_to(tmp_path)) for item in found]

    return fetch


def test_a_folder_gives_its_pages_in_natural_order(fetched):
    assert fetched(".") == ["p1.html.gz", "p2.HTM", "p10.html", "p[3].html", "sub/p4.html"]
    assert fetched({"paths": "data"}) == ["data/a.json"]


def test_a_list_keeps_its_order_and_gives_each_file_once(fetched):
    found = fetched(["p[3].html", Path("notes.txt"), "sub/../p10.html", "**/p?.html", "p1*.html"])
    assert found == ["p[3].html", "notes.txt", "p10.html", "sub/p4.html"]


def test_a_pattern_that_matches_nothing_is_reported(fetched, tmp_path):
    assert fetched("*.xml") == [Notice(f"{tmp_path}/*.xml has no files to read")]


def test_a_files_address_is_its_uri_and_a_name_that_is_not_text_is_reported(tmp_path):
    for name in ("a b#é%.html", "latin-\udce9.html"):
        (tmp_path / name).touch()
    ref, notice = configure("fetch", "files", ".").call("fetch", job=FetchJob(tmp_path))
    assert ref.url == (tmp_path / "a b#é%.html").as_uri()
    assert "latin-?.html was passed over" in notice.message
