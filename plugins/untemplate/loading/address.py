"""A destination's address, with its secrets put in, and the means to keep them out of messages."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias
from urllib.parse import quote, unquote

from untemplate.model.errors import RunError
from untemplate.spec.destination import Destination

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_LOGIN = re.compile(r"(?<=://)([^/@:]*)(?::(.*))?@(?=[^@]*$)", re.DOTALL)


@dataclass(frozen=True, repr=False)
class Address:
    url: str | None  # None leaves it to dlt's own settings
    secrets: tuple[str, ...] = ()
    keys: Mapping[str, str] = field(default_factory=dict)  # of a bucket, as dlt names them

    @property
    def digest(self) -> str:
        """Tells servers apart, and says nothing of the login."""
        return hashlib.sha256(_LOGIN.sub("", self.url or "").partition("?")[0].encode()).hexdigest()[:12]

    def masked(self, text: str) -> str:
        login = _LOGIN.search(self.url or "")
        secrets = {
            *self.secrets,
            *(value for name, value in self.keys.items() if "secret" in name or "token" in name),
            *([login[2], unquote(login[2])] if login and login[2] else []),
        }
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", text)
        return text


# Gives the address by the spec's `connection`. A bucket's own address is passed to it.
Connector: TypeAlias = Callable[[Destination, str | None], Address]


def address_of(to: Destination, folder: Path, variables: Mapping[str, str], connector: Connector | None) -> Address:
    """`folder` is the spec's, where a relative path starts."""
    if to.connection and connector:
        return connector(to, _written(to, folder, variables).url if to.is_file else None)
    return _written(to, folder, variables)


def _written(to: Destination, folder: Path, variables: Mapping[str, str]) -> Address:
    if to.url is None:
        return Address(None)
    login, secrets = _LOGIN.search(to.url), []

    def value(found: re.Match[str]) -> str:
        if not (text := variables.get(found[1])):
            raise RunError(f"publish.to.url needs ${{{found[1]}}}, which is not set")
        if login and login.start() <= found.start() < login.end():  # where "@" or "/" would end the password
            return quote(text, safe="")
        secrets.extend([text] if found.string[: found.start()].endswith("=") else [])
        return text

    url = _VARIABLE.sub(value, to.url)
    if to.is_file and "://" not in url:
        url = str(folder / Path(url).expanduser())
    return Address(url, tuple(secrets))
