import io
from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from untemplate.model.page import Page, PageRef
from untemplate.storage.archive import Archive, read_pages, warc_record
from untemplate.storage.home import Home

PAGES = st.builds(
    Page,
    url=st.sampled_from(["http://shop.test/é?q=a b", "https://shop.test/"]),
    body=st.binary(max_size=50) | st.just(b"\r\n\r\nWARC/1.1\r\n") | st.just(b"\x1f\x8b\x08"),
    content_type=st.sampled_from([None, "text/html; charset=koi8-r"]),
    status=st.sampled_from([0, 200, 404, 503]),
    fetched_at=st.just(datetime(2026, 1, 2, 3, 4, 5, 678, UTC)),
    error=st.sampled_from([None, "délai dépassé"]),
    meta=st.dictionaries(st.text(max_size=5), st.text(max_size=20) | st.lists(st.integers()), max_size=2),
    memo=st.builds(dict),
)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(PAGES, min_size=1, max_size=3))
def test_a_page_comes_back_from_the_archive_as_it_went_in(tmp_path_factory, pages):
    archive = Archive(Home(tmp_path_factory.mktemp("home")), "shop")
    records = [warc_record(page) for page in pages]
    archive.home.write("pages.warc.gz", b"".join(records))
    for number, page in enumerate(pages):
        assert vars(archive.load(PageRef(page.url, "pages.warc.gz", sum(map(len, records[:number]))))) == vars(page)


def test_a_local_file_comes_back_as_it_went_in():
    page = Page("file:///pages/1.html", b"\r\n\r\n<p>one", meta={"responses": ["é" * 1_000_000]})
    assert [vars(found) for found in read_pages(io.BytesIO(warc_record(page)))] == [vars(page)]


def test_a_damaged_archive_is_the_error_of_its_page(tmp_path):
    archive = Archive(Home(tmp_path), "shop")
    record = warc_record(Page("http://shop.test/", bytes(range(256)) * 4))
    for damaged in (b"junk\n", *(record[:cut] for cut in range(0, len(record) - 20, 7))):
        archive.home.write("pages.warc.gz", damaged)
        assert "pages.warc.gz can't be read" in archive.load(PageRef("http://shop.test/", "pages.warc.gz", 0)).error
