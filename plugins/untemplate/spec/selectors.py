"""Selectors as the spec writes them, checked before any page is fetched."""

from __future__ import annotations

from typing import Annotated, Literal, Self, TypeAlias

from pydantic import AfterValidator, Field, model_validator

from untemplate.spec.base import SpecModel


def _tried(language: str, expression: str) -> str:
    from parsel import Selector

    try:
        getattr(Selector("<p>text</p>", type="html"), language)(expression)
    except Exception as error:  # cssselect and lxml share no base class
        hint = ""
        if language == "css" and expression.startswith(("/", "./", "(")):
            hint = "; it looks like XPath, so write it after `xpath:`"
        raise ValueError(f"{expression!r} is not a valid {language} selector ({error}){hint}") from error
    return expression


Css: TypeAlias = Annotated[str, AfterValidator(lambda expression: _tried("css", expression))]
XPath: TypeAlias = Annotated[str, AfterValidator(lambda expression: _tried("xpath", expression))]


class Selecting(SpecModel):
    css: Css | None = None
    """A CSS selector in parsel's dialect, which adds `::text` and `::attr(NAME)`."""
    xpath: XPath | None = None
    """An XPath 1.0 expression."""

    @model_validator(mode="after")
    def _one_language(self) -> Self:
        if self.css is not None and self.xpath is not None:
            raise ValueError("has both `css` and `xpath`; keep one")
        return self

    @property
    def selector(self) -> tuple[Literal["css", "xpath"], str] | None:
        if self.css is not None:
            return "css", self.css
        return None if self.xpath is None else ("xpath", self.xpath)


class ElementSelector(Selecting):
    """Picks parts of a page."""

    @model_validator(mode="after")
    def _picks_elements(self) -> Self:
        if self.selector is None:
            raise ValueError("needs `css` or `xpath`")
        return self._without_pseudo_elements()

    def _without_pseudo_elements(self) -> Self:
        if "::text" in (self.css or "") or "::attr(" in (self.css or ""):
            raise ValueError("must select elements; leave out `::text` or `::attr()`")
        return self


class RecordSelector(ElementSelector):
    """Says where the records are, in one of four ways."""

    containing: Annotated[str, Field(pattern=r"\w")] | None = None
    """A text that one of the records shows when the site is learned. The list that has it is taken."""
    json_path: Annotated[str, Field(pattern=r"\S")] | None = Field(None, alias="json")
    """The path of a list in the pages' JSON, or its last keys, as in `search.hits`."""

    @model_validator(mode="after")
    def _picks_elements(self) -> Self:
        if sum(each is not None for each in (self.selector, self.containing, self.json_path)) != 1:
            raise ValueError("needs just one of `css`, `xpath`, `containing` and `json`")
        return self._without_pseudo_elements()
