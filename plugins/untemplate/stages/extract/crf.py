"""GenDE's extractor (4.2.3): a conditional random field gives each leaf one of the labels that its path allows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from untemplate.hookspecs import PluginOptions, hookimpl
from untemplate.learning.crf import trainer
from untemplate.learning.crf.features import Features
from untemplate.learning.crf.labels import SURE, label_page, records_by
from untemplate.learning.crf.model import load
from untemplate.model.page import Page
from untemplate.model.records import Record
from untemplate.model.template import DomTemplate
from untemplate.model.wrapper import Template

accepts = ("dom",)
by_markup = True  # where the layout has no model; one that has takes the full path
ROLE = "extract"


class Options(PluginOptions):
    features: Features = "both"
    """What the model goes by: each value's `emission` features, the `transition` from the label before, or `both`."""
    only_ambiguous: bool = False
    """Settle only what markup and order leave in doubt, by emission features; the next extractor does the rest."""


@hookimpl
def fit(options: Options, template: Template, pages: Sequence[Page]) -> dict[str, bytes] | None:
    if not isinstance(template, DomTemplate):
        return None
    if options.only_ambiguous:
        return trainer.train_ambiguous(ROLE, template, pages)
    return trainer.train(ROLE, template, pages, options.features)


@hookimpl
def extract(options: Options, template: Template, page: Page, artefacts: Mapping[str, bytes]) -> list[Record] | None:
    """Only a table's main template is trained for. The others keep the labels of the tree match."""
    if not isinstance(template, DomTemplate):
        return None
    model = load(ROLE, template, artefacts)
    labelled = list(label_page(model, template, page, SURE if options.only_ambiguous else 0.0)) if model else []
    if options.only_ambiguous and not any(each.moved for each in labelled):
        return None
    return records_by(labelled, template, page)
