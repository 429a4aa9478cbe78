"""The kinds of template. Each is a module that an entry point names as `template.KIND`; see docs/plugins.md.

The engine, the store and the report ask a template's kind, and know none by name.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

from untemplate import registry
from untemplate.model.doubt import Doubt
from untemplate.model.errors import PluginError, UntemplateError
from untemplate.model.page import Page
from untemplate.model.records import Record
from untemplate.model.tree import Node
from untemplate.model.wrapper import Template
from untemplate.templates.dom.labels import LabelWords


@dataclass(frozen=True)
class Kind:
    """A kind's module, with defaults for what it leaves out."""

    name: str
    package: str  # what to install to have it
    module: Any

    @property
    def template_type(self) -> type[Template]:
        found: type[Template] = self.module.Template
        return found

    @property
    def fits_any_page(self) -> bool:
        """Its templates describe no design, so no page mismatches them and there is nothing to repair."""
        return bool(getattr(self.module, "fits_any_page", False))

    @property
    def plain_numbers(self) -> bool:
        """Its numbers are written as programs write them, whatever the site's locale."""
        return bool(getattr(self.module, "plain_numbers", False))

    @property
    def in_lines(self) -> bool:
        """Its records follow one another in lines of text, where spaces and line breaks matter."""
        return bool(getattr(self.module, "in_lines", False))

    @property
    def by_markup(self) -> bool:
        """Markup and labels alone decide where it finds a field, so the place is remembered; see `engine.trails`."""
        return hasattr(self.module, "label_words")

    def label_words(self, template: Template) -> LabelWords:
        found: LabelWords = self._call("label_words", template)
        return found

    @property
    def finds_strays(self) -> bool:
        return hasattr(self.module, "strays")

    def read(self, template: Template, page: Page) -> list[Record]:
        return list(self._call("read", template, page))

    def describe(self, template: Template, field: str) -> str:
        """Where a field is read, for people."""
        if not hasattr(self.module, "describe"):
            return f"{self.name} field {field}"
        return str(self._call("describe", template, field))

    def strays(self, template: Template, page: Page) -> Iterable[Node]:
        """The nodes that stand among those that the template knows, and that it has no part for."""
        return self._call("strays", template, page) if self.finds_strays else ()

    def doubts(self, template: Template, page: Page) -> list[Doubt]:
        """What the template itself knows that it left unread."""
        return list(self._optional("doubts", template, page) or ())

    def read_among(self, template: Template, page: Page, nodes: list[Node]) -> list[Record]:
        """The records that these siblings hold, though they don't stand where the template has its list."""
        return list(self._optional("read_among", template, page, nodes) or ())

    def dismissed(self, template: Template, page: Page) -> list[Node]:
        """The blocks that the template left out as surely no records: a pager, a row of totals, a copy."""
        return list(self._optional("dismissed", template, page) or ())

    def value_at(self, template: Template, field: str, nodes: list[Node], page: Page) -> str | None:
        """What a field would read on these nodes."""
        found: str | None = self._optional("value_at", template, field, nodes, page)
        return found

    def _optional(self, function: str, *arguments: Any) -> Any:
        return self._call(function, *arguments) if hasattr(self.module, function) else None

    def _call(self, function: str, *arguments: Any) -> Any:
        try:
            return getattr(self.module, function)(*arguments)
        except UntemplateError:
            raise
        except Exception as error:
            raise PluginError(f"the template plugin {self.name!r} failed: {type(error).__name__}: {error}") from error


def kind_of(template: Template) -> Kind:
    return kind_named(template.kind)


@cache
def kind_named(name: str, package: str | None = None) -> Kind:
    """`package` is the one that a stored wrapper says that the kind came from."""
    entry = registry.entries()["template"].get(name)
    if entry is None:
        remedy = f"pip install {package}" if package else f"install the package with the entry point 'template.{name}'"
        raise PluginError(f"the wrapper has a template of the kind {name!r}, whose plugin is not installed; {remedy}")
    try:
        kind = Kind(name, entry.dist.name if entry.dist else "", entry.load())
        names = {kind.template_type.kind, kind.template_type.__struct_config__.tag}
    except Exception as error:
        raise PluginError(f"the template plugin {name!r} can't be loaded: {type(error).__name__}: {error}") from error
    if names != {name}:
        raise PluginError(f"the template plugin {name!r} must give its Template that name as its `tag` and its `kind`")
    return kind
