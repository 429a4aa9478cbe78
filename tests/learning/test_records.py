import pytest

from tests.learning.sites import NAMES, columns, framed, learned, query, rows, run

PRICES = [f"${3 + 2 * n}.50" for n in range(len(NAMES))]


def card(name, price, extra="", opening="<li class=card>"):
    cost = f"<span class=price>{price}</span>" if price else ""
    return f"{opening}<h2><a href='/p/{len(name)}{name[0]}'>{name}</a></h2>{cost}{extra}</li>"


def listing(cards):
    return framed(f"<h1>Everything</h1><ul class=cards>{''.join(cards)}</ul>")


def test_a_missing_price_is_null_and_nothing_moves(tmp_path):
    prices = [None if n == 2 else price for n, price in enumerate(PRICES)]
    stock = [f"{n + 11} left" for n in range(len(NAMES))]
    cards = [card(*each, f"<span class=stock>{left}</span>") for *each, left in zip(NAMES, prices, stock, strict=True)]
    table = columns(rows(tmp_path, listing(cards)))
    assert NAMES in table
    assert prices in table
    assert [left.split()[0] for left in stock] in table


def test_equal_records_are_all_kept(tmp_path):
    names = [*NAMES[:3], NAMES[2], NAMES[2], NAMES[3]]
    assert names in columns(rows(tmp_path, listing(card(name, PRICES[NAMES.index(name)]) for name in names)))


def test_a_featured_first_card_is_a_record_like_the_others(tmp_path):
    first = card(NAMES[0], PRICES[0], opening="<li class='card featured' style='color:red'><b class=badge>Top</b>")
    table = columns(rows(tmp_path, listing([first, *map(card, NAMES[1:], PRICES[1:])])))
    assert NAMES in table
    assert PRICES in table


@pytest.mark.parametrize(
    "layout",
    [
        "<table>{}</table>|<tr><th>{}</th><td>{}</td></tr>",
        "<table>{}</table>|<tr><td>{}</td><td>{}</td></tr>",
        "<dl>{}</dl>|<dt>{}</dt><dd>{}</dd>",
        "<ul>{}</ul>|<li>{}: {}</li>",
        "<p>{}</p>|<b>{}:</b> {}<br>",
        "<div>{}</div>|<div><span>{}</span><span>{}</span></div>",
    ],
)
def test_the_label_fixes_the_column_wherever_its_row_stands(tmp_path, layout):
    outer, pair = layout.split("|")
    brands = ["Acme", "Bolt", "Crux", "Dyno"]
    pages = []
    for number, brand in enumerate(brands):
        facts = [("Colour", NAMES[number + 4]), ("Brand", brand), ("Origin", f"Valley {'NESW'[number]}")]
        facts = facts[number % 3 :] + facts[: number % 3] + [("Finish", "Oiled")] * (number == 1)
        body = f"<h1>{NAMES[number]} deluxe</h1>" + outer.format("".join(pair.format(*fact) for fact in facts))
        pages.append(framed(body, f"{NAMES[number]} deluxe - Woodshop"))
    found = rows(tmp_path, *pages)
    assert [row["brand"] for row in found] == brands
    assert [row["colour"] for row in found] == NAMES[4:]


def test_a_record_may_be_two_rows_with_adverts_between(tmp_path):
    notes = [f"Made by hand from the wood of tree number {n} in the valley" for n in range(len(NAMES))]
    advert = "<tr class=ad><td colspan=3><img src=/banner.png></td></tr>"
    body = "".join(
        f"<tr><td><a href=/{n}>{name}</a><td>{price}<td>{n + 1} kg<tr><td colspan=3>{note}" + advert * (n in (1, 5))
        for n, (name, price, note) in enumerate(zip(NAMES, PRICES, notes, strict=True))
    )
    table = columns(rows(tmp_path, framed(f"<table>{body}</table>")))
    assert NAMES in table
    assert notes in table


