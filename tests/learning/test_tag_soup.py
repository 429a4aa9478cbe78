"""No page, however it is written, makes an inducer fail."""

import random
from dataclasses import replace

import pytest

from untemplate.engine.induction import propose, task_for
from untemplate.model.induction import WantedField
from untemplate.model.page import Page
from untemplate.spec.table import TableSpec
from untemplate.stages.defaults import DEFAULTS, FOR_FIELDS

TAGS = ["p", "div", "div class=a", "li", "ul", "dl", "dt", "dd", "table", "tr", "td", "td rowspan=2", "th", "b", "font"]
TAGS += ["a href=/x", "span class=b", "h1", "h2", "pre", "br", "hr", "img src=a.png", "blockquote", "sup"]
TEXTS = [
    "Price:",
    "Name: Ada",
    ":",
    "-",
    "by",
    "(",
    ")",
    "|",
    "$5",
    "1, 2",
    "March 5, 2024",
    "tea",
    "a b c d e f g",
    " ",
]


def soup(rng, depth=0):
    pieces = []
    for _ in range(rng.randint(1, 3)):
        if depth > 3 or rng.random() < 0.35:
            pieces.append(rng.choice(TEXTS) + rng.choice(["", "", f" {rng.randint(1, 99)}"]))
        else:
            tag, seed = rng.choice(TAGS), rng.random()
            for _ in range(rng.choice([1, 1, 2, 5])):
                inner = soup(random.Random(seed if rng.random() < 0.7 else rng.random()), depth + 1)
                pieces.append(f"<{tag}>{inner}{rng.randint(1, 9)}" + f"</{tag.split()[0]}>" * (rng.random() < 0.8))
    return "".join(pieces)


@pytest.mark.parametrize("seed", range(8))
def test_candidates_have_a_value_for_each_record(seed):
    rng = random.Random(seed)
    pages = [Page(f"https://a.example/{n}", soup(random.Random(seed + n // 2))[:3000].encode()) for n in range(3)]
    keys = TableSpec.model_validate({"induce": list(DEFAULTS["induce"])})
    task = task_for(keys, pages[: rng.randint(1, 3)])
    fields = [WantedField("one", (("tea",), ("$5",))), WantedField("some", (("Ada", "tea"),), many=True)]
    candidates = propose(keys, task) + propose(keys, replace(task, fields=fields), FOR_FIELDS)
    assert all(len(draft.values) == len(each.record_pages) for each in candidates for draft in each.drafts)
