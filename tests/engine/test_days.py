"""Days of small changes at random. Each value is right, or null and reported, and each missing row is reported."""

import random

import pytest

from tests.engine.teas import FIELDS, NEW_CARD, TAUGHT, Tea, learned, listing, shelf, teas

DAYS = 4
CHANGES = [
    {"amount": '<span class="was">$77.00</span> <span class="now">{price}</span>'},
    {"amount": '<span class="price"><s>$77.00</s> {price}</span>'},
    {"amount": '<span class="price">{price}</span> <span class="unit-price">$77.00</span>'},
    {"amount": '<span class="saving">$2.00</span> <span class="price">{price}</span>'},
    {"amount": '<span class="price">$77.00</span> <span class="price">{price}</span>'},
    {"amount": '<span class="delivery">$3.50</span>', "price": None},
    {"amount": "", "price": None},
    {"where": "", "origin": None},
    {"where": '<p class="stock">Back in spring</p><p class="origin">{origin}</p>'},
    {"heading": '<span class="flag">New</span><h3 class="title">{title}</h3>'},
    {"heading": '<h3 class="title"><a href="/tea">{title}</a></h3>'},
    {"card": f'<div class="sponsored">{Tea.card}</div>'},
    {"card": Tea.card.replace('"tea"', '"tea tea--wide"')},
    {"card": '<div class="tea"><div class="buy">{amount}</div>{where}{heading}</div>'},
    {"card": NEW_CARD},
]


def page_of(today, pick):
    cut = pick.choice([len(today), len(today), 8])
    box = f"<h2>Recently viewed</h2>{shelf(today[-3:])}" * (pick.random() < 0.3)
    return listing(today[:cut], box, f"<h2>More results</h2>{shelf(today[cut:])}" * (cut < len(today)))


@TAUGHT
@pytest.mark.parametrize("seed", range(8))
def test_nothing_is_silent(taught, seed):
    pick, wrapper, changes = random.Random(seed), learned(taught), []
    for day in range(DAYS):
        changes.append(pick.choice(CHANGES))
        today = teas(10 * seed + day + 3, 12)
        today = [each.but(**pick.choice(changes)) if pick.random() < 0.35 else each for each in today]
        page = page_of(today, pick)
        wrapper = wrapper.repair([page])
        reading = wrapper.extract(page)
        assert reading.outcome == "ok", (reading.reason, page)
        doubted = {(each.position, each.column) for each in reading.doubts}
        waiting = list(today)
        for position, row in enumerate(reading.records, 1):
            fitting = [each for each in waiting if all(row[name] in (None, getattr(each, name)) for name in FIELDS)]
            assert fitting, (row, page)
            waiting.remove(fitting[0])
            for name in FIELDS:
                assert row[name] == getattr(fitting[0], name) or (position, name) in doubted, (row, page)
        assert len(waiting) <= sum(each.loses_records for each in reading.doubts), (waiting, page)
