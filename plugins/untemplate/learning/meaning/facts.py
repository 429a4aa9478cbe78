"""A draft's evidence as the vocabulary reads it, with its twins' added. Both models take their features from this."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import log, log2
from statistics import fmean, median

from untemplate.learning import looks
from untemplate.learning.meaning.evidence import CLUE_SOURCES, Clue, Evidence
from untemplate.learning.meaning.neighbours import traits_among
from untemplate.learning.meaning.overlaps import parts_of, shared_start
from untemplate.learning.meaning.twins import TELLING, amount_of, value_key
from untemplate.learning.vocabulary import Meaning, Vocabulary

TEXTS_STUDIED = 12
MAX_COPIES = 16
SHORT = 40  # characters of a value whose own words may say what it is, as "3 bedrooms" does
MARKUP = frozenset({"class", "key", "around", "link", "property"})
OWN = frozenset({"label", "affix", "property", "key", "class", "value"})  # the sources that speak of this value alone
LOOKS = ("money", "date", "prose", "url", "image", "name", "number", "count", "code", "term", "slug", "flag", "day")
# What holds for a twin holds for the value, wherever it is read.
SHARED_TRAITS = ("h1", "near_title", "schema_org", "json_twin", "meta_content", "heading", "linked", "tooltip", "shown")
# In "a-size-small" and "text-color-dark", a concept's word names a style.
_STYLE = re.compile(r"(?i)(^|[-_])(size|colou?r|width|height|weight|position)[-_]+(?!(price|value|name|label|text)$)\w")
_YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)|\d[/.]\d\d?[/.]\d\d(?!\d)")
_DIGIT = re.compile(r"\d")
_REST_OF_NUMBER = re.compile(r"[.,:€]?\d\d")
_PER_UNIT = re.compile(r"(?i)\d\D{0,5}(/| per | pro ) ?(\d+ ?)?(k?g|m?l|m[²2]|м²|each|oz|lb|sq|unit|st|pc|kilo|lit)")


@dataclass(eq=False)
class Facts:
    evidence: Evidence
    clues: list[tuple[Clue, Meaning]]
    looks: dict[str, float]
    first_looks: dict[str, float]  # of each record's first text
    traits: dict[str, float]
    concepts: dict[str, float] = field(default_factory=dict)  # those that its own clues name, and how surely
    qualifiers: dict[str, float] = field(default_factory=dict)
    mentioned: set[str] = field(default_factory=set)  # the concepts of all its clues
    kin: set[int] = field(default_factory=set)  # the places of itself, its twins, its holders and its parts
    parts: list[int] = field(default_factory=list)  # of the drafts whose texts stand inside its own
    holders: list[int] = field(default_factory=list)
    copies: dict[int, float] = field(default_factory=dict)  # by place: the share of its values that the other has too

    @cached_property
    def damped(self) -> dict[str, float]:
        return {name: damped(value) for name, value in self.traits.items() if value}


def damped(value: float) -> float:
    """So that no count or length outweighs all else in a weighted sum."""
    return value if value <= 1 else 1 + log(value) / 2


def facts_of(evidence: Sequence[Evidence], vocabulary: Vocabulary) -> dict[int, Facts]:
    """By place, for the drafts that may be columns."""
    found = {
        at: _read(each, evidence, vocabulary) for at, each in enumerate(evidence) if each.eligible and any(each.cells)
    }
    for at, facts in found.items():
        facts.kin |= {at, *facts.evidence.twins}
        if (whole := facts.evidence.whole) in found:
            facts.kin.add(whole)
            found[whole].kin.add(at)
            found[whole].traits["pieces"] = found[whole].traits.get("pieces", 0) + 1
    texts = {at: facts.evidence.cells for at, facts in found.items() if not facts.looks.keys() & {"url", "image"}}
    inner = parts_of(texts)
    for at, name, value in traits_among({at: facts.evidence for at, facts in found.items()}, inner, vocabulary):
        if value > found[at].traits.get(name, 0.0):
            found[at].traits[name] = float(value)
    for at, parts in inner.items():
        found[at].parts = parts
        found[at].kin.update(parts)
        for part in parts:
            found[part].holders.append(at)
            found[part].kin.add(at)
            if _ends_in_number(found[part].evidence.cells, found[at].evidence.cells):
                found[part].traits["cut_in_number"] = 1.0
    _count_copies(found)
    _compare_amounts([facts for facts in found.values() if facts.first_looks.get("money", 0) > 0.5])
    return found


def _read(own: Evidence, evidence: Sequence[Evidence], vocabulary: Vocabulary) -> Facts:
    twins = [evidence[at] for at in own.twins]
    firsts = [cell[0] for cell in own.cells if cell]
    every = [text for cell in own.cells for text in cell]
    studied = every[:: 1 + len(every) // TEXTS_STUDIED]
    clues = [*own.clues, *_value_clues(_with_their_words(own, evidence) or studied, vocabulary)]
    if own.traits.get("struck", 0) > 0.5:
        clues.append(Clue("class", "strikethrough", 1.0))
    clues += [clue for twin in twins for clue in twin.clues if clue.source != "around"]
    clues = [clue for clue in clues if clue.source != "class" or not _STYLE.search(clue.text)]
    clues = _less_shortened(clues)
    if own.traits.get("link_address") or own.traits.get("image_address"):
        clues = [clue for clue in clues if clue.source != "value"]
    meanings = [(clue, vocabulary.meaning(clue.text, clue.source in MARKUP)) for clue in dict.fromkeys(clues)]
    traits = own.traits | _value_traits(own.cells, studied) | {"twins": len(twins)}
    traits |= {f"{name}_or_twin": max(each.traits.get(name, 0) for each in (own, *twins)) for name in SHARED_TRAITS}
    shares = looks.shares(studied) | ({"rank": 1.0} if own.traits.get("counts_up") else {})
    first_shares = looks.shares(firsts[:TEXTS_STUDIED]) if own.traits.get("many") else shares
    for trait, look in (("link_address", "url"), ("image_address", "image")):
        if own.traits.get(trait) and not shares.keys() & {"email", "phone"}:
            shares = first_shares = {look: 1.0}
    traits |= {f"looks_like_{look}": shares[look] for look in LOOKS if look in shares}
    short = [text for text in studied[:4] if len(text) <= 2 * SHORT]
    traits["invites"] = sum("action" in vocabulary.meaning(text).qualifiers for text in short) / len(studied[:4])
    facts = Facts(own, [each for each in meanings if each[1].words], shares, first_shares, traits)
    for clue, meaning in facts.clues:
        facts.mentioned.update(meaning.concepts)
        for name in meaning.qualifiers:
            key = name if clue.source in OWN else f"{name}_around"
            facts.qualifiers[key] = max(facts.qualifiers.get(key, 0.0), clue.strength)
        for name, strength in meaning.concepts.items() if clue.source in OWN else ():
            facts.concepts[name] = max(facts.concepts.get(name, 0.0), strength * clue.strength)
    fitting = ((name, shares.get(look, 0.0)) for name in facts.concepts for look in vocabulary.concepts[name].looks)
    traits["looks_as_named"] = max((facts.concepts[name] * share for name, share in fitting), default=0.0)
    return facts


def _less_shortened(clues: Sequence[Clue]) -> list[Clue]:
    """A piece may know only the end of its label, but "Translated by" doesn't say "by"."""
    labels = [clue for clue in clues if clue.source in CLUE_SOURCES]
    cut = {c for c in labels if any(o.text.endswith(f" {c.text}") and o.strength >= c.strength for o in labels)}
    return [clue for clue in clues if clue not in cut]


