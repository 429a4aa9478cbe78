"""Facts that only their order tells apart, when one of them comes or goes."""

import pytest

import untemplate
from tests.engine.designs import framed

TOWNS = ["Leeds", "Graz", "Porto", "Lyon", "Ghent", "Turin", "Perth", "Cork"]
HOURS = ["Full-time", "Part-time", "Contract"]
FIELDS = {"title": {"examples": ["Baker, shift 1"]}, "town": {"examples": ["Graz"]}, "hours": {"examples": HOURS[1:2]}}


def job(n, items=None, heading="h3"):
    facts = "".join(f"<li>{each}</li>" for each in items or (TOWNS[n], HOURS[n % 3], f"£{30 + n},000"))
    return f"<div class=job><{heading}>Baker, shift {n}</{heading}><ul class=facts>{facts}</ul></div>"


def last_of_a_list(items):
    wrapper = untemplate.learn([framed("".join(map(job, range(8))))], fields=FIELDS)
    reading = wrapper.extract(framed("".join([*map(job, range(7)), job(7, items)])))
    return reading.records[-1], reading.doubts


def last_of_some_pages(items):
    pages = [framed(job(n, heading="h1")) for n in range(8)]
    wrapper = untemplate.learn(pages, fields=FIELDS, records="page")
    assert not any(wrapper.extract(each).doubts for each in pages)
    reading = wrapper.extract(framed(job(7, items, "h1")))
    return reading.records[0], reading.doubts


@pytest.mark.parametrize("read", [last_of_a_list, last_of_some_pages])
@pytest.mark.parametrize(
    ("items", "town", "hours", "causes"),
    [
        (["Cork", "Internship", "£37,000"], "Cork", "Internship", []),
        (["Cork", "Contract"], "Cork", "Contract", []),
        (["Cork", "Contract", "£37,000", "Pension"], "Cork", "Contract", []),
        (["Contract", "£37,000"], None, "Contract", ["markup"]),
        (["Cork", "Remote", "Contract", "£37,000"], "Cork", "Contract", ["second"]),
    ],
)
def test_a_term_stays_in_its_column_and_out_of_the_others(read, items, town, hours, causes):
    record, doubts = read(items)
    assert (record["town"], record["hours"], [each.cause for each in doubts]) == (town, hours, causes)


def test_items_that_share_their_texts_go_by_their_order():
    def trip(n, *stops):
        return f"<div class=trip><h3>Coach {n}0</h3><ul>{''.join(f'<li>{each}</li>' for each in stops)}</ul></div>"

    sample = [trip(n, TOWNS[n % 3], TOWNS[(n + 1) % 4]) for n in range(8)]
    wrapper = untemplate.learn([framed("".join(sample))], fields={"start": {"examples": TOWNS[:3]}})
    reading = wrapper.extract(framed("".join([*sample, trip(8, "Cork", "Graz", "Sleeper")])))
    assert ([each["start"] for each in reading.records[-2:]], reading.doubts) == (["Graz", "Cork"], [])
