from datetime import UTC, datetime

import pytest

import untemplate
from tests.crawling.server import Server
from tests.page.tables import columns, page, table
from tests.values.columns import shown
from untemplate.pipeline.runner import replay


@pytest.mark.parametrize(
    ("lang", "texts", "read"),
    [
        ("en", "8 pm | 7:30p | noon | midnight", "time: 20:00:00 | 19:30:00 | 12:00:00 | 00:00:00"),
        ("en", "19:30 | 09:15", "time: 19:30:00 | 09:15:00"),
        ("de", "19.30 Uhr | 20 Uhr", "time: 19:30:00 | 20:00:00"),
        ("fr", "20h30 | 19h | 9 h 15", "time: 20:30:00 | 19:00:00 | 09:15:00"),
        ("ja", "午後7時30分 | 午前9時", "time: 19:30:00 | 09:00:00"),
        ("en", "10-4pm | 10pm–2am", "time: 10:00:00/16:00:00 | 22:00:00/02:00:00"),
        ("en", "10 a.m.–noon | 8pm - Midnight", "time: 10:00:00/12:00:00 | 20:00:00/00:00:00"),
        ("en", "1h 30m | 45m | 1½ hours | PT2M", "duration: 5400 | 2700 | 5400 | 120"),
        ("en", "2:03:59 | 2:10:43", "duration: 7439 | 7843"),
        ("en", "10-15 min | 1-2 hours", "duration: 600/900 | 3600/7200"),
        ("en", "Apr 2002 | January, 2022", "date: 2002-04-01/2002-04-30 | 2022-01-01/2022-01-31"),
        ("es", "julio de 2027 | abril 2028", "date: 2027-07-01/2027-07-31 | 2028-04-01/2028-04-30"),
        ("ja", "2024年2月 | 1998年11月", "date: 2024-02-01/2024-02-29 | 1998-11-01/1998-11-30"),
        ("en", "Office 2019 | Excel 2016", "text: Office 2019 | Excel 2016"),
        (
            "en",
            "Sat, Jul 20, Doors: 8pm | Fri, Jul 26, Doors: 6pm",
            "timestamp: 2024-07-20 20:00:00 | 2024-07-26 18:00:00",
        ),
        (
            "en",
            "Sat, Jul 20 7:00pm | Sun, Jul 21",
            "timestamp: 2024-07-20 19:00:00/2024-07-20 19:00:00 | 2024-07-21 00:00:00/2024-07-21 23:59:59",
        ),
        ("en", "2024-03-25T14:30+01:00 | 2024-03-26", "text: 2024-03-25T14:30+01:00 | 2024-03-26"),
        ("ja", "徒歩3分 | 徒歩12分 | 徒歩5分", "duration: 180 | 720 | 300"),
        ("ja", "最大3分 | 最大12分 | 最大5分", "text: 最大3分 | 最大12分 | 最大5分"),
        ("ja", "1時間30分 | 45分", "duration: 5400 | 2700"),
        ("en", "June 10–12, 2024 | 30 Jul - 2 Aug 2024", "date: 2024-06-10/2024-06-12 | 2024-07-30/2024-08-02"),
        ("de", "10.–12.06.2024", "date: 2024-06-10/2024-06-12"),
        ("en", "Aug 23, 2025 4–6pm", "timestamp: 2025-08-23 16:00:00/2025-08-23 18:00:00"),
        ("fa-IR", "1403/05/12 | ۱۴۰۳/۰۶/۰۱", "date: 2024-08-02 | 2024-08-22"),
        ("en", "1403/05/12", "text: 1403/05/12"),
        ("ko-KR", "24. 2. 14.", "date: 2024-02-14"),
        ("th", "12 มี.ค. 2567 | 1 มกราคม พ.ศ. 2568", "date: 2024-03-12 | 2025-01-01"),
        ("vi", "12 tháng 3, 2024", "date: 2024-03-12"),
    ],
)
def test_a_column_is_read(lang, texts, read):
    assert shown(texts, lang=lang) == shown(texts, lang="", locale=lang) == read


