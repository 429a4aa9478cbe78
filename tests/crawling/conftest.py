import http.client
from concurrent.futures import Future
from urllib.parse import urlsplit

import pytest

from untemplate.crawling.messages import Response


class _Direct:
    def __init__(self, setup):
        pass

    def submit(self, request):
        address, future = urlsplit(request.url), Future()
        connection = http.client.HTTPConnection(address.netloc)
        target = address._replace(scheme="", netloc="").geturl()
        connection.request(request.method, target, request.body or None, request.headers)
        reply = connection.getresponse()
        headers = {name.lower(): value for name, value in reply.getheaders()}
        future.set_result(Response(request.url, reply.status, headers, reply.read()))
        connection.close()
        return future

    def close(self):
        pass


@pytest.fixture
def direct(monkeypatch):
    """Asks the server from this process. Scrapy's takes a second to start, and has no say in which pages are asked."""
    monkeypatch.setattr("untemplate.crawling.crawl.Downloader", _Direct)
