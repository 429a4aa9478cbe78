"""The report: one HTML file that runs no script and loads nothing."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import UTC, datetime

import jinja2

from untemplate.report import sites, words
from untemplate.report.snapshot import POLICY
from untemplate.spec.site import Spec
from untemplate.storage.home import Home

WORST_FIRST = ("failing", "attention", "healthy", "idle")


def build(specs: Iterable[Spec], home: Home) -> bytes:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("untemplate.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "counted": words.counted,
        "clipped": words.clipped,
        "outcomes": words.outcomes,
        "percent": words.percent,
        "total": lambda counts: sum(counts.values()),
        "when": lambda moment: f"{moment.astimezone(UTC):%Y-%m-%d %H:%M}",
    }
    templates.globals |= {"OUTCOMES": words.OUTCOMES, "POLICY": POLICY, "STATES": WORST_FIRST}
    found = sorted((sites.gather(spec, home) for spec in specs), key=lambda site: WORST_FIRST.index(site.health[0]))
    page = templates.get_template("report.html").render(sites=found, now=datetime.now(UTC))
    return page.encode(errors="backslashreplace")
