import base64
import gzip
import itertools
import os
import signal
import ssl
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.crawling.server import Reply, Server, fetched, listing, redirect
from untemplate.crawling.guards import Hosts
from untemplate.crawling.secrets import Secrets

SECRET = "s3cr3t/+key&42"


@pytest.mark.parametrize(
    ("url", "allowed", "trusted"),
    [
        ("https://shop.example/a", True, True),
        ("https://WWW.shop.example:443/a", True, True),
        ("http://shop.example/a", True, False),
        ("https://shop.example:8443/", False, False),
        ("https://blog.shop.example/", False, False),
        ("https://shop.example@other.example/", False, False),
        ("https://other.example\\@shop.example/", False, False),
        ("https://ｓｈｏｐ.example/", True, True),
        ("https://a.cdn.example/", True, False),
        ("https://cdn.example.other.example/", False, False),
        ("file://shop.example/a", False, False),
        ("https://[broken/", False, False),
    ],
)
def test_hosts(url, allowed, trusted):
    hosts = Hosts(["https://shop.example/list"], ["*.cdn.example"])
    assert (hosts.allow(url), hosts.trust(url)) == (allowed, trusted)


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.text(st.characters(codec="utf-8"), min_size=8))
def test_a_secret_put_into_an_address_is_masked_again(value):
    secrets = Secrets({"KEY": value})
    assert secrets.mask(secrets.expand_encoded(b"${KEY}")) == b"${KEY}"


def test_redirects_and_links_stay_on_the_hosts_and_read_no_file(tmp_path):
    file = tmp_path / "private.html"
    file.write_text("<p>for nobody</p>")
    with Server({"*": "<p>elsewhere</p>"}) as other, Server() as site:
        site.routes |= {
            "/moved": redirect(other.url),
            "/refreshes": f'<meta http-equiv="refresh" content="0; url={other.url}">',
            "/links": listing("ab", other.url),
            "/moved-to-file": redirect(file.as_uri()),
            "/links-to-file": listing("ab", file.as_uri()),
            "/map.xml": f"<urlset><url><loc>{file.as_uri()}</loc></url></urlset>",
        }
        start = [site.url + path for path in site.routes if "." not in path]
        pages, _ = fetched("http", {"start": start, "next": "auto", "sitemap": f"{site.url}/map.xml"})
    assert other.log == []
    errors = [page.error for page in pages if page.error]
    assert [other.host in error for error in errors] == [True, True, True, False, False]
    assert not any(b"for nobody" in page.body for page in pages)


def test_secrets_go_to_their_own_host_and_never_come_back():
    def echo(asked):
        return listing("ab", f"/second?key={quote(asked.query['key'], safe='')}", f"<p>{asked.headers['X-Key']}</p>")

    with Server({"*": "<p>elsewhere</p>"}) as other, Server() as site:
        site.routes |= {
            "/first": echo,
            "/second": listing("cd", f"{other.url}/linked?key={quote(SECRET)}"),
            "/moved": redirect(f"{other.url}/moved"),
            "/leaks": redirect(f"{other.url}/leaked?key={quote(SECRET)}"),
            "/guesses": listing("ef", "/guessed?key=${UNRELATED}"),
        }
        options = {
            "start": [site.url + path for path in ("/first?key=${KEY}", "/moved", "/leaks", "/guesses")],
            "next": "auto",
            "hosts": other.host,
            "headers": {"X-Key": "${KEY}"},
            "cookies": {"session": "${KEY}"},
        }
        pages, notices = fetched("http", options, variables={"KEY": SECRET, "UNRELATED": "another-secret"})
    for asked in site.asked("/first") + site.asked("/second"):
        assert (asked.query["key"], asked.headers["X-Key"], asked.headers["Cookie"]) == (
            SECRET,
            SECRET,
            f"session={SECRET}",
        )
    assert {asked.path for asked in other.log} == {"/robots.txt", "/linked", "/moved"}
    assert "s3cr3t" not in repr([(asked.target, asked.headers.items()) for asked in other.log])
    assert "s3cr3t" not in repr((pages, notices))
    assert "another-secret" not in site.asked("/guessed")[0].target


