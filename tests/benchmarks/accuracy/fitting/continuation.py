"""The models "continuation" and "same_values": which item of a redesigned page continues an old column.

Each column is a question whose answers are the items and "none". The model is a softmax over them, so an item's score
is its log odds against the column's being gone. Each question is asked once more without its right items, since
redesigns do drop columns.
"""

from __future__ import annotations

import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import exp
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from corpus import Site
from metric import Field
from systems import Untemplate
from trials import examples_from, list_fields, redesign

from fitting.estimators import Example, linear
from fitting.redesigns import redesigns
from fitting.softmax import Choice, softmax
from untemplate.engine import learner
from untemplate.engine.given_pages import pages_from
from untemplate.engine.induction import propose, task_for
from untemplate.engine.learning_pages import arrange_as_before
from untemplate.learning import fitted
from untemplate.model.errors import PageError, RunError
from untemplate.model.induction import Induction
from untemplate.model.records import texts
from untemplate.model.wrapper import Table
from untemplate.spec.load import load_spec
from untemplate.spec.table import TableSpec
from untemplate.stages.induce.sg_wram.blocks import PROBABLE, weighed
from untemplate.stages.induce.sg_wram.evidence import MODEL, VALUES_MODEL, Recovery

SETS = ("redesign", "details", "listings", "swde", "modern", "lists")
RIGHT = 0.7  # the least F1 of a right item
AS_GOOD = 0.95  # of the best item's
HARD, EASY = 50, 25  # wrong items kept of a question: those with most in their favour, and some of the rest
MADE_UP = 0.4  # what a made-up redesign weighs
GONE = 0.15  # likewise, a question without its right items
FREEDOM = 10.0

OF_VALUES = {
    *("seen", "number_format", "word_format", "words", "same_look", "lost_look", "new_look", "other_length"),
    *("other_digits", "other_capitals", "other_sentences", "other_variety", "address", "unreadable"),
}
# A feature that the corpus would give the other sign is left out, since that would not hold on other sites.
IN_FAVOUR = {
    *("seen", "number_format", "word_format", "words", "same_look", "place", "label", "name", "meaning", "markup"),
    *("tag", "own_name", "own_markup", "anchored"),
}
EITHER_WAY = {"item", "byline", "old_cut"}


class Answer(NamedTuple):
    features: dict[str, float]
    weight: float = 1.0  # how many it stands for
    is_akin: bool = False  # a wrong one that is the right one with more or less around it


class Question(NamedTuple):
    right: list[dict[str, float]]  # the same values often stand in several places
    wrong: list[Answer]
    weight: float


def examples(folder: Path) -> list[Question] | None:
    weight = 1.0 if folder.parent.name == "redesign" else MADE_UP
    found = []
    with tempfile.TemporaryDirectory() as scratch:
        for before, after in redesigns(folder, Path(scratch)):
            try:
                found += _questions(_learned(before), after, weight)
            except (RunError, PageError):
                continue
    return found or None


def _learned(site: Site) -> Table:
    """By examples, and for half of the sites with types."""
    paths = [page.path for page in site.pages]
    spec = Untemplate(Path(), site.is_list, examples_from(site, site.pages), list_fields(site)).spec(paths)
    wrapper = learner.learn(load_spec(spec | {"types": len(site.name) % 2 == 0}), list(pages_from(paths))).wrapper
    return wrapper.tables[0]


def _task(table: Table, site: Site) -> Induction:
    pages = list(pages_from([page.path for page in site.pages]))
    arrange_as_before(pages, table)
    spec = TableSpec(records="list" if table.layouts[0].templates[0].is_list else "page")
    task = replace(task_for(spec, pages), previous=table)
    return replace(task, earlier=propose(spec, task))


def _questions(table: Table, site: Site, weight: float) -> Iterator[Question]:
    """Of the division into records that has the most right items. A model without weights passes over no item."""
    names = {column.id: column.name for column in table.columns if column.name in site.fields}
    with fitted.using({MODEL: fitted.Model(), VALUES_MODEL: fitted.Model()}):
        divisions = [
            [
                list(zip(ranked, _qualities(ranked, each.base.record_pages, site, names[key]), strict=True))
                for key, ranked in each.ranked.items()
                if key in names and ranked
            ]
            for each in weighed(_task(table, site), table, most=None)
        ]
    for rated in max(divisions, key=lambda found: sum(max(q for _, q in each) for each in found), default=[]):
        best = max(quality for _, quality in rated)
        right = [each for each, quality in rated if quality >= max(RIGHT, AS_GOOD * best)]
        if right:
            wrong = [(each, quality) for each, quality in rated if quality < min(best - 0.15, 0.8)]
            yield Question([_plain(each) for each in right[:HARD]], _some(wrong, right[0]), weight)


