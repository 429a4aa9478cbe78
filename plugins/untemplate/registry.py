"""Finds plugins by their entry points, named `STAGE.NAME`, and imports each only when it is used."""

from __future__ import annotations

import difflib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

import pluggy
from pydantic import BaseModel

from untemplate import hookspecs
from untemplate.model.errors import PluginError, SpecError, UntemplateError

GROUP = "untemplate"
STAGES = ("fetch", "rich_block", "induce", "label_assign", "verify", "extract")
EXTENSIONS = ("template", "vocabulary")  # entry points that are no stage: kinds of template, and concepts


@dataclass(frozen=True)
class Plugin:
    """A loaded plugin. The spec, not pluggy, orders a stage's plugins, so each has a manager of its own."""

    stage: str
    name: str
    module: Any
    manager: pluggy.PluginManager

    @property
    def options_model(self) -> type[BaseModel]:
        model: type[BaseModel] = getattr(self.module, "Options", hookspecs.PluginOptions)
        return model

    def accepts(self, kind: str) -> bool:
        """Whether it works with templates of this kind. A plugin that declares no `accepts` takes all."""
        return kind in getattr(self.module, "accepts", (kind,))

    @property
    def by_markup(self) -> bool:
        """It would say nothing new of a page whose values all stand as on one that it has seen, so it isn't asked."""
        return bool(getattr(self.module, "by_markup", False))

    def implements(self, hook: str) -> bool:
        return bool(getattr(self.manager.hook, hook).get_hookimpls())


@dataclass(frozen=True)
class Configured:
    """A plugin with the options that a spec gave it."""

    plugin: Plugin
    options: BaseModel

    @property
    def name(self) -> str:
        return self.plugin.name

    def call(self, hook: str, **arguments: Any) -> Any:
        try:
            return getattr(self.plugin.manager.hook, hook)(options=self.options, **arguments)
        except UntemplateError:
            raise
        except Exception as error:
            raise self.failure(error) from error

    def failure(self, error: Exception) -> PluginError:
        return PluginError(f"the {self.plugin.stage} plugin {self.name!r} failed: {type(error).__name__}: {error}")


def installed() -> Mapping[str, Mapping[str, EntryPoint]]:
    """The entry points of each stage, by plugin name."""
    return {stage: entries()[stage] for stage in STAGES}


@cache
def entries() -> Mapping[str, Mapping[str, EntryPoint]]:
    """All entry points, by the two parts of their names."""
    found: dict[str, dict[str, EntryPoint]] = {stage: {} for stage in (*STAGES, *EXTENSIONS)}
    for entry in entry_points(group=GROUP):
        stage, _, name = entry.name.partition(".")
        if stage not in found or not name:
            raise PluginError(
                f"the entry point {entry.name!r} must be named STAGE.NAME, with a stage of {tuple(found)}"
            )
        first = found[stage].setdefault(name, entry)
        if first.value != entry.value:
            raise PluginError(
                f"two {stage} plugins are named {name!r}: {first.value} and {entry.value}; rename or uninstall one"
            )
    return found


@cache
def load(stage: str, name: str) -> Plugin:
    known = entries()[stage]
    if name not in known:
        nearest = "".join(f"did you mean {close!r}? " for close in difflib.get_close_matches(name, known, 1))
        raise SpecError(f"no {stage} plugin is named {name!r}; {nearest}installed: {', '.join(sorted(known))}")
    manager = pluggy.PluginManager(GROUP)
    manager.add_hookspecs(hookspecs)
    try:
        module = known[name].load()
        manager.register(module, name)
        manager.check_pending()
    except Exception as error:
        raise PluginError(f"the {stage} plugin {name!r} can't be loaded: {type(error).__name__}: {error}") from error
    return Plugin(stage, name, module, manager)


def configure(stage: str, name: str, options: Any = None) -> Configured:
    plugin = load(stage, name)
    return Configured(plugin, plugin.options_model.model_validate({} if options is None else options))
