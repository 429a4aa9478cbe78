"""What a layout met on the pages that it was learned from. Later pages are held against it."""

from __future__ import annotations

from untemplate.model.template import Stored


class Items(Stored, frozen=True):
    """The row of bare items in which a column's values stood. A term is a text that recurs, such as "Full-time"."""

    size: int  # the most that a row had
    own_terms: tuple[str, ...] = ()  # if the column's values were mostly terms
    other_terms: tuple[str, ...] = ()  # of the other items
    leads_term: bool = False  # one of those came next


class Spot(Stored, frozen=True):
    """How one column's values stood on the sample. A place is the markup of the elements that hold just the value."""

    source: str  # the field that was measured, so that a column that is bound anew is measured again
    places: dict[str, int] = {}  # with the most values, its own or not, that stood in such a place around one record
    marks: tuple[str, ...] = ()  # the classes that nearly all of them had
    names: tuple[str, ...] = ()  # all the classes on and around them
    labels: tuple[str, ...] = ()  # if nearly all had one
    formats: tuple[str, ...] = ()  # of a column of amounts, dates or codes
    others: dict[str, int] = {}  # the places of the other texts of those formats around them
    inner: tuple[str, ...] | None = None  # the elements inside numbers, and at the ends of short texts
    unique: bool = False  # few of a list's records had the same value
    struck: bool = False  # some were struck out
    shown: bool = True  # the value is in its element's text, and not in an attribute or a drawing
    way: tuple[str, ...] = ()  # on a page that is one record: from the body down to the element around the value
    items: Items | None = None  # where only its number among like siblings tells the value


class ListBaseline(Stored, frozen=True):
    """A form is a kind of element in a kind of holder, as in "ul.results > li.hit"."""

    forms: tuple[str, ...] = ()  # those that are read as records
    ignored: tuple[str, ...] = ()  # those that looked like records on the sample, and were not in the table
    selector: str = ""  # CSS for the markup that all records had
    holders: int = 1  # the most elements that held a page's records
    headings: tuple[str, ...] = ()  # of those holders
    around: dict[str, int] = {}  # the outlines of the blocks in and beside the list, with the most that a page had
    places: tuple[str, ...] = ()  # of all the texts inside records
    statement: str = ""  # the words in which pages said how many records they show, as in "9-9 of 9"
    listed: tuple[str, ...] = ()  # the path of a list in the pages' JSON that had an item for each record


class Baseline(Stored, frozen=True):
    spots: dict[str, Spot] = {}  # by column id
    list: ListBaseline | None = None
    ending: str = ""  # the last end tag of the pages
    unclosed: int = 0  # the most block elements that one of them left open
    signs: bytes = b""  # of the pages' markup and labels, as engine.accounting.novelty keeps them
