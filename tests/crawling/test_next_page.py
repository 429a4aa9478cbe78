import json
import random

import pytest

from tests.crawling.server import Server, fetched, listing
from untemplate.crawling.next_page import next_request
from untemplate.crawling.repeats import repeats
from untemplate.model.page import Page

SITE = "http://shop.example"


def page(html, address="/list", content_type=None, **meta):
    return Page(SITE + address, html.encode(), content_type, meta=meta)


def following(html, address="/list", number=1, how="auto", **more):
    request = next_request(page(html, address, **more), how, number)
    return request and (request.press or request.url.removeprefix(SITE))


@pytest.mark.parametrize(
    "html",
    [
        '<link rel="next" href="/two">',
        '<a href="/two">Next page »</a><a href="/nine">Last »</a>',
        '<a href="/two">Nächste Seite</a>',
        '<a href="/two">下一页</a>',
        '<a href="/two">Next 20 results</a>',
        '<a href="/two" aria-label="Go to next page"><svg></svg></a>',
        '<a href="/two"><img src="r.gif" alt="next"></a>',
        '<a href="/two"><img src="/buttons/next.gif"></a>',
        '<ul class="pagination"><li><a href="/nine">»</a><li><a href="/two">›</a></ul>',
        '<div class="carousel"><a href="/slide">Next</a></div><a href="#">Next</a><a href="/two">Older posts</a>',
    ],
)
def test_finds_the_next_link(html):
    assert following(html) == "/two"


@pytest.mark.parametrize(
    "html",
    [
        '<a href="/delivery">Next day delivery</a>',
        '<a href="/item/2">2</a> comments <a href="/item/2">View more</a> <a href="/all">More</a>',
        '<ul class="pager"><li class="next disabled"><a href="/two">Next</a></li><li><a>Next</a></ul>',
        '<div class="slider"><button class="next">Next</button></div>',
        '<a href="/section">›</a>',
        '<a href="/"><img src="/_next/image?url=logo.png"></a>',
        '<template><a href="/two">Next</a></template>',
    ],
)
def test_finds_none_where_the_list_ends(html):
    assert following(html) is None


def test_counts_on_in_a_pager_of_numbers():
    numbers = "".join(f'<a href="?page={number}&q=a">{number}</a> ' for number in range(1, 6))
    offsets = "".join(f'<a href="?start={20 * (number - 1)}">{number}</a> ' for number in range(1, 4))
    assert following(numbers, "/list?q=a") == "/list?page=2&q=a"
    assert following(numbers, "/list?q=a&page=3") == "/list?page=4&q=a"
    assert following(numbers, "/list?q=a&page=5", 5) is None
    assert following(offsets) == "/list?start=20"
    assert following(offsets, "/list?start=20", 2) == "/list?start=40"
    assert following(offsets, "/list?start=40", 3) is None


@pytest.mark.parametrize("selector", [".on", ".on b", "li.on a::attr(href)", "//b"])
def test_a_selector_may_pick_the_link_its_address_or_what_is_near_it(selector):
    assert following('<table><td><li class="on"><a href="/two"><b>go</b></a>', how=selector) == "/two"


def test_a_form_that_turns_pages_is_submitted():
    form = '<form method="post"><input type="hidden" name="at" value="2">{}</form>'
    button = form.format('<input type="submit" name="go" value="Back"><input type="submit" name="go" value="Next">')
    postback = form.format("""<a href="javascript:__doPostBack('grid','Page$2')">Next</a>""")
    assert next_request(page(button), "auto", 1).body == b"at=2&go=Next"
    assert next_request(page(postback), "auto", 1).body == b"at=2&__EVENTTARGET=grid&__EVENTARGUMENT=Page%242"


def chain(*bodies, content_type=None):
    first, previous, last = (page(body, f"/list?page={at}", content_type) for at, body in enumerate(bodies, 1))
    return repeats(last, previous, first)


def test_a_page_repeats_though_its_counters_and_its_advert_change():
    def shelf(names, number):
        extra = f"<p>Page {number}</p><aside>Try brand {number}!</aside><small>12:00:0{number}</small>"
        return listing(names, f"?page={number + 1}", extra)

    assert chain(shelf("abcd", 1), shelf("efgh", 2), shelf("efgh", 3))
    assert not chain(shelf("abcd", 1), shelf("efgh", 2), shelf("fghi", 3))
    assert not chain(shelf("abcd", 1), shelf("efgh", 2), "<h1>Are you human?</h1>")
    answers = [json.dumps({"page": at, "items": list(items)}) for at, items in enumerate(["ab", "cd", "cd"])]
    assert chain(*answers, content_type="application/json")


def test_no_page_with_a_new_record_is_taken_for_a_repeat():
    rng = random.Random(0)
    designs = ["<p>{}</p>", "<table><tr><td>{}</td><td>5</td></tr></table>", '<a href="/item/{}">Open</a><br>']
    for _ in range(200):
        design, numbers = rng.choice([*designs, '<img src="/{}.png"><hr>']), iter(rng.sample(range(10, 999), 20))
        sizes = [size := rng.randint(1, 5), size, rng.randint(1, size)]
        bodies = ["<h1>All</h1>" + "".join(design.format(next(numbers)) for _ in range(size)) for size in sizes]
        assert not chain(*bodies)
        assert not chain(bodies[0], bodies[0], bodies[1])


@pytest.mark.parametrize(
    ("how", "link", "said"),
    [("a.old", "?page=2", "mend the selector"), ("auto", None, "the last run had 6 pages")],
)
def test_a_next_link_that_a_redesign_has_hidden_is_no_lists_end(direct, how, link, said):
    with Server({"/": listing("abc", link)}) as site:
        (notice,) = fetched("http", {"start": site.url, "next": how}, earlier_chain=lambda key: {"pages": 6})[1]
    assert (notice.incomplete, notice.partial) == (bool(link), not link)
    assert said in notice.message
