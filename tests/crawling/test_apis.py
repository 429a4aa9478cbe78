"""APIs in the styles that are common, each with 23 records, five to an answer."""

import json
import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from pydantic import ValidationError

import untemplate
from tests.crawling.grocer import as_json
from tests.crawling.server import Reply, Server, fetched
from untemplate.model.fetching import FetchJob, Notice
from untemplate.pipeline import runner
from untemplate.registry import configure

RECORDS = [{"id": f"r{number:02}", "title": f"Tea number {number}", "grams": 50 + number} for number in range(23)]
ALL = [record["id"] for record in RECORDS]


def given(asked):
    body = json.loads(asked.body) if asked.body.startswith(b"{") else dict(parse_qsl(asked.body.decode()))
    return dict(parse_qsl(urlsplit(asked.target).query)) | body


def part(at):
    return RECORDS[int(at) : int(at) + 5]


def after(at):
    return int(at) + 5 if int(at) + 5 < len(RECORDS) else None


def token(at):
    return after(at) and f"c+{after(at)}/="


def opened(cursor):
    return int(cursor[2:-2]) if cursor else 0


def by_cursor(name, answer):
    return lambda asked: as_json(answer(opened(given(asked).get(name))))


def by_page(answer, first=1):
    return lambda asked: as_json(answer((int(given(asked).get("page", first)) - first) * 5))


def by_offset(name, answer):
    return lambda asked: as_json(answer(int(given(asked).get(name, 0))))


def graphql(asked):
    at = opened(given(asked).get("variables", {}).get("from"))
    info = {"hasNextPage": bool(after(at)), "endCursor": f"c+{at + 5}/="}
    return as_json({"data": {"shop": {"teas": {"edges": [{"node": each} for each in part(at)], "pageInfo": info}}}})


def stripe(asked):
    last = given(asked).get("starting_after")
    at = ALL.index(last) + 1 if last else 0
    return as_json({"object": "list", "data": part(at), "has_more": bool(after(at))})


def github(asked):
    at = (int(given(asked).get("page", 1)) - 1) * 5
    link = f'<{asked.path}?page={at // 5 + 2}>; rel="next", <{asked.path}?page=5>; rel="last"'
    return as_json(part(at), **({"Link": link} if after(at) else {}))


def wordpress(asked):
    at = (int(given(asked).get("page", 1)) - 1) * 5
    headers = {"X-WP-Total": 23, "X-WP-TotalPages": 5}
    return as_json(part(at), **headers) if part(at) else as_json({"code": "invalid_page_number"}, 400)


def in_headers(asked):
    at = opened(asked.headers["X-Place"])
    return as_json(part(at), **({"X-Goes-On": token(at)} if after(at) else {}))


def nested_page(asked):
    return as_json({"found": part(given(asked)["filter"]["paging"]["blatt"] * 5)})


def query_in_a_text(asked):
    page = int(dict(parse_qsl(given(asked)["requests"][0]["params"])).get("page", 0))
    return as_json({"results": [{"hits": part(page * 5), "nbHits": 23, "nbPages": 5}]})


def graphql_with_no_variable(asked):
    written = re.fullmatch(r'\{teas\((?:after: "(.*)",)?first: 5\) \{nodes \{id\}\}\}', given(asked)["query"])
    at = opened(written[1])
    return as_json({"data": {"teas": {"nodes": part(at), "pageInfo": {"endCursor": token(at)}}}})


def search_after(asked):
    at = given(asked).get("search_after", [-1])[0] + 1
    return as_json({"hits": {"hits": [each | {"sort": [at + place]} for place, each in enumerate(part(at))]}})


def scroll():
    places = iter(range(0, 100, 5))
    return lambda asked: as_json({"scroll_id": "same", "results": part(next(places)), "total": 23})


def window(asked):
    return as_json(RECORDS[int(given(asked)["_from"]) : int(given(asked)["_to"]) + 1])


def as_xml(at, signs=""):
    records = "".join(f'<tea><id>"{each["id"]}"</id><title>{each["title"]}</title></tea>' for each in RECORDS[at:][:11])
    return Reply(f'<?xml version="1.0"?><answer>{signs}{records}</answer>', headers={"Content-Type": "text/xml"})


def xml_with_a_token(asked):
    at = opened(given(asked).get("resumptionToken"))
    return as_xml(at, f'<resumptionToken size="23">{f"c+{at + 11}/=" * (at < 22)}</resumptionToken>')


