"""Whether the JSON is full: whether a table made from it alone loses nothing that the DOM's table has."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from urllib.parse import urljoin

from untemplate.model.induction import Candidate, Draft, Induction
from untemplate.model.json_template import JsonField, JsonTemplate
from untemplate.model.records import texts
from untemplate.model.tree import Node
from untemplate.model.wrapper import Source
from untemplate.stages.induce.json.cotypes import Cotype, Pairs
from untemplate.templates.json.shown import NUMBER, numbers

_WORD = re.compile(r"[^\W\d_]+|\d+")
LABELLED = 1.5  # a draft of greater standing has a label or is the title, so it is a value even if it never varies
WORDINGS = 2  # of a template's fixed text around a value: the singular and the plural


def is_full(dom: Candidate, json: Candidate, found: Mapping[Draft, Cotype], pairs: Pairs, task: Induction) -> bool:
    """If it is, the JSON gains the links that the page builds from its values."""
    if len(pairs) < len(dom.record_pages) or len(pairs) < len(json.record_pages):
        return False
    usable = [draft for draft in json.drafts if draft.worth]
    covered = {
        draft for draft, each in found.items() if each.agreed == 1 and each.json.worth and _as_long(draft, each.json)
    }
    own = {node for nodes in dom.record_nodes for node in nodes} if dom.template.is_list else set()
    links = []
    for draft in dom.drafts:
        if draft in covered or not _matters(draft, own):
            continue
        if draft.attribute in ("href", "src"):
            links.append(_built_link(draft, json, pairs, task))
            if links[-1] is None:
                return False
        elif not (is_composed(draft, usable, pairs) or any(_is_worded(draft, other, pairs) for other in usable)):
            return False
    if not any(draft.worth and not draft.attribute for draft in covered):
        return False
    assert isinstance(json.template, JsonTemplate)
    for link, field in filter(None, links):
        json.template.fields[link.source.field] = field
        json.drafts.append(link)
    return True


def _matters(draft: Draft, records: set[Node]) -> bool:
    """A value of the record's own: not a piece of another, nor the site's frame, nor a heading over several records."""
    if not draft.worth or draft.attribute not in (None, "href", "src") or draft.whole or draft.standing < 1:
        return False
    if records and draft.nodes and records.isdisjoint((draft.nodes[0], *draft.nodes[0].ancestors())):
        return False
    return len({str(value) for value in draft.values}) > 1 or len(draft.values) == 1 or draft.standing > LABELLED


def _as_long(dom: Draft, json: Draft) -> bool:
    return bool(dom.attribute) or not dom.many or len(json.texts) >= len(dom.texts) or not json.many


def is_composed(draft: Draft, json: Sequence[Draft], pairs: Pairs) -> bool:
    """Its texts are values of the JSON with fixed words between them: "4.5 stars (120 reviews)"."""
    rests = set()
    for ours, theirs in pairs:
        if text := " ".join(texts(draft.values[ours])):
            rest = _without(
                text, [each for other in json if not other.attribute for each in texts(other.values[theirs])]
            )
            rests |= {rest} - {""}
            if rest == _spaced(text).strip() or len(rests) > min(WORDINGS, len(pairs) - 1):
                return False
    return len({re.sub(r"\D", "", rest) for rest in rests}) <= 1


def _without(text: str, values: list[str]) -> str:
    """The words that are left of a text when these values are taken out, however it spells them."""
    amounts = {Decimal(value) for value in values if NUMBER.fullmatch(value)}
    phrases = {_spaced(each) for value in values if not NUMBER.fullmatch(value) for each in (value, *_spellings(value))}
    rest = _spaced(re.sub(r"\d+(?:[.,]\d+)+", lambda found: " " if numbers(found[0]) & amounts else found[0], text))
    for phrase in sorted(phrases - {"  "}, key=lambda phrase: (-len(phrase), phrase)):
        while phrase in rest:
            rest = rest.replace(phrase, " ")
    return " ".join(word for word in rest.split() if not (word.isdecimal() and Decimal(word) in amounts))


def _spaced(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.casefold()))} "


def _spellings(value: str) -> list[str]:
    """The parts in which a page may write an ISO date and time."""
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        return []
    parts = moment.strftime("%Y|%m|%d|%B|%b|%A|%a|%H:%M|%I:%M %p|%I:%M|%I %p").split("|")
    return [*parts, *(part.removeprefix("0") for part in parts)]


def _is_worded(draft: Draft, other: Draft, pairs: Pairs) -> bool:
    """It is the page's wording of a flag or a code: "Sold out" wherever `available` is false."""
    seen = {(str(draft.values[ours]), str(other.values[theirs])) for ours, theirs in pairs}
    return 1 < len(seen) == len({code for _, code in seen}) <= len(pairs) / 3


def _built_link(draft: Draft, json: Candidate, pairs: Pairs, task: Induction) -> tuple[Draft, JsonField] | None:
    """The page's addresses as a fixed start and end around a value of the JSON, such as a slug."""
    assert isinstance(json.template, JsonTemplate)
    for other in json.drafts:
        frames = set()
        for ours, theirs in pairs:
            address, value = draft.values[ours], other.values[theirs]
            if not (isinstance(address, str) and isinstance(value, str) and value in address) or other.attribute:
                break
            site = urljoin(task.pages[json.record_pages[theirs]].url, "/")
            before, _, after = address.rpartition(value)
            frames.add((before[len(site) - 1 :] if before.startswith(site) else before, after))
        else:
            if len(frames) == 1:
                name = f"{other.source.field} {draft.source.field}"
                values = [draft.values[ours] for ours, _ in sorted(pairs, key=lambda pair: pair[1])]
                label = ("image",) if draft.attribute == "src" else ("url",)
                link = Draft(json.template, Source(name), values, attribute=draft.attribute, json_path=label, worth=1.0)
                return link, JsonField(
                    json.template.fields[other.source.field].path, address=True, between=frames.pop()
                )
    return None
