"""A date that is cut out of a longer line."""

from datetime import date

import pytest

from tests.page.tables import cards, columns

LINES = [
    f"{day}, Aug {number}, 2025 • doors at seven" for number, day in enumerate(["Thu", "Fri", "Sat", "Sun", "Mon"], 21)
]


def dates(last):
    found = columns(cards(f'<p class="when">{line}</p>' for line in [*LINES, last]), fields=["title", "date"])
    return [values[-1] for name, values in found.items() if name.startswith("date")]


@pytest.mark.parametrize(
    "days",
    ["Sat, Aug 30 – Mon, Sep 1, 2025", "Sat, Aug 30<span>→</span>Mon, Sep 1, 2025", "30 August - 1 September 2025"],
)
def test_the_last_day_of_a_range_is_not_taken_for_its_date(days):
    assert dates(days) == [date(2025, 8, 30), date(2025, 9, 1)]


def test_another_number_before_a_date_opens_no_range():
    assert dates("Room 4 - Sep 1, 2025") == [date(2025, 9, 1)]
