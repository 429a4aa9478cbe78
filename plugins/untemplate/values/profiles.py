"""A column's profile: what its values and their surroundings are like."""

from __future__ import annotations

from untemplate.model.induction import Draft
from untemplate.model.profile import Profile


def profile_of(draft: Draft) -> Profile:
    fill = sum(map(bool, draft.values)) / max(1, len(draft.values))
    return Profile(len(draft.values), round(fill, 3), tuple(dict.fromkeys(draft.texts))[:5])
