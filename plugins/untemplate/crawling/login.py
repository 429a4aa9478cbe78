"""Logs in with the user's own account, and again when the session lapses. None of its pages reaches the archive."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlsplit

from msgspec.structs import replace

from untemplate.crawling import entries
from untemplate.crawling.answer_data import at_path, data_of, plain_name
from untemplate.crawling.downloader import Downloader
from untemplate.crawling.forms import Form, is_in_page
from untemplate.crawling.guards import Hosts, host_of
from untemplate.crawling.messages import Grant, Request, Response
from untemplate.crawling.next_page import selected
from untemplate.crawling.options import Login
from untemplate.crawling.secrets import LOGIN_TOKEN
from untemplate.model.errors import PageError, RunError
from untemplate.model.fetching import HEADERS
from untemplate.model.page import Page

MAX_FORMS = 3  # a site may ask for the name first, and for the password on the next page
MAX_FRUITLESS = 3  # new logins after which a page was still refused; more of them could lock the account
LAPSED = (401, 403, 419, 440)  # the last two are Laravel's and IIS's for an expired session

_TOKENS = ("accesstoken", "authtoken", "token", "jwt", "bearertoken", "sessiontoken", "access", "idtoken")
_SIGN_OUT = re.compile(
    r"(?i)(?<![a-z])(?:log|sign)[\s_-]?(?:out|off)|abmelden|d[ée]connex|cerrar[\s_-]sesi|uitloggen|выход|выйти"
)
_NO_SESSION = re.compile(r"(?i)unauth|not.?(?:logged|signed|authenticated)|(?:token|session).{0,20}(?:expired|invalid)")
_SENDS_ITSELF = re.compile(r"(?i)forms\[\S+\]\.submit\(\)|on(?:load|ContentLoaded)[^<>]{0,200}\.submit\(\)")
_FORGERY_HEADER, _FORGERY_TOKEN = "X-CSRF-Token", "CSRF_TOKEN"  # by the convention of Rails and Laravel
_PASSWORD = "input[type=password i]"


class _Failed(Exception):
    """The site could not be asked."""


class _Refused(Exception):
    pass


class Session:
    """Sends requests as the account's owner. `sends_token` is for a spec that doesn't say where a token goes."""

    def __init__(
        self, login: Login, addresses: list[str], first_page: str | None, downloader: Downloader, sends_token: bool
    ) -> None:
        self.login, self.address, self.downloader, self.sends_token = login, addresses[0], downloader, sends_token
        self.hosts, self._first_page = Hosts(addresses), first_page
        self.failure: Response | None = None  # the answer to every request once the login has failed
        self._logins = self._fruitless = 0
        self._has_worked = False  # a page has come since the last login
        self._form_pages: set[tuple[str | None, str]] = set()
        self._form_names: set[str] = set()
        self._shows_sign_out = False

    def ask(self, request: Request) -> Callable[[], Response]:
        if not self._logins:
            self._log_in()
        logins, future = self._logins, None if self.failure else self.downloader.submit(request)

        def response() -> Response:
            sent_under, answer, renewed = logins, future.result() if future else None, False
            while answer and (sign := self._lapse(request, answer)):
                if sent_under == self._logins:
                    self._fruitless += renewed
                    if not self._has_worked or self._fruitless >= MAX_FRUITLESS:
                        return _refusal(request.url, f"the login doesn't open this page: {sign}")
                    self._log_in()
                    renewed = True
                sent_under, answer = self._logins, None if self.failure else self.downloader.submit(request).result()
            if answer is None:
                assert self.failure is not None
                return replace(self.failure, url=request.url)
            self._has_worked |= sent_under == self._logins and not answer.error and answer.status < 400
            return answer

        return response

    def _log_in(self) -> None:
        self.downloader.drain()  # a late answer to a lapsed session would set its own cookie over the new one
        self._logins += 1
        self._has_worked = False
        try:
            self._by_form() if self.login.values else self._by_request()
        except _Failed as error:
            self.failure = Response(self.address, error=f"the login at {self.address} can't be reached: {error}")
        except (_Refused, PageError) as error:
            self.failure = _refusal(self.address, f"the login at {self.address} failed: {error}")

    def _send(self, request: Request) -> tuple[Page, Response]:
        response = self.downloader.submit(replace(request, login=True)).result()
        if response.error or response.status >= 500:
            raise _Failed(response.error or f"HTTP status {response.status}")
        # After a redirect, a missing page is only the account's start page.
        if response.status >= 400 and (response.url == request.url or response.status in LAPSED):
            raise _Refused(f"HTTP status {response.status}; check the address and the account's secrets")
        page = _page(response)
        data = data_of(page)
        if isinstance(data, dict) and _is_refusal(data):
            raise _Refused("its answer is an error; check the account's secrets")
        return page, response

    def _by_request(self) -> None:
        request = self.login.request(self.address, self.login.headers)
        headers = request.headers | self._from_first_page() | self.login.headers
        page, response = self._send(replace(request, headers=headers))
        token = at_path(page, self.login.token) if self.login.token else _token_in(page)
        if isinstance(token, str) and token.strip():
            bearer = {"Authorization": f"Bearer ${{{LOGIN_TOKEN}}}"} if self.sends_token else {}
            self.downloader.grant(Grant(token.strip().removeprefix("Bearer "), bearer))
        elif self.login.token or not self.sends_token or not response.has_session:
            data = data_of(page)
            keys = f"; it has the keys {', '.join(list(data)[:20])}" if isinstance(data, dict) and data else ""
            raise _Refused(f"its answer has no {self.login.token or 'token'}{keys}; `login.token` says where that is")

    def _from_first_page(self) -> dict[str, str]:
        """The headers that the scripts of `login.page` would send."""
        if self._first_page is None:
            return {}
        page, _ = self._send(Request(self._first_page))
        token = _forgery_token(page)
        return {"Referer": page.url} | ({_FORGERY_HEADER: token} if token else {})

    def _passed_on(self, request: Request) -> Page:
        """A single sign-on hands its user from host to host by forms that send themselves."""
        page, _ = self._send(request)
        for _ in range(MAX_FORMS):
            forms = [Form(page, each) for each in page.document.select("form") if is_in_page(each)]
            is_bare = len(forms) == 1 and {element.kind for element in forms[0].elements()} == {"hidden"}
            if not (is_bare and _SENDS_ITSELF.search(page.text)) or _has_sign_out(page):
                break
            page, _ = self._send(self._checked(forms[0].request(button=None)))
        return page

    def _by_form(self) -> None:
        page = self._passed_on(Request(self.address, headers=self.login.headers))
        unentered = dict(self.login.values)
        for step in range(MAX_FORMS):
            form = self._form_for(page, list(unentered), self.login.form if step == 0 else None)
            if form is None and step == 0 and self._logins > 1:
                return  # the session is still good
            if form is None:
                raise _Refused(_no_form(page, list(unentered)))
            elements = form.elements()
            self._form_pages.add(_place(page.url))
            self._form_names |= {element.name for element in elements if element.kind == "password"}
            names = [name for name in self.login.values if any(entries.is_called(each, name) for each in elements)]
            if len(names) < len(unentered) and any(element.kind == "password" for element in elements):
                names += [name for name in unentered if name not in names]  # a mistake, which the next line names
            filled = [entries.entry(entries.element_called(elements, name), self.login.values[name]) for name in names]
            page = self._passed_on(self._checked(form.request({element.name: value for element, value in filled})))
            if not (unentered := {name: value for name, value in unentered.items() if name not in names}):
                break
        self._shows_sign_out = _has_sign_out(page)
        if self._shows_form(page):
            raise _Refused("the site showed its form again; check the account's secrets")
        if self.downloader.hosts.trust(page.url) and (token := _forgery_token(page)):
            self.downloader.grant(Grant(token, {_FORGERY_HEADER: f"${{{_FORGERY_TOKEN}}}"}, _FORGERY_TOKEN))

    def _checked(self, request: Request) -> Request:
        if request.method != "POST":
            raise RunError("login: the form has no method=post, so a script sends it; give `json` or `data` for that")
        if not self.hosts.trust(request.url):
            origin = "://".join(urlsplit(request.url)[:2])
            raise RunError(f"login: the form would send the account's secrets to {origin}; `login.hosts` allows that")
        return request

    def _form_for(self, page: Page, names: list[str], selector: str | None) -> Form | None:
        """The one that has most of the names. A form to sign up has more to fill in than one to sign in."""
        found = [element for element in page.document.select("form") if is_in_page(element)]
        if selector:
            picked = [each.closest("form") for each in selected(page, selector) if not isinstance(each, str)]
            found = [element for element in found if element in picked]

        def fit(form: Form) -> tuple[int, bool, int]:
            elements = [element for element in form.elements() if element.kind != "hidden"]
            named = sum(any(entries.is_called(element, name) for element in elements) for name in names)
            return named, any(element.kind == "password" for element in elements), -len(elements)

        best = max((Form(page, element) for element in found), key=fit, default=None)
        return best if best and any(fit(best)[:2]) else None

    def _lapse(self, request: Request, response: Response) -> str | None:
        """The sign that the site took this for a stranger's request."""
        if response.error or not self.downloader.hosts.trust(request.url):
            return "it leads to the login's host" if self._is_sent_away(response) else None
        if response.status in LAPSED:
            return f"HTTP status {response.status}"
        if _place(response.url) in self._form_pages - {_place(request.url)}:
            return "it leads to the login's form"
        page = _page(response)
        try:
            return self._sign_in_content(page) if response.status == 200 else None
        except PageError:
            return None

    def _is_sent_away(self, response: Response) -> bool:
        return any(f"{host} is not one of" in (response.error or "") for host, _ in self._form_pages)

    def _sign_in_content(self, page: Page) -> str | None:
        if len(page.body) < 2000 and isinstance(data := data_of(page), dict):
            return "the answer says so" if _is_refusal(data) and _NO_SESSION.search(page.text) else None
        if "html" not in (page.content_type or "html"):
            return None
        if self.login.expect:
            return None if selected(page, self.login.expect) else f"it doesn't show {self.login.expect!r}"
        if self._shows_form(page):
            return "it shows the login's form"
        if self._shows_sign_out and not _SIGN_OUT.search(page.text):
            links = (page.absolute(link.attr("href") or "") for link in page.document.select("a[href]"))
            forms = self._form_pages - {_place(page.url)}
            if any(link and _place(link) in forms and urlsplit(link).path != "/" for link in links):
                return "it offers to sign in"
        self._shows_sign_out |= bool(_SIGN_OUT.search(page.text)) and _has_sign_out(page)
        return None

    def _shows_form(self, page: Page) -> bool:
        """Some sites keep the form, folded away, on every page."""
        if not re.search(rb"(?i)type\s*=\W*password", page.body) or _has_sign_out(page):
            return False
        if self.login.expect and selected(page, self.login.expect):
            return False
        return any(box.attr("name") in self._form_names and is_in_page(box) for box in page.document.select(_PASSWORD))


