"""The plugins of each stage: the spec's, or else the defaults. No other part of the engine names a plugin."""

from __future__ import annotations

from untemplate.registry import Configured, configure
from untemplate.spec.table import TableSpec

DEFAULTS = {
    "rich_block": ("dse",),
    "induce": ("fivatech", "dela", "roadrunner", "plain_text", "json"),
    "label_assign": ("examples", "json_keys", "form", "header", "affix", "markup", "format"),
    "verify": ("template", "json", "rapture", "contract"),
    "extract": ("crf", "tree", "json", "automaton"),
}
DEFAULT_OPTIONS = {("extract", "crf"): {"only_ambiguous": True}}
# These propose all that may be data, and the fitted models choose. Any other inducer's table is taken as it is.
PROPOSE_ALL = DEFAULTS["induce"]
# These pick among the other inducers' candidates, so they run last: with `fields`, and in a repair.
FOR_FIELDS = ("selectors", "examples")
FOR_REPAIR = ("sg_wram",)
FOR_JSON_PATH = "json"  # it alone runs where `records` is a JSON path


def plugins(spec: TableSpec, stage: str) -> list[Configured]:
    uses = getattr(spec, stage)
    if uses is None:
        return [configure(stage, name, DEFAULT_OPTIONS.get((stage, name))) for name in DEFAULTS[stage]]
    return [configure(stage, use.name, use.options) for use in uses]
