"""The report: one HTML file that loads nothing, and runs no script but its own.

The overview is plain HTML. Each site's part is compressed JSON, which the script opens when the site is chosen, and
writes as text only.
"""

from __future__ import annotations

import base64
import gzip
import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.resources import files

import jinja2
import msgspec
from markupsafe import Markup, escape

from untemplate.report import sites, words
from untemplate.report.findings import Finding
from untemplate.report.runs import Run
from untemplate.spec.site import Spec
from untemplate.storage import sql
from untemplate.storage.home import Home

SCRIPTS = "elements yaml spec_keys corrections grid page example_form alternatives inspector table history site"
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
RUNS_IN_OVERVIEW = 20


@dataclass(frozen=True)
class Summary:
    name: str
    state: str
    standing: str
    findings: list[Finding]
    runs: list[Run]
    packed: str


def build(specs: Iterable[Spec], home: Home) -> bytes:
    now = datetime.now(UTC)
    with sql.database(home) as db:
        db.execute("SET TimeZone = 'UTC'")
        found = [_summary(sites.gather(spec, home, db, now)) for spec in {spec.name: spec for spec in specs}.values()]
    found.sort(key=lambda site: list(sites.STATES).index(site.state))
    script = "'use strict';\n" + "".join(_asset(f"scripts/{name}.js") for name in SCRIPTS.split())
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    templates = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters |= {"clipped": words.clipped, "counted": words.counted, "prose": _prose}
    page = templates.from_string(_asset("report.html")).render(
        sites=found,
        now=words.moment(now),
        home=home.address,
        states=sites.STATES,
        policy=f"{POLICY}; script-src 'sha256-{digest}'",
        script=Markup(script),
        style=Markup(_asset("report.css")),
        copy_style=Markup(_asset("copy.css")),
    )
    return page.encode(errors="backslashreplace")


def _summary(site: sites.Site) -> Summary:
    data = gzip.compress(json.dumps(msgspec.to_builtins(site), separators=(",", ":")).encode(), mtime=0)
    recent = site.runs[-RUNS_IN_OVERVIEW:]
    return Summary(site.name, site.state, site.standing, site.findings, recent, base64.b64encode(data).decode())


def _asset(name: str) -> str:
    return files("untemplate.report").joinpath("templates", name).read_text(encoding="utf-8")


def _prose(text: str) -> Markup:
    """What stands between backticks is a name."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
