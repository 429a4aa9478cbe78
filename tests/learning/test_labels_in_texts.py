"""A colon may end a label, or stand in a title or a sentence. A few pages must be enough to tell."""

import pytest

import untemplate
from tests.learning.sites import NAMES, framed

PEOPLE = ["Ann Lee", "Bo Chen", "Carla Diaz", "Dev Patel", "Eve Marsh", "Gus Dahl", "Hana Sato", "Ian Ward"]
TOWNS = ["Leeds", "Graz", "Porto", "Lyon", "Ghent", "Turin", "Perth", "Cork"]
WORDS = ["amber", "basin", "cedar", "delta", "ember", "fjord", "grove", "inlet", "kestrel", "lagoon", "meadow"]


def film(title, n, tag="h1"):
    facts = f"<p>Director: {PEOPLE[n]}</p><p>Year: {1977 + 9 * n}</p>"
    return framed(f"<{tag} class=title>{title}</{tag}>{facts}<div>{sentence(n)}</div>", title)


def sentence(seed):
    return " ".join(WORDS[(seed + at * at) % len(WORDS)] for at in range(16)).capitalize() + "."


def cards(inside, titles=NAMES):
    items = (f"<li><h3><a href=/p/{n}>{title}</a></h3>{inside(n)}</li>" for n, title in enumerate(titles))
    return framed(f"<h1>All of them</h1><ul>{''.join(items)}</ul>")


def read(sample, page=None, **keys):
    return untemplate.learn(sample, types=False, **keys).extract(page or sample[0]).records


def column(records, name):
    return [record[name] for record in records]


@pytest.mark.parametrize("tag", ["h1", "div"])
@pytest.mark.parametrize("titles", [["Dune: Part Two"], ["Star Wars: A New Hope", "Star Wars: The Last Jedi"]])
@pytest.mark.parametrize("keys", [{}, {"fields": ["title", "director"]}], ids=["tidy", "by name"])
def test_a_headline_keeps_what_stands_before_its_colon(titles, tag, keys):
    wrapper = untemplate.learn([film(title, n, tag) for n, title in enumerate(titles)], **keys)
    for title in (titles[0], "Brazil"):
        (record,) = wrapper.extract(film(title, 3, tag)).records
        assert (record["title"], record["director"]) == (title, PEOPLE[3])


def test_a_lists_titles_keep_the_start_that_they_share():
    titles = [f"Star Trek: {name}" for name in NAMES]
    assert column(read([cards(lambda n: f"<span class=price>${n + 5}.99</span>", titles)]), "title") == titles


def test_a_labelled_number_is_a_value_though_it_has_only_two():
    records = read([cards(lambda n: f"<p>Bedrooms: {2 + n % 2}</p><p>€{200 + 7 * n},000</p>")])
    assert column(records, "bedrooms") == ["2", "3"] * 4


@pytest.mark.parametrize(
    ("box", "fact"),
    [
        ("<table>{}</table>", "<tr><td>{}</td><td>{}</td></tr>"),
        ("{}", "<div><strong>{}</strong> {}</div>"),
        ("{}", "<h4>{}</h4><p>{}</p>"),
        ("<p>{}</p>", "<b>{}</b>: {}<br>"),
    ],
    ids=["cells", "bold", "headings", "lines"],
)
def test_one_pages_facts_are_columns_and_their_labels_are_not(box, fact):
    facts = {"author": "Ann Lee", "year": "1977", "price": "$12.50", "format": "Hardcover", "weight": "1.2 kg"}
    shown = box.format("".join(fact.format(name.title(), value) for name, value in facts.items()))
    (record,) = read([framed(f"<h1>The Long Road</h1>{shown}<div>{sentence(0)}</div>", "The Long Road")])
    assert facts.items() <= record.items()
    assert {name.title() for name in facts}.isdisjoint(record.values())


def test_examples_in_the_rows_of_one_table_make_one_record():
    facts = {"kiln": "Harkin", "glaze": "Tenmoku", "firing": "Reduction", "clay": "Stoneware", "batch": "Spring"}
    rows = "".join(f"<tr><td>{name}</td><td>{value}</td></tr>" for name, value in facts.items())
    page = framed(f"<h1>Tea bowl</h1><table>{rows}</table>")
    assert read([page], fields={name: {"examples": [value]} for name, value in facts.items()}) == [facts]


@pytest.mark.parametrize("mark", [" | ", " · ", ", ", "; ", " – "])
def test_facts_on_one_line_are_found_by_their_labels_wherever_they_stand(mark):
    def facts(n):
        return {"author": PEOPLE[n], "year": str(1950 + n * 37 % 60), "location": TOWNS[n]}

    def later(n):
        shown = [*facts(n).items(), ("shelf", "B")]
        return dict(shown[1:] if n % 2 else shown[::-1])

    def page(values):
        return cards(lambda n: f"<p>{mark.join(f'{name.title()}: {value}' for name, value in values(n).items())}</p>")

    reading = untemplate.learn([page(facts)], types=False).extract(page(later))
    for name in facts(0):
        assert column(reading.records, name) == [later(n).get(name) for n in range(8)]
    assert reading.doubts == []


def test_a_text_that_had_two_paragraphs_on_every_page_is_read_whole():
    def page(n, paragraphs):
        text = "".join(f"<p>{each}</p>" for each in paragraphs)
        return framed(f"<h1>{NAMES[n]}</h1><p>Location: {TOWNS[n]}</p><div class=description>{text}</div>", NAMES[n])

    sample, later = [page(n, map(sentence, (n, n + 5))) for n in range(6)], [sentence(at) for at in range(3)]
    (record,) = read(sample, page(6, later), fields=["title", "description"])
    assert record["description"].split() == " ".join(later).split()


@pytest.mark.parametrize(
    ("box", "item"), [("{}", "<p>{}</p>"), ("<ul>{}</ul>", "<li>{}</li>")], ids=["paragraphs", "list"]
)
@pytest.mark.parametrize("odd", [0, 1])
def test_a_sentence_with_a_colon_stays_under_its_heading(box, item, odd):
    def page(n, needs):
        parts = {"Tasks": map(sentence, range(n, 2 * n + 2)), "Needs": needs, "Perks": [sentence(7 * n)]}
        shown = (f"<h2>{name}</h2>{box.format(''.join(map(item.format, own)))}" for name, own in parts.items())
        return framed(f"<h1>{NAMES[n]}</h1><p>Location: {TOWNS[n]}</p>{''.join(shown)}", NAMES[n])

    sample = [page(n, [sentence(3 * n + at) for at in range(2 + n % 2)]) for n in range(5)]
    needs = ["Please note: " * (at == odd) + sentence(at) for at in range(3)]
    assert column(read(sample, page(6, needs), fields={"needs": {"many": True}}), "needs") == [needs]


def test_a_fact_with_its_own_label_is_no_part_of_the_text_under_a_heading():
    def page(n):
        about = "".join(f"<p>{sentence(n + at)}</p>" for at in range(2 + n % 2))
        more = f"<h2>Reviews</h2><p>{sentence(5 * n)}</p>"
        return framed(f"<h1>{NAMES[n]}</h1><h2>About</h2>{about}<p>Author: {PEOPLE[n]}</p>{more}", NAMES[n])

    (record,) = read([page(n) for n in range(5)], page(6), fields={"about": {"many": True}, "author": {}})
    assert record == {"about": [sentence(6), sentence(7)], "author": PEOPLE[6]}
