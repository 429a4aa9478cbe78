import hashlib

import pytest
from msgspec.structs import replace

from untemplate.engine.formats import StorageError
from untemplate.model.errors import SpecError
from untemplate.model.page import Page
from untemplate.model.wrapper import Column, Layout, Table, Wrapper
from untemplate.storage.home import Home
from untemplate.storage.wrappers import WrapperStore, files_of

MODEL = b"lCRF" + bytes(range(200))
KEY = f"{hashlib.sha256(MODEL).hexdigest()}.crfsuite"
FIRST = Wrapper(
    (Table("records", (Column("c1", "título"),), (Layout("fivatech", (), {}, {"set.crfsuite": KEY}),)),),
    version=1,
    artefacts={KEY: MODEL},
)
SECOND = replace(FIRST, version=2, reason="repaired")


@pytest.fixture
def store(tmp_path):
    store = WrapperStore(Home(tmp_path), "shop")
    store.add(1, files_of(FIRST, {"records": [Page("http://shop.test/1", b"<p>one")]}))
    return store


def test_a_version_comes_back_with_its_artefacts_and_pages(store):
    assert store.load() == FIRST
    assert [(page.url, page.body) for page in store.pages()] == [("http://shop.test/1", b"<p>one")]


@pytest.mark.parametrize(
    ("left", "fault"), [(0, "is empty"), (100, "doesn't match its checksum"), (None, "is missing")]
)
def test_a_cut_or_empty_model_is_a_clear_error(store, tmp_path, left, fault):
    file = tmp_path / "wrapper_store/shop/0001" / KEY
    file.unlink() if left is None else file.write_bytes(MODEL[:left])
    with pytest.raises(StorageError, match=f"{KEY} {fault}; restore it"):
        store.load()


def test_a_wrapper_saved_by_an_editor_is_read_and_one_with_a_merge_conflict_is_named(store, tmp_path):
    file = tmp_path / "wrapper_store/shop/0001/wrapper.json"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert store.load() == FIRST
    file.write_bytes(b"<<<<<<< HEAD\n" + file.read_bytes())
    with pytest.raises(StorageError, match=r"0001/wrapper\.json is damaged"):
        store.load()


def test_a_candidate_waits_until_it_is_approved(store):
    store.propose(files_of(SECOND, {"records": [Page("http://shop.test/2", b"<p>two")]}))
    assert (store.load(), store.candidate()) == (FIRST, SECOND)
    assert [store.pages(version)[0].body for version in (None, 2)] == [b"<p>one", b"<p>two"]
    assert store.approve() == 2
    assert (store.load(), store.candidate(), store.pages()[0].body) == (SECOND, None, b"<p>two")
    with pytest.raises(SpecError, match="waiting for review"):
        store.approve()


def test_a_candidate_for_an_earlier_version_does_not_count(store):
    store.propose(files_of(SECOND, {}))
    store.add(2, files_of(replace(SECOND, reason="edited"), {}))
    assert store.candidate() is None


def test_rolling_back_adds_a_version(store):
    store.add(2, files_of(SECOND, {}))
    assert store.roll_back(1) == 3
    assert (store.versions(), store.load()) == ([1, 2, 3], replace(FIRST, version=3, reason="rolled back to 1"))
    with pytest.raises(SpecError, match="no version 9; stored: 1, 2, 3"):
        store.roll_back(9)
