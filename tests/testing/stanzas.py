"""Reads records from stanzas such as `{{title=Assam|price=$4.50}}`: a kind of template and its inducer."""

import re

from untemplate.hookspecs import hookimpl
from untemplate.model.induction import Candidate, Draft
from untemplate.model.records import Record
from untemplate.model.template import PluginTemplate
from untemplate.model.wrapper import Source


class Template(PluginTemplate, frozen=True, tag="stanza"):
    kind = "stanza"

    keys: tuple[str, ...] = ()


def stanzas(page):
    return [dict(pair.split("=") for pair in each.split("|")) for each in re.findall(r"\{\{(.+?)\}\}", page.text)]


def read(template, page):
    return [Record({key: each[key] for key in template.keys if key in each}) for each in stanzas(page)]


def describe(template, field):
    return f"the stanza's key {field}"


@hookimpl
def induce(task):
    found = [(number, each) for number, page in enumerate(task.pages) for each in stanzas(page)]
    template = Template(tuple(dict.fromkeys(key for _, each in found for key in each)))
    drafts = [
        Draft(template, Source(key), [each.get(key) for _, each in found], heading=key, worth=1.0)
        for key in template.keys
    ]
    return [Candidate("stanza", template, drafts, [number for number, _ in found], score=1.0)] if found else []
