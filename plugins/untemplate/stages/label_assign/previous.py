"""Does nothing: a column keeps its name through a repair without a vote. Specs that name this plugin still work."""

from __future__ import annotations

from untemplate.hookspecs import hookimpl
from untemplate.model.induction import Proposal


@hookimpl
def label_assign() -> list[Proposal]:
    return []
