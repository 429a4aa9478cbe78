"""Finds the fields that a spec gives by name alone, and says why one stays null."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from untemplate.learning.column_names import Name
from untemplate.learning.meaning.answers import Guess, answers, as_answer, guesses, prior_of, ungrouped
from untemplate.learning.meaning.question import Question, question_for
from untemplate.learning.meaning.reasons import reasons_for
from untemplate.learning.meaning.tidy import Choice, Columns
from untemplate.model.induction import Draft, WantedField
from untemplate.model.records import texts
from untemplate.model.wrapper import Alternative, Source
from untemplate.spec.mistakes import nearest
from untemplate.templates.rows import shaped

SAMPLES = 2
SAMPLE_LENGTH = 60
MAX_EXAMPLE = 200  # a longer text is no example to paste
UNSURE = 0.1  # with a likelier runner-up, the pages may well have the field
GUESSED = 0.65  # with less, an answer is worth a warning
CLOSE = 0.75  # of the chosen draft's probability, for a runner-up to be worth a warning


@dataclass(frozen=True)
class Found:
    """One field, with no draft where it stays null."""

    draft: Draft | None
    name: Name
    warning: str = ""


def find(fields: Sequence[WantedField], columns: Columns) -> list[Found]:
    """A learned column's exact name selects it. Any other name is a question for the model."""
    asked = {field.name: replace(field, name=field.learned_as or field.name) for field in fields}
    questions = {name: question_for(field, columns.vocabulary) for name, field in asked.items()}
    ranked = {name: guesses(q, columns.facts, columns.vocabulary, prior_of(q)) for name, q in questions.items()}
    # A plain column goes before a struct's member of the same name.
    ordered = sorted(columns.choices, key=lambda choice: choice.name.group is not None)
    learned = {choice.name.name: choice for choice in reversed(ordered)}
    learned = {_full_name(choice): choice for choice in columns.choices} | learned
    by_place = {choice.place: choice for choice in columns.choices}
    found = []
    for field, (name, answer) in zip(fields, answers(ranked, columns.facts).items(), strict=True):
        question, guess, exact = replace(questions[name], name=name), answer.chosen, learned.get(asked[name].name)
        exact = exact if exact and _is_meant(exact, field, guess, ranked[name], columns) else None
        others = [each for each in (guess, *answer.runners_up) if each and exact and each.place != exact.place]
        others = others if exact else answer.runners_up
        runners_up = tuple(alternative(by_place[each.place], each.probability) for each in others)
        if exact:
            told = replace(exact.name, name=name, group=None, runners_up=runners_up)
            is_sure = guess or field.learned_as or _is_vouched_for(exact, question, columns)
            found.append(Found(_as_learned(exact.draft, field), told, "" if is_sure else _guessed(name, exact.draft)))
        elif guess:
            told = Name(name, None, tuple(reasons_for(guess)), round(guess.probability, 2), runners_up)
            draft = as_answer(by_place[guess.place].draft, question)
            warning = _close_call(question, draft, guess, others, by_place)
            found.append(Found(draft, told, warning or _only_first(name, by_place[guess.place].draft, draft)))
        else:
            told = Name(name, None, (), None, runners_up)
            found.append(Found(None, told, _not_found(question, others, by_place, columns, asked)))
    return found


def _is_meant(
    exact: Choice, field: WantedField, guess: Guess | None, ranked: Sequence[Guess], columns: Columns
) -> bool:
    """Whether to take the learned column of the field's very name as it is, in place of the model's answer."""
    if field.learned_as:
        return True
    if guess and ranked[0].place == exact.place == columns.facts[guess.place].evidence.whole:
        return False  # another field has the rest of its text
    if exact.left_out or exact.name.group or field.description:
        return guess is None and not (exact.name.group and ranked)
    if guess is None or not columns.leads or columns.is_typed(exact.place):
        return True
    if field.name not in columns.vocabulary.concepts and columns.is_labelled(exact.place):
        return True
    own = next((each.probability for each in ranked if each.place == exact.place), 0.0)
    return guess.place != exact.place and own >= CLOSE * guess.probability


