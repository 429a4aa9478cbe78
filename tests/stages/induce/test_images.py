import pytest

import untemplate
from tests.crawling.bookshop import image, png
from tests.crawling.server import Reply, Server
from untemplate.learning import fitted
from untemplate.model.image_template import ImageTemplate
from untemplate.model.page import Page
from untemplate.templates.image.features import Evidence
from untemplate.templates.image.pictures import pictures
from untemplate.templates.image.records import records
from untemplate.templates.image.sizes import rendition


def found(html, *others):
    page = ("http://shop.example/mug", html)
    return untemplate.learn([page, *others], induce="images").extract(html, page[0]).records


def kinds(html, *others):
    return {row["address"].rpartition("/")[2]: row["filtered_as"] for row in found(html, *others)}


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
        ('<nav><ul><li><a href="/mugs"><img src="/a.jpg"></a></li></ul></nav>', "frame"),
        ('<img src="/a.png" class="sortIcon">', "icon"),
        ('<div class="tile tile--logo"><img src="/a.jpg"></div>', None),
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
    assert [each.values["filtered_as"] for each in records(ImageTemplate(), page_of(html))] == [kind]


def page_of(html):
    return Page("http://shop.example/mug", html.encode())


def teasers(box="<div>"):
    cards = (f'<li><a href="/{name}"><img src="/{name}.jpg" alt="{name}"> A {name} for €9</a>' for name in OTHERS)
    return f"{box}<ul>{''.join(cards)}</ul></div>"


OTHERS = ("jug", "bowl", "plate")
PROSE = "<p>It is thrown by hand, glazed twice, and holds a large cup of tea or a small one of soup.</p>"
LINKED_DATA = '<script type="application/ld+json">{"@type": "Product", "name": "Blue mug", "image": %s}</script>'


@pytest.mark.parametrize(
    "own",
    [
        '<img src="/mug.jpg" alt="Blue mug">',
        '<img src="/mug.jpg"><h2>More for you</h2>',
        LINKED_DATA % '"/mug.jpg"' + '<img src="/mug.jpg">',
    ],
)
@pytest.mark.parametrize("prose", ["", PROSE])
def test_teasers_beside_a_products_photo_are_related(own, prose):
    assert kinds(f"<h1>Blue mug</h1>{prose}{own}{teasers()}") == {"mug.jpg": None} | {
        f"{it}.jpg": "related" for it in OTHERS
    }


def test_the_same_teasers_are_a_lists_content():
    assert set(kinds(f"<h1>Crockery</h1>{teasers()}").values()) == {None}
    assert set(kinds(f'<h1>Crockery</h1><img src="/sale.jpg" class="banner">{teasers()}').values()) == {
        "decoration",
        None,
    }


def test_a_cards_further_pictures_are_content_and_its_sellers_logo_is_not():
    def card(name):
        more = "".join(f'<span><img src="/homes/{name}-{room}.jpg"></span>' for room in ("hall", "bath"))
        logo = f'<img class="card--wide__logo" src="/homes/{name}-agent.jpg">'
        return f'<li><a href="/{name}"><img src="/homes/{name}.jpg"> A {name} for €9</a><div>{more}</div><p>{logo}'

    judged = kinds(f"<h1>Homes</h1><ul>{''.join(map(card, OTHERS))}</ul>")
    assert [judged[f"jug{end}.jpg"] for end in ("", "-hall", "-bath", "-agent")] == [None, None, None, "logo"]


def test_a_lists_photos_are_content_though_each_card_has_a_logo_from_another_store():
    def card(name):
        logo = f'<p><img class=logo src="/sellers/{name}.png"></p>'
        return f'<li>{logo}<div><a href="/{name}"><img src="/homes/{name}.jpg"></a></div> A {name} for €9'

    judged = kinds(f"<h1>Homes</h1><ul>{''.join(map(card, OTHERS))}</ul>")
    assert (judged["jug.jpg"], judged["jug.png"]) == (None, "logo")


def test_a_video_among_the_images_of_json_gives_no_row():
    assert kinds("<h1>Blue mug</h1>" + LINKED_DATA % '["/mug.jpg", "/mug.mp4", "https://youtu.be/x"]') == {
        "mug.jpg": None
    }


@pytest.mark.parametrize(
    ("small", "large"),
    [
        ("/mug.jpg?w=400", "/mug.jpg"),
        ("/mug.jpg?width=200&v=3", "/mug.jpg?width=900&v=3"),
        ("/2024/mug-300x200.jpg", "/2024/mug.jpg"),
        ("/thumb/mug.jpg", "/large/mug.webp"),
        ("/upload/w_200,c_fill/mug.jpg", "/upload/w_900,c_fill/mug.jpg"),
        ("/_next/image?url=%2Fmug.jpg&w=640&q=75", "/mug.jpg"),
        ("/i/71abc._AC_SX300_.jpg", "/i/71abc._AC_SL1500_.jpg"),
        ("/4711_300.jpg", "/4711_1200.jpg"),
    ],
)
def test_addresses_tell_the_sizes_of_one_picture(small, large):
    assert rendition(small).picture == rendition(large).picture
    assert rendition(small).width < rendition(large).width


@pytest.mark.parametrize(
    "two",
    [("/1/a.jpg", "/2/a.jpg"), ("/img_100.jpg", "/img_200.jpg"), ("/i?id=1", "/i?id=2"), ("/i.jpg?n=1", "/i.jpg?n=2")],
)
def test_a_number_that_may_be_an_id_keeps_pictures_apart(two):
    assert rendition(two[0]).picture != rendition(two[1]).picture


