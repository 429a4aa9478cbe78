"""The commands that the report suggests for a site, complete, so that they work from any folder."""

from __future__ import annotations

import re
import shlex
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import msgspec

from untemplate.model.errors import SpecError
from untemplate.pipeline.spec_source import fetch_key, is_spec, quoted, source_of
from untemplate.spec.site import Spec
from untemplate.storage.home import Home


class Command(msgspec.Struct, frozen=True):
    purpose: str
    line: str


@dataclass(frozen=True)
class Commands:
    site: str
    home: Home
    source: tuple[str, ...]  # what `run` was given: a spec's file, or addresses or saved pages; empty if unknown

    @classmethod
    def of(cls, spec: Spec, home: Home) -> Commands:
        return cls(spec.name, home, (str(spec.file),) if spec.file else tuple(source_of(home, spec.name)))

    @property
    def opening(self) -> dict[str, object]:
        """What a spec begins with, for a site that ran with none."""
        with suppress(SpecError):
            if self.source and not self.spec_file:
                return {"name": self.site, "fetch": fetch_key(self.source, None)}
        return {}

    def apply(self) -> list[Command]:
        """Reads the last run's pages with a corrected spec."""
        return [Command("Then apply them", self.line("replay", self.spec_file or f"{self.site}.yaml"))]

    @property
    def spec_file(self) -> str | None:
        return self.source[0] if self.source and is_spec(self.source[0]) else None

    @cached_property
    def _schema(self) -> str:
        return quoted(self.site)

    def line(self, *words: str) -> str:
        return "untemplate " + shlex.join([*words, "--home", self.home.address])

    def run(self, purpose: str) -> list[Command]:
        name = () if self.spec_file else ("--name", self.site)
        return [Command(purpose, self.line("run", *self.source, *name))] if self.source else []

    def replay(self, purpose: str) -> list[Command]:
        """`replay` takes one source."""
        name = () if self.spec_file else ("--name", self.site)
        return [Command(purpose, self.line("replay", *self.source, *name))] if len(self.source) == 1 else []

    def explain(self, url: str, run_id: str, purpose: str = "See why") -> Command:
        return Command(purpose, self.line("explain", self.spec_file or self.site, url, "--run", run_id))

    def wrappers(self, purpose: str, action: str, *more: str) -> Command:
        return Command(purpose, self.line("wrappers", action, self.site, *more))

    def query(self, purpose: str, view: str, where: str = "") -> Command:
        name = view if re.fullmatch(r"(records|_)\w*", view) else quoted(view)
        query = f"SELECT * FROM {self._schema}.{name}{f' WHERE {where}' if where else ''}"
        # Double quotes spare the reader a row of escapes, where nothing in them is special to a shell.
        word = f'"{query}"' if re.fullmatch(r"[\w .*=':+-]+", query) else shlex.quote(query)
        return Command(purpose, f"untemplate sql {word} --home {shlex.quote(self.home.address)}")
