"""Tandem repeat mining: finds the sets among siblings, and where each of their items begins.

The paper folds exact repeats. Real records lack parts and have adverts between them, so here one symbol that
occurs once in each item paces the repeat, and the cut falls where the first and the last item come out whole.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import islice, pairwise
from statistics import fmean

from untemplate.dom.cues import NO_MARKUP, Cues, jaccard, layout, markup, shape, text_format
from untemplate.dom.labels import first_texts, is_linked, start_label
from untemplate.model.tree import LINE, TEXT, Node
from untemplate.stages.induce.fivatech.units import Row, Unit, nodes_of

LONG_RUN = 8  # no tuple has this many alike parts
RICH = 3  # texts in a node that may be a record by itself
POSITION_MATTERS = 0.17  # how much more alike peers are at the same position than at different ones, in a tuple
PERIOD_SHOWS = 0.22
LOPSIDED_TEXT = 600
SENTENCE = 6  # words
MAX_PERIOD = 6
MEMBER_SHARE = 0.3  # of the items, for a symbol to be a part of them
MAX_COMPARED = 30


def fold_repeats(rows: list[Row], settled: frozenset[Hashable] = frozenset()) -> list[Row]:
    """Replaces each repeat with one unit. Symbols in `settled` pace an enclosing repeat already."""
    tried = set(settled)
    while True:
        weights: Counter[Hashable] = Counter()
        for row in rows:
            counts = Counter(unit.symbol for unit in row if _is_substantial(unit) and unit.symbol not in tried)
            weights.update({symbol: count for symbol, count in counts.items() if count > 1})
        if not weights:
            return rows
        # Of symbols that are about as frequent, the richest is the least likely to occur outside the repeat too.
        most = max(weights.values())
        frequent = [symbol for symbol, weight in weights.items() if weight >= 0.85 * most]
        symbol = max(frequent, key=lambda each: (_richness(rows, each), weights[each]))
        if _split_by_period(rows, symbol):
            tried.add(symbol)
            continue
        pacer = _enclosing(rows, symbol, tried) or symbol
        tried.add(pacer)
        if _is_set(rows, pacer) and not _swallows(rows, pacer) and (pacer != symbol or not _brackets(rows, pacer)):
            rows = _fold(rows, pacer, symbol)


def _is_substantial(unit: Unit) -> bool:
    if unit.items:
        return False
    if unit.tag == TEXT:
        return any(character.isalnum() for character in unit.node.text)
    return bool(unit.node.text) or any(node.tag == "img" for node in unit.node.walk())


def _occurrences(rows: Sequence[Row], symbol: Hashable) -> list[list[Node]]:
    return [nodes for row in rows if (nodes := [unit.node for unit in row if unit.symbol == symbol])]


def _richness(rows: Sequence[Row], symbol: Hashable) -> float:
    nodes = [node for nodes in _occurrences(rows, symbol) for node in nodes][:MAX_COMPARED]
    return fmean((len(shape(node)) + (">a" in shape(node))) * bool(node.text) for node in nodes)


def _look(node: Node) -> Cues:
    return markup(node) | shape(node) | text_format(node) | layout(node)


def _split_by_period(rows: list[Row], symbol: Hashable) -> bool:
    """Peers that differ in step, as a record's title row and its detail row do, get a symbol for each step."""
    runs = [nodes for nodes in _occurrences(rows, symbol) if len(nodes) >= 4][:MAX_COMPARED]
    looks = [[shape(node) | text_format(node) for node in nodes[: 2 * MAX_COMPARED]] for nodes in runs]
    alike = {
        lag: fmean(scores)
        for lag in range(1, MAX_PERIOD + 1)
        if len(scores := [jaccard(a, b) for run in looks for a, b in zip(run, run[lag:], strict=False)]) > lag + 1
    }
    if not alike or isinstance(symbol, tuple) and symbol[0] == "step":
        return False
    period = next(lag for lag in alike if alike[lag] >= max(alike.values()) - 0.05)
    if period == 1 or alike[period] - max(alike[lag] for lag in range(1, period)) < PERIOD_SHOWS:
        return False
    longest = max(looks, key=len)
    models = [Counter(cue for look in longest[step::period] for cue in look) for step in range(period)]
    for row in rows:
        step = -1
        for unit in row:
            if unit.symbol == symbol:
                look, expected = shape(unit.node) | text_format(unit.node), (step + 1) % period
                fits = [_fit(look, model) + 0.2 * (at == expected) for at, model in enumerate(models)]
                step = fits.index(max(fits))
                unit.symbol = ("step", symbol, step)
    return True


def _fit(look: Cues, model: Counter[str]) -> float:
    most = max(model.values(), default=1)
    return sum(model[cue] for cue in look) / most / max(len(look), model.total() / most)


