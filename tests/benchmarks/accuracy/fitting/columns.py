"""The models `field` (is this draft the field of that name?), `wanted` (would a person have typed it?) and `kept`
(does it add to the columns before it?).

The figures here use the trials' metric on up to ten pages of each site, which are also its sample, with the kind of
page given. The redesigned sites count as they are after the redesign.
"""

from __future__ import annotations

import copy
import random
import tempfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path

from metric import choose_columns, clutter, column_names, constant, tally
from trials import ASKED_AS, FRONT, SYNONYMS, VARIED, field_f1, list_fields, means

from fitting import estimators, made_up
from fitting.column_labels import labels_of
from fitting.estimators import Contest, Example
from fitting.folds import publisher
from fitting.studies import Studied, as_shown, studied
from untemplate.engine import named_fields
from untemplate.learning import fitted
from untemplate.learning.fitted import Model
from untemplate.learning.meaning.facts import Facts, facts_of
from untemplate.learning.meaning.field_features import SETTINGS, pairings
from untemplate.learning.meaning.question import Question, question_for
from untemplate.learning.meaning.repeats import Kept
from untemplate.learning.meaning.selection import turns
from untemplate.learning.meaning.tidy import Columns
from untemplate.learning.meaning.wanted_features import wanted_features
from untemplate.learning.vocabulary import Vocabulary, vocabulary
from untemplate.model.induction import Draft, WantedField
from untemplate.model.records import texts
from untemplate.spec.names import column_name

SETS = ["swde", "modern", "details", "lists", "search", "listings", "redesign"]
RIGHT = 0.85  # of the best draft's F1
WRONG = 0.6
LABELLED = 0.5  # the weight of a question that the model-labelled columns answer, beside the truth's 1
LACKING = 0.3  # and of one that they show to have no answer
WHEN_ABSENT = 0.15  # the weight of a question that is asked again with its answers taken away
AS_SHOWN = 0.3  # the weight of a question to a site whose classes and JSON are taken away
COPY = 0.6  # of its values, for a labelled draft to be another that was labelled too
TRUE = 2.0  # the weight of a true field's turn: a person did choose that column
MADE_UP = 0.2  # the weight of a made-up site
RAISING = """named named_exactly named_last named_in_full same_name named_nearly sources_that_say_it label_says_it
affix_says_it property_says_it key_says_it class_says_it link_says_it value_says_it around_says_it marked_current
has_the_look has_a_look lead_in_naming lead_in_exact_naming fill twins near_title near_title_or_twin
schema_org_or_twin has_a_telling_look copy_is_named copies link_repeats words_in_tab heading_rank
beside_its_companion"""
LOWERING = """named_otherwise also_named_otherwise stated_otherwise qualified qualified_around has_another_look
rivals_before rivals_more_varied rivals_fuller rivals_with_more_twins rival_is_headline in_frame hidden button constant
fixed_words list_for_one_value one_value_for_list cut_short rivals invites ragged cut_in_number holds_another_field
adds_fixed_words label_rivals labelled_otherwise"""
WANTING = """fill has_label has_affix has_property names_a_concept h1_or_twin schema_org_or_twin looks_as_named
label_is_known labels_around"""
UNWANTING = """constant in_frame aside aside_around button hidden alike_before drafts invites ragged cryptic_key
label_rivals keys_beside"""
KEEPING = "wanted_odds best_guess own_label name_score joins_a_struct"
DROPPING = """copies_a_column version_of_a_column words_in_the_table inside_a_column share_in_columns kind_is_there
rival_has_concept name_is_taken one_value"""
FIELD_SIGNS, WANTED_SIGNS, KEPT_SIGNS = (
    dict.fromkeys(up.split(), 1) | dict.fromkeys(down.split(), -1)
    for up, down in ((RAISING, LOWERING), (WANTING, UNWANTING), (KEEPING, DROPPING))
)

examples = studied


def fit(sites: list[Studied], words: Vocabulary | None = None, small: list[Studied] | None = None) -> dict[str, Model]:
    words = words or vocabulary()
    weights = dict.fromkeys(sites, 1.0) | dict.fromkeys(small or made_up_sites(), MADE_UP)
    models = {"field": _fit_field(weights, words), "wanted": _fit_wanted(weights, words)}
    return models | {"kept": _fit_kept(weights, words, models["field"])}


