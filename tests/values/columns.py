"""Types a column as learning does, and reads it as a run does: by the stored type, on a page."""

from datetime import UTC, datetime

import msgspec

from untemplate.model.page import Page
from untemplate.model.value_type import ValueType
from untemplate.values import infer_type, values_on

MONDAY = datetime(2024, 7, 15, 10, tzinfo=UTC)


def page_with(texts, lang="en", above="", fetched=MONDAY):
    html = f'<html lang="{lang}"><meta charset="utf-8">{above}<ul>{"".join(f"<li>{text}" for text in texts)}</ul>'
    return Page("https://a.example/", html.encode(), fetched_at=fetched or datetime.now(UTC), dated=bool(fetched))


def typed(texts, later=(), lang="en", above="", fetched=MONDAY, **keys):
    """The type's name, and the values of the later texts or else of the sample's."""
    type, _ = infer_type(texts, pages=[page_with(texts, lang, above, fetched)], **keys)
    stored = msgspec.json.decode(msgspec.json.encode(type), type=ValueType)
    return type.name, values_on(page_with(later or texts, lang, above, fetched), stored, later or texts)


def shown(texts, later="", **keys):
    """The same, with " | " between texts and between values, and "/" between the parts of one."""
    name, values = typed(texts.split(" | "), later.split(" | ") if later else (), **keys)
    return f"{name}: {' | '.join(map(written, values))}"


def written(value):
    if isinstance(value, tuple):
        return "/".join(map(written, value))
    return f"{value.normalize():f}" if hasattr(value, "as_tuple") else str(value).removesuffix(".0")
