"""Shows what else a table's records might be, and the line of the spec that takes each."""

from __future__ import annotations

from untemplate.cli.terminal import inert, say
from untemplate.model.record_choice import Contender, RecordChoice
from untemplate.report.words import counted


def tell(choice: RecordChoice) -> None:
    reasons = ", ".join(f"{name} {weight:+}" for name, weight in choice.reasons.items())
    doubt, because = ", which is doubtful" * choice.doubtful, f" ({reasons})" * bool(reasons)
    say(f"Records: {_summary(choice.taken)}{doubt}{because}", "warn" if choice.doubtful else "faint")
    if choice.others:
        say("To take others, put one of these lines in the spec:")
    for other in choice.others:
        say(f"  records: {inert(other.pick)}  # {_summary(other)}", "strong")
        for row in other.samples:
            say(f"      {inert(' | '.join(row))}", "faint")
    say()


def _summary(contender: Contender) -> str:
    return f"{counted(contender.rows, 'row')} on the sample, {contender.probability:.0%} likely"
