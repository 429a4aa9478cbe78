"""What a column's values were like when it was learned."""

from __future__ import annotations

from untemplate.model.template import Stored


class Profile(Stored, frozen=True):
    count: int = 0  # records seen
    fill: float = 0.0  # the share of them with a value
    samples: tuple[str, ...] = ()
