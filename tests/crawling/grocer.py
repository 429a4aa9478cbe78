"""A made-up grocer for members: a login, categories, paged lists, a page for each product, and a POST API.

Set `day` to see it change. On day 2 one price rises and one product is new. On day 3 one product is withdrawn.
"""

import json
import random
import secrets
import threading
from decimal import Decimal
from http.cookies import SimpleCookie

from tests.crawling.server import Reply, Server, redirect

USER, PASSWORD = "buyer@grocer.example", "correct horse/&9"
VARIABLES = {"GROCER_USER": USER, "GROCER_PASSWORD": PASSWORD}
CATEGORIES = {"tea": "Loose tea", "coffee": "Roast coffee", "cocoa": "Drinking cocoa", "spice": "Whole spices"}
PER_PAGE, PER_ANSWER = 4, 10
REPRICED, ADDED, WITHDRAWN = "G-103", "G-137", "G-106"

_KINDS = ["Amber", "Highland", "Smoked", "Golden", "Monsoon", "Velvet", "Morning", "Wild", "Royal", "Island"]
_ORIGINS = ["Assam", "Kenya", "Peru", "Ghana", "Java", "Yunnan", "Kerala"]


def products(day):
    rng = random.Random(3)
    made = [
        {
            "sku": f"G-{101 + number}",
            "title": f"{_KINDS[number % 10]} {_ORIGINS[number % 7]} {rng.choice(['Blend', 'Reserve', 'Harvest'])}",
            "category": list(CATEGORIES)[number % 4],
            "price": Decimal(rng.randrange(250, 3000)).scaleb(-2),
            "origin": _ORIGINS[number % 7],
            "grams": rng.randrange(2, 40) * 25,
            "tags": rng.sample(["organic", "fair trade", "single estate", "gift"], number % 3 + 1),
            "stock": rng.randrange(1, 90),
        }
        for number in range(36 if day == 1 else 37)
    ]
    for product in made:
        product["price"] += day >= 2 and product["sku"] == REPRICED
    return [product for product in made if day < 3 or product["sku"] != WITHDRAWN]


def framed(title, content, member=True):
    account = '<a href="/logout">Sign out</a>' if member else '<a href="/login">Sign in</a>'
    return f"""<!DOCTYPE html><html lang="en-GB"><head><title>{title}</title></head><body>
        <header><nav><a href="/">Grocer</a> <a href="/help">Help</a> {account}</nav></header>
        <main><h1>{title}</h1>{content}</main><footer>A made-up grocer</footer></body></html>"""


def as_json(data, status=200, **headers):
    return Reply(json.dumps(data), status, {"Content-Type": "application/json", **headers})


