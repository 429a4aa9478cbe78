"""What else a table could have had: each field's runners-up, and the columns that learning left out."""

from __future__ import annotations

from collections.abc import Sequence

from untemplate.cli import terminal
from untemplate.cli.terminal import inert, say
from untemplate.model.wrapper import REPEATS, Alternative, Column, Table
from untemplate.report.words import counted, percent

LEFT_OUT_SHOWN = 8


def why_named(column: Column) -> str:
    sureness = f" ({percent(column.confidence)} sure)" if column.confidence else ""
    return "; ".join(dict.fromkeys(column.evidence)) + sureness


def as_data(table: Table) -> dict[str, object]:
    return {
        "confidence": {each.name: each.confidence for each in table.columns if each.confidence},
        "runners_up": {each.name: each.runners_up for each in table.columns if each.runners_up},
        "left_out": table.left_out,
    }


def tell(table: Table, everything: bool) -> None:
    offers = [(column, other) for column in table.columns for other in column.runners_up]
    if offers:
        say("Runners-up. To take one, add its line to the spec:")
        lines = (
            (column.name, percent(other.probability), _samples(other), f"rename: {{{other.name}: {column.name}}}")
            for column, other in offers
        )
        terminal.grid(("field", "likely", "samples", "line"), lines, right={1})
        say()
    shown = table.left_out if everything else _likeliest(table.left_out)
    if shown:
        key = "fields" if any(column.definition for column in table.columns) else "keep"
        say(inert(f"Left out. To have one, add its name to the spec's `{key}`:"))
        rows = ((each.name, _samples(each), each.left_out or "not among the fields") for each in shown)
        terminal.grid(("column", "samples", "because"), rows)
    if more := len(table.left_out) - len(shown):
        say(f"--all lists {counted(more, 'more column')} that the table lacks", "faint")
    if table.left_out:
        say()


def _likeliest(left_out: Sequence[Alternative]) -> Sequence[Alternative]:
    return [each for each in left_out if each.left_out != REPEATS][:LEFT_OUT_SHOWN]


def _samples(other: Alternative) -> str:
    return " | ".join(other.samples)
