"""Each feature of the column models is larger for a value that shows its signal than for one that doesn't."""

import json
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.learning.sites import NAMES, framed
from tests.learning.test_fields_by_name import CODES, MAKERS, PRICES
from untemplate.engine import named_fields
from untemplate.engine.table_learner import TableLearner
from untemplate.learning import fitted
from untemplate.learning.meaning.field_features import pairings
from untemplate.learning.meaning.question import question_for
from untemplate.learning.meaning.repeats import Kept
from untemplate.learning.meaning.selection import turns
from untemplate.learning.meaning.wanted_features import wanted_features
from untemplate.model.induction import WantedField
from untemplate.model.page import Page
from untemplate.spec.engine_keys import spec_from

WOODS = ["oak", "ash", "elm", "yew", "fir", "box", "teak", "lime"]
DAYS = ["Monday", "Tuesday", "Friday", "Sunday", "Thursday", "Saturday", "Monday", "Friday"]
TOWNS = ["Leeds", "Graz", "Porto", "Lyon", "Ghent", "Turin", "Perth", "Cork"]


def card(n):
    tags = "".join(f"<li class=tag>{WOODS[n - k].upper()}</li>" for k in range(1 + n % 3))
    sizes = "".join(f"<li><b class=fit>Fit {n}{k}</b>, <i class=cm>{n + k + 55}</i></li>" for k in range(1 + n % 3))
    return f"""<li><img src=/i/{n}.jpg alt="Seen in {TOWNS[n]}"><span class=rank>{n + 1}</span>
    <h2><a href=/p/{NAMES[n].replace(" ", "-")}>{NAMES[n]}</a></h2>
    <p><s>${120 + n}.00</s> <b class="price now">${80 + n}.00</b></p><p class=delivery-price>${n + 1}.25</p>
    <p>Brand: <span>{MAKERS[n]}</span></p><div><a href=/seller/{n}>{TOWNS[n]} Timber</a></div>
    <div class=votes>{n + 41} reviews and more</div><div><small class=price-note>Ask {WOODS[n]} desk</small></div>
    <p><time datetime=2025-03-0{n + 1}>Day {n + 11}</time></p><p><button class=add>Add {CODES[n]}</button></p>
    <ul class=tags>{tags}</ul><ol>{sizes}</ol>
    {f"<i class=badge>Just {n + 20} left</i>" * (n % 2 == 0)}
    <div class=blurb>It is made of {WOODS[n]}, and was sanded, oiled and waxed by hand in a hut at {TOWNS[n]}...</div>
    <div class=where>{TOWNS[n - 2]} | Bay {n + 70}</div><div class=kind>Handmade</div>"""


def detail(n):
    item = {"@type": "Product", "name": NAMES[n], "sku": CODES[n], "offers": {"price": PRICES[n][1:], "lot": n + 500}}
    head = f"""<meta property=og:description content="Cut from {WOODS[n]} in spring">
    <script type=application/ld+json>{json.dumps(item)}</script>"""
    body = f"""<p class=crumb>{TOWNS[n]} range</p>
    <div><h1>{NAMES[n]}</h1><p class=cost>{PRICES[n]}</p></div>
    <p itemprop=brand>{MAKERS[n]}</p><address>{n + 3} Mill Lane<br>{TOWNS[n - 3]}<br>Unit {n}</address>
    <div class=related><p>Old price: ${n + 60}.10</p><p><span class=price>${n + 7}.70</span></p></div>
    <p>{WOODS[n]} finish <b class=grade>Grade {n + 30}</b></p>
    <div hidden><p class=secret>Batch {n + 900}</p></div><div>{"We have made these since 1990. " * 40}</div>
    <p class=last>Checked in {TOWNS[n - 4]}</p>"""
    return framed(body, f"{NAMES[n]} | Woodshop", head).replace("Terms and privacy", f"<p>Visitor {n + 7000}</p>")