def _enclosing(rows: Sequence[Row], inner: Hashable, tried: set[Hashable]) -> Hashable | None:
    """A rarer symbol that opens each run of `inner`: a title before its lines, a heading before its records."""
    inner_count = sum(unit.symbol == inner for row in rows for unit in row)
    counts = Counter(unit.symbol for row in rows for unit in row if not unit.items and unit.symbol not in tried)
    for symbol, count in counts.most_common():
        if count > 0.85 * inner_count:
            continue
        pairs = ([unit for unit in row if unit.symbol in (symbol, inner)] for row in rows)
        both = [row for row in pairs if len({unit.symbol for unit in row}) == 2]
        openers = [unit for row in both for unit in row if unit.symbol == symbol]
        followed = sum(a.symbol == symbol and b.symbol == inner for row in both for a, b in pairwise(row))
        if len(openers) <= len(both) or followed < max(2, 0.7 * len(openers)):
            continue
        if not any(unit.node.text for unit in openers):
            if _divides_lines(both, symbol):
                return symbol
        elif len({unit.node.text for unit in openers}) > 1 and _opens(both, symbol):
            return symbol
    return None


def _opens(rows: Sequence[Row], symbol: Hashable) -> bool:
    """Whether the runs start with the symbol. A line or two before the first may belong to the page instead."""
    starts = [next(at for at, unit in enumerate(row) if unit.symbol == symbol) for row in rows]
    if sum(start == 0 for start in starts) >= 0.8 * len(rows):
        return True
    openers = [unit.node for row in rows for unit in row if unit.symbol == symbol]
    others = [unit.node for row in rows for unit in row if unit.symbol != symbol]
    return _links(openers) > 0.8 and _links(others) < 0.5 and len(openers) >= 3 * len(rows)


def _links(nodes: Sequence[Node]) -> float:
    return fmean(any(inner.tag == "a" for inner in node.walk()) for node in nodes[:MAX_COMPARED])


def _divides_lines(rows: Sequence[Row], rule: Hashable) -> bool:
    """Whether a rule or an empty line stands after every few plain lines, which then are one item's."""
    sizes = [len(chunk) for row in rows for chunk in _chunks(row, rule) if chunk]
    lines = [unit.node for row in rows for unit in row if unit.symbol != rule][:MAX_COMPARED]
    usual = Counter(sizes).most_common(2)
    return (
        len(sizes) >= 3 * len(rows)
        and 1 < usual[0][0] <= LONG_RUN
        and sum(count for _, count in usual) >= 0.7 * len(sizes)
        and _varies_by_position([[unit.node for unit in chunk] for row in rows for chunk in _chunks(row, rule)])
        and fmean(len(first_texts(line, 6)) for line in lines) < 6
    )


def _chunks(row: Row, rule: Hashable) -> list[Row]:
    chunks: list[Row] = [[]]
    for unit in row:
        if unit.symbol == rule:
            chunks.append([])
        else:
            chunks[-1].append(unit)
    return chunks


def _is_set(rows: Sequence[Row], symbol: Hashable) -> bool:
    """Peers in a row are a set, unless their number is fixed or their position tells what they are."""
    runs = _occurrences(rows, symbol)
    counts = [len(nodes) for nodes in runs]
    nodes = [node for run in runs for node in run]
    if _marked_apart(runs) or (fmean(map(_is_lopsided, runs)) > 0.5 and not _are_prose(nodes)):
        return False
    if fmean(counts) >= LONG_RUN or not any(node.text for node in nodes):
        return max(counts) > 2
    if _are_sections(runs):
        return False
    rich = fmean(len(first_texts(node, RICH + 1)) for node in nodes[:MAX_COMPARED]) >= RICH
    if max(counts) >= 3 and (_has_companions(rows, symbol) or (rich and fmean(counts) >= 3)):
        return len(runs) < 2 or fmean(counts) > 4 or not _varies_by_position(runs, 2 * POSITION_MATTERS)
    if nodes[0].tag == LINE and _are_sentences(runs):
        return True
    if _varies_by_position(runs):
        return False
    listed = nodes[0].tag in ("li", "tr", "p", "dt", "dd", "article")
    if len(set(counts)) > 1:
        return True
    return (listed or rich or counts[0] > 2) if len(runs) < 5 else (listed and counts[0] > 2) or rich


def _are_sentences(runs: Sequence[Sequence[Node]]) -> bool:
    """Lines of running text that are alike from the first to the last are one text."""
    several = [run for run in runs if len(run) > 1]
    alike = fmean(">a" not in shape(run[0]) and jaccard(shape(run[0]), shape(run[-1])) > 0.4 for run in several)
    words = [word for run in several[:MAX_COMPARED] for node in run for word in node.text.split()]
    return (
        alike > 0.8
        and fmean(map(str.islower, words)) > 0.5
        and all(fmean(len(run[at].text.split()) for run in several) >= SENTENCE for at in (0, -1))
    )