def test_a_record_may_be_a_term_and_its_descriptions(tmp_path):
    body = "".join(
        f"<dt><a href=/{n}>{name}</a><dd class=price>{price}<dd class=note>Lot {n + 100} of the spring sale"
        for n, (name, price) in enumerate(zip(NAMES, PRICES, strict=True))
    )
    table = columns(rows(tmp_path, framed(f"<dl>{body}</dl>")))
    assert NAMES in table
    assert PRICES in table


@pytest.mark.parametrize(
    ("outer", "heading", "record"),
    [
        ("<div>{}</div>", "<h2>{}</h2>", "<div class=card><a href=/{0}>{0}</a> <span class=price>{1}</span></div>"),
        ("<table>{}</table>", "<tr><th colspan=2>{}</th></tr>", "<tr><td><a href=/{0}>{0}</a><td>{1}</tr>"),
    ],
)
def test_a_heading_that_groups_records_becomes_a_column(tmp_path, outer, heading, record):
    groups = ["Kitchen"] * 3 + ["Garden"] * 2 + ["Pantry"] * 3
    body = "".join(
        heading.format(group) * (groups.index(group) == n) + record.format(name, price)
        for n, (group, name, price) in enumerate(zip(groups, NAMES, PRICES, strict=True))
    )
    table = columns(rows(tmp_path, framed(outer.format(body))))
    assert NAMES in table
    assert groups in table


def test_an_advert_among_cards_gives_no_value(tmp_path):
    cards = list(map(card, NAMES, PRICES))
    for at in (2, 6):
        cards.insert(at, f"<div class=promo><p>Lamps from ${at}9.00</p><a href=//lamps.example/{at}>See {at}</a></div>")
    found = rows(tmp_path, listing(cards))
    assert NAMES in columns(found)
    assert "amps" not in str(found)


def test_spanning_cells_are_in_each_row_and_under_their_headings(tmp_path):
    body = """<table><tr><th>Wood<th>Item<th>Price<th>Note
    <tr><th rowspan=2>Oak<td>Table<td>$90<td>Seats six
    <tr><td>Bench<td>$40<td>Seats two
    <tr><th rowspan=3>Pine<td>Shelf<td>$15<td>Long
    <tr><td colspan=2>Offcuts<td>Ask us
    <tr><td>Crate<td>$8<td>Stacks</table>"""
    assert [(row["wood"], row["item"], row["price"], row["note"]) for row in rows(tmp_path, framed(body))] == [
        ("Oak", "Table", "$90", "Seats six"),
        ("Oak", "Bench", "$40", "Seats two"),
        ("Pine", "Shelf", "$15", "Long"),
        ("Pine", "Offcuts", None, "Ask us"),
        ("Pine", "Crate", "$8", "Stacks"),
    ]


def test_tags_are_a_list_in_order(tmp_path):
    tags = [["oak"], ["new", "oiled", "small"], None, ["small", "new"], ["gift"], None, ["oak", "gift"], ["oiled"]]
    cards = [
        card(name, price, "<p class=tags>" + " ".join(f"<a class=tag href=/t/{tag}>{tag}</a>" for tag in own or ()))
        for name, price, own in zip(NAMES, PRICES, tags, strict=True)
    ]
    assert tags in columns(rows(tmp_path, listing(cards)))


@pytest.mark.parametrize(
    "image",
    [
        "<img src='/blank.gif' data-src='/i/{}.jpg'>",
        "<img src='data:image/gif;base64,R0lGOD' srcset='/s/{0}.jpg 200w, /i/{0}.jpg 800w'>",
        "<picture><source srcset='/i/{}.jpg'><img src='/placeholder.png'></picture>",
    ],
)
def test_a_lazy_image_gives_its_real_absolute_address(tmp_path, image):
    cards = [card(name, price, image.format(n)) for n, (name, price) in enumerate(zip(NAMES, PRICES, strict=True))]
    page = listing(cards).replace("<header>", "<base href='https://shop.example/a/'><header>")
    assert [f"https://shop.example/i/{n}.jpg" for n in range(len(NAMES))] in columns(rows(tmp_path, page))


