"""The repairs that need no new template: a further form of record, and a column's new notation."""

from __future__ import annotations

from msgspec.structs import replace

from untemplate.engine.accounting import notation
from untemplate.engine.revision import PAGES_COMPARED, Revision, listed
from untemplate.engine.tally import Tally, spread
from untemplate.model.verdict import Finding
from untemplate.model.wrapper import Table

PROOFS_NEEDED = 2  # one may be a typing mistake


def add_forms(revision: Revision, tally: Tally) -> None:
    """The layouts must still be those that the tally numbered."""
    for place, forms in sorted(tally.forms.items()):
        table = revision.table
        layout = table.layouts[place]
        assert layout.baseline and layout.baseline.list  # no other layout finds leftovers
        listing = replace(layout.baseline.list, forms=tuple(sorted({*layout.baseline.list.forms, *forms})))
        wider = replace(layout, baseline=replace(layout.baseline, list=listing))
        numbers = spread(sorted(set(forms.values())), PAGES_COMPARED)
        layouts = tuple(wider if each is layout else each for each in table.layouts)
        revision.accept(replace(table, layouts=layouts), "repaired", numbers)
        revision.warnings.append(
            f"{table.name} was repaired: it now reads records in the form {listed([*map(repr, sorted(forms))])}, "
            f"as on {revision.load(numbers[0]).url}"
        )


def follow_notations(revision: Revision, tally: Tally) -> None:
    for column in revision.table.columns:
        own, other = tally.proofs.get(column.id, (0, 0))
        if other >= PROOFS_NEEDED and not own:
            new = replace(column, type=notation.other_notation(column.type))
            columns = tuple(new if each.id == column.id else each for each in revision.table.columns)
            revision.accept(replace(revision.table, columns=columns), "repaired", tally.renotated[:PAGES_COMPARED])
            written = notation.WORDING[notation.notation_of(new.type) or "."]
            revision.warnings.append(f"{revision.table.name} was repaired: {column.name} is now written with {written}")


def notation_findings(table: Table, tally: Tally) -> list[Finding]:
    """Only a page that has a proof withholds its values with two readings, so the other pages' would be wrong."""
    pages = len(tally.pages_passed)
    return [
        Finding(
            f"{column.name} is written in two ways: {other} of its texts have "
            f"{notation.WORDING[notation.notation_of(notation.other_notation(column.type)) or '.']}, and {own} are as "
            "before, so those that can be read both ways may be wrong; set the site's `locale`, or split its pages",
            fails=other >= PROOFS_NEEDED and other > own / 10,
        )
        for column in table.columns
        for own, other in [tally.proofs.get(column.id, (0, 0))]
        if other and len(tally.renotated) < pages
    ]
