"""The six stages. A plugin is a module with an `Options` model and its stage's hook; see docs/plugins.md."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pluggy
from pydantic import BaseModel, ConfigDict

if TYPE_CHECKING:
    from untemplate.model.fetching import FetchJob, Notice
    from untemplate.model.induction import Candidate, Induction, Proposal, Region
    from untemplate.model.page import Page, PageRef
    from untemplate.model.records import Record
    from untemplate.model.verdict import Finding, Harvest, Reading, Verdict
    from untemplate.model.wrapper import Template

hookspec = pluggy.HookspecMarker("untemplate")
hookimpl = pluggy.HookimplMarker("untemplate")


class PluginOptions(BaseModel):
    """The base of a plugin's `Options`: what a spec may write after its name."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, coerce_numbers_to_str=True)


@hookspec(firstresult=True)
def fetch(options: Any, job: FetchJob) -> Iterable[Page | PageRef | Notice] | None:
    """Bring the pages, in order. The pipeline archives each `Page`; a `PageRef` is read where it is."""


@hookspec(firstresult=True)
def rich_block(options: Any, pages: Sequence[Page]) -> list[Region] | None:
    """Mark where the data is on each of the sample's pages, without altering them."""


@hookspec(firstresult=True)
def induce(options: Any, task: Induction) -> list[Candidate] | None:
    """Propose tables for the sample."""


@hookspec(firstresult=True)
def label_assign(options: Any, candidate: Candidate, task: Induction) -> list[Proposal] | None:
    """Propose scored names for the winning candidate's drafts."""


@hookspec(firstresult=True)
def verify(options: Any, reading: Reading) -> Verdict | None:
    """Judge one page. None passes it."""


@hookspec(firstresult=True)
def verify_run(options: Any, harvest: Harvest) -> list[Finding] | None:
    """Judge a whole run's rows. A verifier may have this hook beside `verify`."""


@hookspec(firstresult=True)
def extract(options: Any, template: Template, page: Page, artefacts: Mapping[str, bytes]) -> list[Record] | None:
    """Read a page's records. None leaves the template to the next extractor."""


@hookspec(firstresult=True)
def fit(options: Any, template: Template, pages: Sequence[Page]) -> dict[str, bytes] | None:
    """Train a verifier or an extractor on the sample. Its files, by name, are stored with the wrapper."""
