"""From a candidate's drafts to the columns and the layout that a wrapper stores."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count
from pathlib import PurePosixPath

from msgspec.structs import replace

from untemplate.learning.column_names import Name
from untemplate.learning.column_profile import profile_of
from untemplate.model.induction import Candidate, Draft
from untemplate.model.page import Page
from untemplate.model.value_type import TypeName, ValueType
from untemplate.model.wrapper import Column, Layout, Source, Template
from untemplate.spec.site import Spec
from untemplate.spec.table import TableSpec
from untemplate.stages.defaults import plugins
from untemplate.templates.kinds import kind_of
from untemplate.values import infer_type

_PLAIN_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}\.\d{3}")


def free_ids(columns: Collection[Column]) -> Iterator[str]:
    """Column ids that follow all those in use."""
    return (f"c{number}" for number in count(1 + max((int(column.id[1:]) for column in columns), default=0)))


def column_of(
    spec: Spec,
    column_id: str,
    draft: Draft,
    name: Name,
    pages: Sequence[Page],
    forced: TypeName | None = None,
    *,
    format: str | None = None,
    pattern: str | None = None,
) -> tuple[Column, list[str]]:
    """A new column, with the warnings that deciding its type gave."""
    value_type, warnings = type_of(
        spec, draft.texts, name.name, draft.attribute, forced, draft.template, pages, format=format, pattern=pattern
    )
    profile = profile_of(draft, pages)
    column = Column(column_id, name.name, value_type, draft.many, name.group, profile, name.evidence)
    return replace(column, confidence=name.confidence, runners_up=name.runners_up), warnings


def type_of(
    spec: Spec,
    texts: Sequence[str],
    name: str,
    attribute: str | None,
    forced: TypeName | None,
    template: Template,
    pages: Sequence[Page] = (),
    *,
    format: str | None = None,
    pattern: str | None = None,
) -> tuple[ValueType, list[str]]:
    """`forced`, `format` and `pattern` are what the spec says of the column."""
    if not spec.types and forced is None and format is None:
        forced = "text"
    is_plain = forced != "text" and kind_of(template).plain_numbers and _are_for_programs(texts, pages)
    return infer_type(
        texts,
        name=name,
        attribute=attribute,
        locale="en-US" if is_plain else spec.locale,
        forced=forced,
        format=format,
        pattern=pattern,
        pages=pages,
        tense=spec.dates,
    )


def _are_for_programs(texts: Sequence[str], pages: Sequence[Page]) -> bool:
    """Not where JSON quotes "1.100" for people to read. Those in schema.org's data are for programs, quoted or not."""
    if not all(map(_PLAIN_NUMBER.fullmatch, texts)):
        return False
    dotted = [text for text in texts if "." in text]
    if not dotted or not all(map(_GROUPED.fullmatch, dotted)):
        return True
    quoted = re.compile(rf"""["']{re.escape(dotted[0])}\\?["']|&quot;{re.escape(dotted[0])}&""")
    holders = [page for page in pages if quoted.search(page.text)]
    linked = (script.text for page in holders for script in page.document.select('script[type*="ld+json"]'))
    return not holders or any(map(quoted.search, linked))


def layout_of(candidate: Candidate, drafts: Mapping[str, Draft]) -> Layout:
    """`drafts` are by column id. Each template keeps only what its columns need."""
    templates: list[Template] = [candidate.template]
    sources: dict[str, Source] = {}
    for column_id, draft in drafts.items():
        if all(draft.template is not known for known in templates):
            templates.append(draft.template)
        place = next(number for number, known in enumerate(templates) if known is draft.template)
        sources[column_id] = replace(draft.source, template=place)
    kept = tuple(
        template.keeping({source.field for source in sources.values() if source.template == place})
        for place, template in enumerate(templates)
    )
    return Layout(candidate.inducer, kept, sources)


def extended(layout: Layout, more: Layout) -> Layout:
    """The layout with the templates and sources of another that reads the same records."""
    shift = len(layout.templates)
    moved = {name: replace(source, template=source.template + shift) for name, source in more.sources.items()}
    return replace(layout, templates=layout.templates + more.templates, sources=layout.sources | moved)


def fitted(spec: TableSpec, layout: Layout, pages: Sequence[Page]) -> tuple[Layout, dict[str, bytes]]:
    """Trains the verifiers and extractors that need it. Gives the files for `Wrapper.artefacts` too."""
    template = layout.templates[0]
    files: dict[str, bytes] = {}
    for each in (*plugins(spec, "verify"), *plugins(spec, "extract")):
        if each.plugin.implements("fit") and each.plugin.accepts(template.kind):
            files = (each.call("fit", template=template, pages=pages) or {}) | files
    keys = {name: hashlib.sha256(data).hexdigest() + PurePosixPath(name).suffix for name, data in sorted(files.items())}
    return replace(layout, artefacts=keys), {key: files[name] for name, key in keys.items()}
