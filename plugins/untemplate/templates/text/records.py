"""From a text template and a page to records."""

from __future__ import annotations

from untemplate.model.page import Page
from untemplate.model.records import Record, Value
from untemplate.model.text_template import LINK, TITLE, Columns, Delimited, Shape, TextTemplate
from untemplate.model.tree import LINE, Node
from untemplate.templates.text import columns, delimited, labelled
from untemplate.templates.text.blocks import Block, blocks_at


def records(template: TextTemplate, page: Page) -> list[Record]:
    """Raises `PageError` for a line of a table whose cells can't be told apart."""
    return [
        Record(
            {name: record.values[key] for name, key in template.fields.items() if key in record.values}, record.nodes
        )
        for block in blocks_at(page, template.path)
        for record in read_block(template.shape, block, page)
    ]


def read_block(shape: Shape, block: Block, page: Page) -> list[Record]:
    """With values by their keys. Each record's node is its first line, which the page's tree doesn't hold."""
    if isinstance(shape, Columns):
        entries = columns.read(shape, block.lines)
    elif isinstance(shape, Delimited):
        entries = delimited.read(shape, block.lines)
    else:
        entries = labelled.read(shape, block.lines)
    links = block.links() if entries else {}
    found = []
    for at, own in entries:
        values: dict[str, Value] = {key: text if isinstance(text, str) else [*text] for key, text in own.items()}
        if at in links and (address := page.absolute(links[at])):
            values[LINK] = address
        if title := block.title:
            values[TITLE] = title
        line = Node(LINE, raw=block.lines[at])
        line.parent = block.node
        found.append(Record(values, [line]))
    return found
