import urllib.error
import urllib.request
from concurrent.futures import Future

import pytest

from untemplate.crawling.guards import Hosts
from untemplate.crawling.messages import Response
from untemplate.crawling.secrets import Secrets


class _Direct:
    """Follows redirects, keeps cookies and fills in secrets. It has no guards, no waits and no retries."""

    def __init__(self, setup):
        self.hosts, self._secrets, self._granted = Hosts(setup.addresses), Secrets(setup.credentials), {}
        self._cookies = urllib.request.HTTPCookieProcessor()
        self._opener = urllib.request.OpenerDirector()
        handlers = ("HTTPHandler", "HTTPRedirectHandler", "HTTPErrorProcessor", "HTTPDefaultErrorHandler")
        for handler in (self._cookies, *(getattr(urllib.request, name)() for name in handlers)):
            self._opener.add_handler(handler)

    def submit(self, request):
        body = self._secrets.expand_encoded(request.body, request.headers.get("Content-Type", "")) or None
        asked = urllib.request.Request(request.url, body, self._granted | request.headers, method=request.method)
        try:
            reply = self._opener.open(asked)
        except urllib.error.HTTPError as error:
            reply = error
        future, headers = Future(), {name.lower(): value for name, value in reply.headers.items()}
        with reply:
            has_session = len(self._cookies.cookiejar) > 0
            future.set_result(Response(reply.url, reply.status, headers, reply.read(), has_session=has_session))
        return future

    def grant(self, grant):
        self._secrets.add(grant.name, grant.token)
        self._granted |= {name: self._secrets.expand(value) for name, value in grant.headers.items()}

    def drain(self):
        pass

    def close(self):
        pass


@pytest.fixture
def direct(monkeypatch):
    """Asks the server from this process. Scrapy's takes a second to start, and has no say in which pages are asked."""
    monkeypatch.setattr("untemplate.crawling.crawl.Downloader", _Direct)
