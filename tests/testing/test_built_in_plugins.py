import json

import pytest

from tests.crawling.bookshop import png
from tests.crawling.chromium import needs_chromium
from tests.crawling.server import Server
from tests.engine.designs import framed
from tests.engine.teas import SELECTORS, fields_for, listing, teas, truth
from untemplate import registry
from untemplate.model.page import Page
from untemplate.storage.archive import warc_record
from untemplate.testing import check_plugin

BUILT_IN = [
    pytest.param(stage, name, marks=[needs_chromium] if name in ("browser", "visual") else [])
    for stage, entries in registry.installed().items()
    for name, entry in entries.items()
    if entry.dist.name == "untemplate"
]
SEARCH = '<form action="/teas"><input type="search" name="q"><button>Search</button></form>'


def as_json(found):
    return framed(f'<div id="app"></div><script type="application/json">{json.dumps({"teas": truth(found)})}</script>')


def as_text(found):
    return framed("<pre>" + "".join(f"{each.title:<32}{each.origin:<12}{each.price:>8}\n" for each in found) + "</pre>")


def saved(folder, form):
    for seed in (1, 2, 3):
        (folder / f"{seed}.html").write_text(form(teas(seed)), "utf-8")
    return folder


def with_pictures(folder):
    def page(found):
        for shade, each in enumerate(found):
            (folder / f"{each.title}.png").write_bytes(png(640, 480, shade))
        return listing(each.but(where='<img src="{title}.png" alt="{title}">') for each in found)

    return saved(folder, page)


def warc(folder):
    records = (warc_record(Page(f"https://tea.example/{seed}", listing(teas(seed)).encode())) for seed in (1, 2))
    (path := folder / "teas.warc.gz").write_bytes(b"".join(records))
    return str(path)


@pytest.fixture(scope="module")
def url():
    with Server({"/teas": listing(teas(1)), "/search": framed(SEARCH)}) as server:
        yield server.url


@pytest.mark.parametrize(("stage", "name"), BUILT_IN)
def test_it_keeps_the_contract(stage, name, tmp_path, url):
    crawl = {"start": f"{url}/teas", "delay": 0}
    needs = {
        "fetch.files": lambda: {"options": str(saved(tmp_path, listing))},
        "fetch.warc": lambda: {"options": warc(tmp_path)},
        "fetch.http": lambda: {"options": crawl},
        "fetch.browser": lambda: {"options": crawl},
        "fetch.form": lambda: {"options": crawl | {"start": f"{url}/search", "values": {"q": "tea"}}},
        "rich_block.selector": lambda: {"options": "main"},
        "rich_block.visual": lambda: {"spec": {"fetch": {"browser": crawl}}},
        "induce.json": lambda: {"pages": saved(tmp_path, as_json)},
        "induce.plain_text": lambda: {"pages": saved(tmp_path, as_text)},
        "induce.images": lambda: {"pages": with_pictures(tmp_path)},
        "induce.examples": lambda: {"pages": saved(tmp_path, listing), "spec": fields_for("examples", teas(1))},
        "induce.selectors": lambda: {"pages": saved(tmp_path, listing), "spec": {"fields": SELECTORS}},
        "verify.json": lambda: {"pages": saved(tmp_path, as_json)},
        "extract.json": lambda: {"pages": saved(tmp_path, as_json)},
    }
    check_plugin(stage, name, **needs.get(f"{stage}.{name}", dict)())
