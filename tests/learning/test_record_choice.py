"""Which list is the records: the choice, what the user is told of it, and how the spec overrules it."""

import json
from dataclasses import replace

import pytest
import yaml

import untemplate
from tests.learning.sites import NAMES, columns, framed, learned, run
from untemplate.engine.given_pages import pages_from
from untemplate.engine.induction import propose, task_for
from untemplate.learning.table_score import is_doubtful
from untemplate.model.errors import RunError, SpecError
from untemplate.spec.load import load_spec
from untemplate.spec.table import TableSpec
from untemplate.storage.home import Home
from untemplate.storage.wrappers import WrapperStore

TOWNS = ["Leeds", "York", "Hull", "Bath"]


def card(n, name, more=""):
    return f"<div class=item><h3><a href=/p/{n}>{name}</a></h3><span class=price>£{n + 3}.50</span>{more}</div>"


CARDS = [card(n, name) for n, name in enumerate(NAMES)]


def results(names=NAMES):
    return f"<div class=results>{''.join(card(n, name) for n, name in enumerate(names))}</div>"


def shops():
    return "<ul>" + "".join(f"<li><b>{town}</b><p>{n + 3} Market Street" for n, town in enumerate(TOWNS)) + "</ul>"


def stored_choice(folder):
    return WrapperStore(Home(folder), "site").load().table().choice


def test_filters_with_more_text_are_not_the_records():
    woods = [f"{name} from the {side} woods" for name in NAMES for side in ("north", "south", "east", "west")]
    filters = "".join(f"<li><a href=?f={n}>{wood}</a> <span>({n + 2})</span>" for n, wood in enumerate(woods))
    assert NAMES in columns(learned(framed(f"<div><ul>{filters}</ul></div><h1>8 results</h1>{results()}")))


def test_a_carousel_with_more_text_is_not_the_records():
    slides = "".join(
        f"<li><img src=/s{n}.jpg><h4>{town} fair</h4><p>Come to {town} and see all that our makers have turned, "
        f"carved and woven in the last {n + 2} months.</p>"
        for n, town in enumerate(TOWNS)
    )
    assert NAMES in columns(learned(framed(f"<ul class=carousel>{slides}</ul><h1>Woodware</h1>{results()}")))


def test_a_shells_records_come_from_its_flight_data():
    hits = [{"name": name, "note": f"Made of {name.lower()} in {TOWNS[n % 4]}"} for n, name in enumerate(NAMES)]
    row = "5:" + json.dumps(["$", "$L6", None, {"hits": hits}]) + "\n"
    assert NAMES in columns(learned(framed(f"<script>self.__next_f.push([1,{json.dumps(row)}])</script>")))


@pytest.mark.parametrize(
    "body",
    [
        results().replace("</span>", "</span><em>New in</em>", 1),
        results().replace("<span class=price>£10.50</span>", ""),
        f"<div><h2>Woodware</h2><div>8 items</div>{results()[19:-6]}<div><a href=#top>Top of page</a></div></div>",
        "".join(f"<div class=row>{''.join(CARDS[at : at + 3])}</div>" for at in (0, 3, 6)),
        "".join(f"<h3><a href=/p/{n}>{it}</a></h3><div>£{n}.50 in {TOWNS[n % 4]}</div>" for n, it in enumerate(NAMES)),
        "".join(card(n, it, "<p><del>£20</del><ins>Sale</ins></p>" * (n in (1, 3, 5))) for n, it in enumerate(NAMES)),
    ],
    ids=["first differs", "last differs", "heading and count", "grid", "two blocks", "every other differs"],
)  # fmt: skip
def test_each_record_is_read_once_and_nothing_else(body):
    assert NAMES in columns(learned(framed(body)))


def test_names_that_recur_with_another_number_are_no_labels():
    pages = [
        framed("".join(f"<div><h3>{name} {year}</h3><b>£{year % 7 + n}</b></div>" for n, name in enumerate(NAMES)))
        for year in (2021, 2022, 2023)
    ]
    assert len(learned(*pages)) == 3 * len(NAMES)


def test_examples_that_match_nothing_make_no_row_of_two_records():
    with pytest.raises(RunError, match="found no values for name"):
        learned(framed(results()), fields={"name": {"examples": ["Teak tray"]}, "price": {"examples": ["£99.99"]}})


def test_examples_from_two_records_are_not_made_one_row():
    fields = {"name": {"examples": [NAMES[0]]}, "price": {"examples": ["£5.50"]}, "size": {"examples": ["XXL"]}}
    found = [(row["name"], row["price"]) for row in learned(framed(results()), fields=fields)]
    assert found == [(name, f"£{n + 3}.50") for n, name in enumerate(NAMES)]


def test_each_other_list_comes_with_the_line_that_takes_it(tmp_path):
    page = framed(results() + shops())
    result, _ = run(tmp_path, [page])
    choice = stored_choice(tmp_path)
    assert (choice.taken.rows, choice.doubtful, list(result.warnings)) == (len(NAMES), False, [])
    other = next(each for each in choice.others if "Market" in str(each.samples[0]) and each.rows > 1)
    assert other.samples[0] == ("Leeds", "3 Market Street")
    result, found = run(tmp_path, [page], records=yaml.safe_load(other.pick))
    assert TOWNS in columns(found)


