import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from untemplate.model.errors import PageError
from untemplate.model.page import Page
from untemplate.model.tree import LINE, MAX_DEPTH, TEXT


def body(html):
    return Page("https://a.example/", html.encode()).root.children[-1]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p><b>H</b>ello <i>you</i> <i>two</i>", "Hello you two"),
        ("<p><span>Tea</span><span>5 kg</span>", "Tea 5 kg"),
        ("<p>19<sup>99</sup>", "19 99"),
        ("<p><span><b>a</b> </span>b", "a b"),
        ("<p>a<script>x</script><style>y</style><select><option>z</select>", "a"),
        ("<div>a</div><div>b<br>c</div>", "a b c"),
    ],
)
def test_text_is_what_a_reader_sees(html, text):
    assert body(html).text == text


def test_an_element_of_white_space_divides_words_whatever_was_built_first():
    root = Page("file:///page", b"<p><span>from</span><span> </span><span>$5</span></p>").root
    assert all(root.walk())
    assert root.text == "from $5"


def test_a_break_inside_an_inline_element_ends_the_line():
    lines = body("a <b>b<br>c</b> d").children
    assert [(line.tag, line.text) for line in lines] == [(LINE, "a b"), (LINE, "c d")]


@pytest.mark.parametrize("tag", ["div", "span"])
def test_a_page_past_the_depth_limit_is_refused(tag):
    with pytest.raises(PageError, match=str(MAX_DEPTH)):
        _ = body(f"<{tag}>x" * (MAX_DEPTH + 50)).text


SOUP = st.lists(
    st.sampled_from(
        [
            "<p>",
            "</p>",
            "<b>",
            "</b>",
            "<br>",
            "<font>",
            "<a>",
            "</a>",
            "<div>",
            "</div>",
            "<table>",
            "<tr>",
            "<td>",
            "<li>",
            "x",
            "y",
        ]
    )
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(SOUP)
def test_tag_soup_keeps_every_letter_once(pieces):
    root = body("".join(pieces))
    letters = "".join(node.text for node in root.walk() if node.tag == TEXT).replace(" ", "")
    assert sorted(letters) == sorted(piece for piece in pieces if piece in "xy")
    assert all(child.parent is node for node in root.walk() for child in node.children)