def test_a_proxy_gets_its_password():
    with Server({"*": "<p>by proxy</p>"}) as proxy, Server() as site:
        options = {"start": f"{site.url}/list", "proxy": f"http://me:${{PASSWORD}}@{proxy.host}"}
        pages, _ = fetched("http", options, variables={"PASSWORD": "open-sesame"})
    assert pages[0].body == b"<p>by proxy</p>"
    assert [asked.target for asked in proxy.log] == [f"{site.url}/robots.txt", f"{site.url}/list"]
    assert base64.b64decode(proxy.log[1].headers["Proxy-Authorization"].split()[1]) == b"me:open-sesame"
    assert site.log == []


def test_large_and_endless_responses_are_cut_off():
    def drips(asked):
        return Reply(time.sleep(0.05) or b"." for _ in itertools.count())

    routes = {
        "/large": Reply(b"x" * 200_000),
        "/floods": lambda asked: Reply(itertools.repeat(b"x" * 10_000)),
        "/swells": Reply(gzip.compress(b"x" * 5_000_000), headers={"Content-Encoding": "gzip"}),
        "/drips": drips,
        "/fits": Reply(gzip.compress(b"<p>fine</p>"), headers={"Content-Encoding": "gzip"}),
    }
    with Server(routes) as site:
        options = {"start": [site.url + path for path in routes], "max_size": "100kB", "timeout": 2, "retries": 0}
        pages, _ = fetched("http", options)
    assert all("`max_size` (100,000 bytes)" in page.error for page in pages[:3])
    assert "`timeout` (2 s)" in pages[3].error
    assert [page.body for page in pages] == [b""] * 4 + [b"<p>fine</p>"]


def test_certificates_are_checked(tmp_path, monkeypatch):
    def certified(name):
        pem = tmp_path / f"{name}.pem"
        command = f"openssl req -x509 -newkey ed25519 -nodes -subj /CN={name} -addext subjectAltName=IP:127.0.0.1"
        subprocess.run([*command.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(pem)
        return Server({"/": "<p>Here</p>"}, tls=context)

    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "known.pem"))
    with certified("known") as known, certified("unknown") as unknown:
        pages, _ = fetched("http", {"start": [known.url, unknown.url], "retries": 0})
    assert pages[0].body == b"<p>Here</p>"
    assert "certificate" in pages[1].error


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_download_process_listens_nowhere_and_dies_with_its_parent():
    script = """
import sys
from untemplate.crawling.crawl import Crawl, CrawlOptions, FetchJob, Request
crawl = Crawl(CrawlOptions(headers={"X-Key": "${KEY}"}), FetchJob(None, {"KEY": input()}), [sys.argv[1]])
crawl.download(Request(sys.argv[1]))()
print(crawl.downloader._process.pid, flush=True)
input()
"""
    with (
        Server() as site,
        subprocess.Popen(
            [sys.executable, "-c", script, site.url], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as parent,
    ):
        parent.stdin.write(f"{SECRET}\n".encode())
        parent.stdin.flush()
        child = Path("/proc", parent.stdout.readline().decode().strip())
        assert SECRET.encode() not in (child / "cmdline").read_bytes() + (child / "environ").read_bytes()
        tables = [table for name in ("tcp", "tcp6") if (table := child / "net" / name).exists()]
        sockets = [line.split() for table in tables for line in table.read_text().splitlines()]
        listening = {f"socket:[{socket[9]}]" for socket in sockets if socket[3] == "0A"}
        assert listening.isdisjoint(str(file.readlink()) for file in (child / "fd").iterdir())
        os.kill(parent.pid, signal.SIGKILL)
    deadline = time.monotonic() + 10
    while is_running(child) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not is_running(child)


def is_running(process):
    try:
        return "State:\tZ" not in (process / "status").read_text()
    except OSError:
        return False
