import pytest

from tests.crawling.chromium import needs_chromium
from tests.crawling.server import Reply, Server
from untemplate.crawling.forms import Form
from untemplate.model.page import Page
from untemplate.stages.fetch.browser import find_chromium

FIELDS = """
<input name="q" value="Łódź é ~*&amp;+ x"><input name="off" disabled value="1"><input value="no name">
<fieldset disabled><input name="shut" value="1"></fieldset>
<input type="hidden" name="flag" value="0"><input type="checkbox" name="flag" value="1" checked>
<input type="radio" name="r" value="a"><input type="radio" name="r" value="b" checked>
<button name="go" value="now" {button}>Go</button><button name="other">Other</button>
<select name="many" multiple><option selected>a<option>b<option selected> c  d </select>
<select name="one"><option disabled>x<option>y</select><textarea name="text">a
b</textarea>"""
ODD = """<input type="file" name="photo"><input type="hidden" name="_charset_"><input name="q" dirname="q.dir">
<input type="submit" name="go" value="">"""
PAGES = {
    "no action": f'<base href="/elsewhere/"><form>{FIELDS}</form>',
    "a query in the action": f'<base href="/shop/"><form action="find?old=1">{FIELDS}</form>',
    "post": f'<form method="POST" action="?keep=1" accept-charset="utf-8">{FIELDS}</form>',
    "plain text": f'<form method="post" enctype="text/plain">{FIELDS}</form>',
    "multipart": f'<form method="post" enctype="multipart/form-data">{FIELDS}</form>',
    "the button's own": "<form>" + FIELDS.format(button='formaction="/own" formmethod="post"') + "</form>",
    "a file and an empty button": f"<form>{ODD}</form>",
    "those in a body": f'<form method="post" enctype="multipart/form-data">{ODD}</form>',
    "a button of no type": '<form><input name="a"><button type="" name="go">Go</button></form>',
    "outside": '<input form="f" name="a" value="1"><form id="f"><button>Go</button><input form="g" name="b"></form>',
    "in a table": '<table><form><tr><td><input name="a" value="1"><button>Go</button></td></tr></form></table>',
}


def form_of(html, url="http://shop.example/", content_type=None):
    page = Page(url, html if isinstance(html, bytes) else html.encode(), content_type)
    return Form(page, page.document.select("form")[0])


@needs_chromium
def test_a_forms_request_is_the_one_that_chromium_sends():
    from playwright.sync_api import sync_playwright

    from untemplate.stages.fetch.browser.crawl import FLAGS

    def plain(content_type, body):
        boundary = (content_type or "").partition("boundary=")[2].encode()
        return body.replace(boundary, b"") if boundary else body

    content_type = "text/html; charset=windows-1252"
    flags = [flag + ", EXCLUDE 127.0.0.1" * ("resolver" in flag) for flag in FLAGS]
    with Server() as site, sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=find_chromium(), args=flags).new_page()
        for name, html in PAGES.items():
            body = html.format(button="").encode("cp1252", "xmlcharrefreplace")
            site.routes["*"] = Reply(body, headers={"Content-Type": content_type})
            tab.goto(f"{site.url}/search?from=menu")
            with tab.expect_navigation():
                tab.locator("button, [type=submit]").first.dispatch_event("click")
            sent = [asked for asked in site.log if asked.path != "/favicon.ico"][-1]
            ours = form_of(body, f"{site.url}/search?from=menu", content_type).request()
            assert (ours.method, ours.url) == (sent.method, site.url + sent.target), name
            assert plain(ours.headers.get("Content-Type"), ours.body) == plain(sent.headers["Content-Type"], sent.body)


@pytest.mark.parametrize(
    ("html", "label"),
    [
        ('<input id="i" name="n"><label for="i">Author *</label>', "Author"),
        ('<label>Author: <select name="n"><option>Austen</select></label>', "Author"),
        ('<b id="l">Author</b><p>Or try this</p><input name="n" aria-labelledby="l">', "Author"),
        ('<table><tr><td><b>Author</b></td><td><input type="hidden"><input name="n"></td></tr></table>', "Author"),
        ('Title <input> <input name="n" placeholder="Author">', "Author"),
        ("<fieldset><legend>Author</legend><input type=radio name=n value=1>A<input type=radio name=n>B", "Author"),
        ('<!-- a note --><input name="n">', "n"),
    ],
)
def test_labels(html, label):
    assert [element.label for element in form_of(f"<form>{html}</form>").elements()] == [label]
