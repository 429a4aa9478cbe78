"""A made-up shop that shows its database in every way that a crawl must cope with, and fails now and then."""

import json
import random
import struct
import zlib
from collections import Counter
from decimal import Decimal
from html import escape
from urllib.parse import urlencode

from tests.crawling.server import DROP, Reply, Server, redirect

GENRES = {"1": "Crime", "2": "Poetry", "3": "Travel"}
PER_PAGE = 4
_WORDS = ["Salt", "Winter", "Harbour", "Glass", "Orchard", "Night", "River", "Paper", "Stone", "Lantern", "Fox", "Mill"]


def png(width, height, shade=0):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    pixels = zlib.compress((b"\0" + bytes([shade]) * width) * height)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def image(data, **headers):
    return Reply(data, headers={"Content-Type": "image/png", **headers})


def books(count):
    rng = random.Random(1)
    return [
        {
            "id": number,
            "title": f"The {rng.choice(_WORDS)} {_WORDS[number // 12 % 12]} of {_WORDS[number % 12]}ton",
            "author": f"{rng.choice(['Ada', 'Björn', 'Chloé', 'Dev', 'Emil'])} {rng.choice(_WORDS)}son",
            "genre": GENRES[str(number % 3 + 1)],
            "price": Decimal(rng.randrange(300, 4000)) / 100,
            "publisher": f"{rng.choice(_WORDS)} & {rng.choice(_WORDS)}",
            "pages": rng.randrange(80, 900),
            "stock": rng.randrange(1, 60),
            "cover": png(120 + number % 50, 180, number % 256),
        }
        for number in range(1, count + 1)
    ]


def framed(title, content):
    menu = "".join(f'<a href="/{name.lower()}">{name}</a> ' for name in ("Search", "Stock", "Gallery", "About", "Help"))
    return f"""<!DOCTYPE html><html><head><title>{title}</title></head><body>
        <header><img src="/logo.png" alt="Bookshop"><nav>{menu}</nav></header>
        <main><h1>{title}</h1>{content}</main>
        <footer>A made-up shop <img src="/seen.png" width="1" height="1"></footer></body></html>"""


def cards(shown):
    return "".join(
        f"""<article class="book"><h2><a href="/b/{book["id"]}">{book["title"]}</a></h2>
        <p class="author">{book["author"]}</p><p>{book["genre"]}</p>
        <p class="price">£{book["price"]:.2f}</p></article>"""
        for book in shown
    )


def details(book):
    rows = f"<tr><th>Publisher</th><td>{escape(book['publisher'])}</td></tr>"
    rows += f"<tr><th>Pages</th><td>{book['pages']}</td></tr>"
    return framed(book["title"], f"<table>{rows}</table>")


class Bookshop(Server):
    """Every third address fails when it is first asked for: with a 429, a 500 or a dropped connection, in turn."""

    def __init__(self, count=18):
        super().__init__()
        self.books = books(count)
        self.failures = Counter()
        self._seen = set()
        pages = {
            "/search": self.search,
            "/stock": framed("Stock", STOCK),
            "/api/stock": self.stock,
            "/gallery": self.gallery,
            "/logo.png": image(png(200, 80)),
            "/seen.png": image(png(1, 1)),
            "/star.png": image(png(16, 16)),
            "/covers/featured.png": image(self.books[0]["cover"]),
        }
        for book in self.books:
            pages[f"/b/{book['id']}"] = redirect(f"/book/{book['id']}", 301)
            pages[f"/book/{book['id']}"] = details(book)
            pages[f"/covers/{book['id']}.png"] = image(book["cover"])
        self.routes |= {path: self.unreliable(page) for path, page in pages.items()}

    def unreliable(self, page):
        failures = {"429": Reply(status=429, headers={"Retry-After": "0"}), "500": Reply(status=500), "drop": DROP}

        def answer(asked):
            if (asked.target, asked.body) not in self._seen:
                self._seen.add((asked.target, asked.body))
                if len(self._seen) % 3 == 0:
                    kind = list(failures)[self.failures.total() % 3]
                    self.failures[kind] += 1
                    return failures[kind]
            return page(asked) if callable(page) else page

        return answer

    def search(self, asked):
        if "g" not in asked.query:
            options = "".join(f'<option value="{value}">{name}</option>' for value, name in GENRES.items())
            form = f"""<form method="post"><input type="hidden" name="token" value="t0k">
                <label>Genre <select name="g"><option value="">Any</option>{options}</select></label>
                <button>Search</button></form>"""
            return Reply(framed("Search", form), headers={"Set-Cookie": "session=1"})
        if asked.headers["Cookie"] != "session=1" or (asked.method == "POST" and asked.query["token"] != "t0k"):
            return Reply(status=403)
        found = [book for book in self.books if book["genre"] == GENRES[asked.query["g"]]]
        end = PER_PAGE * int(asked.query.get("page", 1))
        following = urlencode({"g": asked.query["g"], "page": end // PER_PAGE + 1})
        pager = f'<div class="pager"><a href="?{escape(following)}">›</a></div>' if end < len(found) else ""
        return framed("Results", f"<section>{cards(found[end - PER_PAGE : end])}</section>{pager}")

    def stock(self, asked):
        start = int(asked.query["from"])
        items = [{"title": book["title"], "copies": book["stock"]} for book in self.books[start : start + 10]]
        data = {"items": items, "more": start + 10 < len(self.books)}
        return Reply(json.dumps(data), headers={"Content-Type": "application/json"})

    def gallery(self, asked):
        *shown, last = self.books
        figures = "".join(
            f"""<figure><img src="data:," data-src="/covers/{book["id"]}.png" alt="A cover">
            <figcaption>{book["title"]}</figcaption></figure>"""
            for book in shown
        )
        data = json.dumps({"@type": "Book", "name": last["title"], "image": f"/covers/{last['id']}.png"})
        extras = '<p><img src="/covers/featured.png"> <img src="/star.png"></p>'
        return framed("Gallery", f'{figures}{extras}<script type="application/ld+json">{data}</script>')


STOCK = """<table><thead><tr><th>Title</th><th>Copies</th></tr></thead><tbody></tbody></table>
<button onclick="load()">Load more</button>
<script>
  const rows = document.querySelector('tbody');
  async function load() {
    const {items, more} = await (await fetch(`/api/stock?from=${rows.children.length}`)).json();
    for (const {title, copies} of items) rows.insertRow().innerHTML = `<td>${title}</td><td>${copies}</td>`;
    if (!more) document.querySelector('button').remove();
  }
  load();
</script>"""