def _page(response: Response) -> Page:
    return Page(response.url, response.body, response.headers.get("content-type"), meta={HEADERS: response.headers})


def _refusal(url: str, reason: str) -> Response:
    return Response(url, 401, refused=reason)


def _place(url: str) -> tuple[str | None, str]:
    """A script such as index.php serves many pages, so its query counts. A `next=` after a login's path doesn't."""
    address = urlsplit(url)
    query = address.query.partition("&")[0] if re.search(r"(?:^/?|/index\.\w+)$", address.path) else ""
    return host_of(url), f"{address.path.partition(';')[0].rstrip('/')}?{query}"


def _has_sign_out(page: Page) -> bool:
    controls = page.document.select("a, button, form")
    texts = ((each.attr("href"), each.attr("action"), each.text if each.tag != "form" else "") for each in controls)
    return any(_SIGN_OUT.search(text or "") for own in texts for text in own)


def _is_refusal(data: dict[str, Any]) -> bool:
    said = {plain_name(key): value for key, value in data.items()}
    denied = any(said.get(key) is False for key in ("success", "ok", "authenticated"))
    return denied or bool(said.get("error") or said.get("errors")) or said.get("status") in ("error", "fail", "failed")


def _forgery_token(page: Page) -> str | None:
    found = None if data_of(page) is not None else page.document.select("meta[name=csrf-token i][content]")
    token = found[0].attr("content") if found else None
    return token if token and re.fullmatch(r"[!-~]+", token) else None


def _token_in(page: Page) -> str | None:
    """By its key, or in a header, or as the whole answer."""

    def texts(value: Any, depth: int) -> Iterator[tuple[str, str]]:
        for key, inner in value.items() if isinstance(value, dict) and depth < 4 else ():
            yield from [(plain_name(key), inner)] if isinstance(inner, str) else texts(inner, depth + 1)

    found, headers = dict(texts(data_of(page), 0)), page.meta[HEADERS]
    bare = re.fullmatch(r'\s*"?((?=\S*\d)[\w.+/=|~-]{16,})"?\s*', page.text, re.ASCII)
    return next(filter(None, [*map(found.get, _TOKENS), headers.get("authorization"), bare and bare[1]]), None)


def _no_form(page: Page, names: list[str]) -> str:
    labels = (entries.labels(Form(page, each).elements()) for each in page.document.select("form"))
    forms = "; ".join(filter(None, labels))
    remedy = f"its forms have: {forms}" if forms else "if a script logs in, give the `json` or `data` that it sends"
    return f"no form asks for {names[0]!r}; {remedy}"
