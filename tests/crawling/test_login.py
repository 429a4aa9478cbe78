import base64
import gzip
import json

import pytest
from pydantic import ValidationError

import untemplate
from tests.crawling.grocer import PASSWORD, USER, VARIABLES, Grocer, as_json, framed
from tests.crawling.server import Reply, Server, fetched, redirect
from untemplate.model.errors import RunError
from untemplate.registry import configure


@pytest.fixture
def grocer():
    with Grocer() as server:
        yield server


def shelves(grocer, **http):
    return grocer.site_spec(start=f"{grocer.url}/category/tea", next="auto", **http)["fetch"]["http"]


def stored(home):
    files = [path for path in home.rglob("*") if path.is_file()]
    return b"".join((gzip.decompress if file.suffix == ".gz" else bytes)(file.read_bytes()) for file in files)


def test_a_session_that_lapses_is_renewed_and_nothing_of_the_login_is_stored(grocer, tmp_path, monkeypatch):
    for name, value in VARIABLES.items():
        monkeypatch.setenv(name, value)
    grocer.session_length = 3
    site = untemplate.run({"name": "tea", "fetch": {"http": shelves(grocer)}}, home=tmp_path, workers=1)
    assert (site.pages, site.rows, site.warnings, grocer.logins) == ({"ok": 3}, {"records": 9}, [], 2)
    api = untemplate.run(grocer.api_spec(), home=tmp_path, workers=1)
    assert (api.rows, api.warnings, grocer.logins) == ({"records": 36}, [], 4)
    everything = stored(tmp_path)
    for private in (USER, PASSWORD, *grocer.sessions, "csrf", "access_token"):
        assert private.encode() not in everything


def test_requests_that_are_on_their_way_share_one_renewal(grocer):
    grocer.session_length = 20
    options = grocer.site_spec(start=f"{grocer.url}/product/G-{{101..130}}")["fetch"]["http"]
    pages, notices = fetched("http", options, variables=VARIABLES)
    assert [page.url.rpartition("/")[2] for page in pages] == [f"G-{number}" for number in range(101, 131)]
    assert (notices, grocer.logins) == ([], 2)


@pytest.mark.parametrize("kind", ["site_spec", "api_spec"])
def test_a_failed_login_is_blocked_and_is_tried_once(grocer, tmp_path, monkeypatch, kind):
    monkeypatch.setenv("GROCER_USER", USER)
    monkeypatch.setenv("GROCER_PASSWORD", "an old password")
    result = untemplate.run({**getattr(grocer, kind)(), "follow": False}, home=tmp_path, workers=1)
    assert (result.status, result.pages) == ("failed", {"blocked": 1})
    assert "the account's secrets" in " ".join([result.reason, *result.warnings])
    assert [asked.method for asked in grocer.log].count("POST") == 1


def test_a_page_that_the_account_may_not_see_costs_few_logins(direct, grocer):
    grocer.routes |= {f"/staff/{number}": Reply("Staff only", 403) for number in range(10)}
    start = [f"{grocer.url}/{path}" for number in range(10) for path in (f"product/G-11{number}", f"staff/{number}")]
    pages, _ = fetched("http", grocer.site_spec(start=start, concurrency=1)["fetch"]["http"], variables=VARIABLES)
    assert [page.status for page in pages] == [200, 401] * 10
    assert grocer.logins <= 4


def test_a_site_that_shows_strangers_less_is_noticed(direct, grocer):
    shop = grocer.shop

    def lenient(asked):
        reply = shop(asked)
        return framed("Loose tea", "<p>Members see prices.</p>", member=False) if isinstance(reply, Reply) else reply

    grocer.routes["*"], grocer.session_length = lenient, 3
    pages, _ = fetched("http", shelves(grocer), variables=VARIABLES)
    assert ["£" in page.text for page in pages] == [True] * 3


def test_credentials_go_only_to_their_own_origin():
    with Server() as site, Server() as sign_on, Server() as other:
        sign_on.routes["/token"] = as_json({"data": {"jwt": "token-0123456789"}})
        site.routes |= {"/away": redirect(f"{other.url}/"), "/": lambda asked: f"<p>{asked.headers['X-Auth']}</p>"}
        other.routes["*"] = "<p>Elsewhere</p>"
        login = {"start": f"{sign_on.url}/token", "data": {"pin": "${PIN}"}}
        options = {"start": [f"{site.url}/", f"{site.url}/away"], "hosts": other.host, "login": login}
        options["headers"] = {"X-Auth": "Key ${LOGIN_TOKEN}"}
        pages, _ = fetched("http", options, variables={"PIN": "1234"})
        assert pages[0].text == "<p>Key ${LOGIN_TOKEN}</p>"
        assert site.asked("/")[0].headers["X-Auth"] == "Key token-0123456789"
        assert [(asked.body, asked.headers["X-Auth"]) for asked in sign_on.log] == [(b"pin=1234", None)]

        sign_on.routes["/token"] = redirect(f"{other.url}/token", 307)
        assert "would have sent a secret" in fetched("http", options, variables={"PIN": "1234"})[0][0].error
        sign_on.routes["/form"] = f'<form method="post" action="{other.url}/in"><input type="password" name="pin">'
        options["login"] = {"start": f"{sign_on.url}/form", "values": {"pin": "${PIN}"}}
        with pytest.raises(RunError, match=r"`login\.hosts` allows that"):
            fetched("http", options, variables={"PIN": "1234"})
    assert {(asked.method, asked.headers["X-Auth"]) for asked in other.log} == {("GET", None)}


