"""Outside the downloader a secret is only ever `${NAME}`: it is put in on the way out and masked on the way in."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Mapping
from functools import cache
from html.entities import html5
from urllib.parse import quote

VARIABLE = re.compile(r"\$\{(\w+)\}")
LOGIN_TOKEN = "LOGIN_TOKEN"  # the variable that a login's token step sets
MIN_MASKED = 8  # a shorter value occurs in pages by chance, and masking it would change their data
MAX_ENCODINGS = 2  # as of an address in a script's string; percent-encoding may be repeated any number of times

_ENCODED_VARIABLE = re.compile(rb"(?:\$|%24)(?:\{|%7B)(\w+)(?:\}|%7D)", re.IGNORECASE)


class Secrets:
    def __init__(self, values: Mapping[str, str]) -> None:
        self.values = dict(values)
        self._masked = [(name, value) for name, value in values.items() if len(value) >= MIN_MASKED]

    def add(self, name: str, value: str) -> None:
        """The name's earlier value stays masked."""
        self.values[name] = value
        if len(value) >= MIN_MASKED and (name, value) not in self._masked:
            self._masked.append((name, value))

    def expand(self, text: str) -> str:
        return VARIABLE.sub(lambda found: self.values.get(found[1], found[0]), text)

    def expand_encoded(self, data: bytes, content_type: str = "urlencoded", encoding: str = "utf-8") -> bytes:
        """For an address or a body, where the name may be percent-encoded, and the value must stay one value."""
        kind = content_type.lower()

        def value(found: re.Match[bytes]) -> bytes:
            secret = self.values.get(found[1].decode())
            if secret is None:
                return found[0]
            if "json" in kind:
                return json.dumps(secret)[1:-1].encode()
            written = (html.escape(secret) if "xml" in kind else secret).encode(encoding, "xmlcharrefreplace")
            return quote(written, safe="").encode() if "urlencoded" in kind else written

        return _ENCODED_VARIABLE.sub(value, data)

    def mask(self, data: bytes, quoted: set[str] | None = None) -> bytes:
        """Adds the names of the values that it finds to `quoted`."""
        for name, value in sorted(self._masked, key=lambda pair: -len(pair[1])):
            # No encoding changes letters and digits, so most pages are cleared by one quick search.
            if max(re.split(r"[^A-Za-z0-9]", value), key=len).encode() in data:
                data, count = _spellings(value).subn(f"${{{name}}}".encode(), data)
                if count and quoted is not None:
                    quoted.add(name)
        return data

    def mask_text(self, text: str) -> str:
        return self.mask(text.encode(errors="replace")).decode()

    def is_in(self, data: bytes) -> bool:
        return self.mask(data) != data


def _spellings(value: str) -> re.Pattern[bytes]:
    return re.compile(b"".join(_spelled(character, MAX_ENCODINGS) for character in value))


@cache
def _spelled(character: str, encodings: int) -> bytes:
    """A pattern for a character as it is, or escaped for an address, HTML or a script, perhaps several times over."""
    plain = re.escape(character.encode(errors="replace"))
    if not encodings or (character.isascii() and character.isalnum()):
        return plain
    percent, ampersand, number, end, backslash, plus = (_spelled(sign, encodings - 1) for sign in "%&#;\\+")
    code, units = ord(character), character.encode("utf-16-be", "replace").hex(" ", 2).split()
    forms = [
        b"".join(b"%s(?:25)*(?i:%02x)" % (percent, byte) for byte in character.encode(errors="replace")),
        b"%s(?:%s(?:0*%d|(?i:x0*%x))%s)%s" % (ampersand, number, code, code, _entities().get(character, b""), end),
        b"".join(b"%su(?i:%s)" % (backslash, unit.encode()) for unit in units),
    ]
    if code < 256:
        forms.append(b"%sx(?i:%02x)" % (backslash, code))
        forms += [re.escape(bytes([code])), b"%%(?i:%02x)" % code] * (code > 127)  # on a page in windows-1252
    if character in "\\\"'/\b\f\n\r\t":
        escaped = json.dumps(character)[-2]
        forms.append(backslash + _spelled(escaped, encodings - 1))
    # The character itself comes last, or "%" would take only the first byte of "%25".
    return b"(?:%s)" % b"|".join([*forms, *[plus] * (character == " "), plain])


@cache
def _entities() -> dict[str, bytes]:
    names: dict[str, bytes] = {}
    for name, character in html5.items():
        if name.endswith(";"):
            names[character] = names.get(character, b"") + b"|" + name[:-1].encode()
    return names
