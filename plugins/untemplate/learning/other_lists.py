"""The lists that were not taken for the records: how each is shown to the user, and how the spec picks one."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from itertools import islice

from untemplate.learning.fitted import model
from untemplate.learning.list_features import own_values
from untemplate.learning.table_score import MODEL, is_doubtful
from untemplate.model.induction import Candidate
from untemplate.model.json_template import JsonTemplate, spelled
from untemplate.model.record_choice import Contender, RecordChoice
from untemplate.model.records import texts
from untemplate.model.tree import Node
from untemplate.templates.dom.labels import first_texts
from untemplate.values.patterns import squeezed

MAX_OTHERS = 4
MAX_REASONS = 6
SAMPLE_ROWS, SAMPLE_CELLS, CELL_LENGTH = 3, 4, 40
ROWS_COMPARED = 30
SAME_LIST = 0.7  # of a list's texts are in a better one that has about as many rows


def choice_among(
    candidates: Sequence[Candidate], chosen: Candidate, kept: Sequence[Candidate] = ()
) -> RecordChoice | None:
    """None where examples or selectors decided. Those `kept` as further tables are no rivals."""
    if not chosen.score_parts.keys() & {"list", "page", "json_alone"}:
        return None
    shown: list[tuple[Candidate, str]] = []
    contenders: list[Contender] = []
    for each in (chosen, *candidates):
        if len(contenders) <= MAX_OTHERS and each.score and not any(_is_same(each, *known) for known in shown):
            pick = _pick(each, [text for other, text in shown if other.template.is_list])
            shown.append((each, _all_text(each)))
            if pick or each is chosen:
                contenders.append(Contender(pick or "list", _probability(each), len(each.record_pages), _samples(each)))
    reasons = model(MODEL).reasons({n: v for n, v in chosen.score_parts.items() if n not in ("list", "page")})
    strongest = sorted(reasons.items(), key=lambda reason: -abs(reason[1]))[:MAX_REASONS]
    weights = {name: round(weight, 1) for name, weight in strongest}
    rival = max((each.score for each, _ in shown[1:] if each not in kept), default=0.0)
    doubtful = chosen.score < 1 and is_doubtful(chosen.score, rival)
    return RecordChoice(contenders[0], tuple(contenders[1:]), weights, doubtful)


def doubt_of(table: str, choice: RecordChoice) -> str:
    taken = choice.taken
    what = "each page is taken for one record" if taken.pick == "page" else "its rows may not be the pages' records"
    others = "".join(f"; for {_described(each)}, set `records: {each.pick}`" for each in choice.others[:2])
    return f"{table} is doubtful: {what} ({_described(taken)}); if that is right, set `records: {taken.pick}`{others}"


def holds(candidate: Candidate, text: str) -> bool:
    """Whether it is a list, and one of its records shows the text."""
    return candidate.template.is_list and squeezed(text) in _all_text(candidate)


def _described(contender: Contender) -> str:
    first = " | ".join(contender.samples[0]) if contender.samples else ""
    return f"{contender.rows} row{'s' * (contender.rows != 1)} like {first!r}"


def _probability(candidate: Candidate) -> float:
    return round(min(1.0, candidate.score), 2)


def _cells(candidate: Candidate, rows: int) -> Iterator[list[str]]:
    wanted = [each for each in candidate.drafts if each.worth and not each.attribute and not each.whole]
    if candidate.template.is_list:
        if candidate.record_nodes and all(candidate.record_nodes):
            shown = list(map(_shown, candidate.record_nodes[:rows]))
            shared = set.intersection(*map(set, shown))
            yield from ([text for text in row if text not in shared] or row for row in shown)
            return
        wanted = own_values(candidate) or wanted
    else:
        wanted.sort(key=lambda each: -each.standing)
    for at in range(min(rows, len(candidate.record_pages))):
        yield list(dict.fromkeys(text for each in wanted for text in texts(each.values[at])[:1]))


def _shown(nodes: Sequence[Node]) -> list[str]:
    leaves = (leaf.text for node in nodes for leaf in first_texts(node, 3 * SAMPLE_CELLS))
    return list(dict.fromkeys(text for text in leaves if squeezed(text)))


def _samples(candidate: Candidate) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(text[:CELL_LENGTH] for text in row[:SAMPLE_CELLS]) for row in _cells(candidate, SAMPLE_ROWS))


def _all_text(candidate: Candidate) -> str:
    """The records' own texts, without those of the headings above them."""
    if not candidate.template.is_list:
        return ""
    found = [node.text for nodes in candidate.record_nodes for node in nodes]
    return "\n".join(map(squeezed, found or [text for each in candidate.drafts for text in each.texts]))


def _is_same(candidate: Candidate, other: Candidate, its_text: str) -> bool:
    """Another inducer's reading of the same records is no other list."""
    if not (candidate.template.is_list and other.template.is_list):
        return candidate.template.is_list == other.template.is_list
    rows = sorted(len(each.record_pages) for each in (candidate, other))
    longest = [squeezed(max(row, key=len)) for row in _cells(candidate, ROWS_COMPARED) if row]
    return rows[0] >= SAME_LIST * rows[1] and sum(text in its_text for text in longest) >= SAME_LIST * len(longest)


def _pick(candidate: Candidate, better: Sequence[str]) -> str | None:
    """For a list in the markup, a text of its own that none of the `better` lists has."""
    template = candidate.template
    if not template.is_list:
        return "page"
    if isinstance(template, JsonTemplate):
        return f"{{json: {json.dumps(spelled(template.records or ()), ensure_ascii=False)}}}"
    own = _all_text(candidate)
    phrases = (" ".join(text.split()[:6]) for row in _cells(candidate, ROWS_COMPARED) for text in row)
    fitting = (
        text for text in phrases if (key := squeezed(text)) and key in own and not any(key in each for each in better)
    )
    best = max(islice(fitting, SAMPLE_CELLS), key=lambda text: min(12, sum(map(str.isalpha, text))), default=None)
    return best and f"{{containing: {json.dumps(best, ensure_ascii=False)}}}"