def xml_with_a_link(asked):
    at = int(given(asked).get("o", 0))
    return as_xml(at, f'<link rel="next" href="?o={at + 11}"/>' * (at < 22))


def cards(at):
    card = '<div class="tea"><h3 id="{id}">{title}</h3><p>{grams} g</p></div><div class="clear"></div>'
    return "".join(card.format(**each) for each in part(at))


def rows_of_text(asked):
    lines = [f'"{each["id"]}",{each["title"]}' for each in part(given(asked)["offset"])]
    return Reply("\n".join(lines), headers={"Content-Type": "text/csv"})


GUESSED = {
    "page in a body": (by_page(lambda at: {"results": part(at)}), {"json": {"q": "tea", "page": 1}}),
    "page in a form": (by_page(lambda at: {"results": part(at), "total": 23}), {"data": {"q": "tea", "page": 1}}),
    "page from 0, unnamed": (by_page(lambda at: {"hits": part(at), "nbPages": 5}, first=0), {}),
    "last page repeats": (by_page(lambda at: {"items": part(min(at, 20))}), {"query": "?page=1"}),
    "offset": (by_offset("offset", lambda at: {"items": part(at), "total": 23}), {"query": "?offset=0&limit=50"}),
    "echoed skip": (by_offset("skip", lambda at: {"products": part(at), "total": 23, "skip": at, "limit": 5}), {}),
    "elastic": (
        by_offset("from", lambda at: {"hits": {"total": {"value": 23}, "hits": part(at)}}),
        {"json": {"size": 5}},
    ),
    "cursor": (
        by_cursor("cursor", lambda at: {"items": part(at), "has_more": bool(after(at)), "next_cursor": token(at)}),
        {"json": {"q": ""}},
    ),
    "google": (by_cursor("pageToken", lambda at: {"items": part(at), "nextPageToken": token(at)}), {}),
    "slack": (
        by_cursor("cursor", lambda at: {"members": part(at), "response_metadata": {"next_cursor": token(at) or ""}}),
        {},
    ),
    "notion": (
        by_cursor("start_cursor", lambda at: {"results": part(at), "next_cursor": token(at)}),
        {"json": {"page_size": 5}},
    ),
    "graphql": (graphql, {"json": {"query": "query($from: String) {shop {teas(first: 5, after: $from) {id}}}"}}),
    "stripe": (stripe, {"query": "?limit=5"}),
    "link header": (github, {}),
    "link": (by_offset("o", lambda at: {"value": part(at), "@odata.nextLink": after(at) and f"?o={after(at)}"}), {}),
    "path as link": (
        lambda asked: as_json({"data": RECORDS[:12], "links": {"next": "/rest"}}),
        {},
    ),
    "totals in headers": (wordpress, {}),
    "no sign but a round count": (by_page(lambda at: {"products": part(at)}), {}),
    "signs before the list": (by_page(lambda at: [{"pages": 5, "total": 23}, part(at)]), {}),
    "records by id": (by_page(lambda at: {"total": 23, "teas": {each["id"]: each for each in part(at)}}), {}),
    "answer in a text": (
        by_page(lambda at: {"d": json.dumps({"teas": part(at), "total": 23})}),
        {"json": {"page": 1}},
    ),
    "count after a filter": (
        by_offset("start", lambda at: {"recordsTotal": 90, "recordsFiltered": 23, "data": part(at)}),
        {"data": {"start": 0, "length": 5}},
    ),
    "parameters to merge": (
        by_cursor("teafrom", lambda at: {"teas": part(at), "continue": token(at) and {"teafrom": token(at)}}),
        {},
    ),
    "link with a relation": (
        by_offset("o", lambda at: {"entry": part(at), "link": [{"relation": "next", "url": f"?o={at + 5}"}]}),
        {},
    ),
    "unknown name, same total": (
        lambda asked: as_json({"rows": part(given(asked)["blatt"] * 5 - 5), "total": 23 * given(asked)["shop"]}),
        {"json": {"shop": 1, "blatt": 1}},
    ),
    "query in a text": (query_in_a_text, {"json": {"requests": [{"params": "query=tea&hitsPerPage=5"}]}}),
    "graphql with no variable": (graphql_with_no_variable, {"json": {"query": "{teas(first: 5) {nodes {id}}}"}}),
    "search after": (search_after, {"json": {"size": 5}}),
    "scroll": (scroll(), {}),
    "from and to": (window, {"query": "?_from=0&_to=4"}),
    "xml with a token": (xml_with_a_token, {}),
    "xml with a link": (xml_with_a_link, {}),
    "xml by page": (lambda asked: as_xml(int(given(asked)["page"]) * 11 - 11), {"query": "?page=1"}),
    "html with no pager": (lambda asked: cards(int(given(asked)["page"]) * 5 - 5), {"query": "?page=1"}),
    "text": (rows_of_text, {"query": "?offset=0&limit=5"}),
    "html in json": (by_offset("offset", lambda at: {"html": cards(at)}), {"data": {"offset": 0}, "html": "html"}),
}
SPELLED = {
    "cursor": (
        by_cursor("weiter", lambda at: {"treffer": part(at), "blättern": {"marke": token(at)}}),
        {"next": {"cursor": "weiter", "from": "blättern.marke"}},
    ),
    "headers": (in_headers, {"next": {"cursor": "X-Place", "in": "header", "from": "header:X-Goes-On"}}),
    "page": (nested_page, {"json": {"filter": {"paging": {"blatt": 0}}}, "next": {"page": "filter.paging.blatt"}}),
    "offset": (by_offset("ab", lambda at: {"rows": part(at)}), {"json": {}, "next": {"offset": "ab", "in": "address"}}),
    "link": (
        by_offset("o", lambda at: {"rows": part(at), "then": after(at) and f"?o={after(at)}"}),
        {"next": {"link": "then"}},
    ),
    "estimate": (by_page(lambda at: {"rows": part(at), "total": 90}), {"next": {"page": "page", "total": False}}),
}


