"""JSON schema detection (GenDE 4.1.3): the page's JSON is full, partial or no schema of the DOM's table.

Full JSON replaces the DOM's candidate, and partial JSON names its columns. Beyond the paper, partial JSON adds its own
fields to the DOM's records, and JSON stands by itself where there is no DOM to compare it with.
"""

from __future__ import annotations

from statistics import fmean

from untemplate.hookspecs import hookimpl
from untemplate.learning.list_features import coverage
from untemplate.learning.sample import Sample, text_volume
from untemplate.learning.table_score import rate
from untemplate.model.errors import RunError
from untemplate.model.induction import Candidate, Draft, Induction
from untemplate.model.json_template import JsonTemplate, Path, spelled
from untemplate.page.json.blocks import blocks as json_blocks
from untemplate.page.json.blocks import is_json, main_item, unreadable
from untemplate.stages.induce.json import keys
from untemplate.stages.induce.json.cotypes import MOSTLY, Cotype, align, cotypes
from untemplate.stages.induce.json.drafts import field_of, group, list_candidate, page_candidate
from untemplate.stages.induce.json.fullness import is_full
from untemplate.stages.induce.json.partial import extend_list, extend_page
from untemplate.stages.induce.json.roots import ASIDE, Survey, is_spelled_so

LISTS_TRIED = 5  # each is read on all pages
LISTS_TRIED_WHEN_GUIDED = 10
LISTS_NAMED = 8
RIVALS_TRIED = 4  # the DOM's best candidates, to compare each with
ABOVE = 1.01  # full JSON against the DOM's table that it repeats
PARTIAL = 0.5  # of the DOM's score, so that only an example or a repair takes it
SHELL_VOLUME = 80  # a page with less text of its own, some 500 characters, may be an application's empty shell
SHELL_RATIO = 3  # and is one if its JSON has so many times more
OWN_FIELDS = 3  # beside a title, so many make an object a record, and not just the envelope of its list


@hookimpl
def induce(task: Induction) -> list[Candidate]:
    if task.record_path:
        return [_at_path(task.record_path, task)]
    found = _candidates(task) if any(map(json_blocks, task.pages)) else []
    if broken := [(page, names) for page in task.pages if (names := unreadable(page))]:
        page, names = broken[0]
        warning = f"skipped a JSON block ({names[0]}) that can't be read, on {len(broken)} page(s) such as {page.url}"
        for candidate in (*task.earlier, *found):
            candidate.warnings.append(warning)
    return found


def _at_path(written: str, task: Induction) -> Candidate:
    paths = Survey(task).lists() if any(map(json_blocks, task.pages)) else []
    fitting = (list_candidate(path, task) for path in paths if is_spelled_so(path, written))
    candidate = next(filter(None, fitting), None)
    if candidate is None:
        there = f"the lists there are {', '.join(map(spelled, paths[:LISTS_NAMED]))}" if paths else "it has no list"
        raise RunError(f"records: the JSON of the sample's pages has no list of objects at {written!r}; {there}")
    candidate.score = 1.0
    if not task.guided:
        group(candidate.drafts, task)
    return candidate


def _candidates(task: Induction) -> list[Candidate]:
    survey = Survey(task)
    found = [] if task.records == "list" else [page_candidate(survey, task)]
    if task.records != "page":
        paths = survey.likeliest_lists(LISTS_TRIED_WHEN_GUIDED if task.guided else LISTS_TRIED)
        found += [list_candidate(path, task) for path in paths]
    candidates = [each for each in found if each is not None]
    alone = [each for each in candidates if _stands_alone(each, task)]
    for candidate in candidates:
        if candidate in alone:
            _rate_alone(candidate, alone, task)
        elif candidate.template.is_list:
            _beside_lists(candidate, task)
        else:
            _beside_pages(candidate, task)
    if task.guided:
        return candidates
    candidates = [each for each in candidates if each.score]
    for each in candidates:
        group(each.drafts, task)
    return candidates


def _volume(drafts: list[Draft]) -> float:
    wanted = (draft for draft in drafts if draft.worth and not draft.attribute)
    return sum(map(text_volume, {text for draft in wanted for text in draft.texts}))


def _stands_alone(candidate: Candidate, task: Induction) -> bool:
    """Whether the pages show nothing to compare it with: they are JSON responses, or shells."""
    if is_json(task.pages[0]):
        return True
    wanted = [draft for draft in candidate.drafts if draft.worth]
    shown = Sample.of(task).total
    if len(wanted) < 2 or shown > SHELL_VOLUME * len(task.pages) or _volume(wanted) < SHELL_RATIO * shown:
        return False
    if keys.is_aside(_root(candidate)) and len({page.body for page in task.pages}) == 1:
        return False
    worded = any(
        " " in each.texts[0] or not each.texts[0].isascii() or keys.is_title(each.json_path) for each in wanted
    )
    seen = sum(field_of(each).shown and len(max(each.texts, key=len)) > 3 for each in wanted)
    return worded and seen <= (not candidate.template.is_list)  # a shell may have its record's title


