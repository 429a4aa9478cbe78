from untemplate.model.page import Page
from untemplate.registry import configure

MENU = "".join(f'<li><a href="/{name}">{name}</a>' for name in ("Home", "Books", "Maps", "Help"))


def page(content, aside="Free delivery"):
    html = f"<div><ul>{MENU}</ul></div><div><aside>{aside}</aside><div>{content}</div></div><p>© A shop</p>"
    return Page("http://shop.example/", html.encode())


def cards(*names):
    return "".join(f'<div class="card"><h2>{name}</h2><p>{f"About {name}. " * len(name)}</p></div>' for name in names)


def kept(*pages):
    regions = configure("rich_block", "area").call("rich_block", pages=pages)
    return [
        " ".join(node.text for node in page.root.walk() if node.tag == "#text" and region.holds(node))
        for page, region in zip(pages, regions, strict=True)
    ]


def test_what_all_pages_show_beside_the_rich_block_is_dropped_and_what_varies_stays():
    first, _ = kept(
        page(cards("Emma", "Dune", "Ulysses"), "3 found"), page(cards("Kim", "Ivanhoe", "Beloved"), "4 found")
    )
    assert first.startswith("3 found Emma")
    assert "Maps" not in first
    assert "A shop" not in first


def test_a_single_page_loses_its_frame_and_keeps_records_beside_a_very_long_one():
    (text,) = kept(page(cards("Kim", "The Pickwick Papers", "Emma")))
    assert text.startswith("Kim")
    assert text.endswith("About Emma.")


def test_a_single_record_keeps_the_values_beside_its_long_description():
    (text,) = kept(page(f"<h1>Emma</h1><p>£9.99</p><div><p>{'A novel. ' * 40}</p></div>"))
    assert text.startswith("Emma £9.99 A novel.")
    assert "Maps" not in text


def test_images_take_up_area_and_hidden_text_takes_none():
    gallery = '<p><img src="a.png" width="300" height="200">Rome</p>' * 3
    (text,) = kept(page(gallery, f"<div hidden>{'Terms. ' * 900}</div>"))
    assert text == "Rome Rome Rome"
