"""The options that the network fetchers have in common."""

from __future__ import annotations

import re
from typing import Annotated, Any, Self, TypeAlias

from pydantic import AfterValidator, BeforeValidator, ByteSize, Field, TypeAdapter, model_validator

from untemplate.crawling.guards import host_of
from untemplate.crawling.secrets import VARIABLE
from untemplate.hookspecs import PluginOptions
from untemplate.spec.base import listed
from untemplate.spec.selectors import Css, XPath


def checked_address(written: str) -> str:
    address = written.strip()
    if VARIABLE.match(address):
        return address  # checked when the variable is known
    if host_of(VARIABLE.sub("0", address)) is None:
        raise ValueError(f"{written!r} is not a web address; it must begin with http:// or https:// and a host")
    scheme, _, rest = address.partition("://")
    if "@" in rest.partition("/")[0]:
        raise ValueError("an address can't hold a password; write `headers: {Authorization: 'Basic ${NAME}'}`")
    return f"{scheme.lower()}://{rest}"


def is_xpath(selector: str) -> bool:
    return selector.startswith(("/", "./", "("))


def _selector(written: str) -> str:
    TypeAdapter(XPath if is_xpath(written) else Css).validate_python(written)
    return written


Address: TypeAlias = Annotated[str, AfterValidator(checked_address)]
Addresses: TypeAlias = Annotated[tuple[Address, ...], BeforeValidator(listed)]
Selector: TypeAlias = Annotated[str, AfterValidator(_selector)]
Next: TypeAlias = Annotated[
    Selector | None, BeforeValidator(lambda v: {True: "auto", False: None}[v] if type(v) is bool else v)
]


class CrawlOptions(PluginOptions):
    next: Next = None
    """How to find a list's next page: `auto`, or a CSS or XPath selector for its link."""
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