def _root(candidate: Candidate) -> Path:
    assert isinstance(candidate.template, JsonTemplate)
    return candidate.template.records or ()


def _rate_alone(candidate: Candidate, rivals: list[Candidate], task: Induction) -> None:
    """Above all that the DOM gave. Each earns its share of the data, and an object with a title and fields more."""
    own = _own(candidate)
    share = _volume(own) / (max(_volume(_own(each)) for each in rivals) or 1)
    if root := _root(candidate):
        width = sum(not draft.many for draft in own)
        part = 0.8 * share * (1 - 0.7**width) * (ASIDE if keys.is_aside(root) else 1.0)
    else:
        titled = any(keys.is_title(draft.json_path) and len(draft.json_path) == 1 for draft in own)
        part = 0.9 if titled and len(own) > OWN_FIELDS else 0.3 * share
    candidate.score_parts = {"json_alone": round(part, 3)}
    candidate.score = round(max([1.0, *(each.score for each in task.earlier)]) + 0.001 + part / 10, 4)


def _own(candidate: Candidate) -> list[Draft]:
    """A list's wanted drafts; of one record, those that are neither lists nor about the paging of one."""
    wanted = [draft for draft in candidate.drafts if draft.worth]
    if candidate.template.is_list:
        return wanted
    varying = [draft for draft in wanted if len(set(draft.texts)) > 1 or len(draft.values) == 1]
    return [draft for draft in varying if not draft.many and not keys.is_paging(draft.json_path)]


def _rivals(task: Induction, is_list: bool) -> list[Candidate]:
    return [each for each in task.earlier if each.template.is_list == is_list][:RIVALS_TRIED]


def _beside_lists(json: Candidate, task: Induction) -> None:
    for dom in _rivals(task, True):
        pairs = align(dom, json)
        if len(pairs) < max(2, MOSTLY * min(len(json.record_pages), len(dom.record_pages))):
            continue
        found = _match(dom, json, pairs, task)
        if found:
            full = is_full(dom, json, found, pairs, task)
            _rate_beside(json, dom, full, task)
            if not full:
                extend_list(dom, json, found, pairs, task)
            return
    # The DOM's inducers found no such list, so it counts for as much of it as the pages show.
    shown = _volume([draft for draft in json.drafts if field_of(draft).shown])
    if shown or (not task.earlier and not keys.is_aside(_root(json))):
        rate(json, task, json=1.0, **coverage(shown / (Sample.of(task).total or 1)))


def _beside_pages(json: Candidate, task: Induction) -> None:
    rivals = _rivals(task, False)
    if not rivals:
        described = fmean(main_item(page) is not None for page in task.pages)
        shown = any(draft.worth and field_of(draft).shown for draft in json.drafts)
        is_envelope = not _own(json)
        evidence = max(described, shown * (0.01 if is_envelope else 0.2))
        json.score = round(evidence * (PARTIAL if not task.earlier else 0.01), 4)
        return
    dom = rivals[0]
    pairs = [(place, page) for place, page in enumerate(dom.record_pages)]
    found = _match(dom, json, pairs, task)
    full = is_full(dom, json, found, pairs, task)
    _rate_beside(json, dom, full, task)
    if not full and not task.guided and len(pairs) == len(task.pages):
        extend_page(dom, json, found, task)


def _match(dom: Candidate, json: Candidate, pairs: list[tuple[int, int]], task: Induction) -> dict[Draft, Cotype]:
    """Tells the DOM's drafts their co-types, and gives up the JSON's fields that the pages contradict."""
    found = cotypes([draft for draft in dom.drafts if draft.worth or task.guided], json.drafts, pairs)
    confirmed = {each.json for each in found.values() if not each.differs}
    for draft, each in found.items():
        if each.json.worth or each.same:
            draft.json_path = draft.json_path or each.json.json_path
    for each in found.values():
        field = field_of(each.json)
        if each.json not in confirmed and (field.price or not field.shown) and not field.address:
            each.json.worth = 0.0
    return found


def _rate_beside(json: Candidate, dom: Candidate, full: bool, task: Induction) -> None:
    name, factor = ("full_json", ABOVE) if full else ("partial_json", PARTIAL if task.guided else 0.0)
    json.score_parts = dom.score_parts | {name: factor}
    json.score = round(dom.score * factor + 0.0001 * full, 4)
