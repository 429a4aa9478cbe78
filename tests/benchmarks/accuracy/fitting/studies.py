"""What the column models learn from: a site's possible columns, less its pages, and how well each gives the truth."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from corpus import Site, read_site
from metric import Field

from untemplate.engine.given_pages import page_from
from untemplate.engine.table_learner import TableLearner
from untemplate.learning.meaning.evidence import Evidence
from untemplate.learning.meaning.study import Study, study_of
from untemplate.model.errors import RunError
from untemplate.model.records import texts
from untemplate.model.wrapper import MAIN_TABLE
from untemplate.spec.engine_keys import spec_from
from untemplate.stages.defaults import plugins

PAGES = 10
RECORDS = 150  # of a list, to compare with the truth


@dataclass(eq=False)
class Studied:
    folder: Path
    site: Site
    study: Study
    pages: list[Path]  # for each record
    quality: dict[str, dict[int, tuple[float, float]]]  # by field and place: of all its texts, and of the first alone


def studied(folder: Path) -> Studied | None:
    site = read_site(folder, "after" if folder.parent.name == "redesign" else "")
    site.pages[PAGES:] = []
    paths = {page_from(page.path, None, None): page.path for page in site.pages}
    # Which list is the page's is another model's question, so the kind of page is given.
    spec = spec_from({"records": "list" if site.is_list else "page"})
    try:
        task, candidates = TableLearner(spec, spec, MAIN_TABLE, list(paths)).candidates
    except RunError:
        return None
    study = study_of(candidates[0], task, plugins(spec, "label_assign"), candidates)
    for draft in study.drafts:
        draft.template, draft.nodes = None, []
        draft.whole = draft.whole if draft.whole in study.proposals else None
    study.bases = {draft: base for draft, base in study.bases.items() if base in study.proposals}
    study.spare &= set(study.drafts)
    by_address = {page.url: path for page, path in paths.items()}
    pages = [by_address[task.pages[number].url] for number in candidates[0].record_pages]
    return Studied(folder, site, study, pages, {name: _quality(site, name, study, pages) for name in site.fields})


def _quality(site: Site, name: str, study: Study, pages: list[Path]) -> dict[int, tuple[float, float]]:
    """The metric's F1, but with values matched within a page, which spares pairing the rows."""
    field = Field(site, name, in_pieces=True)
    cells = {p.path: [found for r in p.records if (found := field.true_keys(r.get(name, [])))] for p in site.pages}
    true = {path: Counter(key for cell in found for key in cell) for path, found in cells.items()}
    judged = [at for at, path in enumerate(pages) if cells[path]]
    wanted = sum(len(cells[path]) for path in set(pages))
    share = min(1.0, RECORDS / max(1, len(judged)))
    judged = judged[:: round(1 / share)]
    wanted *= 1 / round(1 / share)

    def f1(values: list[list[str]]) -> float:
        given = precise = recalled = 0.0
        used: Counter[tuple[Path, str]] = Counter()
        for at, value in zip(judged, values, strict=True):
            if keys := field.keys(value[:60]):
                hits = [key for key in keys if used[pages[at], key] < true[pages[at]][key]]
                used.update((pages[at], key) for key in hits)
                size = max((len(cell) for cell in cells[pages[at]] if hits[0] in cell), default=1) if hits else 1
                given, precise = given + 1, precise + len(hits) / len(keys)
                recalled += bool(hits) if field.in_pieces or field.any_of else min(1.0, len(hits) / size)
        if not precise:
            return 0.0
        return 2 / (given / precise + max(wanted, recalled) / recalled)

    found = {}
    for place, draft in enumerate(study.drafts):
        if draft.worth:
            values = [texts(draft.values[at]) for at in judged]
            whole = f1(values)
            first = f1([value[:1] for value in values]) if any(len(value) > 1 for value in values) else whole
            if whole or first:
                found[place] = (whole, first)
    return found


def as_shown(evidence: Sequence[Evidence]) -> list[Evidence]:
    """What a reader sees: no classes, JSON or meta tags. A value from those gives way to its twin on the page."""

    def is_unseen(each: Evidence) -> bool:
        return bool(each.traits.get("json") or (each.traits.get("meta_content") and not each.traits.get("shown")))

    found = []
    for each in evidence:
        twins = [at for at in each.twins if not is_unseen(evidence[at])]
        shown = next((evidence[at] for at in twins if not evidence[at].eligible), None) if is_unseen(each) else each
        if shown is None:
            found.append(replace(each, clues=[], eligible=False))
            continue
        clues = [clue for clue in shown.clues if clue.source in ("label", "affix", "link")]
        traits = {name: value for name, value in shown.traits.items() if name not in ("json_twin", "schema_org")}
        traits["best_vote"] = max([0.2, *(clue.strength for clue in clues if clue.source != "link")])
        found.append(replace(each, clues=clues, traits=traits, twins=[at for at in twins if evidence[at] is not shown]))
    return found