def test_figures_that_could_be_either_need_a_name_or_a_format():
    assert shown("3:45 | 4:12 | 12:07").startswith("text")
    assert shown("3:45 | 4:12", name="duration") == "duration: 225 | 252"
    assert shown("1:45 | 2:10", forced="duration", format="%H:%M") == "duration: 6300 | 7800"
    assert shown("19.30 | 20.00", name="start_time") == "time: 19:30:00 | 20:00:00"
    assert shown("8 pm | 9 pm", "7:30 | 19:30") == "time: None | 19:30:00"


@pytest.mark.parametrize(
    ("lang", "texts", "days"),
    [
        ("en", "Sat Jul 20 | Fri Jan 3", "2024-07-20 | 2025-01-03"),
        ("de", "Sa, 20.07. | Mo. 22. Juli", "2024-07-20 | 2024-07-22"),
        ("en", "Jul 20 | Dec 30 | Jan 4", "2024-07-20 | 2024-12-30 | 2025-01-04"),
        ("en", "Jul 14 | Jan 30 | Dec 4", "2024-07-14 | 2024-01-30 | 2023-12-04"),
        ("en", "3 days ago | yesterday | 11 hours ago", "2024-07-12 | 2024-07-14 | 2024-07-14"),
        ("en", "2 weeks ago | a month ago", "2024-07-01 | None"),
        ("de", "vor 3 Tagen | vor einer Woche", "2024-07-12 | 2024-07-08"),
        ("ja", "3日前 | 昨日", "2024-07-12 | 2024-07-14"),
    ],
)
def test_the_time_of_the_fetch_settles_a_date_and_the_day_of_reading_a_file_never_does(lang, texts, days):
    assert shown(texts, lang=lang) == f"date: {days}"
    assert shown(texts, lang=lang, fetched=None) == f"text: {texts}"


@pytest.mark.parametrize(
    "above",
    [
        "<h1>Concerts in 2019</h1>",
        "<h1>Concerts</h1><h3>2019</h3>",
        '<time datetime="2019-03-20"></time><time datetime="2019-11-03T20:00"></time>',
    ],
)
@pytest.mark.parametrize("fetched", [None, datetime(2024, 7, 15, tzinfo=UTC)])
def test_the_page_settles_a_date(above, fetched):
    assert shown("Mar 20 | Nov 3", above=above, fetched=fetched) == "date: 2019-03-20 | 2019-11-03"


def test_the_spec_settles_what_nothing_else_does():
    texts = "Mar 20 | Nov 3 | Sep 10–12"
    assert shown(texts).startswith("text")
    assert shown(texts, tense="past") == "date: 2024-03-20/2024-03-20 | 2023-11-03/2023-11-03 | 2023-09-10/2023-09-12"
    assert shown("Mar 20 | Nov 3", tense="upcoming") == "date: 2025-03-20 | 2024-11-03"


AGES = page(table(f"{n} days ago" for n in (2, 3, 9, 5)))


def test_a_given_time_counts_as_that_of_the_fetch():
    assert columns(AGES)["detail"][0] == "2 days ago"
    wrapper = untemplate.learn([AGES], fields={"age": {"examples": ["2 days ago"], "type": "date"}})
    assert str(wrapper.extract(AGES, fetched_at=datetime(2024, 3, 1, 12)).records[0]["age"]) == "2024-02-28"
    undated = wrapper.extract(AGES)
    assert undated.records[0]["age"] is None and undated.warnings


def test_a_replay_gives_the_dates_of_the_fetch(tmp_path):
    query = "SELECT (_fetched_at AT TIME ZONE 'UTC')::DATE - detail, detail FROM teas.records"
    with Server({"/": AGES}) as server:
        spec = {"name": "teas", "fetch": {"http": {"start": server.url, "delay": 0}}}
        untemplate.run(spec, home=tmp_path, workers=1)
    with untemplate.connect(tmp_path) as db:
        rows = db.sql(query).fetchall()
    assert [days for days, _ in rows] == [2, 3, 9, 5]
    assert replay(spec, home=tmp_path, workers=1).status == "ok"
    with untemplate.connect(tmp_path) as db:
        assert db.sql(query).fetchall() == rows