def advert(n):
    link = f"<a href=/flat/{NAMES[n].replace(' ', '-')}>"
    return f"""<li>{link}<img src=/i/{n}.jpg></a><div class=text-xl>{link}{NAMES[n]}</a></div>
    <div class=seller><a href=/by/{n}><b>{MAKERS[n]} Ltd</b> <i class=muted>no. {n + 600}</i></a></div>
    <p><span class=hour>{n + 14}</span>:<span class=minute>{n + 20}</span></p><h1>{DAYS[n]}</h1><p>{n + 50} m²</p>
    <p>{n + 10} May 2025</p><p>{str(n % 2 == 0).lower()}</p><p>{WOODS[n]}-flat-{WOODS[n - 1]}</p>
    <p>See all in {TOWNS[n]}</p><p>(near {WOODS[n]}</p><p>Floor: {n + 31}</p>
    <p class=company>{MAKERS[n] if n > 2 else TOWNS[n]} Ltd</p>"""


def notice(n):
    story = f"A long tale of {NAMES[n]}, told in {TOWNS[n]} on a {DAYS[n]}"
    return f"""<li><h2>{story}</h2><p class=teaser>{story} night</p>
    <p class=credit>Told by <a href=/who/{n}>{MAKERS[n]}</a> {"and friends" * (n % 2)}</p>
    <div><span class=rating>4.{n}</span></div><div class=q>({n + 301})</div>
    <p>Stone: {WOODS[n]} grey</p><p>Date of first showing: {n + 10} May 2025</p>
    <p>Town: <b>{TOWNS[n - 1]}</b> <i>{WOODS[n - 2].title()} Hall</i></p></li>"""


def sheet():
    rows = "".join(f"<tr><td>{CODES[n]}<td>{NAMES[n]}<td>{PRICES[n]}" for n in range(6))
    return framed(f"<table><tr><th>Lot<th>Piece<th>Estimate{rows}</table>")


SITES = {
    "cards": ("list", [framed(f"<ul>{''.join(map(card, range(8)))}</ul>")]),
    "pages": ("page", [detail(n) for n in range(6)]),
    "adverts": ("list", [framed(f"<ul>{''.join(map(advert, range(8)))}</ul>")]),
    "notices": ("list", [framed(f"<ul>{''.join(map(notice, range(8)))}</ul>")]),
    "sheet": ("list", [sheet()]),
    "api": ("list", [json.dumps({"goods": [{"name": NAMES[n], "stock": n + 300, "s_n": f"Z{n}"} for n in range(6)]})]),
}


@cache
def columns(site):
    records, bodies = SITES[site]
    kind = "application/json" if site == "api" else "text/html; charset=utf-8"
    pages = [Page(f"https://shop.example/{n}", body.encode(), kind) for n, body in enumerate(bodies)]
    spec = spec_from(
        {"records": records, "induce": {"api": "json", "pages": ["fivatech", "json"]}.get(site, "fivatech")}
    )
    learner = TableLearner(spec, spec, "records", pages)
    return learner.columns(learner.candidates[1][0])


@cache
def features(site, asked):
    """By each draft's first text."""
    found = columns(site)
    if asked == "+":
        by_place, kept = {}, Kept(found.facts, found.study.drafts)
        for entrant, own in turns(sorted(found.entrants, key=lambda each: each.place), found.facts, kept):
            by_place[entrant.place] = own
            kept.add(entrant.place)
    elif asked:
        question = question_for(WantedField(asked), found.vocabulary)
        by_place = {at: each.features for at, each in pairings(question, found.facts, found.vocabulary).items()}
    else:
        by_place = wanted_features(found.facts)
    return {found.study.drafts[at].texts[0]: each for at, each in by_place.items()}


