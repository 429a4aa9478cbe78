"""Several values in one text, with no markup between them."""

import pytest

import untemplate
from tests.learning.sites import NAMES, framed
from tests.learning.test_labels_in_texts import PEOPLE, TOWNS, cards, column, read


@pytest.mark.parametrize("line", ["Posted by {} on {} in <a href=/c>News</a>", "By {} | {} | 4 min read", "By {}, {}"])
def test_a_byline_gives_its_author_and_its_date_alone(line):
    days = [f"{n + 3} May 2025" for n in range(8)]
    records = read([cards(lambda n: f"<p class=meta>{line.format(PEOPLE[n], days[n])}</p>")])
    assert (column(records, "author"), column(records, "date")) == (PEOPLE, days)


def test_the_time_after_a_date_is_kept():
    records = read([cards(lambda n: f"<time>Mon {5 + n} Jan 2026, {7 + n % 3}pm</time>")])
    assert column(records, "time")[:3] == ["7pm", "8pm", "9pm"]


@pytest.mark.parametrize("shown", ["{} hours ago", "{} Mar", "March {}"])
@pytest.mark.parametrize("spec", [{}, {"fields": ["title", "date"]}], ids=["no fields", "by name"])
def test_a_date_with_no_year_gives_way_to_its_datetime(shown, spec):
    stamps = [f"2026-03-{n + 10}T09:00:00Z" for n in range(8)]
    records = read([cards(lambda n: f"<time datetime={stamps[n]}>{shown.format(n + 10)}</time>")], **spec)
    assert column(records, "date") == stamps
    assert shown.format(10) not in records[0].values()


def test_a_shown_time_is_not_lost_to_a_datetime_that_has_only_the_day():
    records = read([cards(lambda n: f"<time datetime=2026-03-{n + 10}>{n + 10} Mar, {7 + n % 3}:30pm</time>")])
    assert any("8:30pm" in value for value in records[1].values())


def test_a_last_piece_that_only_some_lines_have_does_not_keep_the_others_together():
    pay = [f"${40 + n},000 a year" if n % 3 else None for n in range(8)]

    def page(town):
        return cards(lambda n: f"<p>{' · '.join(filter(None, [f'{PEOPLE[n]} Ltd', town(n), pay[n]]))}</p>")

    sample, fields = [page(TOWNS.__getitem__)], ["title", "company", "location", "salary"]
    records = read(sample, fields=fields)
    assert (column(records, "location"), column(records, "salary")) == (TOWNS, pay)
    # Where the town is missing, the pay doesn't move into its place.
    later = read(sample, page(lambda n: None if n == 4 else TOWNS[n]), fields=fields)
    assert column(later, "location")[3:6] == [TOWNS[3], None, TOWNS[5]]


@pytest.mark.parametrize("line", ["Was {old} Now {new}", "Now {new}, was {old}", "{new} (RRP {old})"])
def test_a_word_tells_the_former_of_two_amounts(line):
    new, old = [f"£{10 + n}.00" for n in range(8)], [f"£{20 + n}.00" if n % 2 else None for n in range(8)]
    records = read([cards(lambda n: f"<p>{line.format(old=old[n], new=new[n]) if old[n] else new[n]}</p>")])
    assert (column(records, "price"), column(records, "old_price")) == (new, old)


@pytest.mark.parametrize("later", ["{new} + £3.00 delivery", "Save £3.00 {new}"])
@pytest.mark.parametrize("learned", ["Was {old} Now {new}", "<s>{old}</s> {new}"])
def test_another_second_amount_is_not_the_former_price(learned, later):
    def page(line):
        return cards(lambda n: f"<p>{(line if n % 2 else '{new}').format(old=f'£{20 + n}.00', new=f'£{10 + n}.00')}")

    second = read([page(learned)], page(later))[1]
    assert (second["price"], second["old_price"]) == ("£11.00", None)


def test_a_struck_amount_on_a_page_of_its_own_is_the_old_price():
    def page(n):
        amounts = f"<span>£{10 + n}.99</span>{f' <s>£{20 + n}.99</s>' * (n % 2)} <small>plus £3.95 delivery</small>"
        return framed(f"<h1>{NAMES[n]}</h1><div>by {PEOPLE[n]}</div><div>{amounts}</div>", NAMES[n])

    (record,) = read([page(n) for n in range(6)], page(7))
    assert (record["price"], record["old_price"]) == ("£17.99", "£27.99")


def test_years_that_follow_one_another_are_no_ranks():
    records = read([cards(lambda n: f"<p>{2012 + n} | {11 * n + 20},000 miles</p>")])
    assert column(records, "year")[:2] == ["2012", "2013"]


@pytest.mark.parametrize("start", ["", "For sale: "])
def test_a_title_that_is_made_of_facts_is_still_the_title(start):
    titles = [f"{start}{n % 4 + 1} bed {'flat' if n % 3 else 'house'} in {TOWNS[n]}" for n in range(8)]
    page = cards(lambda n: f"<span class=price>£{n + 5}0,000</span>", titles)
    assert column(read([page]), "title") == titles
    if not start:
        assert column(read([page], fields=["title", "bedrooms"]), "bedrooms")[:4] == ["1", "2", "3", "4"]


def test_a_line_that_its_cuts_no_longer_fit_is_in_doubt():
    sample = cards(lambda n: f"<p>{PEOPLE[n]} Ltd | {TOWNS[n]}</p>")
    wrapper = untemplate.learn([sample], fields=["title", "company", "location"])
    reading = wrapper.extract(sample.replace("Ltd | Graz", "Ltd in Graz"))
    assert [(each.column, each.position) for each in reading.doubts] == [("company", 2), ("location", 2)]


def test_a_number_stays_with_its_word_when_a_neighbour_is_missing():
    def stats(counts):
        return f"<div>{''.join(f'<div><b>{n}</b> <span>{word}</span></div>' for word, n in counts.items())}</div>"

    def usual(n):
        return {"votes": 3 * n + 2, "answers": n % 4 + 2, "views": 100 + 17 * n}

    later = cards(lambda n: stats({word: it for word, it in usual(n).items() if (n, word) != (1, "answers")}))
    record = read([cards(lambda n: stats(usual(n)))], later)[1]
    assert [record[word] for word in usual(1)] == ["5", None, "117"]


@pytest.mark.parametrize("mark", [" | ", " - ", ", "])
def test_a_field_is_what_another_leaves_of_their_line(mark):
    firms = [f"{each} Ltd" for each in PEOPLE]
    records = read([cards(lambda n: f"<p>{firms[n]}{mark}{TOWNS[n]}</p>")], fields=["title", "company", "location"])
    assert (column(records, "company"), column(records, "location")) == (firms, TOWNS)