def test_a_picked_list_is_still_read_when_its_text_has_gone(tmp_path):
    run(tmp_path, [framed(results() + shops())], records={"containing": "leeds"})
    _, found = run(tmp_path, [framed(results() + shops().replace("Leeds", "Ely"))], records={"containing": "leeds"})
    assert ["Ely", *TOWNS[1:]] in columns(found)


def test_a_text_that_no_list_shows_is_refused():
    with pytest.raises(RunError, match=r"no list .* shows 'Teak'"):
        learned(framed(results()), records={"containing": "Teak"})


def test_a_table_of_filters_is_flagged_once(tmp_path):
    filters = "".join(f"<li><a href=?f={n}>{name}</a> <span>({n + 2})</span>" for n, name in enumerate(NAMES))
    page = framed(f"<ul class=filters>{filters}</ul>")
    result, _ = run(tmp_path, [page])
    assert "records is doubtful" in result.warnings[0]
    assert stored_choice(tmp_path).doubtful
    assert not run(tmp_path, [page])[0].warnings


ANSWER = json.dumps(
    {
        "search": {"hits": [{"name": name, "note": f"A fine {name.lower()}"} for name in NAMES]},
        "shops": [{"town": town, "floor": n} for n, town in enumerate(TOWNS)],
    }
)


@pytest.mark.parametrize("path", ["shops", "shops[]", "$.shops[*]"])
@pytest.mark.parametrize("page", [ANSWER, framed(f"{results()}<script type=application/json>{ANSWER}</script>")])
def test_a_json_path_names_the_records(page, path):
    assert TOWNS in columns(learned(page, records={"json": path}))


def test_examples_are_looked_for_at_the_json_path():
    found = learned(ANSWER, records={"json": "shops"}, fields={"place": {"examples": ["York"]}})
    assert found == [{"place": town} for town in TOWNS]


def test_a_wrong_json_path_is_answered_with_those_that_there_are():
    with pytest.raises(RunError, match=r"no list of objects at 'hops'.*search\.hits\[\]"):
        learned(ANSWER, records={"json": "hops"})


@pytest.mark.parametrize("records", [{}, {"css": "li", "json": "hits"}, {"containing": " - "}])
def test_records_are_named_in_just_one_way(records):
    with pytest.raises(SpecError, match="records"):
        untemplate.learn([ANSWER], records=records)


def test_one_page_whose_links_are_followed_is_a_list():
    towns = "".join(f"<li><a href=/in/{town}>{town}</a> (5)" for town in TOWNS)
    pages = list(pages_from([framed(f"<h1>Towns</h1><ul>{towns}</ul>")]))
    spec = load_spec({"name": "site", "fetch": {"files": "."}, "follow": "url"})
    assert TOWNS in [draft.values for draft in propose(spec, task_for(spec, pages))[0].drafts]


def test_marked_values_are_not_swallowed_by_the_paragraphs_after_them():
    def page(n, name):
        steps = "".join(f"<p>So the {name.lower()} is made, in step {step} of twelve.</p>" for step in range(12))
        return framed(f"<p class=shelf>Shelf {n}</p><h1>{name}</h1><p class=cost>£{n + 3}.50</p>{steps}", name)

    found = columns(learned(*(page(n, name) for n, name in enumerate(NAMES))))
    assert NAMES in found
    assert [f"£{n + 3}.50" for n in range(len(NAMES))] in found


def test_a_carousel_that_is_all_of_its_page_is_the_records():
    assert NAMES in columns(learned(framed(f"<h1>Woodware</h1><div class=slick-track>{''.join(CARDS)}</div>")))


@pytest.mark.parametrize(
    ("score", "rival", "doubtful"), [(0.99, 0.5, False), (0.9, 0.65, True), (0.4, 0.02, False), (0.05, 0.0, True)]
)
def test_a_table_is_doubtful_if_it_is_unlikely_or_has_a_close_rival(score, rival, doubtful):
    assert is_doubtful(score, rival) == doubtful


@pytest.mark.parametrize("headings", ["", "<tr><th>Name<th>Stock"])
@pytest.mark.parametrize("count", [3, 5])
def test_a_small_table_of_names_and_numbers_is_a_list(headings, count):
    lines = "".join(f"<tr><td>{name}<td>{n + 2}" for n, name in enumerate(NAMES[:count]))
    assert NAMES[:count] in columns(learned(f"<title>Wood</title><h1>Wood</h1><table>{headings}{lines}</table>"))


def test_an_object_that_only_holds_a_short_list_is_no_record():
    def page(names):
        block = json.dumps({"wares": [{"name": name, "code": name[::-1]} for name in names]})
        return framed(f"{results(names)}{shops()}<script type=application/json>{block}</script>")

    assert NAMES in columns(learned(page(NAMES[:3]), page(NAMES[3:6]), page(NAMES[6:]), induce="json"))


def test_with_examples_no_inducer_proposes_a_part_of_a_sure_list():
    parts = f"<section>{results()}</section><h2>Also</h2><table><tr><td>{results(TOWNS)}</table>"
    spec = TableSpec(fields={"name": {"examples": [NAMES[0]]}})
    task = replace(task_for(spec, list(pages_from([framed(f"<h1>12 results</h1>{parts}")]))), fields=spec.wanted())
    counts = {len(each.record_pages) for each in propose(spec, task) if each.template.is_list}
    assert len(NAMES) + len(TOWNS) in counts
    assert len(NAMES) not in counts
