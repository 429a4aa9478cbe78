"""Small made-up sites whose every column is known, in the corpus's form.

The corpus has large pages, and truth for their commonest fields alone. These add plain pages, rare and sparse fields,
names that the vocabulary lacks, and fields that are absent beside their look-alikes. No figure is measured on them.
"""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

from untemplate.learning.vocabulary import FOLDER

SET = "made-up"
SITES = 165
COMPOSED = 120  # from this one on, a site prints several values into one text
WORDS = """amber basin cedar delta ember fjord grove harbor inlet juniper kestrel lagoon meadow nectar orchard pebble
quarry ridge summit timber umber valley willow yarrow zephyr copper linen marble velvet walnut""".split()  # noqa: SIM905
FIRST = ["Ada", "Bram", "Cleo", "Dov", "Edith", "Farid", "Greta", "Hugo", "Ines", "Joon", "Kofi", "Lena"]
LAST = ["Abara", "Brandt", "Castell", "Dufour", "Eklund", "Ferro", "Gallo", "Hirsch", "Imai", "Jansen"]
TOWNS = ["Leeds", "Graz", "Porto", "Lyon", "Ghent", "Turin", "Malmö", "Dayton", "Perth", "Cork"]
MONTHS = ["January", "March", "April", "June", "July", "October"]
LANGUAGES = ["en"] * 6 + ["de", "fr", "es", "it", "nl", "ru", "ja", "pl"]
LABELLED = ["{}: {{}}", "<b>{}:</b> {{}}", "<span>{}</span> <span>{{}}</span>"]

TITLES = ["{few} bed {term} in {town}", "{year} {firm} {term}", "{term} {title} at {firm}", "{title} - {few} {term}s"]
IN_TITLES = {"bedrooms", "location", "city", "address", "country", "year", "year_built", "company", "brand", "seller"}
BARS = [" | ", " · ", " • "]

EXTRAS = ("line", "tile", "invitation", "flag")

Maker = Callable[[Random], str]


def _words(low: int, high: int) -> Maker:
    return lambda pick: " ".join(pick.choices(WORDS, k=pick.randint(low, high))).capitalize()


def _makers(site: Random) -> dict[str, Maker]:
    """By kind of value, in one site's formats."""
    money = site.choice(["${}.{:02}", "£{}.{:02}", "{},{:02} €", "EUR {}.{:02}"])
    day = site.choice(["2025-{m:02}-{d:02}", "{d:02}/{m:02}/2025", "{name} {d}, 2025", "{d} {name} 2025"])
    terms, place = site.sample(WORDS, site.choice([3, 5, 12])), site.choice(["{}", "{}", "{}, Northland"])
    return {
        "title": _words(*site.choice([(1, 3), (2, 3), (3, 7)])),
        "money": lambda pick: money.format(pick.randint(20, 90), pick.randint(0, 99)),
        "more": lambda pick: money.format(pick.randint(91, 130), pick.randint(0, 99)),
        "less": lambda pick: money.format(pick.randint(1, 9), pick.randint(0, 99)),
        "date": lambda pick: day.format(m=pick.randint(1, 12), d=pick.randint(1, 28), name=pick.choice(MONTHS)),
        "time": lambda pick: f"{pick.randint(10, 22)}:{pick.choice(['00', '30'])}",
        "person": lambda pick: f"{pick.choice(FIRST)} {pick.choice(LAST)}",
        "firm": lambda pick: f"{pick.choice(LAST)} {pick.choice(['', 'Ltd', 'Works', 'Group'])}".strip(),
        "town": lambda pick: place.format(pick.choice(TOWNS)),
        "street": lambda pick: f"{pick.randint(1, 300)} {pick.choice(WORDS).title()} Road, {pick.choice(TOWNS)}",
        "prose": lambda pick: " ".join(f"{_words(6, 12)(pick)}." for _ in range(pick.randint(1, 3))),
        "term": lambda pick: pick.choice(terms).title(),
        "code": lambda pick: f"{pick.choice('ABKMX')}{pick.randint(10, 99)}-{pick.randint(100, 9999)}",
        "few": lambda pick: str(pick.randint(1, 6)),
        "count": lambda pick: str(pick.randint(2, 900)),
        "year": lambda pick: str(pick.randint(1960, 2024)),
        "rating": lambda pick: f"{pick.randint(2, 4)}.{pick.randint(0, 9)}",
        "percent": lambda pick: f"{pick.randint(5, 60)}%",
        "area": lambda pick: f"{pick.randint(30, 240)} m²",
        "weight": lambda pick: f"{pick.randint(1, 40)} kg",
        "minutes": lambda pick: f"{pick.randint(5, 90)} min",
        "phone": lambda pick: f"+44 20 7946 0{pick.randint(100, 999)}",
        "email": lambda pick: f"{pick.choice(WORDS)}@{pick.choice(WORDS)}.example",
    }