def test_highlights_are_part_of_the_value(tmp_path):
    notes = ["<b>Oak</b> from the north", "Made of <b>oak</b> and pine", "No such wood in it", "All in old <b>oak</b>"]
    cards = [
        card(name, price, f"<p class=note>{note}</p>")
        for name, price, note in zip(NAMES, PRICES, notes * 2, strict=True)
    ]
    plain = [note.replace("<b>", "").replace("</b>", "") for note in notes * 2]
    assert plain in columns(rows(tmp_path, listing(cards)))


def test_records_in_two_lists_of_one_page_are_one_table(tmp_path):
    cards = list(map(card, NAMES, PRICES))
    top, rest = "".join(cards[:3]), "".join(cards[3:])
    body = f"<section class=top><ol>{top}</ol></section><div id=rest><div><ul>{rest}</ul></div></div>"
    assert NAMES in columns(rows(tmp_path, framed(body)))


def test_one_record_pages_keep_their_long_tables_inside_the_record(tmp_path):
    def page(n, name):
        games = "".join(f"<tr><td>Round {r + n}<td>{(r * 7 + n) % 40}<td>{(r * 3 + n) % 11}" for r in range(12 + n))
        facts = f"<li>Height: 1.{80 + n} m<li>Club: Rovers<li>Born: 199{n}<li>Shirt: {n + 4}"
        table = f"<table><tr><th>Game<th>Points<th>Assists{games}</table>"
        return framed(f"<h1>{name} Junior</h1><ul>{facts}</ul>{table}", f"{name} Junior | Players")

    found = rows(tmp_path, *(page(n, name) for n, name in enumerate(NAMES[:4])))
    assert [(row["shirt"], row["club"]) for row in found] == [(str(n + 4), "Rovers") for n in range(4)]


def test_records_key_overrules_the_choice(tmp_path):
    (row,) = rows(tmp_path, listing(map(card, NAMES, PRICES)), records="page")
    assert [NAMES] in columns([row])


def test_a_second_region_becomes_a_second_table(tmp_path):
    towns = ["Avon", "Bray", "Cork", "Deal", "Ely", "Frome"]
    shops = "".join(
        f"<tr><td>{town}<td>{n + 3} Market Street, by the {town} bridge<td>0{n}77 123" for n, town in enumerate(towns)
    )
    cards = [card(*each, f"<p>Turned from {each[0]} wood</p>") for each in zip(NAMES, PRICES, strict=True)]
    body = f"<ul>{''.join(cards)}</ul>"
    found = rows(tmp_path, framed(f"{body}<h2>Shops</h2><table><tr><th>Town<th>Address<th>Phone{shops}</table>"))
    assert NAMES in columns(found)
    assert [row["town"] for row in query(tmp_path, "records_shops")] == towns


def test_a_stray_page_does_not_spoil_the_sample(tmp_path):
    about = framed(
        "<article><h1>About us</h1>" + "".join(f"<p>We began in the year {y} with one saw.</p>" for y in range(9))
    )
    pages = [listing(card(f"{name} {n}", price) for name, price in zip(NAMES, PRICES, strict=True)) for n in "ABCDE"]
    result, found = run(tmp_path, [about, *pages])
    assert result.status == "ok"
    assert [f"{name} {n}" for n in "ABCDE" for name in NAMES] in columns(found)


