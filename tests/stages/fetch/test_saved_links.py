"""`follow` with no network: over wget's archive and mirror, and within a folder's bounds."""

import shutil
import struct
import subprocess
from urllib.parse import unquote

import pytest

import untemplate
from tests.crawling.grocer import Grocer
from tests.crawling.server import redirect
from untemplate.model.fetching import FetchJob, Notice
from untemplate.registry import configure

ODD_LINKS = {"G-101": "G-101#reviews", "G-102": "G-102 loose leaf", "G-103": "G-103 crème", "G-104": "../moved"}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    if not shutil.which("wget"):
        pytest.skip("wget is not installed")

    def odd(asked):
        asked.target = unquote(asked.target).partition(" ")[0]
        page = grocer.shop(asked)
        for sku, link in ODD_LINKS.items() if isinstance(page, str) else ():
            page = page.replace(f'/product/{sku}"', f'/product/{link}"')
        return page

    folder = tmp_path_factory.mktemp("saved")
    with Grocer() as grocer:
        grocer.sessions[None] = -(10**6)  # open to all
        wget = ["wget", "-qrE", "--no-proxy", "-nH", "-R", "help,logout", f"{grocer.url}/?start"]
        subprocess.run([*wget, "-P", "site"], cwd=folder, check=True)
        grocer.routes |= {"*": odd, "/moved": redirect("/product/G-104")}
        subprocess.run([*wget, "--warc-file=crawl", "--delete-after"], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("fetcher", ["warc", "files"])
def test_every_level_is_found_in_what_wget_saved(saved, tmp_path, fetcher):
    sources = {
        "warc": {"paths": saved / "crawl.warc.gz", "match": "?start"},
        "files": saved / "site/index.html?start.html",
    }
    follow = {"table": "products", "next": "auto", "follow": {"table": "details"}}
    spec = {"name": "grocer", "fetch": {fetcher: sources[fetcher]}, "follow": follow}
    result = untemplate.run(spec, home=tmp_path, workers=1)
    assert (result.rows, result.warnings) == ({"records": 4, "products": 36, "details": 36}, [])
    with untemplate.connect(tmp_path) as db:
        query = "FROM grocer.products p JOIN grocer.details d ON d._link = p.url AND d.price = p.price"
        assert len(db.sql(query).fetchall()) == 36


def test_a_saved_pages_images_are_read_from_its_folder(tmp_path):
    (tmp_path / "heron_files").mkdir()
    png = b"\x89PNG\r\n\x1a\n" + struct.pack(">I4sII5x", 13, b"IHDR", 640, 480)
    (tmp_path / "heron_files/wading.png").write_bytes(png)
    (tmp_path / "heron.html").write_text(
        '<h1>Heron</h1><p>It wades.</p><img src="heron_files/wading.png" alt="Wading">'
    )
    untemplate.run({"name": "birds", "fetch": {"files": tmp_path}, "induce": "images"}, home=tmp_path, workers=1)
    with untemplate.connect(tmp_path) as db:
        assert db.sql("SELECT alt, width, height FROM birds.images").fetchall() == [("Wading", 640, 480)]


def test_a_link_reads_only_pages_and_images_in_the_specs_folders(tmp_path):
    names = ["site/list.html", "site/a b.html", "site/mug.png", "site/.env", "site/key.pem", "other/page.html"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("<p>Here</p>")
    (tmp_path / "site/out.html").symlink_to(tmp_path / "other/page.html")
    (tmp_path / "site/saved.html").write_text('<link rel="canonical" href="https://shop.example/item/7"><p>Seven</p>')
    good = [(tmp_path / names[1]).as_uri() + "#top", "/mug.png?v=2", "https://shop.example/item/7"]
    elsewhere = [(tmp_path / name).as_uri() for name in ("site/out.html", names[-1])]
    refused = ["/.env", "/key.pem", "/../other/page.html", "/list.html?page=2", "https://other.example/list.html"]

    def found(**options):
        job = FetchJob(tmp_path, addresses=[*good, *elsewhere, *refused, "/\0", "/" + "x" * 5000])
        items = configure("fetch", "files", {"paths": "site/l*.html", **options}).call("fetch", job=job)
        return [each.message[:16] if isinstance(each, Notice) else each.meta["_link"] for each in items]

    assert found() == [*good, "3 links lead out"]
    assert set(elsewhere) < set(found(root="."))


def test_a_half_written_file_is_an_error_and_retires_nothing(saved, tmp_path):
    pages = shutil.copytree(saved / "site/category", tmp_path / "pages")
    publish = {"mode": "merge", "key": "sku", "missing": "retire"}
    spec = {"name": "grocer", "fetch": {"files": pages}, "publish": publish}
    untemplate.run(spec, home=tmp_path, workers=1)
    text = (pages / "tea.html").read_text("utf-8")
    (pages / "tea.html").write_text(text[: text.rindex("<article")], "utf-8")
    assert untemplate.run(spec, home=tmp_path, workers=1).pages == {"ok": 11, "error": 1}
    with untemplate.connect(tmp_path) as db:
        assert len(db.sql("FROM grocer.records").fetchall()) == 36
