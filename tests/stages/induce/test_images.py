import pytest

import untemplate
from tests.crawling.bookshop import image, png
from tests.crawling.server import Reply, Server
from untemplate.model.page import Page
from untemplate.templates.image import records as image_records


def found(html):
    return [record.values for record in image_records.records(Page("http://shop.example/", html.encode()))]


@pytest.mark.parametrize(
    ("html", "kind"),
    [
        ('<img src="/static/site-logo.svg">', "logo"),
        ('<a class="logo"><img src="/a.jpg"></a>', "logo"),
        ('<img src="/a.png" width="24" height="24">', "icon"),
        ('<img src="/a?id=1" width="1" height="1">', "tracker"),
        ('<div class="ad-slot"><div><p><img src="/a.jpg"></p></div></div>', "advert"),
        ('<img src="/a.jpg" width="728" height="90">', "advert"),
        ('<footer><img src="/a.jpg"></footer>', "frame"),
        ('<img src="/logo-shirt.jpg" alt="A shirt with a logo">', None),
        ('<img src="/up/ad/3f/9ad3f.png">', None),
        ('<img src="/blank.gif" data-src="/a.jpg" width="1" height="1">', None),
        ('<article><header><img src="/a.jpg"></header></article>', None),
        ('<figure><img src="/logo.png"><figcaption>The logo in 1950</figcaption></figure>', None),
        ("<div style=\"background-image: url('/a.jpg')\"></div>", None),
    ],
)
def test_the_markup_gives_noise_away(html, kind):
    assert [values["filtered_as"] for values in found(html)] == [kind]


def test_json_adds_images_and_captions():
    data = (
        '{"items": [{"photo": {"url": "/p/7", "alt": "A heron"}}, {"title": "A fox", "big": "/a.jpg", "url": "/fox"}]}'
    )
    html = f'<img src="/a.jpg"><img src="file:///a.png"><script type="application/json">{data}</script>'
    assert [(values["address"], values["alt"], values["caption"], values["found_in"]) for values in found(html)] == [
        ("http://shop.example/a.jpg", None, "A fox", "dom"),
        ("http://shop.example/p/7", "A heron", None, "json"),
    ]


def test_many_sites_at_once_with_no_rules_and_no_second_download(tmp_path):
    def tagged(asked):
        return Reply(status=304) if asked.headers["If-None-Match"] else image(png(300, 200), ETag='"1"')

    with Server() as unlisted, Server({"/a.png": tagged}) as first, Server({"/a.png": tagged}) as second:
        first.routes |= {"/": '<h1>Birds</h1><img src="/a.png" alt="A heron">', "/about": "<h1>No pictures here</h1>"}
        second.routes["/"] = f'<p><img src="/a.png" class="logo"><img src="/lost.png"><img src="{unlisted.url}/b.png">'
        fetch = {"http": {"start": [first.url, f"{first.url}/about", second.url], "delay": 0}}
        spec = {"name": "all", "fetch": fetch, "induce": {"images": {"rules": False}}}
        for _ in range(2):
            result = untemplate.run(spec, home=tmp_path, workers=1)
            assert result.status == "ok", result.reason
            with untemplate.connect(tmp_path) as db:
                rows = db.sql('SELECT address, alt, width FROM "all".images').fetchall()
            assert rows == [(f"{first.url}/a.png", "A heron", 300), (f"{second.url}/a.png", None, 300)]
    assert [bool(asked.headers["If-None-Match"]) for asked in first.asked("/a.png")] == [False, True]
    assert "images: 4 found, 2 retrieved, 0 filtered, 2 not fetched" in result.warnings
    assert any(unlisted.host in warning for warning in result.warnings)
    assert unlisted.log == []