def _with_their_words(own: Evidence, evidence: Sequence[Evidence]) -> list[str]:
    """For a line's only number, the line: "4.20 €" was cut from "4.20 €/kg"."""
    lines = zip(own.cells, evidence[own.whole].cells, strict=True) if own.whole is not None else ()
    pairs = [(part[0], line[0]) for part, line in lines if part and line][:TEXTS_STUDIED]
    is_only = all(_DIGIT.search(part) and not _DIGIT.search(line.replace(part, "", 1)) for part, line in pairs)
    return [line for _, line in pairs] if is_only and all(len(line) <= SHORT for _, line in pairs) else []


def _value_clues(texts: Sequence[str], vocabulary: Vocabulary) -> Iterator[Clue]:
    """Words that stand beside the number in most values, or that most values are made of, as "in stock"."""
    short = [re.sub(r"(?<![mм])\d+", " ", text) for text in texts if len(text) <= SHORT]
    meanings = [vocabulary.meaning(text) for text in short]
    counts = Counter(term.words for each in meanings if len(each.terms) <= 3 for term in each.terms if term.concepts)
    for words, count in counts.items():
        # "Save this seller" is no seller, but "in stock" is an availability.
        looks = {
            look
            for name in vocabulary.meaning(" ".join(words)).concepts
            for look in vocabulary.concepts[name].looks[:1]
        }
        if 2 * count >= len(texts) and ("term" in looks or any(map(str.isdigit, "".join(texts)))):
            yield Clue("value", " ".join(words), round(min(1.0, count / len(texts)), 2))
    # "Full-time" and "Contract" are different words for one concept's values.
    wholes = [each.terms[0] for each in meanings if len(each.terms) == 1 and each.terms[0].concepts]
    for name, count in Counter(name for term in wholes for name in term.concepts).items():
        if 2 * count >= len(texts) and vocabulary.concepts[name].looks[:1] == ("term",) and len(set(texts)) > 1:
            yield Clue("value", name, round(count / len(texts), 2))
    if 2 * sum(bool(_PER_UNIT.search(text[:SHORT])) for text in texts) > len(texts):
        yield Clue("value", "price per unit", 1.0)
    for name, count in Counter(name for each in meanings for name in each.qualifiers).items():
        if name != "action" and 2 * count > len(texts) and any(map(str.isdigit, texts[0])):
            yield Clue(
                "value", next(t for t, each in zip(short, meanings, strict=True) if name in each.qualifiers), 1.0
            )


