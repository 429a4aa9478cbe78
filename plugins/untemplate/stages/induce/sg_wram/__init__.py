"""SG-WRAM (Meng, Hu and Li 2003): finds a table's columns again on pages of a new design.

1. Data features: each column's profile, made when it was learned (learning/column_profile.py).
2. Item recovery: every value on the new pages is weighed against every column by a fitted model (evidence.py).
3. Block configuration: the division into records that fits the columns best wins (blocks.py).
4. Re-induction: the winner's template is the new rule.

The paper recovers single nodes by three features that must all hold, and then induces a rule from them. Here the
other inducers have aligned the nodes already, so an item is a whole column of values, and the features are weighed.
"""

from __future__ import annotations

from dataclasses import replace

from msgspec.structs import replace as replace_stored

from untemplate.hookspecs import hookimpl
from untemplate.model.induction import Candidate, Draft, Induction
from untemplate.stages.induce.sg_wram.blocks import configure_blocks
from untemplate.stages.induce.sg_wram.evidence import Recovery


@hookimpl
def induce(task: Induction) -> list[Candidate]:
    blocks = configure_blocks(task, task.previous) if task.previous else None
    if blocks is None or not blocks.placed:
        return []
    base = blocks.base
    drafts = [_continuing(each, blocks.probabilities[each.column.id]) for each in blocks.placed]
    template = base.template if base.template.is_list else drafts[0].template
    candidate = Candidate("sg_wram", template, drafts, base.record_pages, base.record_nodes, 1.0 + base.score)
    candidate.score_parts = {each.column.id: blocks.probabilities[each.column.id] for each in blocks.placed}
    candidate.score_parts |= {f"{each.column.id} ties": round(each.ties, 1) for each in blocks.placed}
    candidate.warnings = blocks.doubts
    return [candidate]


def _continuing(recovery: Recovery, probability: float) -> Draft:
    draft = recovery.item.draft
    source = replace_stored(draft.source, evidence=f"probability {probability:.3f}: {recovery.reasons}")
    return replace(draft, source=source, values=recovery.item.all_values(), column=recovery.column.id, worth=1.0)
