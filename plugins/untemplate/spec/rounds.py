"""A run's rounds: the main table's, and then the same steps on the pages or images that its rows point to."""

from __future__ import annotations

from untemplate.model.wrapper import MAIN_TABLE
from untemplate.registry import Configured, configure
from untemplate.spec.site import Spec
from untemplate.spec.table import TableSpec


def names(spec: Spec) -> list[str]:
    """The run's rounds, in order. Each is named after the table that it fills."""
    return [MAIN_TABLE, *([spec.follow.table] if spec.follow else []), *downloading_inducers(spec)]


def table_spec(spec: Spec, round: str) -> TableSpec:
    if round == MAIN_TABLE:
        return spec
    if spec.follow and round == spec.follow.table:
        return spec.follow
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
