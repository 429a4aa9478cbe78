"""Puts in words why the model took a draft for a field."""

from __future__ import annotations

from untemplate.learning.meaning.answers import Guess, model_for

MOST = 3
LEAST_SHARE = 0.15  # of log odds
SOURCES = {
    "label": "the label {!r}",
    "affix": "the words {!r} beside each value",
    "property": "the property {!r}",
    "key": "the JSON key {!r}",
    "class": "the class or id {!r}",
    "link": "links to {!r}",
    "value": "the words {!r} in the values",
    "around": "{!r} around it",
}
# The features that speak for a draft when they have a value. The others only fail to speak against it.
PHRASES = {
    "has_the_look": "its values look like it",
    "has_a_look": "its values look like it",
    "h1": "it is the page's headline",
    "h1_or_twin": "it is the page's headline",
    "heading": "it is a heading",
    "heading_or_twin": "it is a heading",
    "linked": "it is a link's text",
    "bold": "it is in bold",
    "struck": "it is struck through",
    "share_of_tab": "the page's <title> has it",
    "opens_tab": "the page's <title> has it",
    "share_of_headline": "the headline has it",
    "in_own_address": "the record's address spells it",
    "near_title": "it stands by the title",
    "near_title_or_twin": "it stands by the title",
    "schema_org": "the page's schema.org data has it",
    "schema_org_or_twin": "the page's schema.org data has it",
    "link_repeats": "the record links there from several places",
    "words_in_tab": "the page's <title> has it",
    "copy_is_named": "the same values are named so elsewhere",
    "copies": "other places on the page agree",
    "twins": "other places on the page agree",
    "marked_current": "it is marked as the current one",
    "named_nearly": "the page names it with a related word",
    "lead_in_naming": "no other value is named as well",
    "lead_in_exact_naming": "no other value is named as well",
}


def reasons_for(guess: Guess) -> list[str]:
    features, clue = guess.pairing
    shares = model_for(guess.pairing).reasons(features)
    found = [SOURCES[clue.source].format(clue.text.strip())] if clue else []
    found += [
        PHRASES.get(name, "") for name, share in shares.items() if share > LEAST_SHARE and features.get(name, 0) > 0
    ]
    return list(dict.fromkeys(filter(None, found)))[:MOST] or ["no other value fits as well"]
