"""The `next` key, which a fetcher and each level of `follow` take: how a list's pages are turned."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, model_validator

from untemplate.spec.base import SpecModel
from untemplate.spec.selectors import Css, XPath

HEADER = "header:"


def is_xpath(selector: str) -> bool:
    return selector.startswith(("/", "./", "("))


def _selector(written: str) -> str:
    TypeAdapter(XPath if is_xpath(written) else Css).validate_python(written)
    return written


def _path(written: str) -> str:
    if written.lower().startswith(HEADER) and written[len(HEADER) :].strip():
        return HEADER + written[len(HEADER) :].strip().lower()
    path = re.sub(r"\[(-?\d+)\]", r".\1", written.strip())
    path = re.sub(r"^\$?\.(?!\.)", "", path)
    if not path or re.search(r"\*|\.\.|\[[?\]]", path) or path.lower() == HEADER:
        raise ValueError(f"{written!r} is no place in an answer; write keys with dots, as in meta.next, or header:NAME")
    return path


def _switched(written: Any) -> Any:
    words = {"yes": "auto", "no": None}
    if type(written) is bool:
        return "auto" if written else None
    return words.get(written, written) if isinstance(written, str) else written


Selector: TypeAlias = Annotated[str, AfterValidator(_selector)]
AnswerPath: TypeAlias = Annotated[str, AfterValidator(_path)]
Parameter: TypeAlias = Annotated[str, Field(min_length=1)]


class Paging(SpecModel):
    """How an API turns its pages, where `auto` guesses wrong. What is left out is still guessed. A place in an answer
    is written as keys with dots, such as `meta.next` or `data.-1.id`, or as `header:NAME`."""

    page: Parameter | None = None
    """The parameter that counts pages. One inside a JSON body is written with dots."""
    offset: Parameter | None = None
    """The parameter that counts the records to skip."""
    cursor: Parameter | None = None
    """The parameter that takes the cursor."""
    source: AnswerPath | None = Field(default=None, alias="from")
    """Where an answer has that cursor."""
    link: AnswerPath | None = None
    """Where an answer has the next page's address; `header:Link` for that header."""
    place: Literal["address", "body", "header"] | None = Field(default=None, alias="in")
    """Where the parameter goes. By default, where the first request has it, or else in the body if there is one."""
    step: int | None = Field(default=None, ge=1)
    """What is added to `page` or `offset` each time. By default 1, or the number of records in the answer."""
    items: AnswerPath | None = None
    """Where an answer has its list of records."""
    more: AnswerPath | Literal[False] | None = None
    """Where an answer says whether there is more. `false` if what it says is not to be trusted."""
    total: AnswerPath | Literal[False] | None = None
    """Where an answer has the number of all records. `false` if that is only an estimate."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        ways = [f"`{name}`" for name in ("page", "offset", "cursor", "link") if getattr(self, name)]
        if len(ways) > 1:
            raise ValueError(f"has both {ways[0]} and {ways[1]}; keep the one that turns the pages")
        if self.source and not self.cursor:
            raise ValueError("`from` needs `cursor`, the parameter that takes the value; for an address, write `link`")
        if self.step and not (self.page or self.offset):
            raise ValueError("`step` needs `page` or `offset`")
        if self.place and not (self.page or self.offset or self.cursor):
            raise ValueError("`in` needs `page`, `offset` or `cursor`")
        return self


Control: TypeAlias = Annotated[Selector | None, BeforeValidator(_switched, json_schema_input_type=bool | str | None)]
Next: TypeAlias = Annotated[
    Selector | Paging | None, BeforeValidator(_switched, json_schema_input_type=bool | str | Paging | None)
]
