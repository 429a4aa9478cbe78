import json
import socket
import threading

import pytest

from tests.crawling.chromium import needs_chromium
from tests.crawling.server import Reply, Server, fetched, redirect
from untemplate.model.errors import RunError
from untemplate.model.fetching import BOXES, RESPONSES

SHELL = """<!DOCTYPE html><ul></ul>{controls}<script src="/app.js"></script><script>{script}</script>"""
APP = """
let page = 0;
async function load(replace, api = '/api') {
  const reply = await fetch(`${api}?page=${++page}`);
  if (!reply.ok) return;
  const {items, last} = await reply.json();
  const list = document.querySelector('ul');
  list.innerHTML = (replace ? '' : list.innerHTML) + items.map(i => `<li style="height:600px">${i}</li>`).join('');
  if (last) document.querySelector('button')?.remove();
}"""
ITEMS = [f"Café {letter}{number}" for number in (1, 2, 3) for letter in "ab"]


def api(asked):
    number = int(asked.query["page"])
    data = {"items": ITEMS[2 * number - 2 : 2 * number], "last": number >= 3}
    return Reply(json.dumps(data, ensure_ascii=False), headers={"Content-Type": "application/json"})


def shell(script, controls=""):
    return SHELL.format(script=script, controls=controls)


def shown(page):
    return [item.text for item in page.document.select("li")]


@pytest.fixture(scope="module")
def crawl():
    """One browser for all the pages, since it takes seconds to start."""
    with Server() as site:
        site.routes |= {
            "/app.js": Reply(APP, headers={"Content-Type": "text/javascript"}),
            "/api": api,
            "/broken-api": lambda asked: api(asked) if asked.query["page"] == "1" else Reply(status=500),
            "/moved": Reply(status=302, headers={"Location": "/late", "Set-Cookie": "visit=1"}),
            "/late": shell("document.cookie = 'script=2'; setTimeout(() => load(false, '/late-api'), 900)"),
            "/late-api": api,
            "/more": shell("load()", '<button onclick="load()">Load more</button>'),
            "/turns": shell("load()", '<button onclick="load(true)">Next</button>'),
            "/breaks": shell(
                "load(0, '/broken-api')", """<button onclick="load(0, '/broken-api')">Load more</button>"""
            ),
            "/shell": shell("document.querySelector('ul').innerHTML = '<li>…</li>'; page = 1; load(0, '/broken-api')"),
            "/blocked": Reply("<p>Are you human?</p>", 403),
        }
        paths = ["/moved", "/more", "/turns", "/breaks", "/shell", "/blocked"]
        options = {"start": [site.url + path for path in paths], "wait": "li", "more": "auto", "next": "auto"}
        pages, notices = fetched("browser", {**options, "retries": 0})
    by_path = {}
    for page in pages:
        by_path.setdefault(page.url.removeprefix(site.url), []).append(page)
    return site, by_path, notices


@needs_chromium
def test_waits_for_a_selector_with_the_cookies_of_redirects_and_scripts(crawl):
    site, pages, _ = crawl
    assert shown(pages["/late"][0]) == ITEMS[:2]
    assert set(site.asked("/late-api")[0].headers["Cookie"].split("; ")) == {"visit=1", "script=2"}
    assert {asked.headers["User-Agent"].partition("/")[0] for asked in site.log} == {"untemplate"}
    assert len(site.asked("/app.js")) == 1


@needs_chromium
def test_presses_load_more_and_keeps_the_json_and_the_boxes(crawl):
    (page,) = crawl[1]["/more"]
    assert shown(page) == ITEMS
    assert [item for response in page.meta[RESPONSES] for item in json.loads(response["text"])["items"]] == ITEMS
    boxes = zip(page.document.select("*"), page.meta[BOXES], strict=True)
    assert [box[3] for element, box in boxes if element.tag == "li"] == [600] * 6
    assert "untemplate" not in page.text


@needs_chromium
def test_turns_pages_by_script(crawl):
    assert [shown(page) for page in crawl[1]["/turns"]] == [ITEMS[:2], ITEMS[2:4], ITEMS[4:]]


@needs_chromium
def test_a_failed_load_and_a_block_are_reported(crawl):
    _, pages, notices = crawl
    assert pages["/blocked"][0].status == 403
    assert [notice.incomplete for notice in notices if "/breaks" in notice.message] == [True]
    assert [notice.partial for notice in notices if "/shell may lack data" in notice.message] == [True]


@needs_chromium
def test_scrolls_and_keeps_a_page_on_its_hosts(tmp_path):
    file = tmp_path / "private.js"
    file.write_text("document.title = 'for ' + 'nobody'")
    # A bare socket, which would notice a connection that sends no request.
    with socket.create_server(("127.0.0.1", 0)) as listener, Server() as site:
        host = f"127.0.0.1:{listener.getsockname()[1]}"
        site.routes |= {
            "/app.js": Reply(APP, headers={"Content-Type": "text/javascript"}),
            "/api": api,
            "/scrolls": shell("load(); onscroll = () => page < 3 && load()"),
            "/away": redirect(f"http://{host}/"),
            "/reaches": f"""<link rel="preconnect" href="http://{host}"><img src="http://{host}/a.png">
                <script src="/away"></script><script src="{file.as_uri()}"></script>
                <iframe src="http://{host}/"></iframe><iframe src="{file.as_uri()}"></iframe>
                <script>
                  fetch('http://{host}/'); navigator.sendBeacon('http://{host}/'); open('http://{host}/');
                  new WebSocket('ws://{host}/');
                  new Worker(URL.createObjectURL(new Blob(["fetch('http://{host}/')"])));
                </script>""",
            "/leaves": "<script>location = '/away'</script>",
        }
        start = [site.url + path for path in ("/scrolls", "/reaches", "/leaves")]
        options = {"start": start, "scroll": True, "load_images": True, "headers": {"X-Key": "${KEY}"}}
        pages, notices = fetched("browser", options, variables={"KEY": "open-sesame"})
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert shown(pages[0]) == ITEMS
    assert site.asked("/api")[0].headers["X-Key"] == "open-sesame"
    assert pages[1].error is None
    assert "for nobody" not in pages[1].text
    assert host in pages[2].error
    assert any(host in notice.message for notice in notices)


@needs_chromium
def test_pages_are_rendered_side_by_side_and_come_in_order():
    both = threading.Barrier(2, timeout=25)

    def late(asked):
        if asked.query["n"] in "23":  # neither is answered until the other is asked for
            both.wait()
        return asked.query["n"]

    script = "fetch('/late' + location.search).then(r => r.text()).then(n => document.body.innerHTML = `<li>${n}</li>`)"
    with Server({"/item": f"<body><script>{script}</script>", "/late": late}) as site:
        pages, notices = fetched("browser", {"start": f"{site.url}/item?n={{1..4}}", "retries": 0})
    assert ([shown(page) for page in pages], notices) == ([["1"], ["2"], ["3"], ["4"]], [])


def test_a_missing_chromium_gives_the_install_command(tmp_path):
    with Server() as site, pytest.raises(RunError, match="install"):
        fetched("browser", {"start": site.url, "chromium": str(tmp_path / "chromium")})
