"""Records inside one tag or a text file: fixed-width columns, delimited lines and `Label: value` blocks.

"Wrapper Generation for Unstructured Data" sets the problem, and says to compare pages for their visual structure,
but breaks off before its method. The method here is this project's: each text suggests a shape, and the shapes
that the texts in one place suggest most are read on all the pages and rated as any other table is.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from untemplate.hookspecs import hookimpl
from untemplate.learning.possible_columns import sift
from untemplate.learning.sample import Sample
from untemplate.learning.table_score import rate
from untemplate.model.errors import PageError
from untemplate.model.induction import Candidate, Draft, Induction
from untemplate.model.records import Record
from untemplate.model.text_template import LINK, TITLE, Columns, Labelled, Shape, TextTemplate
from untemplate.model.wrapper import Source
from untemplate.templates.rows import shaped
from untemplate.templates.text import columns, delimited, labelled
from untemplate.templates.text.blocks import PREFORMATTED, Block, blocks, is_blank
from untemplate.templates.text.records import read_block

MIN_SHARE = 0.1  # of the sample's data; a smaller text is an address or a snippet of code
MIN_LINES_READ = 0.5  # of a text, or its shape is chance
MAX_SHAPES = 3  # tried in one place
MAX_LINES = 500  # enough to see a shape
MAX_COLUMNS = 500  # a greater number is a heading, such as a year, and no column's place
ONE_RECORD = 0.85  # the score of a labelled text that is all of its page
KEPT = 0.5  # the worth of a column that sifting would drop


class Found(NamedTuple):
    page: int
    block: Block
    records: list[Record]


@hookimpl
def induce(task: Induction) -> list[Candidate]:
    sample = Sample.of(task)
    by_path: dict[tuple[str, ...], list[tuple[int, Block]]] = defaultdict(list)
    for number, page in enumerate(task.pages):
        for block in blocks(page):
            by_path[block.path].append((number, block))
    found = [
        candidate
        for path, placed in by_path.items()
        if task.guided or sum(sample.volume(block.node) for _, block in placed) >= MIN_SHARE * sample.total
        for candidate in _candidates(path, placed, task)
    ]
    return [each for each in found if task.records == "auto" or each.template.is_list == (task.records == "list")]


def _candidates(path: tuple[str, ...], placed: Sequence[tuple[int, Block]], task: Induction) -> list[Candidate]:
    """Each text is read by one shape."""
    proposed: list[Candidate] = []
    left = list(placed)
    for shape in _shapes([block for _, block in placed]):
        read, unread = [], []
        for number, block in left:
            try:
                if records := read_block(shape, block, task.pages[number]):
                    read.append(Found(number, block, records))
            except PageError as error:
                unread.append(f"{task.pages[number].url}: {error}")
        if unread and not read and task.earlier:
            task.earlier[0].warnings += unread  # it is why that one wins
        lines = sum(not is_blank(line) for each in read for line in each.block.lines)
        values = [record.values for each in read for record in each.records]
        if (
            not read
            or (sum(map(len, values)) if isinstance(shape, Labelled) else len(values) + 1) < MIN_LINES_READ * lines
        ):
            continue
        # Beside a table, a page's labelled values are a further table with a row for each page.
        is_list = bool(proposed) or task.records == "list" or len(values) > len({each.page for each in read})
        proposed.append(_candidate(TextTemplate(shape, path, is_list=is_list or not _is_whole(shape)), read, task))
        proposed[-1].warnings += unread
        taken = {each.block for each in read}
        left = [entry for entry in left if entry[1] not in taken]
    return proposed


def _shapes(texts: Sequence[Block]) -> list[Shape]:
    """The tables first, by the lines that suggest them, and then the labels."""
    distinct = {tuple(block.lines[:MAX_LINES]): block for block in texts}
    seen = Counter(line for lines in distinct for line in set(lines))
    recurring = {line for line, count in seen.items() if count > max(1, len(distinct) / 3)}
    votes: Counter[Shape] = Counter()
    unheaded: list[str] = []
    for lines, block in distinct.items():
        if labelled.discover([lines]) or not (shape := _table(block, lines, recurring)):
            continue
        if isinstance(shape, Columns) and not shape.headings:
            unheaded += lines
        votes[shape] += len(lines)
    # Columns with no headings must stand in the same places on every page.
    pooled = columns.discover(unheaded, ())
    found = [pooled if isinstance(each, Columns) and not each.headings else each for each, _ in votes.most_common()]
    return [shape for shape in (*list(dict.fromkeys(found))[:MAX_SHAPES], labelled.discover(list(distinct))) if shape]


def _table(block: Block, lines: Sequence[str], recurring: Collection[str]) -> Shape | None:
    """In an ordinary tag, runs of spaces and line ends may be the HTML's own, so only a strong delimiter counts."""
    preformatted = not block.path or block.node.tag in PREFORMATTED
    for delimiter in "\t|;" if preformatted else "|;":
        if shape := delimited.discover(lines, recurring, delimiter):
            return shape
    if not preformatted:
        return None
    by_commas = delimited.discover(lines, recurring, ",")
    return by_commas if by_commas and by_commas.headings else columns.discover(lines, recurring) or by_commas


def _is_whole(shape: Shape) -> bool:
    return isinstance(shape, Labelled) and shape.until == "end"


def _candidate(template: TextTemplate, read: Sequence[Found], task: Induction) -> Candidate:
    records = [record for each in read for record in each.records]
    shape = template.shape
    named = shape.labels if isinstance(shape, Labelled) else shape.headings
    filled = dict.fromkeys(key for record in records for key in record.values)
    keys = [key for key in dict.fromkeys([*named, *sorted(filled, key=_position)]) if key in filled]
    template = replace(template, fields={f"f{number}": key for number, key in enumerate(keys, 1)})
    drafts = [_draft(template, name, key, records) for name, key in template.fields.items()]
    # The score weighs nodes, and the page's tree has one for each text, not for each record.
    weighed = [[] if number else [each.block.node] for each in read for number in range(len(each.records))]
    candidate = Candidate("plain_text", template, drafts, [each.page for each in read for _ in each.records], weighed)
    rate(sift(candidate, task), task)
    if _is_whole(shape) and len(records) == len(set(candidate.record_pages)):
        sample = Sample.of(task)
        share = sum(sample.volume(each.block.node) for each in read) / (sample.total or 1.0)
        candidate.score_parts = {"coverage": round(share**0.75, 3), "one_record": ONE_RECORD}
        candidate.score = round(share**0.75 * ONE_RECORD, 4)
    candidate.record_nodes = [record.nodes for record in records]
    # The text's author drew these columns, so one that is constant, or equal to another, is still a column.
    firsts = {draft.source.field: draft for draft in reversed(candidate.drafts)}
    for name, draft in firsts.items():
        if template.fields[name] not in (LINK, TITLE):
            draft.worth = draft.worth or KEPT
    return candidate


def _position(key: str) -> tuple[bool, int, str]:
    return (False, int(key), key) if key.isdecimal() else (True, 0, key)


def _draft(template: TextTemplate, name: str, key: str, records: Sequence[Record]) -> Draft:
    source = Source(name)
    values = [record.values.get(key) for record in records]
    many = any(isinstance(value, list) for value in values)
    return Draft(
        template,
        source,
        [shaped(value, source, many) for value in values],
        many,
        attribute="href" if key == LINK else None,
        heading={LINK: "link", TITLE: "heading"}.get(key, "" if key.isdecimal() and int(key) < MAX_COLUMNS else key),
    )