# feature, site, the field that is asked for ("-" for `wanted`, "+" for `kept`), a text with the signal, one with less
SIGNALS = """
above_another_amount | cards | - | $120.00 | $1.25
above_headline | pages | - | Leeds range | Dunmore
adds_fixed_words | pages | - | Alder ¦ Woodshop | Alder
affix_says_it | cards | brand | Dunmore | Leeds Timber
alike_before | cards | - | $1.25 | $120.00
also_named_otherwise | cards | price | $1.25 | $80.00
around_says_it | pages | related | $7.70 |
aside | pages | - | $60.10 | $48.00
aside_around | pages | - | $7.70 | $48.00
bare_text | pages | - | oak finish | Grade 30
beside_its_companion | notices | reviews | 301 |
best_guess | cards | + | $80.00 | Ask oak desk
best_vote | cards | - | Dunmore | Leeds Timber
block_with_headline | pages | - | Checked in | $48.00
bold | cards | - | $80.00 | $1.25
button | cards | - | Add 41-07A | Alder
cell | sheet | - | Alder |
class_says_it | cards | price | $80.00 | $120.00
column_heading | sheet | - | Alder |
columns_before | cards | + | Dunmore | Alder
constant | cards | - | Handmade | Alder
copies | adverts | - | Leeds Ltd | Alder
copies_a_column | adverts | + | Leeds Ltd | Alder
copy_is_named | adverts | company | Dunmore Ltd | Leeds
counts_up | cards | - | 1 | Dunmore
cryptic_key | api | - | Z0 | Alder
cut_in_number | adverts | - | 14 | Alder
cut_short | cards | - | It is made | Alder
digits | cards | - | 41 | Alder
distinct | cards | - | Alder | Dunmore
distinct_items | cards | - | Alder | OAK
drafts | cards | - | Alder |
far_below_another_amount | cards | - | $1.25 | $80.00
fill | cards | - | Alder | Just 20 left
first_link | adverts | - | Alder | Dunmore Ltd
fixed_words | pages | - | Alder ¦ Woodshop | Alder
h1 | adverts | - | Monday | Alder
h1_or_twin | pages | - | Alder | Dunmore
has_a_look | cards | price | $80.00 | Ask oak desk
has_a_telling_look | adverts | company | Dunmore Ltd | Leeds
has_affix | cards | - | Dunmore | Alder
has_another_look | cards | title | It is made | Alder
has_class | cards | - | $80.00 | Alder
has_key | pages | - | 41-07A | Dunmore
has_label | sheet | - | Alder |
has_property | pages | - | Dunmore | Grade 30
has_the_look | cards | price | $80.00 | Ask oak desk
has_value | cards | - | Day 11 | Alder
has_year | adverts | - | 10 May 2025 | Monday
heading | cards | - | Alder | Dunmore
heading_or_twin | cards | - | Alder | Dunmore
heading_rank | cards | - | Alder | Dunmore
hidden | pages | - | Batch 900 | Dunmore
holder_is_named | adverts | seller | Dunmore Ltd |
holds_a_rival | cards | price | $120.00 $80.00 | $80.00
holds_another_field | pages | title | Alder $48.00 | Alder
holds_named | cards | - | $120.00 $80.00 | $80.00
holds_others | cards | - | $120.00 $80.00 | $80.00
image_address | cards | - | https://shop.example/i/0.jpg | Alder
in_frame | pages | - | Visitor 7000 | Dunmore
in_list | cards | - | Alder |
in_own_address | cards | - | Alder | Dunmore
in_struct | cards | - | Fit 00 | OAK
inside_a_column | cards | + | Perth | Alder
inside_a_rival | cards | price | $80.00 | $1.25
inside_another | cards | - | $80.00 | Alder
invites | adverts | - | See all in | Alder
items | cards | - | OAK | Alder
joined_parts | cards | - | Perth ¦ Bay 70 | Perth
joins_a_struct | cards | + | 55 | Alder
json | pages | - | 41-07A | Dunmore
json_depth | pages | - | 500 | 41-07A
json_response | api | - | Alder |
json_shown | pages | - | Alder | 500
json_twin | pages | - | $48.00 | Dunmore
json_twin_or_twin | pages | - | $48.00 | Dunmore
key_says_it | pages | sku | 41-07A |
keys_beside | api | - | Alder |
kind_is_there | cards | + | $1.25 | Alder
known_by_look | cards | price | $80.00 |
known_look | adverts | - | 50 m² | Alder
label_cut_off | adverts | - | 31 | Alder
label_is_known | notices | - | Cork | oak grey
label_rivals | notices | - | Teak Hall | oak grey
label_says_it | cards | brand | Dunmore | Leeds Timber
label_words | notices | - | 10 May 2025 | oak grey
labelled_otherwise | cards | author | Dunmore | Leeds Timber
labelled | cards | - | Dunmore | Alder
labels_around | notices | - | oak grey |
lacks_fixed_words | notices | - | Dunmore | oak grey
lead_in_exact_naming | cards | price | $80.00 | $1.25
lead_in_naming | cards | brand | Dunmore | Leeds Timber
length | cards | - | It is made | Alder
letters | cards | - | Dunmore | 41
lines | pages | - | 3 Mill Lane | Dunmore
link_address | cards | - | https://shop.example/p/Alder | Alder
link_repeats | adverts | - | Alder | Dunmore Ltd
link_says_it | cards | seller | Leeds Timber |
linked | cards | - | Alder | Dunmore
linked_or_twin | cards | - | Alder | Dunmore
list_for_one_value | cards | title | OAK | Alder
list_item | cards | - | OAK | Alder
look_unknown | pages | secret | Batch 900 |
looks_as_named | cards | - | $80.00 | Ask oak desk
looks_like_code | pages | - | 41-07A | Dunmore
looks_like_count | cards | - | 41 | Alder
looks_like_date | cards | - | 2025-03-01 | Alder
looks_like_day | adverts | - | Monday | Alder
looks_like_flag | adverts | - | true | Alder
looks_like_image | cards | - | https://shop.example/i/0.jpg | Alder
looks_like_money | cards | - | $1.25 | 41
looks_like_name | cards | - | Dunmore | 41
looks_like_number | cards | - | 41 | Alder
looks_like_prose | cards | - | It is made | Alder
looks_like_slug | adverts | - | oak-flat | Alder
looks_like_term | cards | - | Alder | It is made
looks_like_url | cards | - | https://shop.example/p/Alder | Alder
many | cards | - | OAK | Alder
marked_current | cards | price | $80.00 | $1.25
meta_content | pages | - | Cut from oak | Dunmore
meta_content_or_twin | pages | - | Cut from oak | Dunmore
name_is_taken | pages | + | $60.10 | Alder
name_score | cards | + | Dunmore | Leeds Timber
named | cards | brand | Dunmore | Leeds Timber
named_exactly | cards | price | $80.00 | $1.25
named_in_full | cards | price | $80.00 | $120.00
named_last | cards | price | $80.00 | Ask oak desk
named_nearly | pages | id | 41-07A |
named_otherwise | cards | title | Dunmore | Alder
names_a_concept | cards | - | $80.00 | Seen in Leeds
namesakes | cards | - | $80.00 | 1
near_title | pages | - | $48.00 | Visitor 7000
near_title_or_twin | pages | - | $48.00 | Visitor 7000
numbers_in_text | cards | - | $120.00 $80.00 | $80.00
one_value | cards | + | Handmade | Alder
one_value_for_list | cards | ingredients | Just 20 left |
opens_headline | pages | - | Alder | Dunmore
opens_in_lower_case | adverts | - | true | Alder
opens_tab | pages | - | Alder | Dunmore
own_label | cards | + | Dunmore | Alder
paragraph | cards | - | $1.25 | Alder
part_is_named | cards | price | $120.00 $80.00 | $1.25
parts | cards | - | $120.00 $80.00 | $80.00
piece | cards | - | Perth | Alder
pieces | cards | - | Perth ¦ Bay 70 | Alder
place | cards | - | Handmade | Alder
property_says_it | pages | brand | Dunmore |
qualified | cards | price | $120.00 | $80.00
qualified_around | pages | price | $7.70 | $48.00
ragged | adverts | - | (near oak | Alder
records | cards | - | Alder |
rival_has_concept | pages | + | $60.10 $7.70 | Alder
rival_is_headline | pages | title | Cut from oak | Alder
rivals | cards | price | $1.25 |
rivals_before | cards | price | $1.25 | $80.00
rivals_fuller | cards | brand | Just 20 left | Dunmore
rivals_longer | cards | price | $1.25 | $80.00
rivals_more_varied | cards | title | Handmade | Alder
rivals_with_more_twins | cards | price | $1.25 | $80.00
same_name | cards | price | $80.00 | $1.25
schema_org | pages | - | 41-07A | Dunmore
schema_org_or_twin | pages | - | 41-07A | Dunmore
seeks_address | cards | url | https://shop.example/p/Alder |
seeks_amount | cards | price | $80.00 |
seeks_code | pages | sku | 41-07A |
seeks_concept | cards | price | $80.00 |
seeks_date | cards | date | 2025-03-01 |
seeks_list | cards | tags | OAK |
seeks_measure | adverts | area | 50 m² |
seeks_name | cards | brand | Dunmore |
seeks_number | cards | votes | 41 |
seeks_place | cards | location | Perth |
seeks_prose | cards | description | It is made |
seeks_qualified | cards | old_price | $120.00 |
seeks_term | cards | tags | OAK |
seeks_title | cards | title | Alder |
share_in_columns | pages | + | Alder ¦ Woodshop | Dunmore
share_in_parts | cards | - | $120.00 $80.00 | $80.00
share_of_headline | pages | - | Alder | Dunmore
share_of_holder | cards | - | $80.00 | Alder
share_of_line | pages | - | Dunmore | Grade 30
share_of_link | adverts | - | Alder | Dunmore Ltd
share_of_longest | cards | - | It is made | Alder
share_of_tab | pages | - | Alder | Dunmore
shown | pages | - | Dunmore | Cut from oak
shown_or_twin | pages | - | Dunmore | Cut from oak
small | cards | - | Ask oak desk | Alder
sources_that_say_it | cards | brand | Dunmore | Leeds Timber
stated_otherwise | cards | title | Dunmore | Alder
struck | cards | - | $120.00 | $80.00
styled_large | adverts | - | Alder | Monday
styled_small | adverts | - | 600 | Alder
time_tag | cards | - | Day 11 | Alder
times_on_page | cards | - | Handmade | Alder
title_tag | pages | - | Alder ¦ Woodshop | Alder
tooltip | cards | - | Seen in Leeds | Alder
tooltip_or_twin | cards | - | Seen in Leeds | Alder
twins | pages | - | Alder | Dunmore
under_its_label | notices | - | Teak Hall | oak grey
value_says_it | cards | date | Day 11 | 2025-03-01
version_of_a_column | notices | + | A long tale of Alder, told in Leeds on a Monday night | oak grey
wanted_odds | cards | + | Alder | Add 41-07A
words | cards | - | It is made | Alder
words_in_address | adverts | - | Alder | Monday
words_in_tab | pages | - | Alder | Dunmore
words_in_the_table | cards | + | Perth | Alder
"""
ROWS = [[cell.strip().replace("¦", "|") for cell in line.split("|")] for line in SIGNALS.strip().splitlines()]