@pytest.fixture(scope="module")
def site():
    with Server({"/rest": as_json({"data": RECORDS[12:], "links": {"next": None}})}) as server:
        yield server


def crawled(site, route, query="", **options):
    site.routes["/api"] = route
    pages, notices = fetched("http", {"start": f"{site.url}/api{query}", "next": "auto", "retries": 0, **options})
    return [name for page in pages for name in ALL if re.search(rf'"{name}\b', page.text)], notices


@pytest.mark.parametrize(
    ("route", "options"), [*GUESSED.values(), *SPELLED.values()], ids=[*GUESSED, *(f"spelled {n}" for n in SPELLED)]
)
def test_each_record_comes_once(site, direct, route, options):
    assert crawled(site, route, **options) == (ALL, [])


@pytest.mark.parametrize(
    ("route", "said"),
    [
        (lambda asked: as_json({"items": part(0), "has_more": True}), "spell it out under `next`"),
        (lambda asked: as_json({"items": part(0), "next_cursor": "abc"}), "it has a cursor"),
        (by_page(lambda at: {"items": part(at) if at < 15 else [], "total": 23}), "23 records, and 15 have come"),
        (by_page(lambda at: {"error": "busy"} if at else {"items": part(0), "total": 23}), "is an error"),
        (lambda asked: Reply(status=500) if "page=3" in asked.target else github(asked), "broke at page 3"),
        (lambda asked: "<h1>Sign in</h1>" if "page=3" in asked.target else github(asked), "not JSON"),
        (by_page(lambda at: {"teas": part(at)} if at < 10 else {"code": 429, "msg": "Slow down"}), "is an error"),
    ],
)
def test_more_that_cannot_be_had_makes_the_fetch_incomplete(site, direct, route, said):
    (notice,) = crawled(site, route)[1]
    assert notice.incomplete
    assert said in notice.message


@pytest.mark.parametrize(
    ("later", "total", "partial", "said"),
    [
        (RECORDS[1:], 22, True, "its count fell by 1"),
        ([{"id": "new"}, *RECORDS], 24, False, "1 of its records came on two pages"),
        ([*RECORDS[:4], RECORDS[5], RECORDS[4], *RECORDS[6:]], 23, True, "others may have been passed over"),
    ],
    ids=["withdrawn", "added", "unstable order"],
)
def test_a_list_that_moves_between_two_pages_says_so(site, direct, later, total, partial, said):
    route = by_page(lambda at: {"rows": later[at : at + 5], "total": total} if at else {"rows": part(0), "total": 23})
    (notice,) = crawled(site, route, "?page=1")[1]
    assert (notice.partial, notice.incomplete) == (partial, False)
    assert said in notice.message


