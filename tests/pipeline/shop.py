"""A small shop, read by selectors, for tests of everything around extraction."""

from html import escape

import untemplate
from untemplate.spec.load import load_spec
from untemplate.storage import audit, manifest
from untemplate.storage.home import Home

FIELDS = {"sku": {"css": ".sku::text"}, "price": {"css": ".price::text", "type": "money"}}


def page(items):
    """Each item is (sku, price, *tags)."""
    cards = "".join(
        "<li class=item>"
        + (f"<h2 class=sku>{escape(sku)}</h2>" if sku else "")
        + (f"<p class=price>{escape(price)}</p>" if price else "")
        + "".join(f"<span class=tag>{escape(tag)}</span>" for tag in tags)
        + "</li>"
        for sku, price, *tags in items
    )
    results = f"<ul class=items>{cards}</ul>" if items else "<ul class=items></ul><p>No results found</p>"
    return (
        "<!doctype html><meta charset=utf-8><title>Mugs</title><header><a href=/>Home</a> <a href=/about>About</a>"
        f"</header><main><h1>All mugs</h1>{results}</main><footer>The mug shop</footer>"
    )


def stock(pages, each=3, dollars=5):
    return [[(f"mug-{p}-{n}", f"${dollars + n}.50") for n in range(each)] for p in range(pages)]


def rows(home, site="shop"):
    """With all that is the same from run to run."""
    with untemplate.connect(home) as db:
        return db.sql(f"SELECT * EXCLUDE (_run_id, _fetched_at) FROM {site}.records").fetchall()


def results(home):
    """As they were stored."""
    return [audit.result_of(Home(home), "shop", entry) for entry in manifest.load(Home(home), "shop").runs]


class Shop:
    def __init__(self, folder, home=None, **keys):
        self.pages = folder / "pages"
        self.pages.mkdir(parents=True, exist_ok=True)
        self.home = home or folder / "home"
        self.keys = {
            "name": "shop",
            "fetch": {"files": str(self.pages)},
            "induce": "selectors",
            "records": {"css": ".item"},
            "fields": FIELDS,
        } | keys

    def show(self, *pages):
        """Each page is a list of items, or its bytes."""
        for old in self.pages.iterdir():
            old.unlink()
        for number, items in enumerate(pages, 1):
            (self.pages / f"{number}.html").write_bytes(items if isinstance(items, bytes) else page(items).encode())
        return self

    def spec(self, **keys):
        return load_spec(self.keys | keys)

    def run(self, workers=1, **keys):
        return untemplate.run(self.keys | keys, self.home, workers=workers)

    def publish(self, *pages, **keys):
        result = self.show(*pages).run(**keys)
        assert result.status == "ok", result.reason
        return result

    def sql(self, query):
        with untemplate.connect(self.home) as db:
            return db.execute(query).fetchall()

    def column(self, query):
        return [value for (value,) in self.sql(query)]

    def skus(self, table="records"):
        return self.column(f"SELECT sku FROM shop.{table}")
