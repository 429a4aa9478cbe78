"""The model "records": which of the inducers' candidates has the page's records.

A candidate is right if its best columns give the true values about as well as any candidate's do. The model learns
from each candidate alone, which makes its result a probability, and from pairs of a right and a wrong one.
"""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from corpus import Site, read_site
from metric import choose_columns, tally

from fitting.estimators import Example, linear
from untemplate.engine.given_pages import pages_from
from untemplate.engine.induction import propose, task_for
from untemplate.learning import fitted
from untemplate.learning.list_features import coverage
from untemplate.learning.page_clusters import by_template
from untemplate.learning.table_score import MODEL, is_doubtful
from untemplate.model.induction import Candidate
from untemplate.model.page import Page
from untemplate.model.records import texts
from untemplate.spec.table import TableSpec

SETS = ("swde", "modern", "details", "lists", "search", "listings", "counts")
PAGES = 4
AS_GOOD = 0.97  # of the best candidate's F1
USABLE = 0.6
FREEDOM = 3.0
ASIDES = ("facets", "carousel")
LONG_ASIDE, LONG_TEXT = 0.65, 0.9
LONE_RECORD = 0.3  # users seldom give just one page that is one record, though the samples do for each such site
PAIRS = 2.0  # what a sample's pairs weigh, against its candidates alone

# A feature that the corpus would give the other sign is left out, since that would not hold on other sites.
AGAINST = {
    *("few_records", "one_column", "nested", "lopsided", "in_frame", "aside_words", "only_links", "facets", "labels"),
    *("paragraphs", "challenger", "pager", "results_title", "odd_record", "left_between", "late", "carousel"),
    *("few_scalars", "same_records"),
}
EITHER_WAY = {"list", "page", "several_pages", "json", "text"}


class Rated(NamedTuple):
    features: dict[str, float]
    quality: float  # from 0 to 1


Samples = list[list[Rated]]  # the candidates for a site's first pages and, if those are several, for the first alone


def examples(folder: Path) -> Samples:
    return [[Rated(each.score_parts, quality) for each, quality in found] for found in judged(folder)]


def judged(folder: Path) -> list[list[tuple[Candidate, float]]]:
    if folder.parent.name == "counts":
        entry = json.loads((folder / "truth.jsonl").read_text("utf-8").splitlines()[0])
        found = _candidates(list(pages_from([folder / entry["page"]])))
        return [list(zip(found, _by_count(found, entry["count"]), strict=True))]
    site = read_site(folder)
    truth = dict(zip(pages_from([page.path for page in site.pages[:PAGES]]), site.pages, strict=False))
    several = by_template(list(truth))[0]
    samples = []
    for pages in [several, several[:1]][: len(several)]:
        own = replace(site, pages=[truth[page] for page in pages])
        samples.append([(each, _quality(each, own)) for each in _candidates(pages)])
    return samples


def _candidates(pages: list[Page]) -> list[Candidate]:
    """Those that the model rates. One without weights is sure of nothing, so no inducer is skipped."""
    with fitted.using({MODEL: fitted.Model()}):
        found = propose(TableSpec(), task_for(TableSpec(), pages))
    rated = [each for each in found if each.score_parts.keys() & {"list", "page"}]
    return [each for each in rated if not each.score_parts.keys() & {"full_json", "partial_json"}]


def _quality(candidate: Candidate, site: Site) -> float:
    if not (site.is_list and candidate.template.is_list):
        return float(candidate.template.is_list == (site.is_list and any(len(p.records) > 1 for p in site.pages)))
    rows: dict = {page.path: [] for page in site.pages}
    for at, page in enumerate(candidate.record_pages):
        rows[site.pages[page].path].append({str(n): texts(d.values[at]) for n, d in enumerate(candidate.drafts)})
    columns = choose_columns(site, site.pages, rows, list(map(str, range(len(candidate.drafts)))))
    return tally(site, site.pages, rows, columns, in_pieces=True).f1


def _by_count(found: list[Candidate], count: int) -> list[float]:
    """A menu may have as many items by chance, but it holds far less of the page."""
    nearness = [min(rows := len(each.record_pages), count) / max(rows, count) for each in found]
    shares = [each.score_parts.get("coverage", 0.0) for each in found]
    most = max((share for share, near in zip(shares, nearness, strict=True) if near > 0.7), default=1.0)
    return [
        (1.0 if near == 1 else 0.9 * near) * (2 * share > most) for share, near in zip(shares, nearness, strict=True)
    ]