def _qualities(ranked: Sequence[Recovery], pages: Sequence[int], site: Site, name: str) -> Iterator[float]:
    field = Field(site, name)
    true = {
        (number, key)
        for number, page in enumerate(site.pages)
        for record in page.records
        for key in field.true_keys(record.get(name, []))
    }
    wanted = (
        sum(bool(record.get(name)) for page in site.pages for record in page.records) if field.any_of else len(true)
    )
    for each in ranked:
        cells = ([" ".join(found)] if not each.column.many else found for found in map(texts, each.item.all_values()))
        got = {(page, key) for page, cell in zip(pages, cells, strict=True) for key in field.keys(cell)}
        yield min(1.0, 2 * len(got & true) / (len(got) + wanted))


def _plain(recovery: Recovery) -> dict[str, float]:
    return {"item": 1.0} | {name: round(float(value), 3) for name, value in recovery.features.items() if value}


def _some(wrong: list[tuple[Recovery, float]], right: Recovery) -> list[Answer]:
    """Of items with the same values, only the likeliest can be chosen."""

    def favour(entry: tuple[Recovery, float]) -> float:
        return sum(value if name in IN_FAVOUR else -value for name, value in entry[0].features.items())

    distinct = {tuple(each.item.wholes): (each, quality) for each, quality in sorted(wrong, key=favour)}
    ranked = sorted(distinct.values(), key=favour, reverse=True)
    rest = random.Random(0).sample(ranked[HARD:], min(EASY, len(ranked[HARD:])))
    shares = [(each, 1.0) for each in ranked[:HARD]] + [(each, len(ranked[HARD:]) / len(rest)) for each in rest]
    return [Answer(_plain(each), n, quality > 0 or each.item.overlaps(right.item)) for (each, quality), n in shares]


def fit(sites: list[list[Question]]) -> dict[str, fitted.Model]:
    questions = [each for site in sites for each in site]
    choices = [choice for each in questions for choice in _choices(each)]
    names = {name for each in choices for row in (*each.right, *each.wrong) for name in row} - EITHER_WAY
    weights = softmax(choices, {name: 1 if name in IN_FAVOUR else -1 for name in names}, FREEDOM)
    by_values = linear([row for each in questions for row in _by_values(each)], FREEDOM)
    return {MODEL: fitted.Model(weights.pop("item"), weights), VALUES_MODEL: by_values}


def _choices(question: Question) -> Iterator[Choice]:
    others = [each for each in question.wrong if not each.is_akin]
    for right, wrong, weight in ((question.right, question.wrong, 1.0), ([], others, GONE)):
        yield Choice(right, [each.features for each in wrong], [e.weight for e in wrong], weight * question.weight)


def _by_values(question: Question) -> Iterator[Example]:
    """The right item weighs as much as all the others, so the result is a ratio of likelihoods."""
    others = [each for each in question.wrong if not each.is_akin]
    total = sum(each.weight for each in others)
    rows = [(question.right[0], True, 1.0), *((each.features, False, each.weight / total) for each in others)]
    for features, label, weight in rows:
        yield Example({name: features[name] for name in OF_VALUES & features.keys()}, label, question.weight * weight)


def score(folder: Path, questions: list[Question]) -> dict[str, float]:
    """Of the columns, each taken alone: `right` and `misplaced`; and `invented`, once their right items are gone."""
    model, outcomes = fitted.model(MODEL), []
    for each in questions:
        right = max(map(model.log_odds, each.right))
        others = [model.log_odds(answer.features) for answer in each.wrong if not answer.is_akin]
        first, second, *_ = *sorted(others, reverse=True), -50.0, -50.0
        outcomes.append(
            (_is_probable(right, first), _is_probable(first, max(right, second)), _is_probable(first, second))
        )
    figures = dict(zip(("right", "misplaced", "invented"), map(fmean, zip(*outcomes, strict=True)), strict=True))
    if folder.parent.name == "redesign":
        with tempfile.TemporaryDirectory() as home:
            figures |= redesign(folder, Untemplate, Path(home).resolve())
    return figures


def _is_probable(score: float, rival: float) -> bool:
    return 1 / (1 + exp(-score) + exp(rival - score)) >= PROBABLE
