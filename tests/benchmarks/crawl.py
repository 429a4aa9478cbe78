"""A whole run on loopback, with the delay off, against a script with its own selectors that writes all rows.

Usage: python tests/benchmarks/crawl.py [books | shelves | browser] [--size N] [--repeats 3]

books    a paged list and each book's page, 16 requests at a time, against a plain Scrapy spider
shelves  categories and their lists of five pages, from a site that takes 0.2 s to answer, against the same
browser  pages that a script fills, against a Playwright script that waits for a selector on each in turn

Each run is a process of its own, and its time includes starting Python. untemplate's first run also learns; the later
ones are timed. Processor time is that of the process and of those that it waited for.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.crawling.bookshop import books, cards, details, framed
from tests.crawling.server import Server
from untemplate.stages.fetch.browser import find_chromium

PER_PAGE, PER_SHELF = 20, 100
LATENCY = 0.2
# Real pages are mostly frame. This makes each about 13 KB, of 500 elements.
FRAME = "<aside><ul>{}</ul></aside>".format(
    "".join(f'<li class="shelf"><a href="/shelf/{n}">Shelf {n}</a></li>' for n in range(230))
)
SPIDER = """
import json, sys, scrapy
from scrapy.crawler import AsyncCrawlerProcess

class Shop(scrapy.Spider):
    name, start_urls = "shop", [sys.argv[1]]

    def parse(self, response):
        yield from response.follow_all(css="a[rel=next], a.category")
        for card in response.css("article.book"):
            link = card.css("h2 a::attr(href)").get()
            author, genre, price = card.css("p::text").getall()
            yield {"title": card.css("h2 a::text").get(), "url": link, "author": author, "genre": genre, "price": price}
            if "/page/" in response.url:
                yield response.follow(link, self.book)

    def book(self, response):
        publisher, pages = response.css("main td::text").getall()
        yield {"url": response.url, "title": response.css("h1::text").get(), "publisher": publisher, "pages": pages}

rows = sys.argv[2] + "/rows.jsonl"
process = AsyncCrawlerProcess({
    "FEEDS": {rows: {"format": "jsonlines", "overwrite": True}}, "LOG_LEVEL": "ERROR", "ROBOTSTXT_OBEY": True,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 16, "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False,
})
process.crawl(Shop)
process.start()
print(len(open(rows).readlines()))
"""
PLAYWRIGHT = """
import json, sys
from playwright.sync_api import sync_playwright

with sync_playwright() as playwright, open(sys.argv[2] + "/rows.jsonl", "w") as rows:
    page = playwright.chromium.launch(executable_path={chromium!r}).new_page()
    for number in range(1, {pages} + 1):
        page.goto(f"{{sys.argv[1]}}/app/{{number}}")
        page.wait_for_selector("article.book")
        texts = "cards => cards.map(card => [...card.querySelectorAll('a, p')].map(each => each.textContent))"
        rows.writelines(json.dumps(row) + "\\n" for row in page.eval_on_selector_all("article.book", texts))
print(len(open(rows.name).readlines()))
"""
UNTEMPLATE = """
import sys, untemplate

if __name__ == "__main__":
    result = untemplate.run({spec!r}, sys.argv[2])
    assert result.status == "ok", result.reason
    print(sum(result.rows[table] for table in {tables!r}))
"""


def lists(shown, folder):
    routes = {}
    for number, start in enumerate(range(0, len(shown), PER_PAGE), 1):
        link = f'<a rel="next" href="{folder}/{number + 1}">Next</a>' if start + PER_PAGE < len(shown) else ""
        routes[f"{folder}/{number}"] = framed("Books", f"<div>{cards(shown[start : start + PER_PAGE])}</div>{link}")
    return routes


def in_frame(routes):
    return {path: page.replace("<main>", f"{FRAME}<main>") for path, page in routes.items()}


def slowly(page):
    return lambda asked: time.sleep(LATENCY) or page


def crawling(start, **keys):
    return {"name": "shop", "fetch": {"http": {"start": start, "delay": 0, "concurrency": 16, **keys}}}


# Each shape gives its routes, the script with its address, the spec with its tables, and the number of rows.


def of_books(url, shown):
    routes = in_frame({f"/b/{book['id']}": details(book) for book in shown} | lists(shown, "/page"))
    spec = crawling(f"{url}/page/1", next="auto") | {"follow": True}
    return routes, (SPIDER, f"{url}/page/1"), (spec, ["records", "details"]), 2 * len(shown)


def of_shelves(url, shown):
    routes, links = {}, ""
    for start in range(0, len(shown), PER_SHELF):
        routes |= lists(shown[start : start + PER_SHELF], f"/c{start}")
        routes[f"/c{start}"] = routes.pop(f"/c{start}/1")
        links += f'<li><a class="category" href="/c{start}">Books from {start}</a><p>Room {start // 7}</p></li>'
    routes = in_frame(routes) | {"/": framed("Categories", f"<ul>{links}</ul>")}
    spec = crawling(f"{url}/") | {"follow": {"table": "books", "next": "auto"}}
    return {path: slowly(page) for path, page in routes.items()}, (SPIDER, f"{url}/"), (spec, ["books"]), len(shown)


def of_browser(url, shown):
    fill = (
        "fetch('/cards/{}').then(reply => reply.text()).then(text => document.querySelector('#app').innerHTML = text)"
    )
    routes, pages = {}, len(shown) // PER_PAGE
    for number in range(1, pages + 1):
        routes |= in_frame(
            {f"/app/{number}": framed("Books", f"<div id=app></div><script>{fill.format(number)}</script>")}
        )
        routes[f"/cards/{number}"] = cards(shown[(number - 1) * PER_PAGE : number * PER_PAGE])
    spec = {"name": "shop", "fetch": {"browser": {"start": f"{url}/app/{{1..{pages}}}", "delay": 0}}}
    script = PLAYWRIGHT.format(chromium=find_chromium(), pages=pages)
    return routes, (script, url), (spec, ["records"]), pages * PER_PAGE


SHAPES = {"books": (of_books, 2000), "shelves": (of_shelves, 8000), "browser": (of_browser, 1200)}


def seconds(program, url, folder, rows):
    """By the clock, and of the processor."""
    script = Path(folder, "program.py")
    script.write_text(program)
    started, used = time.perf_counter(), sum(os.times()[2:4])
    done = subprocess.run([sys.executable, script, url, folder], check=True, stdout=subprocess.PIPE)
    if int(done.stdout) != rows:
        sys.exit(f"expected {rows} rows, and got {int(done.stdout)}")
    return time.perf_counter() - started, sum(os.times()[2:4]) - used


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("shape", nargs="?", choices=SHAPES, default="books")
    parser.add_argument("--size", type=int, help="the number of books")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    make, size = SHAPES[arguments.shape]
    with Server() as server, tempfile.TemporaryDirectory() as folder:
        routes, script, (spec, tables), rows = make(server.url, books(arguments.size or size))
        server.routes |= routes
        own = (UNTEMPLATE.format(spec=spec, tables=tables), server.url)
        learning = seconds(*own, folder, rows)
        runs = [(*seconds(*script, folder, rows), *seconds(*own, folder, rows)) for _ in range(arguments.repeats)]
    script_clock, script_cpu, clock, cpu = map(statistics.median, zip(*runs, strict=True))
    figures = {
        "script_seconds": script_clock,
        "untemplate_seconds": clock,
        "time_ratio": clock / script_clock,
        "cpu_ratio": cpu / script_cpu,
        "time_ratio_when_learning": learning[0] / script_clock,
    }
    print(json.dumps({"pages": len(routes)} | {name: round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