def test_sizes_of_goods_side_by_side_are_no_sizes_of_a_picture():
    rugs = "".join(f'<li><img src="/rug-{size}.jpg" alt="Rug {size}">' for size in ("120x180", "160x230"))
    assert list(kinds(f"<ul>{rugs}</ul>").values()) == [None, None]
    views = '<p><img src="/front/4711001.jpg"><img src="/back/4711001.jpg">'
    assert [row["filtered_as"] for row in found(views)] == [None, None]


@pytest.mark.parametrize(
    "html",
    [
        '<img src="/a.jpg" srcset="/a.jpg 400w, /b.jpg 1200w">',
        '<a href="/b.jpg"><img src="/a.jpg" width="60" height="60"></a>',
        '<img src="/a.jpg" data-zoom-image="/b.jpg">',
        '<img src="/a.jpg"><script type="application/json">{"a": [{"thumb": "/a.jpg", "zoom": "/b.jpg"}]}</script>',
    ],
)
def test_the_page_tells_the_sizes_of_one_picture(html):
    assert kinds(html) == {"b.jpg": None, "a.jpg": "duplicate"}


def test_a_picture_is_downloaded_once_at_its_largest(tmp_path):
    product = '<h1>Blue mug</h1><img src="/mug.jpg?w=400" alt="Blue mug">' + LINKED_DATA % '"/mug.jpg"'
    other = '<h1>Care</h1><img src="/mug.jpg?w=200" alt="Blue mug">'
    with Server({"/care": other, "/": product, "/mug.jpg": image(png(900, 600))}) as server:
        fetch = {"http": {"start": [f"{server.url}/care", server.url], "delay": 0}}
        untemplate.run({"name": "shop", "fetch": fetch, "induce": "images"}, home=tmp_path, workers=1)
    with untemplate.connect(tmp_path) as db:
        rows = db.sql("SELECT address, alt, width, list_sort(duplicates) FROM shop.images").fetchall()
    mug = f"{server.url}/mug.jpg"
    assert rows == [(mug, "Blue mug", 900, [f"{mug}?w=200", f"{mug}?w=400"])]


IT = '<img src="/it.jpg">'
LEAD = '<meta property="og:image" content="/70412.jpg"><h1>Blue mug</h1><img src="/70412.jpg">'
DATA = '<h1>Blue mug</h1><img src="/mug.jpg" alt="Blue mug"><script type="application/json">%s</script>'
SIGNALS = {
    "a drawing's format": '<img src="/it.svg">',
    "among the site's assets": '<img src="/theme/it.jpg">',
    "beside those on most pages": f'<p>{IT}<img src="/everywhere.jpg">',
    "captioned": f"<figure>{IT}<figcaption>A mug</figcaption></figure>",
    "described as the title": '<h1>Blue mug</h1><img src="/it.jpg" alt="Blue mug">',
    "in a gallery": f'{PROSE}<div class="productGallery">{IT}</div>',
    "in a row of its kind": f'<p>{IT}<img src="/b.jpg"><img src="/c.jpg">',
    "in a side box": f'{PROSE}<div class="related-items">{IT}</div>',
    "in an article": f"<article>{IT}</article>",
    "in the JSON": DATA % '{"a": "/it.jpg"}',
    "in the frame": f'{PROSE}<div class="site-footer">{IT}</div>',
    "in the main list": teasers().replace("jug.jpg", "it.jpg"),
    "key of a gallery": DATA % '{"gallery": ["/it.jpg"]}',
    "key of a side box": DATA % '{"recommendations": [{"a": "/it.jpg"}]}',
    "key of an ornament": DATA % '{"author": {"a": "/it.jpg"}}',
    "lead": f'<meta property="og:image" content="/it.jpg">{IT}',
    "links to a picture": f'<a href="/it.jpg">{IT}</a>',
    "named an ornament": '<img src="/it.jpg" class="badge">',
    "named like a lead": f'{LEAD}<img src="/70412/it.jpg">',
    "not the lead of an item's page": f"{LEAD}<table><td>{IT}</table>",
    "of the main item": "<h1>Blue mug</h1>" + LINKED_DATA % '"/it.jpg"',
    "on most pages": '<img src="/everywhere/it.jpg">',
    "outside the main list": IT + teasers(),
    "path of an ornament": '<img src="/buttons/it.jpg">',
    "png among photos": '<img src="/it.png"><p><img src="/b.jpg">',
    "shown many times": f"<p>{IT * 3}",
    "stated small": '<img src="/it.jpg" width="80">',
    "teaser outside the main list": f'<a href="/jug">{IT}</a>',
    "teaser on an item's page": f'<h1>Blue mug</h1><img src="/mug.jpg" alt="Blue mug"><a href="/jug">{IT}</a>',
    "under another name": DATA % '{"name": "Jug", "a": "/it.jpg"}',
}


def features(html):
    page = page_of(html)
    (picture,) = (each for each in pictures(page) if "/it." in each.address)
    return Evidence(page, ["everywhere", "everywhere/it"]).features(picture, picture.sightings[0])


def test_each_signal_of_the_model_is_found_where_it_is_and_not_on_a_bare_image():
    assert SIGNALS.keys() == fitted.model("picture").weights.keys()
    assert [name for name, html in SIGNALS.items() if name not in features(html)] == []
    assert features(IT) == {}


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
                assert db.sql('SELECT typeof(duplicates) FROM "all".images').fetchall()[0] == ("VARCHAR[]",)
            assert rows == [(f"{first.url}/a.png", "A heron", 300), (f"{second.url}/a.png", None, 300)]
    assert [bool(asked.headers["If-None-Match"]) for asked in first.asked("/a.png")] == [False, True]
    assert "images: 4 found, 2 retrieved, 0 filtered, 2 not fetched" in result.warnings
    assert any(unlisted.host in warning for warning in result.warnings)
    assert unlisted.log == []
