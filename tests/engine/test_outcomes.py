import pytest

from tests.engine.designs import OLD, Learned, Site, as_page, books, examples, framed
from untemplate.engine.reader import unfit
from untemplate.model.page import Page

LOGIN_FORM = "<form><input name=user><input type=password name=pass><button>Go</button></form>"
WALLS = [
    "<title>Just a moment...</title><h1>inkwell.example</h1><p>Checking your browser.</p>",
    "<title>Inkwell</title><h4>Enter the characters you see below</h4><form><input name=code></form>",
    framed("<h1>Please verify that you are a human</h1><div class=g-recaptcha></div>"),
    framed(f"<h1>Sign in</h1>{LOGIN_FORM}"),
    framed(f"<h1>Kirjaudu sisään</h1>{LOGIN_FORM}"),
    framed("<h1>Before you continue</h1><p>We use cookies and data.</p><button>Accept all</button>"),
    framed("<h2>Bitte bestätigen Sie, dass Sie ein Mensch sind</h2>"),
]
NOT_FOUND = [
    framed("<div class=banner>Today only: $9.99</div><h1>Page not found</h1><p>Try the search.</p>"),
    framed("<p>Sale! $5.00</p><p>Sorry, we couldn’t find that book.</p>"),
    framed("<h1>Oops!</h1><p>Gift cards from $10.00</p>", "404 Not Found"),
    framed("<h1>Seite nicht gefunden</h1>"),
    framed("<h1>ページが見つかりません</h1>"),
    framed("<article class=book><h1 class=title>Product not found</h1><p class=price>$4.99</p></article>"),
]


@pytest.fixture(scope="module", params=["examples", "no fields"])
def lists(request):
    keys = {"fields": examples(books(1))} if request.param == "examples" else {}
    return Learned(OLD.listing(books(1)), OLD.listing(books(2)), **keys)


@pytest.fixture(scope="module", params=["examples", "no fields", "selectors"])
def details(request):
    fields = {
        "examples": examples(books(1)),
        "no fields": {},
        "selectors": {"title": {"css": "h1"}, "price": {"css": ".price"}},
    }
    return Learned(*map(OLD.detail, books(1, 4)), fields=fields[request.param])


@pytest.mark.parametrize("page", WALLS)
def test_a_wall_is_blocked_with_or_without_a_wrapper(page, details):
    assert unfit(as_page(page)).outcome == details.verdict(page).outcome == "blocked"


@pytest.mark.parametrize("page", NOT_FOUND)
def test_a_not_found_notice_is_gone_whatever_prices_stand_beside_it(page, details):
    assert unfit(as_page(page)).outcome == details.verdict(page).outcome == "gone"
    assert details.run(page) == []
    assert details.judgement.wrapper is None


@pytest.mark.parametrize(
    "extra",
    [
        f"<aside><h2>Sign in</h2>{LOGIN_FORM}</aside>",
        LOGIN_FORM,
        "<form><p>Please verify you are human to post a review.</p><div class=g-recaptcha></div></form>",
        "<div class=cookies>We use cookies.<button>Accept</button></div>",
        "<p>No reviews found.</p>",
        "<p>The hardback of this book is no longer available.</p>",
    ],
)
def test_a_good_page_may_have_a_login_box_or_mention_a_captcha(extra, details):
    page = OLD.detail(books(7)[0] | {"extra": extra})
    assert unfit(as_page(page)) is None
    assert details.verdict(page).outcome == "ok"


@pytest.mark.parametrize("title", ["Access Denied", "Page Not Found", "Captcha"])
def test_a_record_may_be_named_like_a_notice(title):
    shop = Learned(*map(OLD.detail, books(1, 3)), fields=examples(books(1)))
    assert shop.verdict(OLD.detail(books(7)[0] | {"title": title})).outcome == "ok"


@pytest.mark.parametrize(
    ("status", "outcome"), [(404, "gone"), (410, "gone"), (403, "blocked"), (429, "blocked"), (503, "error")]
)
def test_a_status_goes_before_the_content(status, outcome, lists):
    assert (
        lists.verdict(Page("https://inkwell.example/", OLD.listing(books(1)).encode(), status=status)).outcome
        == outcome
    )


def test_files_and_outages_are_errors(lists):
    assert lists.verdict(Page("https://inkwell.example/a.pdf", b"%PDF-1.7 ...")).outcome == "error"
    assert lists.verdict(framed("<h1>Down for maintenance</h1>")).outcome == "error"
    assert lists.verdict("<div>" * 500 + "deep").outcome == "error"


@pytest.mark.parametrize(
    "page",
    [
        OLD.listing([]),
        framed("<h1>All books</h1><p>No books match your search.</p>"),
        framed("<h1>All books</h1><div class=books><p>Keine Treffer</p></div>"),
        framed("<h1>All books</h1><p class=no-results>Ei tuloksia</p>"),
    ],
)
def test_the_known_template_with_no_results_is_empty(page, lists):
    assert lists.verdict(page).outcome == "empty"


def test_a_page_with_other_content_in_the_place_of_the_list_is_not_empty(lists):
    assert lists.verdict(framed("<h1>All books</h1><div id=app>Loading</div>")).outcome == "mismatch"


def test_walls_are_never_learned_from_and_an_empty_day_succeeds(tmp_path):
    site = Site(tmp_path, publish={"max_rejected": 0.8})
    assert site.run(*WALLS[:3]).status == "failed"
    assert not site.stored()
    result = site.run(*WALLS[:3], NOT_FOUND[0], OLD.listing(books(1)))
    assert result.pages == {"blocked": 3, "gone": 1, "ok": 1}
    assert [row["title"] for row in site.rows()] == [book["title"] for book in books(1)]
    result = site.run(OLD.listing([]))
    assert (result.status, result.pages, site.rows()) == ("ok", {"empty": 1}, [])


def test_when_every_page_is_rejected_the_last_table_stays(tmp_path):
    site = Site(tmp_path)
    site.run(OLD.listing(books(1)))
    before = site.rows()
    result = site.run(WALLS[0], WALLS[2])
    assert result.status == "failed"
    assert "human check" in result.reason
    assert site.rows() == before