@pytest.mark.parametrize(("feature", "site", "asked", "more", "less"), ROWS, ids=[row[0] for row in ROWS])
def test_a_signal_raises_its_feature(feature, site, asked, more, less):
    found = features(site, asked.strip("-"))

    def value(text):
        return (found.get(text) or next(found[each] for each in found if each.startswith(text))).get(feature, 0)

    assert value(more) > (value(less) if less else 0)


@pytest.mark.parametrize("name", ["field", "wanted", "kept"])
def test_every_feature_that_a_model_uses_has_a_signal(name):
    def used(tree):
        return {tree.feature, *used(tree.low), *used(tree.high)} if tree.feature else set()

    model = fitted.model(name)
    every = {key.rpartition(":")[2] for key in model.weights}.union(*map(used, model.trees))
    assert every - {row[0] for row in ROWS} == set()


WORDS = st.sampled_from(["price", "old", "name", "of", "the", "not", "url", "m2", "価格", "13", "x", "per", "é"])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(WORDS, min_size=1, max_size=4), st.lists(WORDS | st.text(max_size=8), max_size=6), st.booleans())
def test_any_field_gets_values_of_the_page_or_a_reason(name, description, many):
    cards = columns("cards")
    (found,) = named_fields.find([WantedField("_".join(name), many=many, description=" ".join(description))], cards)
    assert found.draft or " is null" in found.warning
    assert not found.draft or len(found.draft.values) == len(NAMES)
