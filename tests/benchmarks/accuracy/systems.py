"""The product and its peers behind one interface.

A system is made for one site. Its first `run` learns; later runs use what it has learned.
Peers are told whether the site is a list, and on which page each example stands. The product is not.
"""

from __future__ import annotations

import io
import logging
from collections.abc import Collection
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from corpus import Record
from metric import Rows


@dataclass
class System:
    home: Path
    is_list: bool
    examples: list[tuple[Path, Record]]
    list_fields: Collection[str] = ()
    repair: bool = True
    names: Collection[str] = ()  # fields that are asked for by name alone
    said: frozenset[str] = frozenset()  # whatever the last run told its user was amiss

    def run(self, paths: list[Path]) -> Rows:
        raise NotImplementedError


def flatten(value: object, name: str, into: Record) -> Record:
    if isinstance(value, dict):
        for key, inner in value.items():
            flatten(inner, f"{name}.{key}" if name else key, into)
    elif isinstance(value, (list, tuple)):
        for inner in value:
            flatten(inner, name, into)
    else:  # a null keeps its column's place in the order
        into.setdefault(name, []).extend([] if value is None else [str(value)])
    return into


def text_of(path: Path) -> str:
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(None, path.read_bytes())[1]


def zip_columns(columns: Record, is_list: bool) -> list[Record]:
    """Peers that return one list a field leave their user to zip them into rows."""
    if not is_list:
        return [columns] if any(columns.values()) else []
    return [{n: [v] for n, v in zip(columns, row, strict=False) if v} for row in zip_longest(*columns.values())]


class Untemplate(System):
    def spec(self, paths: list[Path]) -> dict:
        fields: dict[str, dict] = {n: {"many": True} if n in self.list_fields else {} for n in self.names}
        for _, record in self.examples:
            for name, values in record.items():
                if values:
                    example = values if name in self.list_fields else values[0]
                    fields.setdefault(name, {"examples": []})["examples"].append(example)
        spec = {
            "name": "bench",
            "fetch": {"files": [str(p) for p in paths]},
            "types": False,
            "repair": self.repair,
            "publish": {"max_rejected": 1.0},
        }
        return spec | {"fields": fields} if fields else spec

    def run(self, paths: list[Path]) -> Rows:
        import untemplate

        result = untemplate.run(self.spec(paths), home=self.home, workers=1)
        outcomes = [outcome for outcome, count in dict(result.pages).items() if count and outcome != "ok"]
        self.said = frozenset(filter(None, [*result.warnings, *outcomes, result.reason]))
        if result.status == "failed":
            return {}
        with untemplate.connect(self.home) as db:
            cursor = db.execute("SELECT * FROM bench.records")
            names = [column[0] for column in cursor.description]
            table = [dict(zip(names, row, strict=False)) for row in cursor.fetchall()]
        by_url = {p.as_uri(): p for p in paths}
        rows: Rows = {}
        for row in table:
            data = {n: v for n, v in row.items() if not n.startswith("_")}
            rows.setdefault(by_url[row["_url"]], []).append(flatten(data, "", {}))
        return rows


class Typed(Untemplate):
    """With column types, as a user gets them. The trials compare text, so a typed value may score too little."""

    def spec(self, paths: list[Path]) -> dict:
        return super().spec(paths) | {"types": True}


class AutoScraper(System):
    """Keeps, for each field, the one rule that best gives back the examples, as its README advises.

    It finds nothing with beautifulsoup4 4.15; 4.12.3 works.
    """

    rules: dict[str, str] | None = None

    def results(self, path: Path) -> dict[str, list[str]]:
        options = {"soup": self.scraper._get_soup(html=text_of(path)), "grouped": True, "unique": False}
        ways = {
            "exact": {} if self.is_list else self.scraper.get_result_exact(**options),
            "similar": self.scraper.get_result_similar(**options),
            "siblings": self.scraper.get_result_similar(contain_sibling_leaves=True, **options),
        }
        return {f"{rule} {way}": values for way, found in ways.items() for rule, values in found.items()}

    def learn(self) -> None:
        from autoscraper import AutoScraper

        self.scraper = AutoScraper()
        for path, record in self.examples:
            self.scraper.build(html=text_of(path), wanted_dict={n: v[:2] for n, v in record.items()}, update=True)
        alias = {stack["stack_id"]: stack["alias"] for stack in self.scraper.stack_list}
        fit: dict[str, float] = {}
        for path, record in self.examples:
            for rule, values in self.results(path).items():
                true = set(record.get(alias[rule.split()[0]], []))
                size = len(true) if self.is_list else len(true | set(values))
                fit[rule] = fit.get(rule, 0) + len(true & set(values)) / max(1, size)
        self.rules = {}
        for rule in sorted(fit, key=fit.get, reverse=True):
            self.rules.setdefault(alias[rule.split()[0]], rule)
        self.scraper.keep_rules([rule.split()[0] for rule in self.rules.values()])

    def run(self, paths: list[Path]) -> Rows:
        if self.rules is None:
            self.learn()
        found = {p: self.results(p) for p in paths}
        return {p: zip_columns({n: found[p].get(r, []) for n, r in self.rules.items()}, self.is_list) for p in paths}