def _weighed(weights: Mapping[Studied, float], make: Callable[[Studied], list]) -> list:
    return [each._replace(weight=each.weight * weight) for site, weight in weights.items() for each in make(site)]


def _fit_field(weights: Mapping[Studied, float], words: Vocabulary) -> Model:
    return estimators.softmax(_weighed(weights, lambda site: _field_examples(site, words)), FIELD_SIGNS, SETTINGS, 1.5)


def _fit_wanted(weights: Mapping[Studied, float], words: Vocabulary) -> Model:
    found = _weighed(weights, lambda site: _wanted_examples(site, words))
    settings = {"learning_rate": 0.1, "min_samples_leaf": 30, "l2_regularization": 3.0, "max_features": 0.3}
    return estimators.boosted(found, WANTED_SIGNS, max_iter=110, max_leaf_nodes=12, max_bins=32, **settings)


def _fit_kept(weights: Mapping[Studied, float], words: Vocabulary, field: Model) -> Model:
    """It must learn how far to trust `wanted` on a new site, so each site is judged by trees that didn't see it."""
    found = []
    for half in (0, 1):
        own = {site: weight for site, weight in weights.items() if zlib.crc32(_owner(site)) // 7 % 2 == half}
        wanted = _fit_wanted({site: weight for site, weight in weights.items() if site not in own}, words)
        with fitted.using({"field": field, "wanted": wanted}):
            found += _weighed(own, lambda site: _kept_examples(site, words))
    return estimators.softmax(found, KEPT_SIGNS, (), 1.0)


def _owner(site: Studied) -> bytes:
    return publisher(site.folder).encode()


@cache
def made_up_sites() -> list[Studied]:
    with tempfile.TemporaryDirectory() as corpus:
        return [site for folder in made_up.write(Path(corpus)) if (site := studied(folder))]


def _labels(site: Studied, words: Vocabulary) -> dict[int, str] | None:
    if site.folder.parent.name != made_up.SET:
        return labels_of(site.folder, site.study.drafts)
    best = {name: max(own, key=own.__getitem__) for name, own in site.quality.items() if own}
    return {at: name if name in words.concepts else "" for name, at in best.items()}


def asked_of(site: Studied) -> dict[str, WantedField]:
    """By the truth's name, as the schema trial asks."""
    many = list_fields(site.site)
    named = [name for name in site.site.fields if not (name[0].isalpha() and name[1:].isdigit())]
    return {name: WantedField(ASKED_AS.get(name, name), many=name in many) for name in named}


@cache
def _facts(site: Studied, words: Vocabulary) -> dict[int, Facts]:
    return facts_of(site.study.evidence, words)


def _verdicts(quality: Mapping[int, float]) -> dict[int, bool | None]:
    """For the drafts that are not plainly wrong."""
    best = max([0.5, *quality.values()])
    return {at: True if f1 >= max(0.5, RIGHT * best) else None for at, f1 in quality.items() if f1 > WRONG * best}


@cache
def _field_examples(site: Studied, words: Vocabulary) -> list[Contest]:
    """A site whose markup names its values teaches little of where they stand, so it is asked without them too."""
    found = _contests(site, _facts(site, words), words)
    if site.folder.parent.name == made_up.SET:
        return found
    again = _contests(site, facts_of(as_shown(site.study.evidence), words), words)
    return found + [each._replace(weight=each.weight * AS_SHOWN) for each in again if any(each.labels)]


def _contests(site: Studied, table: Mapping[int, Facts], words: Vocabulary) -> list[Contest]:
    found: list[Contest] = []
    covered: set[str] = set()

    def ask(question: Question, verdicts: Mapping[int, bool | None], weight: float, again: bool = False) -> None:
        found.extend(_contest(question, table, verdicts, words, weight))
        if again and any(verdicts.values()):
            gone = {kin for at in verdicts if at in table for kin in (*table[at].kin, *table[at].copies)}
            rest = {at: facts for at, facts in table.items() if at not in gone}
            found.extend(_contest(question, rest, {}, words, weight * WHEN_ABSENT))

    for name, field in asked_of(site).items():
        question = question_for(field, words)
        verdicts = _verdicts({at: both[question.is_single] for at, both in site.quality[name].items()})
        covered |= question.concepts.keys()
        ask(question, verdicts, 1.0 if any(verdicts.values()) else 0.5, again=True)
    for name in site.site.source.get("lacking", ()):
        covered.add(name)
        if covered.isdisjoint((question := question_for(WantedField(name), words)).near):
            ask(question, {}, 0.5)
    labels = _labels(site, words)
    if labels is None:
        return found
    mentioned = {name for facts in table.values() for name in facts.concepts}
    for name, concept in words.concepts.items():
        verdicts = _labelled(name, labels, table, words)
        is_there = any(verdicts.values())
        if name not in covered and (is_there or ((concept.usual or name in mentioned) and not verdicts)):
            ask(question_for(WantedField(name), words), verdicts, LABELLED if is_there else LACKING)
    for at, name in _own_names(labels, table, words):
        verdicts = dict.fromkeys(table[at].kin) | dict.fromkeys([at, *table[at].evidence.twins], True)
        ask(question_for(WantedField(name), words), verdicts, LABELLED, again=True)
    return found


def _labelled(name: str, labels: dict[int, str], table: Mapping[int, Facts], words: Vocabulary) -> dict:
    """A column with a name of its own, or with a near concept's, may be this one too."""
    verdicts: dict[int, bool | None] = {}
    for at, label in sorted(labels.items(), key=lambda entry: entry[1] == name):
        other = words.concepts.get(label.rstrip("?"))
        if at not in table:
            continue
        is_near = other is not None and (other.name in (name, *words.concepts[name].near) or name in other.near)
        if is_near or (not other and table[at].concepts.get(name, 0) > 0.8):
            verdicts |= dict.fromkeys([at, *table[at].evidence.twins], label == name or None)
    # Of a value and its piece or its line, only the one that was labelled is right.
    forms = {
        form
        for at, right in verdicts.items()
        if right and at in table
        for form in (*table[at].parts, *table[at].holders)
    }
    return {at: right for at, right in verdicts.items() if right or at not in forms}


def _own_names(labels: dict[int, str], table: Mapping[int, Facts], words: Vocabulary) -> list[tuple[int, str]]:
    """Some wanted columns that are no concept, by their labels and keys, since users ask for such fields too."""
    found = {
        name: at
        for at, label in labels.items()
        if not label and at in table
        for clue in table[at].evidence.clues
        if clue.source in ("label", "key") and clue.strength > 0.8
        if (name := column_name(clue.text)) and name not in words.concepts
    }
    return [(found[name], name) for name in random.Random(0).sample(sorted(found), min(3, len(found)))]


def _contest(
    question: Question, table: Mapping[int, Facts], verdicts: Mapping, words: Vocabulary, weight: float
) -> Iterator[Contest]:
    paired = {at: each.features for at, each in pairings(question, table, words).items()}
    if options := [at for at in paired if verdicts.get(at, False) is not None]:
        yield Contest([paired[at] for at in options], [at in verdicts for at in options], weight)


@cache
def _wanted_verdicts(site: Studied, words: Vocabulary) -> dict[int, bool | None]:
    """Any true field is wanted, and so is any labelled column."""
    table, verdicts = _facts(site, words), {}
    for quality in site.quality.values():
        own = _verdicts({at: both[0] for at, both in quality.items() if at in table})
        best = max(own, key=lambda at: (quality[at][0], -at), default=None)
        verdicts |= {at: verdicts.get(at) or (own[at] if at == best else None) for at in own}
    for at, label in (_labels(site, words) or {}).items():
        verdicts[at] = verdicts.get(at) or (None if label.endswith("?") else True)
    return {at: verdict for at, verdict in verdicts.items() if at in table}


@cache
def _wanted_examples(site: Studied, words: Vocabulary) -> list[Example]:
    """Only on a labelled site is a draft known to be unwanted."""
    table, labels = _facts(site, words), _labels(site, words)
    features, verdicts = wanted_features(table), _wanted_verdicts(site, words)
    twins = {twin for at in verdicts for twin in table[at].evidence.twins}
    right = [Example(features[at], True, 1.0 if labels else 0.5) for at in table if verdicts.get(at)]
    wrong = [at for at in table if labels and at not in verdicts and at not in twins]
    return right + [Example(features[at], False, min(1.0, (60 / len(wrong)) ** 0.5)) for at in wrong]


def _kept_examples(site: Studied, words: Vocabulary) -> list[Contest]:
    """The labels decide each turn. Of a wanted value's forms, the first to come up stands for them all."""
    if not (labels := _labels(site, words)):
        return []
    columns, verdicts = columns_of(site, words), _wanted_verdicts(site, words)
    true = {at for quality in site.quality.values() for at, (f1, _) in quality.items() if f1 > RIGHT}
    kept, given, found = Kept(columns.facts, columns.study.drafts), set(), []
    for entrant, features in turns(columns.entrants, columns.facts, kept):
        same = (entrant.place, *columns.facts[entrant.place].evidence.twins)
        concepts = {labels.get(at, "").rstrip("?") for at in same} - {""}
        is_form = features["copies_a_column"] > COPY or (features["words_in_the_table"] > COPY and given & concepts)
        own = [False] if is_form else [verdicts.get(at, False) for at in same]
        if any(own) or entrant.is_owed:
            kept.add(entrant.place)
            given |= concepts
        if not entrant.is_owed and (any(own) or None not in own):
            found.append(Contest([features], [any(own)], TRUE if any(own) and entrant.place in true else 1.0))
    return [each._replace(weight=each.weight * min(1.0, (40 / len(found)) ** 0.5)) for each in found]


def rows_of(site: Studied, drafts: Mapping[str, Draft]) -> dict:
    rows: dict = {}
    for at, path in enumerate(site.pages):
        rows.setdefault(path, []).append({name: texts(draft.values[at]) for name, draft in drafts.items()})
    return rows


def columns_of(site: Studied, words: Vocabulary | None = None) -> Columns:
    """On copies of the drafts, since tidying dissolves their groups."""
    study, copies = site.study, {draft: copy.copy(draft) for draft in site.study.drafts}
    for each in copies.values():
        each.whole = copies.get(each.whole)
    proposals = {copies[draft]: own for draft, own in study.proposals.items()}
    bases = {copies[draft]: copies[base] for draft, base in study.bases.items()}
    fresh = type(study)(list(copies.values()), study.evidence, proposals, bases, {copies[d] for d in study.spare})
    columns = Columns(fresh, words or vocabulary())
    columns.facts = _facts(site, columns.vocabulary)
    return columns


def schema_figures(site: Studied, columns: Columns) -> dict[str, float]:
    asked = asked_of(site)
    if not asked:
        return {}
    absent = WantedField("salary" if site.folder.name.startswith(("book", "shop")) else "isbn")
    found = named_fields.find([*asked.values(), absent], columns)
    rows = rows_of(site, {each.name.name: each.draft for each in found if each.draft})
    total = tally(site.site, site.site.pages, rows, {name: each.name for name, each in asked.items()}, in_pieces=True)
    return {"schema": total.f1, "wrong": total.wrong, "invented": found[-1].draft is not None}


def tidy_figures(site: Studied, columns: Columns) -> dict[str, float]:
    kept = [each for each in columns.choices if not each.left_out]
    rows = rows_of(site, {".".join(filter(None, (c.name.group, c.name.name))): c.draft for c in kept})
    truth, filled = site.site, column_names(rows)
    chosen, front = (choose_columns(truth, truth.pages, rows, among) for among in (filled, filled[:FRONT]))
    f1 = tally(truth, truth.pages, rows, chosen, in_pieces=True).f1
    f1_front = f1 if front == chosen else tally(truth, truth.pages, rows, front, in_pieces=True).f1
    figures = {"f1": f1, "f1_front": f1_front, "columns": len(filled), "clutter": clutter(rows)}
    if len(site.pages) >= VARIED:
        figures["constant"] = constant(rows)
    if nameable := [name for name in truth.fields if name in SYNONYMS]:
        figures["named"] = sum(name in chosen and means(name, chosen[name]) for name in nameable) / len(nameable)
    if namesakes := [name for name in truth.fields if ASKED_AS.get(name, name) in filled]:
        traps = [field_f1(truth, name, rows, ASKED_AS.get(name, name)) < 0.5 for name in namesakes]
        figures["traps"] = sum(traps) / len(traps)
    return figures


def score(folder: object, site: Studied) -> dict[str, float]:
    columns = columns_of(site)
    return schema_figures(site, columns) | tidy_figures(site, columns)
