"""The options that the network fetchers have in common."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, TypeAlias
from urllib.parse import urlencode

from pydantic import AfterValidator, BeforeValidator, ByteSize, Field, JsonValue, field_validator, model_validator

from untemplate.crawling.guards import host_of
from untemplate.crawling.messages import Request
from untemplate.crawling.parameters import json_body
from untemplate.crawling.secrets import VARIABLE
from untemplate.hookspecs import PluginOptions
from untemplate.spec.base import listed
from untemplate.spec.pagination import AnswerPath, Next, Selector

# These change how a crawl goes, and not what its pages say.
PACING = ("delay", "concurrency", "retries", "timeout", "max_size", "max_pages", "resume", "stop_at_known", "proxy")
ADDRESSES = ("start", "sitemap", "match", "file")


def checked_address(written: str) -> str:
    address = written.strip()
    if VARIABLE.match(address):
        return address  # checked when the variable is known
    filled = VARIABLE.sub(lambda found: "1" if address[found.start() - 1] == ":" else "a", address)  # a port, or a name
    if not re.match(r"(?i)https?://", address) or host_of(filled) is None:
        raise ValueError(f"{written!r} is not a web address; it must begin with http:// or https:// and a host")
    scheme, _, rest = address.partition("://")
    if "@" in rest.partition("/")[0]:
        raise ValueError(
            "an address can't hold a password; write `headers: {Authorization: 'Basic ${USER}:${PASSWORD}'}`"
        )
    return f"{scheme.lower()}://{rest}"


Address: TypeAlias = Annotated[str, AfterValidator(checked_address)]
Addresses: TypeAlias = Annotated[tuple[Address, ...], BeforeValidator(listed)]


class BodyOptions(PluginOptions):
    method: Literal["GET", "POST", "PUT"] | None = None
    """By default POST if there is a body, and else GET."""
    payload: JsonValue = Field(None, alias="json")
    """A JSON body: as YAML, or as a text that holds the JSON."""
    data: dict[str, str | bool | tuple[str, ...]] | str | None = None
    """A form body: its fields, or a text to send as it is."""

    @field_validator("method", mode="before")
    @classmethod
    def _any_case(cls, written: Any) -> Any:
        return written.upper() if isinstance(written, str) else written

    @field_validator("payload")
    @classmethod
    def _parsed(cls, written: JsonValue) -> JsonValue:
        try:
            parsed: JsonValue = json.loads(written) if isinstance(written, str) else written
        except ValueError as error:
            raise ValueError(f"is a text, and no JSON ({error}); write `key: value` pairs, or use `data`") from None
        return parsed

    @model_validator(mode="after")
    def _one_body(self) -> Self:
        if self.payload is not None and self.data is not None:
            raise ValueError("has both `json` and `data`; a request has one body")
        return self

    @property
    def has_body(self) -> bool:
        return self.payload is not None or self.data is not None

    def request(self, address: str, headers: dict[str, str]) -> Request:
        """`headers` are the spec's, which may name the body's type."""
        own, body = {}, b""
        if self.payload is not None:
            own, body = {"Content-Type": "application/json", "Accept": "application/json, */*"}, json_body(self.payload)
        elif self.data is not None:
            own, body = {"Content-Type": "application/x-www-form-urlencoded"}, _form_body(self.data)
        own |= {name.title(): value for name, value in headers.items() if name.title() in own}
        return Request(address, self.method or ("POST" if self.has_body else "GET"), own, body)


def _form_body(data: Mapping[str, Any] | str) -> bytes:
    if isinstance(data, str):
        return data.encode()
    fields = {name: str(value).lower() if isinstance(value, bool) else value for name, value in data.items()}
    return urlencode(fields, doseq=True, safe="${}").encode()


class Login(BodyOptions):
    """A step before the crawl, with your own account: a form to fill in, or a request for a token or a cookie."""

    start: Address
    """The page with the login's form, or the address that takes the request."""
    values: dict[str, str | bool] = {}
    """What to enter in the form, by an element's label or name. Write a secret as `${NAME}`."""
    page: Address | None = None
    """For a request: a page to open first, whose cookies and token against forgery go along."""
    form: Selector | None = None
    """A CSS or XPath selector for the form, if the wrong one is taken."""
    headers: dict[str, str] = {}
    """Headers for the login's first request alone."""
    token: AnswerPath | None = None
    """Where the answer has the token, if that is not found: keys with dots, or `header:NAME`."""
    expect: Selector | None = None
    """A selector that each page shows only to a member, for a site that never refuses a stranger."""
    hosts: Annotated[tuple[str, ...], BeforeValidator(listed)] = ()
    """Other hosts that may get the account's secrets, such as a single sign-on's."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.values and (self.has_body or self.method or self.token or self.page):
            raise ValueError("`values` fills in a form; `json`, `data`, `method`, `token` and `page` are for a request")
        if not self.values and (self.form or not (self.has_body or self.headers or VARIABLE.search(self.start))):
            raise ValueError("has nothing to log in with; give `values` for a form, or `json` or `data` for a request")
        return self

    @field_validator("hosts")
    @classmethod
    def _exact(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        if any("*" in host for host in hosts):
            raise ValueError("secrets go only to hosts that are named in full; write each without `*`")
        return tuple(checked_address(host if "://" in host else f"https://{host}") for host in hosts)


class CrawlOptions(PluginOptions):
    next: Next = None
    """How to find a list's next page: `auto`, a CSS or XPath selector for its link, or how an API turns its pages."""
    login: Login | None = None
    """Log in first, and again if the session lapses."""
    resume: float = Field(6, ge=0)
    """For so many hours, the pages of a crawl that was cut off spare the next its requests. 0 always starts afresh."""
    stop_at_known: bool = False
    """End a newest-first list at the first page that ends with a record of the last run. Not for `mode: replace`."""
    max_pages: int = Field(10_000, ge=1)
    """Stop after this many pages, and say so. The pages of `follow` and images don't count."""
    hosts: Annotated[tuple[str, ...], BeforeValidator(listed)] = ()
    """Other hosts that may be fetched from, such as `cdn.example.com` or `*.example.com`. They get no secrets."""
    headers: dict[str, str] = {}
    """Headers for the spec's own hosts. Write a secret as `${NAME}`."""
    cookies: dict[str, str] = {}
    """Cookies for the spec's own hosts."""
    proxy: str | None = None
    """An HTTP proxy's address. By default `http_proxy` and `https_proxy` in the environment apply."""
    user_agent: str | None = None
    """By default `untemplate/VERSION`. Add a way to reach you."""
    robots: bool = True
    """Obey robots.txt, with its crawl delay."""
    verify_tls: bool = True
    """Refuse a site whose certificate is not valid."""
    delay: float = Field(0.5, ge=0)
    """The least number of seconds between two requests to one host."""
    concurrency: int = Field(4, ge=1, le=256)
    """The most requests that one host is given at a time."""
    retries: int = Field(3, ge=0, le=20)
    """How often a dropped connection, a time-out, a 429 or a server's error is tried again."""
    timeout: float = Field(30, gt=0)
    """The seconds within which a response must end."""
    max_size: ByteSize = Field(ByteSize(20_000_000), gt=0)
    """The largest response, also once decompressed: bytes, or a size such as `50MB`."""

    @model_validator(mode="before")
    @classmethod
    def _addresses_alone(cls, given: Any) -> Any:
        return {"start": given} if isinstance(given, str | list | tuple) else given


class StartOptions(CrawlOptions):
    start: Addresses = ()
    """The addresses to begin at. `{1..50}`, `{0..200..20}` or the open `{1..}` in one stands for each number."""
    sitemap: Addresses = ()
    """Sitemaps, sitemap indexes, or a robots.txt that names them."""
    match: re.Pattern[str] | None = None
    """Take only those of a sitemap's addresses in which this regular expression is found."""
    file: str | None = None
    """A text file with an address on each line, relative to the spec."""

    @model_validator(mode="after")
    def _has_addresses(self) -> Self:
        if not (self.start or self.sitemap or self.file):
            raise ValueError("has no addresses; give `start`, `sitemap` or `file`")
        return self
