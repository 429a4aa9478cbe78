"""The features of the model that says whether a person who typed the table would have typed this column."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from math import log2

from untemplate.learning.meaning.facts import OWN, Facts
from untemplate.learning.vocabulary import NOT_THE_MAIN_VALUE

TELLING = frozenset({"area", "address", "citation", "duration", "email", "gtin", "isbn", "phone", "rating", "website"})


def wanted_features(table: Mapping[int, Facts]) -> dict[int, dict[str, float]]:
    """By place."""
    spread = Counter(name for facts in table.values() for name, strength in facts.concepts.items() if strength > 0.4)
    before: Counter[str] = Counter()
    found = {}
    for at, facts in table.items():
        features = facts.traits.copy()
        for clue, meaning in facts.clues:
            if clue.source in OWN and meaning.terms:
                name = f"has_{clue.source}"
                features[name] = max(features.get(name, 0.0), clue.strength)
        concept = max(facts.concepts, key=facts.concepts.__getitem__, default="")
        kind = next((look for look in ("url", "image", "money") if facts.looks.get(look, 0) > 0.5), "")
        found[at] = features | {
            "names_a_concept": facts.concepts.get(concept, 0.0),
            "namesakes": spread[concept],
            "aside": facts.qualifiers.get("aside", 0.0),
            "aside_around": facts.qualifiers.get("aside_around", 0.0),
            "qualified": max(facts.qualifiers.get(name, 0.0) for name in NOT_THE_MAIN_VALUE),
            "drafts": log2(len(table)),
            "alike_before": before[kind] if kind else 0,
            "inside_another": len(facts.holders),
            "holds_others": len(facts.parts),
            "holds_named": sum(
                bool(table[part].concepts) and table[part].concepts != facts.concepts for part in facts.parts
            ),
            "known_look": max((share for look, share in facts.looks.items() if look in TELLING), default=0.0),
        }
        before[kind] += facts.traits["fill"] > 0.5
    return found
