"""The model "example_place": which of the places that give a field's examples is right on the other pages too."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from corpus import Site, read_site
from metric import Field
from systems import Untemplate
from trials import examples_from, list_fields

from fitting.softmax import Choice, softmax
from untemplate.engine.given_pages import pages_from
from untemplate.engine.induction import propose, task_for
from untemplate.learning import fitted
from untemplate.learning.record_divisions import pools
from untemplate.model.page import Page
from untemplate.model.records import texts
from untemplate.spec.load import load_spec
from untemplate.stages.induce.examples.answers import Answer, answers
from untemplate.stages.induce.examples.places import MODEL, places_for
from untemplate.templates.kinds import kind_of
from untemplate.templates.rows import shaped

SETS = ("details", "swde", "modern")
LEARNED_FROM, TRIED_ON = 3, 8  # pages
WRONG = -0.5  # what a wrong value is worth, where a right one is worth 1 and a null 0
FREEDOM = 1.0

# A feature that the corpus would give the other sign is left out, since that would not hold on other sites.
IN_FAVOUR = {"prior", "filled", "its_label", "its_name", "identified"}
EITHER_WAY = {"in_head", "split"}


class Place(NamedTuple):
    features: dict[str, float]
    worth: float  # on the pages that have no example


def examples(folder: Path) -> list[list[Place]] | None:
    """For each field, the places that give its examples equally well."""
    site = read_site(folder)
    seen = min(LEARNED_FROM, len(site.pages) - 1)
    if site.is_list or not seen:
        return None
    paths = [page.path for page in site.pages[: seen + TRIED_ON]]
    given = Untemplate(Path(), False, examples_from(site, site.pages[:seen]), list_fields(site))
    spec, pages = load_spec(given.spec(paths) | {"records": "page"}), list(pages_from(paths))
    task = replace(task_for(spec, pages[:seen]), fields=spec.wanted())
    _, drafts = pools(replace(task, earlier=propose(spec, task)))[-1]
    found = []
    for field, name in zip(task.fields, given.spec(paths)["fields"], strict=True):
        with fitted.using({MODEL: fitted.Model()}):
            places = places_for(field, answers(field, drafts), task)
        if best := [
            each
            for each in places
            if each.is_best and each.misleads == places[0].misleads and each.draft.template.kind != "selector"
        ]:
            found.append([Place(each.features, _worth(each.answer, name, site, pages)) for each in best])
    return found or None


def _worth(answer: Answer, name: str, site: Site, pages: list[Page]) -> float:
    field, template, worths = Field(site, name), answer.base.template, []
    for page, true in list(zip(pages, site.pages, strict=False))[min(2, len(pages) - 1) :]:
        if (id(template), "read") not in page.memo:
            page.memo[id(template), "read"] = kind_of(template).read(template, page)
        raw = [record.values.get(answer.source.field) for record in page.memo[id(template), "read"][:1]]
        got = field.keys(texts(shaped(raw[0] if raw else None, answer.source, answer.field.many)))
        wanted = field.true_keys(true.records[0].get(name, []))
        precise, recalled = field.overlap(got, wanted)
        worths.append(precise * recalled + WRONG * (1 - precise) if got else float(not wanted))
    return fmean(worths or [1.0])


def fit(sites: list[list[list[Place]]]) -> dict[str, fitted.Model]:
    """Each of the best places is set against the worse ones, and counts by how much worse they are."""
    choices = []
    for places in (each for site in sites for each in site):
        best = max(each.worth for each in places)
        right, wrong = ([each for each in places if (each.worth > best - 0.05) == wish] for wish in (True, False))
        if wrong:
            rows = [{**each.features, "place": 1.0} for each in wrong]
            counts = [best - each.worth for each in wrong]
            choices += [Choice([{**each.features, "place": 1.0}], rows, counts, 1 / len(right)) for each in right]
    names = {name for each in choices for name in each.right[0]} - EITHER_WAY - {"place"}
    weights = softmax(choices, {name: 1 if name in IN_FAVOUR else -1 for name in names}, FREEDOM)
    return {MODEL: fitted.Model(weights={name: weight for name, weight in weights.items() if name != "place"})}


def score(folder: Path, fields: list[list[Place]]) -> dict[str, float]:
    """The worth of the chosen places, of those that the values alone would choose, and of the best."""
    model = fitted.model(MODEL)
    return {
        "chosen": fmean(max(places, key=lambda each: model.log_odds(each.features)).worth for places in fields),
        "by_values": fmean(max(places, key=lambda each: each.features["prior"]).worth for places in fields),
        "best": fmean(max(each.worth for each in places) for places in fields),
    }
