"""Facts that only an icon names."""

import pytest

import untemplate
from tests.learning.sites import NAMES, framed

ICONS = {
    "a class": '<li><i class="fa fa-{0} fa-fw"></i> <span>{1}</span>',
    "a sprite": '<li><svg class="w-4"><use href="/sprite.svg#icon-{0}"/></svg>{1}',
    "a file": '<li><img src="/static/{0}.svg"> {1}',
    "a font": '<li><span class="material-icons">{0}</span> <span>{1}</span>',
    "after the number": '<li>{1} <i class="icon-{0}"></i>',
    "a tooltip": '<li title="{1} {0}">{1}',
}
OUTLINE = '<li><svg><path d="M0 0 {0}"/></svg>{1}'


def home(n, facts, icon, heading="h3"):
    items = "".join(icon.format(name, value) for name, value in facts.items())
    return f"<div class=home><{heading}>{NAMES[n]}</{heading}><p class=price>£{n + 2}9,000</p><ul>{items}</ul></div>"


def usual(n):
    return {"bed": 2 + n % 4, "bath": 1 + n % 2, "garage": n % 3}


LATER = [usual(0), usual(1), {"bath": 3, "garage": 1}, {"bath": 1, "bed": 4, "garage": 2}, {"pool": 9, **usual(2)}]


def facts_in(records):
    return [{name: each[name] for name in usual(0) if each[name] is not None} for each in records]


@pytest.mark.parametrize("icon", ICONS.values(), ids=ICONS)
def test_a_list_has_a_column_for_each_icon_wherever_it_stands(icon):
    wrapper = untemplate.learn([framed("".join(home(n, usual(n), icon) for n in range(8)))])
    reading = wrapper.extract(framed("".join(home(n, facts, icon) for n, facts in enumerate(LATER))))
    assert (facts_in(reading.records), reading.doubts) == ([*LATER[:-1], usual(2)], [])


@pytest.mark.parametrize("icon", [*ICONS.values(), OUTLINE], ids=[*ICONS, "an outline"])
def test_a_page_that_lacks_a_fact_does_not_give_the_next_for_it(icon):
    pages = [framed(home(n, usual(n), icon, "h1")) for n in range(4)]
    wrapper = untemplate.learn(pages, fields={"title": {"examples": NAMES[:1]}, "beds": {"examples": ["4", "5"]}})
    later = [wrapper.extract(framed(home(n, facts, icon, "h1"))) for n, facts in enumerate(LATER)]
    assert [each.records[0]["beds"] for each in later] == [each.get("bed") for each in LATER]


def test_amenities_whose_icons_repeat_their_words_stay_a_list():
    offered = [["Wifi", "Pool", "Sauna", "Garden", "Gym", "Lift"][n % 3 : 3 + n % 4] for n in range(8)]
    page = framed("".join(home(n, {it.lower(): it for it in own}, ICONS["a class"]) for n, own in enumerate(offered)))
    records = untemplate.learn([page]).extract(page).records
    assert offered in [[each[name] for each in records] for name in records[0]]