# Each kind of site's fields, as name:kind. With "!" a person knows it by its look alone, and with "*" it has several.
KINDS = [
    "price:money! old_price:more unit_price:less shipping:less discount:percent brand:firm sku:code rating:rating "
    "reviews:count availability:term color:term category:term seller:firm badge:term weight:weight tags:term*",
    "price:money! old_price:more shipping:less instalment:less badge:term reviews:count rating:rating brand:firm",
    "author:person! price:money! publisher:firm pages:count year:year! language:term format:term translator:person "
    "genre:term* rating:rating",
    "company:firm! location:town! salary:money! published:date deadline:date employment_type:term department:term "
    "skills:term* id:code",
    "price:money! address:street! area:area! bedrooms:few bathrooms:few floor:few year_built:year agent:person "
    "deposit:more fee:less land_area:area",
    "date:date! time:time! venue:firm city:town price:money! organizer:firm category:term status:term",
    "author:person! date:date! updated:date category:term comments:count views:count tags:term* source:firm",
    "phone:phone! email:email! address:street! fax:phone contact:person category:term rating:rating country:town",
    "prep_time:minutes cook_time:minutes servings:few cuisine:term calories:count author:person! difficulty:term",
]
# What a user may ask of any site. One with no such kind of value lacks it, whatever its title looks like.
USUAL = {"author": "person", "company": "firm", "brand": "firm", "location": "town", "published": "date"}
# Names that are no concept, though many hold a concept's word.
OTHERS = """grain:term kiln:firm dosage:count habitat:term altitude:count sponsor:firm curator:person harvest_date:date
seller_rating:rating battery_capacity:count delivery_date:date membership_price:more wingspan:count referee:person
lot_number:code roast_level:term garden_area:area entry_fee:less fill_rate:percent pickup_location:town
parcel_weight:weight coach_name:person berths:few tasting_notes:prose""".split()  # noqa: SIM905


@dataclass
class Field:
    name: str
    make: Maker
    many: bool
    fill: float
    markup: str  # with {} for the value
    label: str
    in_line: str | None  # how it is printed among other values, with no markup


@cache
def _phrases(language: str) -> dict[str, list[str]]:
    words = tomllib.loads((FOLDER / "words" / f"{language}.toml").read_text("utf-8"))["concepts"]
    return {name: [p.strip() for p in each.split(",") if "?" not in p][:3] for name, each in words.items()}


