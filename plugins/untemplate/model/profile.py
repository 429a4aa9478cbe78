"""What a column's values and their surroundings were like when it was learned. Shares run from 0 to 1."""

from __future__ import annotations

from untemplate.model.template import Stored


class Profile(Stored, frozen=True):
    count: int = 0  # records seen
    fill: float = 0.0  # the share of them with a value
    samples: tuple[str, ...] = ()  # some of the texts, the commonest first; long ones are cut short
    size: float = 1.0  # texts in a record that has any
    pieced: bool = False  # some of a plain column's values were joined from several nodes
    variety: float = 1.0  # the share of the records' values that differ
    formats: dict[str, float] = {}  # the commonest outlines, as in "$9.9"
    length: float = 0.0  # of a typical text, in characters
    spread: float = 0.0  # the standard deviation of the logarithms of the lengths
    digits: float = 0.0  # their share of a text's letters and digits
    capitals: float = 0.0  # the share of the words that begin with one
    sentences: float = 0.0  # the share of the texts that end as one does
    words: dict[str, float] = {}  # the commonest, with the share of the texts that have each
    attribute: str | None = None
    link: float | None = None  # the share of the texts that are links; None where they are not in the page's tree
    position: int | None = None  # characters from the page's headline to its first text
    site: str = ""  # the host that the pages gave as their own
    labels: tuple[str, ...] = ()
    names: dict[str, float] = {}  # words of the markup and the JSON keys around the values, by nearness
