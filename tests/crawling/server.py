"""A real web server on loopback, whose pages are Python functions."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from untemplate.model.fetching import FetchJob, Notice
from untemplate.model.page import Page
from untemplate.registry import configure

DROP = object()  # close the connection without an answer


@dataclass
class Asked:
    method: str
    target: str
    headers: Message
    body: bytes
    at: float = field(default_factory=time.monotonic)

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(self.body.decode() if self.body else urlsplit(self.target).query))


@dataclass
class Reply:
    """A body that is an iterator is sent piece by piece, with no length."""

    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


def redirect(to, status=302):
    return Reply(status=status, headers={"Location": to})


class Server(ThreadingHTTPServer):
    """`routes` has, by path, a text, a `Reply` or a function of the request. The path "*" takes all others."""

    request_queue_size = 128

    def __init__(self, routes=None, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.routes = {"/robots.txt": Reply(status=404), **(routes or {})}
        self.log = []
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}"
        self.host = f"127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def asked(self, path):
        return [request for request in self.log if request.path == path]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        asked = Asked(self.command, self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0)))
        self.server.log.append(asked)
        reply = self.server.routes.get(asked.path, self.server.routes.get("*", Reply("Not found", 404)))
        reply = reply(asked) if callable(reply) else reply
        if reply is DROP:
            self.close_connection = True
            return
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        length = {"Content-Length": len(body)} if isinstance(body, bytes) else {"Connection": "close"}
        self.send_response(reply.status)
        for name, value in {"Content-Type": "text/html; charset=utf-8", **length, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [body] if isinstance(body, bytes) else body:
            self.wfile.write(piece)

    do_POST = do_GET

    def log_message(self, *_):
        pass


def fetched(fetcher, options, folder=Path(), **job):
    """The pages and the notices of one fetch, with the delay off."""
    plugin = configure("fetch", fetcher, {"delay": 0, **options})
    items = list(plugin.call("fetch", job=FetchJob(folder, **job)))
    return [item for item in items if isinstance(item, Page)], [item for item in items if isinstance(item, Notice)]


def listing(names, next_link=None, extra=""):
    items = "".join(f'<li><a href="/item/{name}">Item {name}</a><p>All about {name}</p></li>' for name in names)
    pager = f'<div><a href="{next_link}">Next</a></div>' if next_link else ""
    return f"<html><body><h1>Shop</h1><ul>{items}</ul>{pager}{extra}</body></html>"
