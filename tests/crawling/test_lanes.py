"""Several lists in one crawl."""

import pytest

from tests.crawling.server import Reply, Server, fetched, listing

LISTS = "abcdef"
EXPECTED = [f"{name}{number}" for name in LISTS for number in (1, 2, 3)]


def page_of(name, number, link):
    return listing([f"{name}{number}-{each}" for each in "xyz"], link if number < 3 else None)


def plain(asked):
    number = int(asked.query.get("page", 1))
    return page_of(asked.path[1], number, f"?page={number + 1}")


def crawled(site, **options):
    pages, notices = fetched("http", {"start": [f"{site.url}/{name}" for name in LISTS], "next": "auto", **options})
    return [page.document.select("li a")[0].text[5:7] for page in pages if page.status == 200], notices


@pytest.mark.parametrize(
    ("options", "in_turn"), [({}, False), ({"concurrency": 1}, True), ({"delay": 9}, True), ({"max_pages": 99}, True)]
)
def test_lists_go_side_by_side_where_that_gains_time_and_come_in_order(direct, options, in_turn):
    with Server({"*": plain}) as site:
        assert crawled(site, **options) == (EXPECTED, [])
    order = [asked.path for asked in site.log]
    assert (len(order), order == sorted(order)) == (len(EXPECTED), in_turn)


def test_a_site_that_keeps_the_list_in_its_session_gets_one_at_a_time(direct):
    opened = []

    def choose(asked):
        opened.append(asked.path[1])
        return page_of(opened[-1], 1, "/results?page=2")

    def results(asked):
        number = int(asked.query["page"])
        return page_of(opened[-1], number, f"?page={number + 1}")

    with Server({"*": choose, "/results": results}) as site:
        pages, notices = fetched(
            "http", {"start": site.url, "next": "auto"}, next="auto", addresses=[f"{site.url}/{name}" for name in LISTS]
        )
    assert ([page.document.select("li a")[0].text[5:7] for page in pages], notices) == (EXPECTED, [])


def test_one_list_that_is_kept_in_the_session_among_others_is_reported(direct):
    with Server({"*": plain, "/results": page_of("c", 3, None)}) as site:
        site.routes["/c"] = Reply(page_of("c", 1, "/results?page=2"), headers={"Set-Cookie": "list=c"})
        (notice,) = crawled(site)[1]
    assert notice.partial
    assert "`concurrency: 1`" in notice.message


def test_a_site_that_goes_down_is_given_up_once(direct):
    with Server({"*": Reply(status=500), "/a": plain}) as site:
        start = [f"{site.url}/a", *(f"{site.url}/down/{number}" for number in range(60))]
        pages, notices = fetched("http", {"start": start, "next": "auto"})
    assert len(pages) < 30
    assert sum("gave up" in notice.message for notice in notices) == 1
