"""What the downloader's two processes say to each other: a `Setup`, then requests and their responses."""

from __future__ import annotations

from typing import IO, TypeVar

import msgspec

from untemplate.crawling.secrets import LOGIN_TOKEN

T = TypeVar("T")


class Setup(msgspec.Struct):
    addresses: list[str]  # one on each of the spec's own hosts
    hosts: list[str]
    secrets: dict[str, str]
    headers: dict[str, str]
    cookies: dict[str, str]
    proxy: str | None
    user_agent: str
    robots: bool
    verify_tls: bool
    delay: float
    concurrency: int
    retries: int
    timeout: float
    max_size: int
    login_addresses: list[str] = []  # one on each origin that the credentials are for
    credentials: dict[str, str] = {}  # the login's secrets


class Request(msgspec.Struct, frozen=True, omit_defaults=True, tag=True):
    url: str
    method: str = "GET"
    headers: dict[str, str] = {}
    body: bytes = b""
    encoding: str = "utf-8"  # a form's, for the secrets that are put into it
    paced: bool = True  # False for a rendered page's parts, which a browser asks for all at once
    press: str | None = None  # in a browser: press this control on the page before, and request nothing
    adds: bool = False  # that control is a "load more" button, which turns no page
    login: bool = False  # a step of the login, which may go to the login's origin and is not a crawler's request


class Grant(msgspec.Struct, tag=True):
    """A token that a login gave, for all later requests to the spec's own hosts."""

    token: str
    headers: dict[str, str]
    name: str = LOGIN_TOKEN  # the variable that holds it


class Response(msgspec.Struct, omit_defaults=True):
    url: str
    status: int = 0
    headers: dict[str, str] = {}  # by lower-case name
    body: bytes = b""
    error: str | None = None
    seconds: float = 0.0
    masked: list[str] = []  # the spec's variables whose values the body quoted
    unended: bool = False  # it came with no length, and its markup stops with elements open
    has_session: bool = False  # cookies went with it, or came with it
    refused: str | None = None  # why the login doesn't open it


def send(stream: IO[bytes], message: object) -> None:
    data = msgspec.msgpack.encode(message)
    stream.write(len(data).to_bytes(8) + data)
    stream.flush()


def receive(stream: IO[bytes], kind: type[T]) -> T:
    """Raises EOFError when the other process has gone."""
    size = int.from_bytes(stream.read(8))
    data = stream.read(size)
    if not size or len(data) < size:
        raise EOFError
    return msgspec.msgpack.decode(data, type=kind)