def test_a_form_in_two_steps_and_a_request_for_a_cookie(direct):
    def sign_in(asked):
        entered = json.loads(asked.body) if asked.body.startswith(b"{") else asked.query
        if entered.get("secret") == PASSWORD and entered.get("who") == USER:
            return Reply("<p>Welcome</p>", headers={"Set-Cookie": "in=yes"})
        known = f'<input type="hidden" name="who" value="{entered.get("who")}"><input type="password" name="secret">'
        return f'<form method="post">{known if entered else "<label>Email <input name=who></label>"}</form>'

    routes = {"/in": sign_in, "/": lambda asked: "<p>Data</p>" if asked.headers["Cookie"] else redirect("/in")}
    account = {"who": "${GROCER_USER}", "secret": "${GROCER_PASSWORD}"}
    with Server(routes) as site:
        for way in ("values", "json"):
            options = {"start": f"{site.url}/", "login": {"start": f"{site.url}/in", way: account}}
            assert [page.text for page in fetched("http", options, variables=VARIABLES)[0]] == ["<p>Data</p>"]


def test_a_password_goes_in_the_forms_encoding():
    form = '<form method="post"><input type="password" name="pin"></form>'
    latin = {"Content-Type": "text/html; charset=windows-1252"}
    with Server({"/in": lambda asked: Reply("" if asked.body else form, headers=latin), "/": "<p>Data</p>"}) as site:
        login = {"start": f"{site.url}/in", "values": {"pin": "${PIN}"}}
        fetched("http", {"start": f"{site.url}/", "login": login}, variables={"PIN": "sésame"})
    assert site.asked("/in")[1].body == b"pin=s%E9same"


def test_a_scripts_login_and_its_api_get_their_tokens_against_forgery():
    def guarded(reply):
        return lambda asked: reply if asked.headers["X-XSRF-TOKEN"] == "a1=" else Reply(status=419)

    routes = {
        "/": Reply('<meta name="csrf-token" content="b2">', headers={"Set-Cookie": "XSRF-TOKEN=a1%3D"}),
        "/in": guarded(Reply(status=204, headers={"Set-Cookie": "in=yes"})),
        "/api": guarded(as_json([{"id": 1}])),
    }
    with Server(routes) as site:
        login = {"page": f"{site.url}/", "start": f"{site.url}/in", "json": {"pin": "1"}}
        (page,), _ = fetched("http", {"start": f"{site.url}/api", "json": {}, "login": login})
    assert (page.status, site.asked("/in")[0].headers["X-CSRF-Token"]) == (200, "b2")


def test_a_single_sign_on_hands_its_user_back_by_a_form():
    token = "form-token-0123456789"
    home = f'<meta name="csrf-token" content="{token}"><p>Data</p>'
    with Server() as site, Server() as sign_on:
        form = f'<form method="post" action="{site.url}/back"><input type="hidden" name="ticket" value="t1"></form>'
        sign_on.routes["/"] = lambda asked: (
            f'<body onload="document.forms[0].submit()">{form}'
            if asked.body == b"pin=1234"
            else '<form method="post"><input type="password" name="pin"></form>'
        )
        site.routes |= {
            "/in": redirect(f"{sign_on.url}/"),
            "/back": lambda asked: Reply(home, headers={"Set-Cookie": f"in={asked.query['ticket']}"}),
            "/": lambda asked: home if asked.headers["Cookie"] == "in=t1" else redirect("/in"),
        }
        login = {"start": f"{site.url}/in", "values": {"pin": "${PIN}"}, "hosts": sign_on.url}
        (page,), _ = fetched("http", {"start": f"{site.url}/", "login": login}, variables={"PIN": "1234"})
    assert page.text == home.replace(token, "${CSRF_TOKEN}")
    assert site.asked("/")[0].headers["X-CSRF-Token"] == token


def test_a_name_and_a_password_are_encoded_for_basic_and_a_bare_token_is_taken():
    basic = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
    routes = {
        "/token": lambda asked: '"token-0123456789ab"' if asked.headers["Authorization"] == basic else Reply("", 401),
        "/": lambda asked: f"<p>{asked.headers['Authorization']}, {basic}</p>",
    }
    with Server(routes) as site:
        login = {"start": f"{site.url}/token", "headers": {"Authorization": "Basic ${GROCER_USER}:${GROCER_PASSWORD}"}}
        (page,), _ = fetched("http", {"start": f"{site.url}/", "login": login}, variables=VARIABLES)
    assert page.text == "<p>Bearer ${LOGIN_TOKEN}, Basic ${BASIC_AUTH}</p>"


@pytest.mark.parametrize(
    ("login", "said"),
    [
        ({}, "has nothing to log in with"),
        ({"values": {"a": "b"}, "json": {}}, "`values` fills in a form"),
        ({"values": {"a": "b"}, "hosts": "*.example"}, "named in full"),
    ],
)
def test_mistakes_are_explained(login, said):
    with pytest.raises(ValidationError, match=said):
        configure("fetch", "http", {"start": "https://a.example/", "login": {"start": "https://a.example/in", **login}})
