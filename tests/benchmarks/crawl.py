"""Pages a second on loopback, with the delay off: untemplate against a plain Scrapy spider with its own selectors.

Usage: python tests/benchmarks/crawl.py [--books 5000] [--repeats 3]

Both walk a paginated list and fetch each book's page, 16 requests at a time, and write all rows. Each run is a process
of its own, and its time includes starting Python. untemplate's first run also learns; the later ones are timed.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.crawling.bookshop import books, cards, details, framed
from tests.crawling.server import Server

PER_PAGE = 20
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
        yield from response.follow_all(css="a[rel=next]")
        for card in response.css("article.book"):
            link = card.css("h2 a::attr(href)").get()
            author, genre, price = card.css("p::text").getall()
            yield {"title": card.css("h2 a::text").get(), "url": link, "author": author, "genre": genre, "price": price}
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
UNTEMPLATE = """
import sys, untemplate

if __name__ == "__main__":
    http = {"start": sys.argv[1], "next": "auto", "delay": 0, "concurrency": 16}
    result = untemplate.run({"name": "shop", "fetch": {"http": http}, "follow": True}, sys.argv[2])
    assert result.status == "ok", result.reason
    print(result.rows["records"] + result.rows["details"])
"""


def site(count):
    shown = books(count)
    routes = {f"/b/{book['id']}": details(book) for book in shown}
    for number, start in enumerate(range(0, count, PER_PAGE), 1):
        link = f'<a rel="next" href="/page/{number + 1}">Next</a>' if start + PER_PAGE < count else ""
        routes[f"/page/{number}"] = framed("Books", f"<div>{cards(shown[start : start + PER_PAGE])}</div>{link}")
    return {path: page.replace("<main>", f"{FRAME}<main>") for path, page in routes.items()}


def seconds(program, url, folder, rows):
    script = Path(folder, "program.py")
    script.write_text(program)
    started = time.perf_counter()
    done = subprocess.run([sys.executable, script, url, folder], check=True, stdout=subprocess.PIPE)
    took = time.perf_counter() - started
    if int(done.stdout) != rows:
        sys.exit(f"expected {rows} rows, and got {int(done.stdout)}")
    return took


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--books", type=int, default=5000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    routes = site(arguments.books)
    with Server(routes) as server, tempfile.TemporaryDirectory() as folder:
        given = (f"{server.url}/page/1", folder, 2 * arguments.books)
        learning = seconds(UNTEMPLATE, *given)
        times = [(seconds(SPIDER, *given), seconds(UNTEMPLATE, *given)) for _ in range(arguments.repeats)]
    scrapy, untemplate = map(statistics.median, zip(*times, strict=True))
    figures = {
        "pages": len(routes),
        "scrapy_pages_per_second": round(len(routes) / scrapy),
        "untemplate_pages_per_second": round(len(routes) / untemplate),
        "ratio": round(scrapy / untemplate, 2),
        "ratio_when_learning": round(scrapy / learning, 2),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