def _are_sections(runs: Sequence[Sequence[Node]]) -> bool:
    """Whether the peers are unlike each other, and each opens with words of its own that other parents have too."""
    openings = [[label.key for n in run if (label := start_label(n)) and not is_linked(label, n)] for run in runs]
    parents = Counter(key for keys in openings for key in set(keys))
    own = sum(parents[key] > max(1, len(runs) / 3) and keys.count(key) == 1 for keys in openings for key in keys)
    alike = [jaccard(_deep_shape(a), _deep_shape(b)) for run in runs[:MAX_COMPARED] for a, b in pairwise(run)]
    return own >= 0.5 * sum(map(len, runs)) and fmean(alike or [1]) < 0.7


def _deep_shape(node: Node) -> set[str]:
    return {inner.tag + min(markup(inner)) for inner in islice(node.walk(), 200)}


def _is_lopsided(run: Sequence[Node]) -> bool:
    """Whether one peer holds most of the text, as the main part of a page's layout does."""
    lengths = sorted(len(node.text) for node in run)
    return len(run) > 1 and lengths[-1] > max(LOPSIDED_TEXT, 2 * sum(lengths[:-1]))


def _are_prose(nodes: Sequence[Node]) -> bool:
    return all(child.tag in (LINE, "br") for node in nodes[:MAX_COMPARED] for child in node.children) or nodes[
        0
    ].tag in ("li", LINE)


def _marked_apart(runs: Sequence[Sequence[Node]]) -> bool:
    """Whether the peers in each parent have different classes, and the same ones as in the other parents."""
    several = [run for run in runs if len(run) > 1]
    marks = [
        {frozenset(cue for cue in markup(node) if not any(map(str.isdigit, cue))) for node in run} for run in several
    ]
    if sum(len(found) for found in marks) < 0.85 * sum(map(len, several)):
        return False
    if len(runs) == 1:
        return (
            len(runs[0]) < 5 and len({shape(node) for node in runs[0]}) > 1 or all(len(shape(n)) < 3 for n in runs[0])
        )
    seen = Counter(mark for found in marks for mark in found if mark != NO_MARKUP)
    return fmean(count >= min(2, len(several)) for count in seen.values() or [0]) >= 0.5 and len(seen) <= 2 * max(
        map(len, several)
    )


def _varies_by_position(runs: Sequence[Sequence[Node]], margin: float = POSITION_MATTERS) -> bool:
    same, different = [], []
    for first, second in pairwise([run for run in runs if len(run) > 1][:MAX_COMPARED]):
        for at, node in enumerate(first[:LONG_RUN]):
            for other_at, other in enumerate(second[:LONG_RUN]):
                if node.text != other.text or len(first_texts(node, 2)) < 2:
                    (same if at == other_at else different).append(jaccard(_look(node), _look(other)))
    return bool(same and different) and fmean(same) - fmean(different) > margin


def _gaps(rows: Sequence[Row], symbol: Hashable) -> list[Row]:
    return [chunk for row in rows for chunk in _chunks(row, symbol)[1:-1]]


def _swallows(rows: Sequence[Row], symbol: Hashable) -> bool:
    """Whether more stands between the peers by chance than belongs to them, or the page's one title does."""
    gaps = _gaps(rows, symbol)
    presence = Counter(each for gap in gaps for each in {unit.symbol for unit in gap})
    runs = _occurrences(rows, symbol)
    own = sum(len(node.text) for run in runs for node in run)
    strange = 0
    for unit in (unit for gap in gaps for unit in gap):
        length = sum(len(node.text) for node in nodes_of([unit]))
        if presence[unit.symbol] >= max(2, MEMBER_SHARE * len(gaps)):
            own += length
        else:
            strange += length
    spans = [
        [*run, *(node for gap in _gaps([row], symbol) for node in nodes_of(gap))]
        for row in rows
        if len(run := [u.node for u in row if u.symbol == symbol]) > 1
    ]
    titled = [sum(map(_holds_title, nodes)) == 1 and len(nodes) < 4 * LONG_RUN for nodes in spans]
    return (strange > own and len(gaps) > 1) or fmean(titled or [0]) > 0.5


def _holds_title(node: Node) -> bool:
    return node.tag != LINE and node.element is not None and node.element.select_one("h1") is not None


