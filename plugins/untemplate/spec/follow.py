"""The spec's `follow` key."""

from untemplate.spec.table import TableSpec


class Follow(TableSpec):
    link: str = "auto"
    """The column with each record's address."""
    table: str = "details"
    """The table for the linked pages."""
