import json

import pytest

from untemplate.model.errors import RunError
from untemplate.model.page import Page
from untemplate.registry import configure


def drawn(html):
    """A page whose elements give their boxes in `box`."""
    page = Page("http://shop.example/", html.encode())
    page.meta["boxes"] = [json.loads(f"[{element.attr('box') or ''}]") for element in page.document.select("*")]
    return page


def kept(page):
    (region,) = configure("rich_block", "visual").call("rich_block", pages=[page])
    return [node.text for node in page.root.walk() if node.tag == "#text" and region.holds(node)]


def test_the_rule_goes_by_the_boxes_and_not_by_the_amount_of_text():
    cards = "".join(f'<p box="200,{200 * at},800,190">{name}</p>' for at, name in enumerate("abc"))
    floats = f'<div box="200,0,800,0">{cards}</div>'
    assert kept(drawn(f'<aside box="0,0,180,600">{"Small print. " * 99}</aside>{floats}')) == list("abc")


def test_separators_make_a_block_of_cards_that_no_element_holds():
    cards = "".join(
        f'<div class="card" box="{260 + 250 * (at % 3)},{140 + 250 * (at // 3)},240,240">{at}</div>' for at in range(7)
    )
    page = drawn(f'<p box="0,0,1000,60">Banner</p><ul box="0,140,200,740"><li>Filters</ul>{cards}')
    assert kept(page) == list("0123456")


def test_a_page_that_was_not_rendered_is_refused():
    with pytest.raises(RunError, match="fetch with `browser`, or use `area`"):
        kept(Page("http://shop.example/", b"<p>Text</p>"))