def _is_vouched_for(exact: Choice, question: Question, columns: Columns) -> bool:
    """A class alone may have given a concept's name to a column that the model doesn't take for it."""
    is_named = columns.is_typed(exact.place) or columns.is_labelled(exact.place) or exact.draft.json_path
    return bool(is_named) or question.name not in columns.vocabulary.concepts or not columns.leads


def _full_name(choice: Choice) -> str:
    return "_".join(filter(None, (choice.name.group, choice.name.name)))


def alternative(choice: Choice, probability: float) -> Alternative:
    samples = list(dict.fromkeys(" | ".join(texts(value)[:3]) for value in choice.draft.values[:30] if value))
    clipped = (text if len(text) <= SAMPLE_LENGTH else text[: SAMPLE_LENGTH - 1] + "…" for text in samples[:SAMPLES])
    return Alternative(_full_name(choice), round(probability, 2), tuple(clipped), choice.left_out)


def _as_learned(draft: Draft, field: WantedField) -> Draft:
    draft = ungrouped(draft)
    many = draft.many or field.many
    values = [shaped(value, Source(draft.source.field), many) for value in draft.values]
    return replace(draft, values=values, many=many, name=field.name)


def _to_paste(question: Question, choice: Choice) -> str:
    """The spec's entry that takes this column. JSON's strings are YAML's too."""
    cells = [texts(value) for value in as_answer(choice.draft, question).values[:30] if value]
    short = list(dict.fromkeys(tuple(cell) for cell in cells if sum(map(len, cell)) <= MAX_EXAMPLE))[:SAMPLES]
    if not short:
        return f"`rename: {{{_full_name(choice)}: {question.name}}}` ({alternative(choice, 0).samples[0]!r})"
    is_list = question.many or any(len(cell) > 1 for cell in cells)
    examples = json.dumps([cell if is_list else cell[0] for cell in short], ensure_ascii=False)
    return f"`{question.name}: {{examples: {examples}}}`"


def _not_found(
    question: Question, others: Sequence[Guess], by_place: dict[int, Choice], columns: Columns, asked: Collection[str]
) -> str:
    name = question.name
    if successor := columns.successor(name):
        return f"{name} is null: that column is now learned as {successor}; write `rename: {{{successor}: {name}}}`"
    if others and others[0].probability >= UNSURE:
        offers = " or ".join(_to_paste(question, by_place[each.place]) for each in others)
        return f"{name} is null, since no value on the pages is surely it; if one of these is, write {offers}"
    names = [_full_name(choice) for choice in columns.choices if not choice.left_out]
    hint = nearest(name, [each for each in names if each not in asked])
    return (
        f"{name} is null: found no such field on the pages; {hint}if they have it, give an example "
        f"of it; the columns that they have are {', '.join(names)}"
    )


def _only_first(name: str, whole: Draft, answer: Draft) -> str:
    if answer.source.item == whole.source.item or all(len(set(texts(value))) <= 1 for value in whole.values):
        return ""
    return f"{name} has the first of several values; to have them all, write `{name}: {{many: true}}`"


def _close_call(
    question: Question, draft: Draft, guess: Guess, others: Sequence[Guess], by_place: dict[int, Choice]
) -> str:
    """A weak answer, or two values that are about as likely, where neither is a part of the other."""
    for other in others:
        rival = by_place[other.place]
        pairs = [(texts(a)[0], texts(b)[0]) for a, b in zip(draft.values, rival.draft.values, strict=True) if a and b]
        differing = [(ours, theirs) for ours, theirs in pairs if ours not in theirs and theirs not in ours]
        if other.probability >= CLOSE * guess.probability and 2 * len(differing) > len(pairs):
            return (
                f"{question.name} has values such as {differing[0][0][:SAMPLE_LENGTH]!r}, but another column is "
                f"nearly as likely; to take that one, write {_to_paste(question, rival)}"
            )
    return _guessed(question.name, draft) if guess.probability < GUESSED else ""


def _guessed(name: str, draft: Draft) -> str:
    sample = draft.texts[0][:SAMPLE_LENGTH]
    return f"{name} is a guess, with values such as {sample!r}; if it is wrong, give an example of it"