def _value_traits(cells: Sequence[tuple[str, ...]], studied: Sequence[str]) -> dict[str, float]:
    filled = [cell for cell in cells if cell]
    joined = "".join(text[:100] for text in studied)
    distinct = len(set(filled))
    return {
        "records": log2(len(cells)),
        "fill": len(filled) / len(cells),
        "distinct": distinct / len(filled),
        "constant": log2(len(filled)) if distinct == 1 else 0.0,
        "length": log2(1 + median(map(len, studied))),
        "items": fmean(map(len, filled)),
        "distinct_items": len({text for cell in filled for text in cell}) / sum(map(len, filled)),
        "digits": sum(map(str.isdigit, joined)) / max(1, len(joined)),
        "letters": sum(map(str.isalpha, joined)) / max(1, len(joined)),
        "numbers_in_text": fmean(min(6, len(re.findall(r"\d[\d., ]*", text[:100]))) for text in studied),
        "words": log2(1 + median(text.count(" ", 0, 300) for text in studied)),
        "opens_in_lower_case": fmean(text[:1].islower() for text in studied),
        "ragged": fmean(map(_is_ragged, studied)),
        "has_year": fmean(bool(_YEAR.search(text, 0, 2 * SHORT)) for text in studied),
        "cut_short": fmean(text.endswith(("...", "…")) for text in studied),
        "fixed_words": _fixed_share(sorted(set(studied))),
        "joined_parts": fmean(bool(re.search(r" [|·•–-] |: ", text[:200])) for text in studied),
    }


def _ends_in_number(part: Sequence[tuple[str, ...]], whole: Sequence[tuple[str, ...]]) -> bool:
    """As "$49" does in "$49.20"."""
    pairs = [(inner[0], outer[0]) for inner, outer in zip(part, whole, strict=True) if inner and outer]
    rests = [outer.partition(inner)[2] for inner, outer in pairs if inner[-1:].isdigit()]
    return 2 * sum(bool(_REST_OF_NUMBER.match(rest)) for rest in rests) > len(pairs)


def _is_ragged(text: str) -> bool:
    """Whether it was cut out of a longer text at a bad place."""
    return text.count("(") != text.count(")") or text.startswith(tuple(",:;|&)-")) or text.endswith(tuple(",:;|&(-"))


def _fixed_share(distinct: Sequence[str]) -> float:
    """How much of a text is an opening or an ending that all have, such as the site's name."""
    if len(distinct) < 2:
        return 0.0
    ends = (shared_start(distinct), shared_start([text[::-1] for text in distinct]))
    return min(1.0, sum(len(end) for end in ends if len(end) > 3 and " " in end) / fmean(map(len, distinct)))


def _count_copies(table: dict[int, Facts]) -> None:
    """Where a site has several layouts, one draft has a value on some pages and another on others."""
    holders: dict[tuple[int, str], list[int]] = {}
    keys = {at: [(n, value_key(cell)) for n, cell in enumerate(f.evidence.cells) if cell] for at, f in table.items()}
    for at, own in keys.items():
        for key in own:
            holders.setdefault(key, []).append(at)
    for at, own in keys.items():
        shared = Counter(other for key in own for other in holders[key][:MAX_COPIES] if other != at)
        if sum(map(len, {text for _, text in own})) >= TELLING:
            table[at].copies = {other: count / len(own) for other, count in shared.items()}
            table[at].traits["copies"] = log2(1 + shared.total() / len(own))


def _compare_amounts(priced: Sequence[Facts]) -> None:
    """An old price is a little above another amount of its record, and a fee or a saving is far below one."""
    usual = sorted(priced, key=lambda facts: -facts.traits["fill"])[:20]
    amounts = {facts: [amount_of(cell[0]) if cell else None for cell in facts.evidence.cells] for facts in priced}
    for facts, own in amounts.items():
        ratios = [
            [ours / theirs for ours, theirs in zip(own, amounts[other], strict=True) if ours and theirs]
            for other in usual
            if other is not facts
        ]
        if ratios := [found for found in ratios if found]:
            facts.traits["above_another_amount"] = fmean(fmean(1 < ratio < 3 for ratio in found) for found in ratios)
            facts.traits["far_below_another_amount"] = fmean(fmean(ratio < 0.34 for ratio in found) for found in ratios)
