"""An HTML form: its elements with their labels, and the request that a browser sends for it.

The entries come from the parser, which follows the HTML standard. form2request would send disabled inputs, reorder
the entries, and know neither multipart bodies nor a page's own encoding.
"""

from __future__ import annotations

import codecs
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias
from urllib.parse import urldefrag, urlencode, urlsplit

from w3lib.encoding import html_to_unicode, resolve_encoding

from untemplate.crawling.guards import host_of
from untemplate.crawling.messages import Request
from untemplate.model.page import Page
from untemplate.model.tree import Document

Entries: TypeAlias = list[tuple[bytes, bytes | None]]

URLENCODED = "application/x-www-form-urlencoded"
CONTROLS = "input, select, textarea, button"
MAX_LABEL = 60  # characters; a longer text before an element is prose

_FIRST_BUTTON: Any = object()
_NOT_FILLED = frozenset({"submit", "image", "reset", "button", "file"})
_NO_FILE = b'; filename=""\r\nContent-Type: application/octet-stream'
_BOUNDARY = "----untemplate-7d1f0c5b9e2a4638"


@dataclass(frozen=True)
class Element:
    """One name that a form sends: a box, a select, or a group of radio buttons or checkboxes."""

    name: str
    kind: str  # "select", "textarea", or an input's type
    label: str
    choices: dict[str, str]  # each value's text; empty where one types


class Form:
    def __init__(self, page: Page, element: Any) -> None:
        self.page, self.element = page, element

    def elements(self) -> list[Element]:
        groups: dict[str, list[Any]] = {}
        for control in _controls(self.element):
            if control.attr("name") and _kind(control) not in _NOT_FILLED and not control.matches(":disabled"):
                groups.setdefault(control.attr("name"), []).append(control)
        return [self._element(name, controls) for name, controls in groups.items()]

    def request(self, values: Mapping[str, str | None] = {}, button: Any = _FIRST_BUTTON) -> Request:
        """What a browser sends after these values are entered, by name, and the button is pressed."""
        if button is _FIRST_BUTTON:
            button = next((c for c in _controls(self.element) if is_submit(c) and not c.matches(":disabled")), None)

        def setting(name: str) -> str:
            own = None if button is None else button.attr(f"form{name}")
            return ((self.element.attr(name) or "") if own is None else own).strip()

        action = (self.page.absolute(setting("action")) if setting("action") else self.page.url) or setting("action")
        encoding = self._encoding()

        def encoded(text: str) -> bytes:
            return re.sub(r"\r?\n|\r", "\r\n", text).encode(encoding, "xmlcharrefreplace")

        entries = [
            (encoded(name), None if text is None else encoded(text)) for name, text in self._entries(values, button)
        ]
        own = urlsplit(self.page.url)
        headers = {"Referer": urldefrag(self.page.url).url} if host_of(action) == host_of(self.page.url) else {}
        if setting("method").lower() != "post":
            return Request(
                f"{urldefrag(action).url.partition('?')[0]}?{_urlencoded(entries)}", headers=headers, encoding=encoding
            )
        content_type, body = _body(entries, setting("enctype").lower())
        headers |= {"Origin": f"{own.scheme}://{own.netloc}", "Content-Type": content_type}
        return Request(action, "POST", headers, body, encoding)

    def _entries(self, values: Mapping[str, str | None], button: Any) -> list[tuple[str, str | None]]:
        """A file input has the value None, since no file is chosen."""
        entries: list[tuple[str, str | None]] = []
        unentered = dict(values)
        for control in _controls(self.element):
            name, kind = control.attr("name") or "", _kind(control)
            if control is button:
                if kind == "image":
                    entries += [(f"{name}.{axis}".lstrip("."), "0") for axis in "xy"]
                elif name:
                    entries.append((name, _pressed_value(control)))
            elif name and kind == "file" and not control.matches(":disabled"):
                entries.append((name, None))
            elif not name or control.matches(":disabled") or kind in _NOT_FILLED:
                continue
            elif name not in values or (kind == "hidden" and len(self.element.select(_named(name))) > 1):
                is_charset = kind == "hidden" and name.lower() == "_charset_"
                entries += [(name, _standard_name(self._encoding()))] if is_charset else _as_it_stands(control)
            elif (value := unentered.pop(name, None)) is not None:
                entries.append((name, value))
            if name and control.attr("dirname") and kind not in (*_NOT_FILLED, "select", "radio", "checkbox"):
                entries.append((control.attr("dirname"), "rtl" if control.matches(":dir(rtl)") else "ltr"))
        return entries + [(name, value) for name, value in unentered.items() if value is not None]

    def _encoding(self) -> str:
        asked = filter(
            None, map(resolve_encoding, (self.element.attr("accept-charset") or "").replace(",", " ").split())
        )
        name = codecs.lookup(next(asked, None) or html_to_unicode(self.page.content_type, self.page.body)[0]).name
        return "utf-8" if name.startswith("utf") else name

    def _element(self, name: str, controls: list[Any]) -> Element:
        control = next((found for found in controls if _kind(found) != "hidden"), controls[0])
        kind = _kind(control)
        if kind == "select":
            options = [option for option in control.select("option") if not option.matches(":disabled")]
            return Element(name, kind, self._label(control), {_value(o): _text(o) for o in options})
        if kind not in ("radio", "checkbox"):
            return Element(name, kind, name if kind == "hidden" else self._label(control), {})
        boxes = [box for box in controls if _kind(box) == kind]
        choices = {box.field_value: self._own_label(box) or _beside(box) or box.field_value for box in boxes}
        if len(boxes) == 1:
            return Element(name, kind, next(iter(choices.values())), choices)
        fieldset = control.closest("fieldset")
        legend = None if fieldset is None else fieldset.select_one("legend")
        return Element(name, kind, (_before(control) if legend is None else _text(legend)) or name, choices)

    def _label(self, control: Any) -> str:
        hints = (control.attr("title"), control.attr("placeholder"), control.attr("name"))
        return self._own_label(control) or _before(control) or next(filter(None, hints)).strip()

    def _own_label(self, control: Any) -> str:
        """The label that the markup ties to the control."""
        named = (control.attr("aria-labelledby") or "").split()
        labels = [found for found in self.page.document.select("[id]") if found.attr("id") in named] if named else []
        if control.attr("id"):
            labels += [found for found in self.page.document.select("label") if found.attr("for") == control.attr("id")]
        texts = (_text(label) for label in (*labels, control.closest("label")) if label is not None)
        return next(filter(None, texts), (control.attr("aria-label") or "").strip())


