import pytest

from tests.crawling.server import Reply, Server, fetched, listing
from untemplate.model.errors import RunError
from untemplate.model.page import Page
from untemplate.stages.fetch import form

FORMS = """
<form method="post" action="/login"><input name="user"><input type="password" name="password"></form>
<form>
  <input type="hidden" name="token" value="{token}"><input name="old" value="x" disabled>
  <table>
    <tr><td>Title:</td><td><input name="t"></td></tr>
    <tr><td>Format:</td><td><select name="f"><option value="">Any<option value="p">Paper<option>Audio</select></td></tr>
  </table>
  <label>Sort by <select name="s"><option>date<option selected>price</select></label>
  <label><input type="checkbox" name="new"> New only</label>
  <input type="submit" name="go" value="Search">
</form>"""


@pytest.fixture
def site():
    tokens = iter(range(100))

    def search(asked):
        if "token" not in asked.query:
            return Reply(FORMS.format(token=next(tokens)), headers={"Set-Cookie": "session=abc"})
        return listing("ab", "/more") if asked.query.get("t") == "red fox" else listing("cd")

    with Server({"/search": search, "/more": listing("ef")}) as server:
        yield server


def test_sends_what_a_browser_sends_with_one_element_varied_in_each_query(site):
    options = {
        "start": f"{site.url}/search?from=menu",
        "values": {"title": ["red fox", 1984]},
        "fixed": {"New only": True},
    }
    pages, notices = fetched("form", options)
    sent = [asked for asked in site.log if "token" in asked.query]
    assert [asked.target for asked in sent] == [
        "/search?token=0&t=red+fox&f=&s=price&new=on&go=Search",
        "/search?token=1&t=1984&f=&s=price&new=on&go=Search",
        "/search?token=2&t=&f=p&s=price&new=on&go=Search",
        "/search?token=3&t=&f=Audio&s=price&new=on&go=Search",
    ]
    assert {asked.headers["Cookie"] for asked in sent} == {"session=abc"}
    assert [page.meta["_query"] for page in pages] == [
        *({"Title": "red fox"}, {"Title": "red fox"}, {"Title": "1984"}, {"Format": "Paper"}, {"Format": "Audio"})
    ]
    assert notices == []


def test_a_cross_product_is_asked_for(direct, site):
    pages, _ = fetched("form", {"start": f"{site.url}/search", "values": {"t": ["a", "b"]}, "cross": True})
    assert [tuple(page.meta["_query"].values()) for page in pages] == [
        *(("a", "Paper"), ("a", "Audio"), ("b", "Paper"), ("b", "Audio"))
    ]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"form": "#absent"}, r"no form that '#absent' selects; its forms have: 'user'.*'Title' \(t\)"),
        ({"values": {"Titel": "a"}}, "no element 'Titel'; did you mean 'Title'"),
        ({"values": {"Format": "Papr"}}, "no choice 'Papr'; did you mean 'Paper'"),
        ({"values": {"t": ["a", "b"]}, "cross": True, "max_queries": 3}, "would take 4 queries"),
    ],
)
def test_an_unknown_form_element_or_choice_is_an_error(direct, options, said):
    page = Page("http://shop.example/search", FORMS.encode())
    with pytest.raises(RunError, match=said):
        next(form._searches(None, form.Options(start=page.url, **options), page.url, page))


def test_a_form_that_sends_a_message_is_never_taken_for_the_search(direct):
    with Server({"/": '<form method="post"><textarea name="message"></textarea></form>'}) as site:
        with pytest.raises(RunError, match="has no search form"):
            fetched("form", {"start": site.url})
        assert {asked.method for asked in site.log} == {"GET"}