class Scrapling(System):
    """Finds each example by its text, generates a selector, and relocates it adaptively on later pages."""

    selectors: dict[str, tuple[str, bool]] | None = None

    def page(self, path: Path):
        from scrapling.parser import Selector

        logging.getLogger("scrapling").setLevel(logging.ERROR)
        store = {"storage_file": str(self.home / "elements.db"), "url": "http://bench.example/"}
        return Selector(text_of(path), url="http://bench.example/", adaptive=True, storage_args=store)

    def learn(self) -> None:
        self.selectors = {}
        for path, record in self.examples:
            page = self.page(path)
            texts = [(" ".join("".join(e._root.itertext()).split()).casefold(), e) for e in page.css("body *")]
            for name, values in record.items():
                if name in self.selectors or not values:
                    continue
                holders = [e for text, e in texts if text == " ".join(values[0].split()).casefold()]
                if holders:
                    element = next((e for e in holders if not len(e._root)), holders[0])
                    page.save(element, name)
                    self.selectors[name] = (element.generate_xpath_selector, self.is_list or name in self.list_fields)

    def run(self, paths: list[Path]) -> Rows:
        if self.selectors is None:
            self.learn()
        rows = {}
        for path in paths:
            page, columns = self.page(path), {}
            for name, (selector, many) in self.selectors.items():
                found = list(page.xpath(selector, identifier=name, adaptive=self.repair))[:1]
                if found and many:
                    found += self.siblings(found[0])
                columns[name] = ["".join(e._root.itertext()) for e in found]
            rows[path] = zip_columns(columns, self.is_list)
        return rows

    @staticmethod
    def siblings(element) -> list:
        """`find_similar` on the repeated ancestor, then the same steps down in each of its likes."""
        tree = element._root.getroottree()
        ancestors = [a for a in [element, *element.iterancestors()][:6] if a.tag not in ("td", "th")]
        record = max(ancestors, key=lambda a: len([s for s in a.siblings if s.tag == a.tag]), default=element)
        steps = "." + tree.getpath(element._root).removeprefix(tree.getpath(record._root))
        return [e for like in record.find_similar() for e in list(like.xpath(steps))[:1]]


class Sluicer(System):
    """Compiles an extractor, with examples or without, and heals it when its checks fail on every page."""

    extractor = None

    def run(self, paths: list[Path]) -> Rows:
        from sluicer.extractor import NothingToLearn, compile_extractor, heal, run_extractor

        pages = [(text_of(p), "http://bench.example/") for p in paths]
        learning = self.extractor is None
        if learning:
            want = {n: v[0] for n, v in self.examples[0][1].items() if v} if self.examples else None
            while self.extractor is None:
                try:
                    self.extractor = compile_extractor(pages, listing=self.is_list, want=want)
                except NothingToLearn as error:  # go on without the example that it could not place
                    lost = [n for n in want or () if n in str(error)] or list(want or ())
                    if not lost or len(want) == 1:
                        return {}
                    del want[lost[0]]
        runs = [run_extractor(self.extractor, *page) for page in pages]
        if self.repair and not learning and not any(run.ok for run in runs):
            try:
                self.extractor = heal(self.extractor, pages)[0]
            except NothingToLearn:
                return {}
            runs = [run_extractor(self.extractor, *page) for page in pages]
        return {
            path: [flatten(row, "", {}) for row in (run.rows if self.is_list else [run.fields or run.summary])]
            for path, run in zip(paths, runs, strict=False)
            if run.ok
        }


class Extruct(System):
    """The JSON-LD, microdata and Open Graph that a page declares."""

    def run(self, paths: list[Path]) -> Rows:
        import extruct

        rows = {}
        for path in paths:
            row: Record = {}
            syntaxes = ["json-ld", "microdata", "opengraph"]
            for syntax, items in extruct.extract(
                text_of(path), syntaxes=syntaxes, uniform=True, errors="ignore"
            ).items():
                for item in items:
                    for node in item.get("@graph", [item]):
                        flatten(node, f"{syntax}.{node.get('@type')}", row)
            rows[path] = [row] if row else []
        return rows


class ReadHtml(System):
    """pandas.read_html, taking the page's largest table."""

    def run(self, paths: list[Path]) -> Rows:
        import pandas

        rows = {}
        for path in paths:
            try:
                tables = pandas.read_html(io.StringIO(text_of(path)), flavor="lxml", keep_default_na=False)
                table = max(tables, key=lambda t: t.size)
            except ValueError:
                continue
            rows[path] = [{str(n): [str(v)] for n, v in row.items()} for _, row in table.iterrows()]
        return rows


SYSTEMS = {
    "untemplate": Untemplate,
    "typed": Typed,
    "autoscraper": AutoScraper,
    "scrapling": Scrapling,
    "sluicer": Sluicer,
    "extruct": Extruct,
    "read_html": ReadHtml,
}