def _field(entry: str, pick: Random, makers: dict[str, Maker], style: str, language: str) -> Field:
    name, kind = entry.rstrip("!*").split(":")
    own = [name.replace("_", " ")]
    english, theirs = own * 4 + _phrases("en").get(name, []), _phrases(language).get(name) if language != "en" else None
    label, words = pick.choice(theirs or english).capitalize(), pick.choice(english).replace(" ", pick.choice("-_"))
    style = pick.choice([style, style, style, "class", "label"]) if style not in ("table", "terms") else style
    junk, tag = "".join(pick.choices("bcdfghkmnpqrstvwxz", k=5)), pick.choice(["p", "div", "span"])
    markup = {
        "class": f'<{tag} class="{pick.choice(["", "", "item-", "card__"])}{words}">{{}}</{tag}>',
        "label": f"<p class={junk}>{pick.choice(LABELLED).format(label)}</p>",
        "terms": f"<dt>{label}</dt><dd>{{}}</dd>",
        "table": "<td>{}</td>",
        "bare": f"<{tag} class={junk}>{{}}</{tag}>",
    }  # fmt: skip
    if style == "bare" and not entry.endswith("!"):
        markup["bare"] = f"<p class={junk}>{{}} {label.lower()}</p>" if kind in ("few", "count") else markup["label"]
    if name == "old_price" and style not in ("table", "terms") and pick.random() < 0.6:
        markup[style] = pick.choice(["<s>{}</s>", "<del>{}</del>", f"<del class={junk}>{{}}</del>"])
    is_rare = name in ("old_price", "discount", "badge") or pick.random() < 0.15
    fill = pick.uniform(0.25, 0.6) if is_rare else 1.0
    in_line = f"{{}} {label.lower()}" if kind in ("few", "count") else "{}" if entry.endswith("!") else f"{label}: {{}}"
    in_line = None if is_rare or kind == "prose" or entry.endswith("*") else "By {}" if name == "author" else in_line
    return Field(name, makers[kind], entry.endswith("*") and style != "table", fill, markup[style], label, in_line)


def _with_extras(parts: list[str], found: dict, extras: set[str], pick: Random) -> list[str]:
    """What real pages have beside a field: a shorter form of it, a line that it shares, a link that invites."""
    title, day = (
        found["title"][0],
        re.search(r"(\d\d?) ([A-Z][a-z]{2})|([A-Z][a-z]{2})\w* (\d+)", str(found.get("date"))),
    )
    if "line" in extras and len(parts) > 3:
        line = re.sub(r"(</?)(p|div)\b", r"\1span", " ".join(parts[-2:]))
        parts = [*parts[:-2], f"<div class=row>{line}</div>"]
    if "tile" in extras and day:
        number, month = day[1] or day[4], day[2] or day[3]
        parts = [f"<div class=date-tile><span class=month>{month}</span> <span class=day>{number}</span></div>", *parts]
    if "invitation" in extras:
        parts = [*parts, f"<a class=more href=/more/{pick.randint(1, 999)}>Read more about {title}</a>"]
    if "flag" in extras and pick.random() < 0.5:
        parts = [f"<div class=qzv>{pick.choice(['New', 'Popular', 'Featured'])}</div>", *parts]
    return parts


