"""What words mean: the concepts that a label, a class or a key names, in any of the languages in `words/`.

The built-in vocabulary is data. Plugins add to it through the entry points `vocabulary.NAME`, and a spec through its
key `vocabulary`.
"""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import msgspec
from pydantic import TypeAdapter, ValidationError

from untemplate import registry
from untemplate.learning.vocabulary.lexicon import Concept, Meaning, Term, Vocabulary
from untemplate.model.errors import PluginError
from untemplate.spec.concepts import Concepts, ConceptSpec

__all__ = ["LANGUAGES", "NOT_THE_MAIN_VALUE", "Concept", "Meaning", "Term", "Vocabulary", "built_in", "vocabulary"]

FOLDER = Path(__file__).parent
LANGUAGES = frozenset(path.stem for path in (FOLDER / "words").glob("*.toml"))
# The qualifiers that set a value apart from the one that its concept names. The others are "current" and "action".
NOT_THE_MAIN_VALUE = frozenset({"former", "per_unit", "saving", "instalment", "bound", "untaxed", "aside"})

_Additions = tuple[tuple[str, ConceptSpec], ...]


def vocabulary(added: Mapping[str, ConceptSpec] | None = None) -> Vocabulary:
    """The built-in concepts, those of the installed plugins, and a spec's."""
    return _with(tuple((added or {}).items()))


def built_in(without: frozenset[str] = frozenset()) -> Vocabulary:
    """A new copy of the shipped data alone, less some concepts."""
    found = Vocabulary()
    for name, keys in _read(FOLDER / "concepts.toml").items():
        if name not in without:
            found.add_concept(msgspec.convert({"name": name, **keys}, Concept))
    for path in sorted((FOLDER / "words").glob("*.toml")):
        words = _read(path)
        found.add_idle(words.get("idle", "").split(","), everywhere=False)
        found.add_idle(words.get("neutral", "").split(","), everywhere=True)
        for name, phrases in words.get("qualifiers", {}).items():
            found.add_qualifier(name, phrases.split(","))
        for name, phrases in words["concepts"].items():
            if name not in without:
                found.add_phrases(name, phrases.split(","))
    return found


@lru_cache(maxsize=16)
def _with(added: _Additions) -> Vocabulary:
    found = built_in()
    for name, given in (*_of_plugins(), *added):
        known = found.concepts.get(name, Concept(name))
        found.add_concept(msgspec.structs.replace(known, looks=given.looks or known.looks))
        found.add_phrases(name, given.words)
    return found


@cache
def _of_plugins() -> _Additions:
    found: list[tuple[str, ConceptSpec]] = []
    for name, entry in sorted(registry.entries()["vocabulary"].items()):
        try:
            found += TypeAdapter(Concepts).validate_python(entry.load().concepts).items()
        except (ImportError, AttributeError, ValidationError) as error:
            raise PluginError(f"the vocabulary plugin {name!r} can't be loaded: {error}") from error
    return tuple(found)


@cache
def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text("utf-8"))