def fit(sites: list[Samples]) -> dict[str, fitted.Model]:
    found = [each for samples in sites for sample in samples for each in _examples(sample)]
    found += [each for samples in sites for sample in samples[:1] for each in _with_long_asides(sample)]
    found += [each for samples in sites for sample in samples[:1] for each in _with_long_texts(sample)]
    left_out: set[str] = set()
    while True:
        kept = [each._replace(features={n: v for n, v in each.features.items() if n not in left_out}) for each in found]
        model = linear(kept, FREEDOM, intercept=False)
        contrary = {n for n, weight in model.weights.items() if (weight < 0) != (n in AGAINST)} - EITHER_WAY
        if not contrary:
            return {MODEL: model}
        left_out |= contrary


def _examples(sample: list[Rated]) -> list[Example]:
    best = max((each.quality for each in sample), default=0.0)
    right = [each for each in sample if each.quality >= max(USABLE, AS_GOOD * best)]
    usable = [each for each in sample if each.quality >= USABLE]
    alone = [Example(each.features, True, 1 / len(right)) for each in right]
    alone += [Example(each.features, False, 0.5) for each in sample if each not in usable]
    pairs = [(one, other) for one in right for other in sample if other not in right]
    found = alone + [Example(_difference(one, other), True, PAIRS / len(right)) for one, other in pairs]
    is_lone = any("page" in each.features and "several_pages" not in each.features for each in right)
    return [each._replace(weight=each.weight * LONE_RECORD) for each in found] if is_lone else found


def _with_long_asides(sample: list[Rated]) -> list[Example]:
    """Few of the corpus's pages have filters or a carousel with most of the text, so theirs are imagined that long."""
    right = max(sample, key=lambda each: each.quality, default=None)
    if right is None or right.quality < USABLE or "list" not in right.features:
        return []
    asides = [each for each in sample if each.quality < 0.2 and any(each.features.get(n, 0) > 0.5 for n in ASIDES)]
    shrunk = Rated(right.features | coverage(right.features.get("coverage", 0.0) * (1 - LONG_ASIDE)), 1.0)
    grown = [Rated(each.features | coverage(LONG_ASIDE), 0.0) for each in asides]
    return [example for each in grown for example in _examples([shrunk, each])]


def _with_long_texts(sample: list[Rated]) -> list[Example]:
    """Few of its sites have pages that are one record and nearly all paragraphs, so these are imagined too."""
    right = max(sample, key=lambda each: each.quality, default=None)
    if right is None or right.quality < USABLE or "several_pages" not in right.features:
        return []
    texts = [each for each in sample if all(each.features.get(n, 0) > 0.7 for n in ("paragraphs", "one_column"))]
    return [it for each in texts for it in _examples([right, Rated(each.features | coverage(LONG_TEXT), 0.0)])]


def _difference(one: Rated, other: Rated) -> dict[str, float]:
    return {n: one.features.get(n, 0.0) - other.features.get(n, 0.0) for n in sorted({*one.features, *other.features})}


def score(folder: Path, samples: Samples) -> dict[str, float] | None:
    """`chosen` and `best` are qualities. `flagged` is for wrong choices, and `alarms` for right ones."""
    if not all(samples):
        return None
    model, figures = fitted.model(MODEL), []
    for sample in samples:
        chosen, best = max(sample, key=lambda each: model.log_odds(each.features)), max(e.quality for e in sample)
        rivals = (model.probability(each.features) for each in sample if _differ(each.features, chosen.features))
        doubted = is_doubtful(model.probability(chosen.features), max(rivals, default=0.0))
        own = {"right": chosen.quality >= AS_GOOD * best, "chosen": chosen.quality, "best": best}
        figures.append(own | {"alarms" if chosen.quality >= USABLE else "flagged": doubted})
    return {name: fmean(each[name] for each in figures if name in each) for name in figures[0]}


def _differ(one: dict[str, float], other: dict[str, float]) -> bool:
    """Whether they have other records. A run tells by their texts, which are not kept here."""
    gaps = [abs(one.get(name, 0.0) - other.get(name, 0.0)) for name in ("list", "coverage", "repetition")]
    return bool(gaps[0]) or (gaps[1] > 0.05 and gaps[2] > 0.02)