def is_in_page(element: Any) -> bool:
    """False for what is inside a `<template>`."""
    return element.closest("template") is None


def is_submit(control: Any) -> bool:
    return _kind(control) in ("submit", "image")


def _kind(control: Any) -> str:
    kind = str(control.attr("type") or "").lower()
    if control.tag == "button":
        return kind if kind in ("reset", "button") else "submit"
    return (kind or "text") if control.tag == "input" else str(control.tag)


def _pressed_value(button: Any) -> str:
    value: str | None = button.attr("value")
    return ("Submit" if button.tag == "input" else "") if value is None else value


def _standard_name(codec: str) -> str:
    return {"utf-8": "UTF-8", "cp932": "Shift_JIS"}.get(codec) or re.sub(r"^cp(?=125)", "windows-", codec)


def _as_it_stands(control: Any) -> list[tuple[str, str]]:
    """An untouched control's entries, from a form of its own."""
    form = Document(f"<form>{control.html}</form>").select("form")[0]
    for option in form.select("option"):
        option.field_value = _value(option)
    return form.form_data()


def _value(option: Any) -> str:
    given: str | None = option.attr("value")
    return re.sub(r"[ \t\r\n]+", " ", option.text).strip(" ") if given is None else given


def _named(name: str) -> str:
    return '[name="{}"]'.format("".join(f"\\{ord(character):x} " for character in name))


def _controls(form: Any) -> list[Any]:
    """A form's controls: those inside it, and those that name it in their `form` attribute."""
    own = form.select(CONTROLS)
    # In `<table><form><tr>` the parser leaves the form empty, and a browser still gives it the table's controls.
    holder = form if own or form.closest("table") is None else form.closest("table")
    inside = set(holder.select(CONTROLS))
    return [
        control
        for control in form.closest("html").select(CONTROLS)
        if is_in_page(control)
        and (control in inside if control.attr("form") is None else control.attr("form") == form.attr("id"))
    ]


def _text(element: Any) -> str:
    text = element.text
    for inner in element.select("select, textarea"):
        text = text.replace(inner.text, " ", 1) if inner.text else text
    return _tidy(text)


def _tidy(text: str) -> str:
    return " ".join(text.split()).strip(" :：*")


def _before(control: Any) -> str:
    """The nearest text before a control with no other control between, as in a table's row."""
    node = control
    while node.tag not in ("form", "body"):
        for sibling in node.previous_siblings:
            if hasattr(sibling, "tag"):
                shown = [found for found in (sibling, *sibling.select(CONTROLS)) if found.matches(CONTROLS)]
                if any(_kind(found) != "hidden" for found in shown):
                    return ""
                text = "" if sibling.tag in ("script", "style") else _tidy(sibling.text)
            else:
                text = _tidy(sibling.data) if type(sibling).__name__ == "Text" else ""
            if text:
                return text if len(text) <= MAX_LABEL else ""
        node = node.parent
    return ""


def _beside(box: Any) -> str:
    after = box.next_sibling
    return "" if after is None else _tidy(after.text)[:MAX_LABEL]


def _urlencoded(entries: Entries) -> str:
    return urlencode([(name, value or b"") for name, value in entries], safe="*").replace("~", "%7E")


def _body(entries: Entries, enctype: str) -> tuple[str, bytes]:
    if enctype == "text/plain":
        return enctype, b"".join(b"%s=%s\r\n" % (name, value or b"") for name, value in entries)
    if enctype != "multipart/form-data":
        return URLENCODED, _urlencoded(entries).encode()
    boundary = _BOUNDARY.encode()
    while any(boundary in (value or b"") for _, value in entries):
        boundary += b"x"
    parts = []
    for name, value in entries:
        name = re.sub(rb'["\r\n]', lambda found: b"%%%02X" % found[0][0], name)
        head = b'Content-Disposition: form-data; name="%s"%s' % (name, _NO_FILE if value is None else b"")
        parts.append(b"--%s\r\n%s\r\n\r\n%s\r\n" % (boundary, head, value or b""))
    return f"{enctype}; boundary={boundary.decode()}", b"".join(parts) + b"--%s--\r\n" % boundary
