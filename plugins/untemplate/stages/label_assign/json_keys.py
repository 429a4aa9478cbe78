"""Names a column after its key in the page's JSON, or after its co-type's (GenDE 4.1.3)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from untemplate.hookspecs import hookimpl
from untemplate.model.induction import Candidate, Draft, Proposal
from untemplate.model.json_template import JsonTemplate
from untemplate.templates.json.paths import WRAPPERS, words

OWN_KEY = 0.98  # the site's own name for this very value
COTYPE = 0.9  # just below a column's heading, which is written for people
CRYPTIC = 0.3  # a minified key, or a cell's number
_SAYS_NOTHING = frozenset({"value", "text", "content", "html", "raw", "formatted", "label", "src", "href"})
_NEEDS_OWNER = _SAYS_NOTHING | frozenset(
    {"name", "title", "id", "url", "type", "code", "slug", "count", "total", "amount", "unit", "description", "image"}
    | {"min", "max", "average", "date", "start", "end", "first", "last", "small", "medium", "large", "current"}
    | {"number"}
)


@hookimpl
def label_assign(candidate: Candidate) -> list[Proposal]:
    paths = {draft: _spoken(draft.json_path) for draft in candidate.drafts if draft.json_path}
    distinct = set(paths.values())
    owners = Counter(path[:-1] for path in distinct)
    lasts = Counter(path[-1] for path in distinct)
    return [
        proposal
        for draft, path in paths.items()
        for proposal in _proposals(draft, path, alone=owners[path[:-1]] == 1, shared=lasts[path[-1]] > 1)
    ]


def _spoken(path: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(words(key) for key in path if key not in WRAPPERS and words(key)) or (words(path[-1]),)


def _proposals(draft: Draft, path: tuple[str, ...], alone: bool, shared: bool) -> Iterator[Proposal]:
    own = isinstance(draft.template, JsonTemplate)
    evidence = f"the JSON key {'.'.join(draft.json_path)!r}" + ("" if own else ", which has the same values")
    *above, last = path
    score = OWN_KEY if own else COTYPE
    if not own and (len(last) < 3 or last.startswith("column ")):
        score = CRYPTIC
    owner = above[-1] if above else ""
    longer = " ".join(dict.fromkeys(f"{owner} {last}".split()))
    if draft.group and above:
        # Its list's name is left out of a member's, and names the list of structs.
        yield Proposal(draft, above[0], score, evidence, "key")
        yield Proposal(draft, longer if len(above) > 1 else last, 0.9 * score, evidence, "key")
    elif owner and alone and (last in _SAYS_NOTHING or last == "name"):
        yield Proposal(draft, owner, score, evidence, "key")
    else:
        yield Proposal(draft, longer if shared or last in _NEEDS_OWNER else last, score, evidence, "key")