@pytest.mark.parametrize(
    ("declaration", "encoding", "word"),
    [
        ("<meta charset=windows-1251>", "cp1251", "Берёза"),
        ("<meta charset=gbk>", "gbk", "桦木碗"),
        ("<meta charset=shift_jis>", "shift_jis", "白樺の椀"),
        ("<meta charset=iso-8859-1>", "utf-8-sig", "Érable"),
        ("", "utf-8", "Érable"),
        ("", "cp1252", "Érable"),
    ],
)
def test_text_is_what_a_browser_shows(tmp_path, declaration, encoding, word):
    names = [word, *NAMES[1:]]
    page = listing(map(card, names, PRICES)).replace("<meta charset=utf-8>", declaration)
    assert names in columns(rows(tmp_path, page.encode(encoding)))


def test_broken_markup_loses_no_record(tmp_path):
    cells = [
        f"<tr><td>{name}<td>{price}<td>weighs < {n + 2} kg"
        for n, (name, price) in enumerate(zip(NAMES, PRICES, strict=True))
    ]
    page = f"<html><body>\0<table>{''.join(cells[:5])}</table></body></html><table>{''.join(cells[5:])}"
    assert NAMES in columns(rows(tmp_path, page))


@pytest.mark.parametrize(
    ("head", "start"),
    [
        ("<base href='https://shop.example/a/'>", "https://shop.example/p/"),
        ("<!-- <base href='https://x.example/'> -->", "/p/"),
    ],
)
def test_links_resolve_as_in_a_browser(tmp_path, head, start):
    page = framed(f"<ul>{''.join(map(card, NAMES, PRICES))}</ul>", head=head)
    assert [f"{start}{len(name)}{name[0]}" for name in NAMES] in columns(rows(tmp_path, page))


def test_pages_with_no_data_fail_and_say_so(tmp_path):
    result, _ = run(tmp_path, ["<html><body></body></html>"] * 2)
    assert result.status == "failed"
    assert "no data" in result.reason


def test_a_default_inducer_that_fails_is_named_and_the_others_learn(tmp_path, monkeypatch):
    monkeypatch.setattr("untemplate.stages.induce.fivatech.merge_pages", lambda task: 1 / 0)
    result, found = run(tmp_path, [listing(map(card, NAMES, PRICES))])
    assert NAMES in columns(found)
    assert any("'fivatech' failed" in warning for warning in result.warnings)


def test_a_label_is_one_column_though_pages_put_it_in_a_table_or_in_a_list():
    def page(n):
        facts = [("Batch", f"B{n}74X{n}"), ("Weight", f"{n + 2} kg")]
        rows = "".join(f"<tr><th>{k}<td>{v}" if n % 2 else f"<li><b>{k}:</b> <i>{v}</i>" for k, v in facts)
        return framed(f"<h1>{NAMES[n]}</h1>" + (f"<table>{rows}</table>" if n % 2 else f"<ul>{rows}</ul>"), NAMES[n])

    assert [row["batch"] for row in learned(*map(page, range(6)), records="page")] == [f"B{n}74X{n}" for n in range(6)]


def test_pages_that_share_no_fact_still_have_a_column_for_each():
    facts = [[("Diameter", "24 cm"), ("Glaze", "Salt")], [("Thread", "Linen"), ("Weave", "Twill")]]
    tables = ["".join(f"<tr><th>{label}<td>{value}" for label, value in each) for each in facts]
    pages = [framed(f"<h1>{NAMES[n]}</h1><table>{rows}</table>", NAMES[n]) for n, rows in enumerate(tables)]
    first, second = learned(*pages, records="page", fields=["glaze", "thread"])
    assert (first["glaze"], first["thread"], second["glaze"], second["thread"]) == ("Salt", None, None, "Linen")


def test_a_date_before_a_colon_is_no_label():
    days = [f"Friday, Aug {n + 2}, Doors: {n + 1}pm" if n % 2 else f"Monday, Jul {n + 2}" for n in range(8)]
    cards = "".join(f"<li><h2>{NAMES[n]}</h2><div class=when>{day}</div>" for n, day in enumerate(days))
    assert days in columns(learned(framed(f"<ul>{cards}</ul>")))
