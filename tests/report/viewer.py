"""Makes a report with the real command, and uses it in Chromium as a person would."""

import base64
import gzip
import json
import re
import shlex
from contextlib import contextmanager

import yaml

import untemplate
from tests.cli.driver import call

FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
FLAGS += ["--disable-component-update", "--disable-sync"]
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}
DESK = {"viewport": {"width": 1400, "height": 1000}}
GRID = """grid => {
  const text = (cell) => (cell.querySelector("b") ?? cell).textContent;
  const lines = [...grid.rows].map((row) => [...row.cells].map(text));
  const all = grid.closest(".turned") ? lines[0].map((_, at) => lines.map((line) => line[at])) : lines;
  return all.map((line) => line.slice(1));
}"""


def report(home, *sites):
    call("report", *sites, "--home", home, "-o", home / "report.html")
    return home / "report.html"


def carried(file):
    """What the file holds of each site, with no browser."""
    blocks = re.findall(r'id="data-(\w+)">(.*?)<', file.read_text("utf-8"))
    return {name: json.loads(gzip.decompress(base64.b64decode(block))) for name, block in blocks}


def stored(home, query):
    with untemplate.connect(home) as db:
        return db.sql(query).to_arrow_table().to_pylist()


@contextmanager
def opened(browser, file, place="", screen=DESK, **more):
    """Fails if the page asks for anything but its own file, or if the browser has to refuse something."""
    events = []
    with browser.new_context(**screen, permissions=["clipboard-read", "clipboard-write"], **more) as context:
        context.route("**/*", lambda route: route.continue_() if route.request.url == file.as_uri() else route.abort())
        page = context.new_page()
        page.set_default_timeout(15_000)
        page.on("request", lambda request: events.append(request.url))
        # Playwright's own waiting, before a click in a sandboxed frame, is refused too.
        page.on("console", lambda said: "'allow-scripts' permission" in said.text or events.append(said.text))
        page.on("pageerror", lambda error: events.append(error.stack))
        viewer = Viewer(page, file)
        viewer.go(place)
        yield viewer
    assert events == [file.as_uri()], events


class Viewer:
    def __init__(self, page, file):
        self.page, self.file = page, file
        self.copy = page.frame_locator("iframe")

    def go(self, place):
        self.page.goto(f"{self.file.as_uri()}#/{place}")
        site, _, tab = place.partition("/")
        self.page.locator(f"#site[data-site='{site}']" if site else "#overview").wait_for()
        if tab:
            self.page.locator(f"[aria-current][href='#/{site}/{tab.partition('/')[0]}']").wait_for()
        self.settle()

    def settle(self):
        """Until each copy of a page has loaded, and is outlined."""
        while self.page.locator("[aria-busy]").count():
            self.page.wait_for_timeout(10)

    def text(self, selector):
        return " ".join(" ".join(self.page.locator(selector).all_inner_texts()).split())

    def grid(self):
        names, *rows = self.page.locator(".grid").evaluate(GRID)
        return [dict(zip(names, row, strict=True)) for row in rows]

    def head(self, column):
        return self.page.locator(".grid th", has=self.page.locator(f"b:text-is('{column}')"))

    def cell(self, row, column):
        """Of a grid that is not turned."""
        return self.page.locator(".grid tbody tr").nth(row).locator("td").nth(list(self.grid()[0]).index(column))

    def choose(self, column, row=None):
        (self.head(column) if row is None else self.cell(row, column)).click()
        self.settle()

    def outlined(self, which="[data-chosen]"):
        self.settle()
        return self.copy.locator(which).all_inner_texts()

    def press(self, name, within="#site"):
        self.page.locator(within).get_by_role("button", name=name, exact=True).first.click()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def focused(self):
        return self.page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.innerText")

    def tab_to(self, words, key="Tab"):
        for _ in range(40):
            self.keys(key)
            if self.focused().startswith(words):
                return
        raise AssertionError(f"the keyboard doesn't reach {words!r}")

    def rename(self, column, name):
        self.choose(column)
        self.press("Rename")
        self.page.get_by_label("New name").fill(name)
        self.keys("Enter")

    def copied(self):
        self.press("Copy the lines")
        self.page.get_by_role("button", name="Copied").wait_for()
        return self.page.evaluate("navigator.clipboard.readText()")

    def apply(self, spec):
        """Puts the copied lines in the spec, in place of its keys of those names, and runs the command shown."""
        lines = self.copied()
        given = yaml.safe_load(spec.read_text("utf-8")) if spec.exists() else {}
        kept = {key: value for key, value in given.items() if key not in yaml.safe_load(lines)}
        spec.write_text((yaml.safe_dump(kept, sort_keys=False) if kept else "") + lines, "utf-8")
        return self.run(self.page.locator(".dock .command code").text_content())

    def run(self, line, code=0):
        program, *words = shlex.split(line)
        assert program == "untemplate"
        return call(*words, code=code)

    def command(self, purpose):
        return self.page.locator(".command", has_text=purpose).locator("code").first.text_content()