class Grocer(Server):
    """A session or a token is good for `session_length` requests.

    The request whose address is `stall_at` sets `stalled` and gets no answer until `go_on()`, so a test can kill the
    crawl at a known page.
    """

    def __init__(self):
        super().__init__()
        self.day, self.session_length, self.logins = 1, 10_000, 0
        self.stall_at, self.stalled, self._released = None, threading.Event(), threading.Event()
        self.sessions, self._form_tokens = {}, set()
        self.routes |= {"/login": self.login, "/api/token": self.token, "/api/stock": self.stock, "*": self.shop}

    @property
    def products(self):
        return products(self.day)

    def site_spec(self, **http):
        """Gives `records` (the categories), `products` and `details`."""
        login = {"start": f"{self.url}/login", "values": {"Email": "${GROCER_USER}", "Password": "${GROCER_PASSWORD}"}}
        return {
            "name": "grocer",
            "fetch": {"http": {"start": f"{self.url}/", "login": login, "delay": 0, **http}},
            "follow": {"table": "products", "next": "auto", "key": "sku", "follow": {"table": "details"}},
        }

    def api_spec(self, **http):
        """Gives `records`, with `sku` and `stock`."""
        login = {"start": f"{self.url}/api/token", "json": {"user": "${GROCER_USER}", "password": "${GROCER_PASSWORD}"}}
        search = {"start": f"{self.url}/api/stock", "method": "POST", "json": {"q": ""}, "next": "auto"}
        return {"name": "stock", "fetch": {"http": {**search, "login": login, "delay": 0, **http}}}

    def go_on(self):
        self.stall_at = None
        self._released.set()

    def login(self, asked):
        refusal = ""
        if asked.method == "POST":
            entered = asked.query
            if entered.get("csrf") in self._form_tokens and (entered["email"], entered["pw"]) == (USER, PASSWORD):
                return Reply(status=303, headers={"Location": "/", "Set-Cookie": f"sid={self._session()}; HttpOnly"})
            refusal = '<p role="alert">That password is not right.</p>'
        self._form_tokens.add(token := secrets.token_hex(8))
        form = f"""<form method="post" action="/login"><input type="hidden" name="csrf" value="{token}">
            <label>Email <input name="email"></label> <label>Password <input type="password" name="pw"></label>
            <button>Sign in</button></form>"""
        return framed("Sign in", refusal + form, member=False)

    def token(self, asked):
        if json.loads(asked.body) != {"user": USER, "password": PASSWORD}:
            return as_json({"error": "invalid_grant"}, 401)
        return as_json({"access_token": self._session(), "token_type": "Bearer", "expires_in": 3600})

    def stock(self, asked):
        if asked.method != "POST":
            return as_json({"error": "use POST"}, 405)
        if not self._admits((asked.headers["Authorization"] or "").removeprefix("Bearer "), asked):
            return as_json({"error": "invalid_token"}, 401)
        body = json.loads(asked.body)
        after = bytes.fromhex(body.get("cursor", "")).decode()
        found = [each for each in self.products if body["q"] in each["category"] and each["sku"] > after]
        items = [{name: each[name] for name in ("sku", "title", "stock")} for each in found[:PER_ANSWER]]
        cursor = items[-1]["sku"].encode().hex() if len(found) > PER_ANSWER else None
        return as_json({"items": items, "has_more": cursor is not None, "next_cursor": cursor})

    def shop(self, asked):
        cookie = SimpleCookie(asked.headers["Cookie"] or "").get("sid")
        if not self._admits(cookie and cookie.value, asked):
            return redirect("/login")
        kind, _, name = asked.path.strip("/").partition("/")
        if not kind:
            return self._categories()
        if kind == "category" and name in CATEGORIES:
            return self._shelf(name, int(asked.query.get("page", 1)))
        product = next((each for each in self.products if kind == "product" and each["sku"] == name), None)
        return self._details(product) if product else Reply(framed("Page not found", ""), 404)

    def _session(self):
        self.logins += 1
        self.sessions[key := "s1" + secrets.token_hex(12)] = 0
        return key

    def _admits(self, key, asked):
        if asked.target == self.stall_at:
            self.stalled.set()
            self._released.wait(120)
        if key not in self.sessions:
            return False
        self.sessions[key] += 1
        return self.sessions[key] <= self.session_length

    def _categories(self):
        items = "".join(
            f"""<li class="category"><h2><a href="/category/{slug}">{name}</a></h2>
            <p class="summary">{name} from {_ORIGINS[number]} and beyond, packed to order.</p></li>"""
            for number, (slug, name) in enumerate(CATEGORIES.items())
        )
        return framed("All categories", f"<ul>{items}</ul>")

    def _shelf(self, slug, number):
        found = [each for each in self.products if each["category"] == slug]
        cards = "".join(
            f"""<article class="product"><h2><a href="/product/{each["sku"]}">{each["title"]}</a></h2>
            <p class="sku">{each["sku"]}</p><p class="price">£{each["price"]}</p>
            <ul class="tags">{"".join(f'<li class="tag">{tag}</li>' for tag in each["tags"])}</ul></article>"""
            for each in found[PER_PAGE * (number - 1) : PER_PAGE * number]
        )
        link = f'<a rel="next" href="?page={number + 1}">Next</a>' if PER_PAGE * number < len(found) else ""
        return framed(CATEGORIES[slug], f'<section>{cards}</section><nav class="pagination">{link}</nav>')

    def _details(self, product):
        facts = {"SKU": "sku", "Origin": "origin", "Grams": "grams"}
        rows = "".join(f"<tr><th>{label}</th><td>{product[name]}</td></tr>" for label, name in facts.items())
        return framed(product["title"], f'<p class="price">£{product["price"]}</p><table>{rows}</table>')