def _brackets(rows: Sequence[Row], symbol: Hashable) -> bool:
    """Whether two peers stand around the real content, as the pagers above and below a list do."""
    runs = _occurrences(rows, symbol)
    if max(map(len, runs)) > 2:
        return False
    between = sum(len(node.text) for gap in _gaps(rows, symbol) for node in nodes_of(gap))
    after = sum(
        len(node.text) for row in rows if len(chunks := _chunks(row, symbol)) > 2 for node in nodes_of(chunks[-1])
    )
    return between > 3 * (after + sum(len(node.text) for run in runs for node in run))


def _has_companions(rows: Sequence[Row], symbol: Hashable) -> bool:
    gaps = _gaps(rows, symbol)
    return fmean(any(_is_substantial(unit) for unit in gap) for gap in gaps or [[]]) > 0.8


def _fold(rows: list[Row], pacer: Hashable, inner: Hashable) -> list[Row]:
    gaps = _gaps(rows, pacer)
    presence = Counter(symbol for gap in gaps for symbol in {unit.symbol for unit in gap})
    members = {symbol for symbol, count in presence.items() if count >= MEMBER_SHARE * len(gaps)}
    typical = Counter(tuple(unit.symbol for unit in gap if unit.symbol in members) for gap in gaps).most_common(1)[0][0]
    looks: dict[int, Counter[str]] = defaultdict(Counter)
    for gap in gaps[: 2 * MAX_COMPARED]:
        kept = [unit for unit in gap if unit.symbol in members]
        if tuple(unit.symbol for unit in kept) == typical:
            for at, unit in enumerate(kept):
                looks[at].update(_look(unit.node))
    cut = _best_cut(rows, pacer, typical, looks, gaps)
    limits: Counter[Hashable] = Counter()
    for gap in gaps:
        limits |= Counter(unit.symbol for unit in gap if presence[unit.symbol] >= min(2, len(gaps)))
    limits.subtract(typical[cut:])
    return [_fold_row(row, pacer, typical, cut, limits) or _fold_unpaced(row, pacer, inner) for row in rows]


def _fold_unpaced(row: Row, pacer: Hashable, inner: Hashable) -> Row:
    """A run that has no heading of its own is one group."""
    found = [at for at, unit in enumerate(row) if unit.symbol == inner]
    if len(found) < 2:
        return row
    first = row[found[0]]
    group = Unit(("set", pacer), first.node, first.tag, None, [row[found[0] : found[-1] + 1]])
    return [*row[: found[0]], group, *row[found[-1] + 1 :]]


def _best_cut(
    rows: Sequence[Row], pacer: Hashable, typical: tuple[Hashable, ...], looks: dict[int, Counter[str]], gaps: list[Row]
) -> int:
    """How many of the units between two pacers end an item; the others begin the next."""
    votes = [0.0] * (len(typical) + 1)
    holding = [chunks for row in rows if len(chunks := _chunks(row, pacer)) > 1]
    for chunks in holding:
        for cut in range(len(votes)):
            tail = zip(range(cut), chunks[-1], strict=False)
            head = zip(range(len(typical) - 1, cut - 1, -1), reversed(chunks[0]), strict=False)
            fits = [_fit(_look(unit.node), looks[at]) for at, unit in (*tail, *head) if unit.symbol == typical[at]]
            votes[cut] += sum(fits) / len(holding)
    blank = {unit.symbol for gap in gaps for unit in gap} - {u.symbol for gap in gaps for u in gap if u.node.text}
    for cut in range(len(votes)):
        votes[cut] += 0.1 * (cut == len(typical)) + 0.5 * (cut > 0 and typical[cut - 1] in blank)
    return votes.index(max(votes))


def _fold_row(row: Row, pacer: Hashable, typical: tuple[Hashable, ...], cut: int, limits: Counter[Hashable]) -> Row:
    paces = [at for at, unit in enumerate(row) if unit.symbol == pacer]
    if not paces:
        return []
    starts = []
    for floor, at in pairwise([-1, *paces]):
        for symbol in reversed(typical[cut:]):
            if at - 1 > floor and row[at - 1].symbol == symbol:
                at -= 1
        starts.append(at)
    end, left = paces[-1] + 1, limits.copy()
    while end < len(row) and (left[row[end].symbol] > 0 or limits[row[end].symbol] > 2):
        left[row[end].symbol] -= 1
        end += 1
    if not row[paces[0]].node.text and starts[0] == paces[0]:
        # A rule divides items, so one more may stand before the first rule.
        start = paces[0]
        while start and paces[0] - start < len(typical) and row[start - 1].symbol in typical:
            start -= 1
        starts = [start, *starts] if start < paces[0] else starts
    items = [row[start:stop] for start, stop in pairwise([*starts, end])]
    first = row[paces[0]]
    return [*row[: starts[0]], Unit(("set", pacer), first.node, first.tag, None, items), *row[end:]]
