"""Which texts and pages may show the spec's examples, so that learning need not study the others."""

from __future__ import annotations

import html
from collections.abc import Iterable, Sequence

from rapidfuzz import fuzz

from untemplate.model.induction import WantedField
from untemplate.model.memo import per_page
from untemplate.model.page import Page
from untemplate.values.patterns import squeezed

NEARLY = 85  # percent of the characters, for a text to be the example with a slip in it
MIN_WITH_SLIP = 8  # characters
MAX_LABEL = 60


class ExampleTexts:
    def __init__(self, fields: Iterable[WantedField]) -> None:
        self._wanted = {squeezed(text) for field in fields for example in field.examples for text in example} - {""}

    def may_be_in(self, text: str) -> bool:
        """Whether it has an example, perhaps with a slip and behind a label."""
        own = squeezed(text)
        return any(
            each in own
            or (
                len(each) >= MIN_WITH_SLIP
                and len(each) / 2 < len(own) < len(each) + MAX_LABEL
                and fuzz.partial_ratio(each, own, score_cutoff=NEARLY)
            )
            for each in self._wanted
        )


def shows(pages: Sequence[Page], example: Sequence[str]) -> bool:
    """Whether one of the pages has the example, in its text or anywhere in its markup."""
    return any(all(squeezed(text) in _letters(page) for text in example[:3]) for page in pages)


@per_page
def _letters(page: Page) -> str:
    return squeezed.__wrapped__(f"{page.root.text} {html.unescape(page.text)}")
