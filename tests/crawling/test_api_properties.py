"""Any common style of API, at any length: each record comes once, or the fetch says that some are missing."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.crawling.grocer import as_json
from tests.crawling.server import Reply, Server, fetched

SIGNS = {
    "total": lambda at, size, count: {"total": count},
    "more": lambda at, size, count: {"has_more": at + size < count},
    "pages": lambda at, size, count: {"total_pages": -(-count // size)},
    "count of this page": lambda at, size, count: {"count": max(0, min(size, count - at))},
}
ENDINGS = {
    "empty": lambda answer: as_json(answer),
    "no list": lambda answer: as_json({"message": "No more results"}),
    "404": lambda answer: Reply(status=404),
}


@pytest.fixture(scope="module")
def site():
    with Server() as server:
        yield server


@settings(max_examples=80, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(
    count=st.integers(1, 25),
    size=st.sampled_from([2, 5, 10]),
    way=st.sampled_from(["page=0", "page=1", "offset=0", "cursor=", "link="]),
    signs=st.sets(st.sampled_from(list(SIGNS))),
    ending=st.sampled_from(list(ENDINGS)),
    always_leads_on=st.booleans(),
    fails_at=st.none() | st.integers(1, 4),
)
def test_each_record_comes_once_or_the_fetch_says_so(
    site, direct, count, size, way, signs, ending, always_leads_on, fails_at
):
    name, _, first = way.partition("=")

    def route(asked):
        value = int(asked.query.get(name) or first or 0)
        at = (value - int(first)) * size if name == "page" else value
        answer = {"items": [{"id": n, "title": f"Tea {n}"} for n in range(count)[at : at + size]]}
        for sign in sorted(signs):
            answer |= SIGNS[sign](at, size, count)
        if not first and (at + size < count or always_leads_on):
            answer |= {"next_cursor": f"0{at + size}"} if name == "cursor" else {"next": f"?link={at + size}"}
        if fails_at and at == fails_at * size < count:
            return as_json({"message": "Rate limit reached"})
        return as_json(answer) if answer["items"] else ENDINGS[ending](answer)

    site.routes["/api"] = route
    pages, notices = fetched("http", {"start": f"{site.url}/api?{way if first else ''}", "next": "auto"})
    ids = [item["id"] for page in pages for item in json.loads(page.body).get("items", [])]
    if fails_at and fails_at * size < count:
        assert any(notice.incomplete for notice in notices)
    else:
        assert ids == list(range(count))
        is_unclear = always_leads_on and not first and ending == "404"  # as if a cursor had expired
        assert is_unclear or not any(notice.incomplete or notice.partial for notice in notices)
