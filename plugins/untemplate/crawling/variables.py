"""The values of a spec's `${NAME}`s."""

from __future__ import annotations

import re

from untemplate.crawling.options import checked_address
from untemplate.crawling.secrets import VARIABLE
from untemplate.model.errors import RunError
from untemplate.model.fetching import FetchJob

_ORIGIN = re.compile(r"(?:https?://)?[^/?#]*")


def variable(name: str, job: FetchJob) -> str:
    try:
        return job.variables[name].strip("\r\n")  # a secret read from a file often ends with a line break
    except KeyError:
        raise RunError(f"the spec uses ${{{name}}}, which is not set; export {name} before the run") from None


def located(address: str, job: FetchJob) -> str:
    """Fill in the variables that name the host. They are no secrets, since every link shows them."""
    origin = _ORIGIN.match(address)
    assert origin is not None
    filled = VARIABLE.sub(lambda found: variable(found[1], job), origin[0])
    try:
        return checked_address(filled + address[origin.end() :])
    except ValueError:
        raise RunError(f"{address} is no plain http or https address once its variables are filled in") from None
