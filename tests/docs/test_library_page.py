import json
import shutil
import subprocess
import sys

from tests.crawling.server import Server
from tests.docs.test_examples import ROOT, blocks


def test_the_notebook_runs_and_the_spider_uses_its_wrapper(tmp_path, monkeypatch):
    shop = shutil.copytree(ROOT / "dags/sites/bookshop", tmp_path / "dags/sites/bookshop")
    monkeypatch.chdir(tmp_path)
    notebook, spider = (text for language, text in blocks(ROOT / "docs/library.md") if language == "python")
    exec(notebook, {})
    (tmp_path / "books_spider.py").write_text(spider, "utf-8")
    with Server({f"/{each.name}": each.read_text("utf-8") for each in shop.iterdir()}) as server:
        pages = f"pages={server.url}/page-3.html {server.url}/page-4.html"
        consoles = ["-s", "TELNETCONSOLE_ENABLED=0", "-s", "REMOTE_CONTROL_ENABLED=0"]
        command = [sys.executable, "-m", "scrapy", "runspider", "books_spider.py", "-a", pages, "-O", "books.jsonl"]
        subprocess.run([*command, *consoles], check=True, capture_output=True)
    books = [json.loads(line) for line in (tmp_path / "books.jsonl").read_text("utf-8").splitlines()]
    assert len({each["title"] for each in books if each["price"]}) == 12