@pytest.mark.parametrize("second", [Reply("Bad page", 400), "<h1>Welcome</h1><p>Our teas</p>", cards(0)])
def test_a_page_number_that_leads_to_no_more_records_is_a_lists_end(site, direct, second):
    def route(asked):
        return cards(0) if given(asked)["page"] == "1" else second

    site.routes["/api"] = route
    pages, notices = fetched("http", {"start": f"{site.url}/api?page=1", "next": "auto"})
    assert ([page.text for page in pages], notices) == ([cards(0)], [])


def test_the_way_that_turned_one_list_is_tried_first_on_the_next(site, direct):
    site.routes["/api"] = by_cursor("pagination_token", lambda at: {"data": part(at), "next_token": token(at)})
    fetched("http", {"start": [f"{site.url}/api?list={name}" for name in "ab"], "next": "auto"})
    assert sum("list=b" in asked.target for asked in site.log) == 5


def test_html_in_an_answer_is_pointed_out_and_then_read_as_the_page(site, direct, tmp_path):
    route = by_page(lambda at: {"data": {"cards": cards(at)}, "has_more": bool(after(at))})
    names, (notice,) = crawled(site, route, "?page=1")
    assert names == ALL
    assert "`html: data.cards`" in notice.message
    http = {"start": f"{site.url}/api?page=1", "next": "auto", "html": "data.cards", "delay": 0}
    result = untemplate.run({"name": "teas", "fetch": {"http": http}}, home=tmp_path, workers=1)
    assert (result.rows, list(result.warnings)) == ({"records": 23}, [])


def test_with_no_next_an_answer_that_has_more_is_not_whole(site, direct):
    site.routes["/api"] = GUESSED["offset"][0]

    def notices(query, **options):
        return fetched("http", {"start": f"{site.url}/api{query}", **options})[1]

    (notice,) = notices("")
    assert notice.partial
    assert "`next: auto` fetches the rest" in notice.message
    assert notices("", next=False) == []
    assert notices("?offset={0..20..5}") == []


def test_a_body_holds_its_secret_as_one_value_and_only_on_the_wire(site):
    site.routes["/api"] = lambda asked: as_json({"items": part(0)})
    secret = 'a "quoted" & odd key'
    for body in ({"json": {"key": "${KEY}"}}, {"json": '{"key": "${KEY}"}'}, {"data": {"key": "${KEY}"}}):
        (page,), _ = fetched("http", {"start": f"{site.url}/api", **body}, variables={"KEY": secret})
        assert (site.log[-1].method, given(site.log[-1])) == ("POST", {"key": secret})
        assert "${KEY}" in page.meta["_body"]


def test_the_archive_tells_apart_requests_that_differ_only_in_their_body(site, direct, tmp_path):
    site.routes["/api"] = GUESSED["page in a body"][0]
    http = {"start": f"{site.url}/api", "method": "post", "json": {"page": 1}, "next": "auto", "delay": 0}
    spec = {"name": "teas", "fetch": {"http": http}}
    assert untemplate.run(spec, home=tmp_path, workers=1).rows == {"records": 23}
    assert runner.replay(spec, home=tmp_path, workers=1).rows == {"records": 23}
    with untemplate.connect(tmp_path) as db:
        assert db.sql("SELECT _body FROM teas.records WHERE id = 'r22'").fetchall() == [('{"page":5}',)]
    archived = list(
        configure("fetch", "warc", {"paths": ".", "types": ["application/json"]}).call(
            "fetch", job=FetchJob(next(tmp_path.rglob("archive")))
        )
    )
    assert [isinstance(each, Notice) for each in archived] == [False] * 5


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"json": {}, "data": {}}, "a request has one body"),
        ({"json": "{q: tea}"}, "is a text, and no JSON"),
        ({"method": "DELETE"}, "'GET', 'POST' or 'PUT'"),
        ({"next": {"page": "p", "cursor": "c"}}, "keep the one that turns the pages"),
        ({"next": {"from": "meta.next"}}, "`from` needs `cursor`"),
        ({"next": {"link": "$..next"}}, "is no place in an answer"),
    ],
)
def test_mistakes_are_explained(options, said):
    with pytest.raises(ValidationError, match=said):
        configure("fetch", "http", {"start": "https://api.example/", **options})