def _site(number: int) -> tuple[list[tuple[str, list[dict]]], bool, list[str]]:
    """Its pages with their records, whether they are lists, and the fields that such a site may have and it lacks."""
    pick, is_list = Random(number), number % 5 < 3
    makers, language, entries = _makers(pick), pick.choice(LANGUAGES), KINDS[number % len(KINDS)].split()
    style = pick.choice(["class", "class", "bare", "bare", "label", "table" if is_list else "terms"])
    chosen = [each for at, each in enumerate(entries) if pick.random() < (0.85 if at < 2 else 0.45)]
    chosen += pick.sample(OTHERS, pick.randint(0, 2)) + ["description:prose!"] * (pick.random() < 0.4)
    if pick.random() < 0.5:
        pick.shuffle(chosen)
    fields = [_field(entry, pick, makers, style, language) for entry in chosen]
    heading = pick.choice(["h2", "h3", "h3 class=title", "div class=name", "strong"]) if is_list else "h1"
    is_linked, has_image = is_list and pick.random() < 0.75, style != "table" and pick.random() < 0.5

    extras = {name for name in EXTRAS if style not in ("table", "terms") and pick.random() < 0.3}
    has_bars = number >= COMPOSED and number % 2 and style not in ("table", "terms")
    barred = [each for each in fields if each.in_line and has_bars][:4]
    form = TITLES[number // 2 % len(TITLES)] if number >= COMPOSED and not number % 2 else "{title}"

    def record() -> tuple[str, dict]:
        title, key = re.sub(r"\{(\w+)\}", lambda kind: makers[kind[1]](pick), form), pick.randint(1000, 99999)
        found, shown = {"title": [title]}, title
        if is_linked:
            found["url"] = [f"https://site.example/p/{key}"]
            shown = f"<a href={found['url'][0]}>{title}</a>"
        parts = [f"<td>{shown}</td>" if style == "table" else f"<{heading}>{shown}</{heading.split()[0]}>"]
        if has_image:
            found["image"] = [f"https://site.example/i/{key}.jpg"]
            parts.insert(number % 2, f"<img src={found['image'][0]}>")
        if barred:
            found |= {each.name: [each.make(pick)] for each in barred}
            line = BARS[number % len(BARS)].join(each.in_line.format(*found[each.name]) for each in barred)
            parts.append(f"<p class=meta>{line}</p>")
        for each in (each for each in fields if each not in barred):
            if pick.random() < each.fill:
                values = list(dict.fromkeys(each.make(pick) for _ in range(pick.randint(1, 3) if each.many else 1)))
                found[each.name] = values
                parts.append(each.markup.format(" ".join(f"<a href=#>{v}</a>" if each.many else v for v in values)))
            elif style == "table":
                parts.append("<td></td>")
        parts = _with_extras(parts, found, extras, pick)
        return " ".join(parts) + "<button class=btn>Save</button>" * (style != "table" and number % 3 == 0), found

    def aside() -> str:
        links = (f"<li><a href=/p/{pick.randint(1, 999)}>{makers['title'](pick)}</a> " for _ in range(3))
        priced = "".join(f"{link}<span class=price>{makers['money'](pick)}</span>" for link in links)
        return f"<section class=related><h2>You may also like</h2><ul>{priced}</ul></section>"

    def page() -> tuple[str, list[dict]]:
        made = [record() for _ in range(pick.randint(5, 12) if is_list else 1)]
        title = "All of them" if is_list else made[0][1]["title"][0]
        if style == "table":
            head = "".join(f"<th>{label}" for label in ["Name", *(each.label for each in fields)])
            body = f"<h1>{title}</h1><table><tr>{head}{''.join(f'<tr>{html}' for html, _ in made)}</table>"
        elif is_list:
            body = f"<h1>{title}</h1><div>{''.join(f'<div class=card>{html}</div>' for html, _ in made)}</div>"
        else:
            body = f"<article>{made[0][0]}</article>{aside() * (number % 2)}"
        menu = "<nav><a href=/>Home</a> <a href=/about>About</a> <a href=/help>Help</a></nav>"
        frame = f"<meta charset=utf-8><title>{title} | Northland</title><header>{menu}</header><main>{body}</main>"
        return f"<!doctype html>{frame}<footer>Orders over $50 ship free.</footer>", [found for _, found in made]

    lacking = [each.split(":")[0] for each in (*entries, *pick.sample(OTHERS, 6)) if each not in chosen]
    kinds = {each.split(":")[1].strip("!*") for each in chosen}
    lacking += [name for name, kind in USUAL.items() if kind not in kinds and "street" not in kinds]
    lacking = [name for name in lacking if form == "{title}" or name not in IN_TITLES]
    return [page() for _ in range(pick.randint(1, 2) if is_list else pick.randint(3, 7))], is_list, lacking


def write(corpus: Path) -> Iterator[Path]:
    for number in range(SITES):
        folder, (pages, is_list, lacking) = corpus / SET / f"site{number}", _site(number)
        folder.mkdir(parents=True, exist_ok=True)
        lines = []
        for at, (html, records) in enumerate(pages):
            (folder / f"{at}.html").write_text(html, "utf-8")
            lines.append({"page": f"{at}.html"} | ({"records": records} if is_list else {"fields": records[0]}))
        (folder / "truth.jsonl").write_text("\n".join(map(json.dumps, lines)), "utf-8")
        (folder / "SOURCE.json").write_text(json.dumps({"lacking": lacking}), "utf-8")
        yield folder
