"""Drives the real command line: in this process where that will do, since a new one takes seconds."""

import json
import os
import subprocess
import sys
from html import escape

from typer.testing import CliRunner

from untemplate.cli.app import app

PROGRAM = [sys.executable, "-c", "from untemplate.cli import main; main()"]
TEAS = ("Assam", "Sencha", "Oolong", "Darjeeling", "Rooibos", "Keemun", "Ceylon", "Matcha", "Nilgiri")
LINK = '<a href="https://tea.example/{0}">{1}</a>'
CARD = '<li class="tea"><h2>' + LINK + '</h2><p class="price">£{2}</p><p>Weight: {3} g</p></li>'
ROW = "<tr><td>{3} g</td><td><b>£{2}</b></td><td>" + LINK + "</td></tr>"
TABLE = "<table><tr><th>Weight</th><th>Price</th><th>Tea</th></tr>{}</table>"


def call(*words, code=0, input=None):
    result = CliRunner().invoke(app, list(map(str, words)), input=input, catch_exceptions=False)
    assert result.exit_code == code, result.output
    assert "Traceback" not in result.output
    return result


def said(*words, **more):
    return call(*words, **more).output


def answer(*words, **more):
    return json.loads(call(*words, **more).stdout)


def rows(query, *more):
    return answer("sql", query, "--format", "json", *more)


def spawn(*words, env=None, **more):
    return subprocess.run([*PROGRAM, *words], capture_output=True, text=True, env=os.environ | (env or {}), **more)


def tea_pages(names=TEAS, redesigned=False, extra=""):
    item, frame = (ROW, TABLE) if redesigned else (CARD, "<ul>{}</ul>")
    items = [item.format(at, escape(name), f"{4 + at}.{25 + 7 * at}", 50 + 25 * at) for at, name in enumerate(names)]
    head = f'<meta charset="utf-8"><title>Teas</title><nav><a href="/">Home</a> <a href="/help">Help</a></nav>{extra}'
    return [f"{head}<main>{frame.format(''.join(items[at : at + 3]))}</main>" for at in range(0, len(items), 3)]


def save(folder, pages=None):
    folder.mkdir(parents=True, exist_ok=True)
    for number, page in enumerate(pages or tea_pages(), 1):
        (folder / f"page{number}.html").write_text(page, encoding="utf-8")
    return folder


def tea_site(folder, keys="", pages=None):
    save(folder / "pages", pages)
    (folder / "teas.yaml").write_text(f"name: teas\nfetch: {{files: pages}}\n{keys}", encoding="utf-8")
    return folder / "teas.yaml"
