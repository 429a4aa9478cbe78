"""A run's rounds: the main table's, and then the same steps on the pages or images that its rows point to."""

from __future__ import annotations

from untemplate.model.wrapper import MAIN_TABLE
from untemplate.registry import Configured, configure
from untemplate.spec.follow import Follow
from untemplate.spec.site import Spec
from untemplate.spec.table import TableSpec


def names(spec: Spec) -> list[str]:
    """The run's rounds, in order. Each is named after the table that it fills."""
    return [MAIN_TABLE, *(level.table for level in levels(spec)), *downloading_inducers(spec)]


def levels(spec: Spec) -> list[Follow]:
    return spec.follow.levels() if spec.follow else []


def parent(spec: Spec, round: str) -> str:
    """The round whose rows point to this one's pages."""
    tables = [MAIN_TABLE, *(level.table for level in levels(spec))]
    return tables[tables.index(round) - 1] if round in tables[1:] else MAIN_TABLE


def table_spec(spec: Spec, round: str) -> TableSpec:
    if round == MAIN_TABLE:
        return spec
    for level in levels(spec):
        if level.table == round:
            return level
    inducer = downloading_inducers(spec)[round]
    uses = tuple(use for use in spec.induce or () if use.name == inducer.name)
    fields = {name: {"type": kind} for name, kind in inducer.plugin.module.further_columns.items()}
    return TableSpec.model_validate({"fields": fields}).model_copy(
        update={"induce": uses, "rich_block": (), "verify": ()}
    )


def downloading_inducers(spec: Spec) -> dict[str, Configured]:
    """An inducer may name a `further_round`, with `further_columns`, whose pages its `download` function brings."""
    inducers = (configure("induce", use.name, use.options) for use in spec.induce or ())
    return {name: inducer for inducer in inducers if (name := getattr(inducer.plugin.module, "further_round", None))}
