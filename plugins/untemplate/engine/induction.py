"""Runs the rich-block and induce stages on a sample."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from untemplate.engine.gc_pause import collector_paused
from untemplate.learning.other_lists import holds
from untemplate.model.errors import PluginError, RunError
from untemplate.model.induction import Candidate, Induction, Region
from untemplate.model.page import Page
from untemplate.registry import configure
from untemplate.spec.table import TableSpec
from untemplate.stages.defaults import FOR_JSON_PATH, plugins

INDEX_COVERAGE = 0.25  # of a page's data; a smaller list of links is its menu


def task_for(spec: TableSpec, pages: Sequence[Page]) -> Induction:
    """The unguided task on these pages. With several rich-block plugins, data is where all of them say."""
    regions = [Region(frozenset({page.root})) for page in pages]
    for plugin in plugins(spec, "rich_block"):
        marked = plugin.call("rich_block", pages=pages)
        regions = [_overlap(*pair) for pair in zip(regions, marked or regions, strict=True)]
    if spec.record_text:  # the user's word goes before any guess at where the data is
        regions = [Region(frozenset({page.root})) for page in pages]
    task = Induction(pages, regions, records=spec.records_mode, record_selector=spec.record_selector)
    return replace(task, record_text=spec.record_text, record_path=spec.record_path)


def _overlap(first: Region, second: Region) -> Region:
    roots = {root for root in first.roots if second.holds(root)} | {root for root in second.roots if first.holds(root)}
    return Region(frozenset(roots), first.holes | second.holes)


@collector_paused()
def propose(spec: TableSpec, task: Induction, then: Sequence[str] = ()) -> list[Candidate]:
    """All the candidates of the spec's inducers, and of those named in `then`, the best first."""
    inducers = plugins(spec, "induce")
    if task.record_path:
        inducers = [each for each in inducers if each.name == FOR_JSON_PATH] or [configure("induce", FOR_JSON_PATH)]
    inducers += [configure("induce", name) for name in then if all(name != each.name for each in inducers)]
    found: list[Candidate] = []
    failures: list[PluginError] = []
    for inducer in inducers:
        try:
            proposed = inducer.call("induce", task=replace(task, earlier=tuple(found))) or ()
        except PluginError as error:
            if spec.induce is not None or inducer.name in then:
                raise
            failures.append(error)  # the user asked for no inducer by name, and the others may do
            continue
        if task.record_text and inducer.name not in then:
            proposed = [each for each in proposed if holds(each, task.record_text)]
        found = sorted([*found, *proposed], key=lambda candidate: -candidate.score)
    if failures and not found:
        raise failures[0]
    if task.record_text and not found:
        raise RunError(
            f"records: no list on the {len(task.pages)} page(s) of the sample shows {task.record_text!r}; "
            "copy a text from one of the records that the pages have now"
        )
    if getattr(spec, "follow", None) and len(task.pages) == 1:  # an index, however much it looks like a menu
        found.sort(key=lambda candidate: not _lists_links(candidate))
    for candidate in found:
        candidate.warnings += map(str, failures)
    return found


def _lists_links(candidate: Candidate) -> bool:
    is_content = candidate.score_parts.get("coverage", 1.0) >= INDEX_COVERAGE
    return candidate.template.is_list and is_content and any(each.attribute == "href" for each in candidate.drafts)
