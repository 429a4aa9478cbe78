"""Plain data: pages, templates, wrappers, records and verdicts. Nothing here does I/O.

The commonest types can be imported from here. Each is loaded when first asked for, so that `--help` needs no parser.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from untemplate.model.errors import PageError, PluginError, RunError, SpecError, UntemplateError
    from untemplate.model.induction import Candidate, Draft, Induction, Proposal
    from untemplate.model.page import Page
    from untemplate.model.records import Record
    from untemplate.model.template import PluginTemplate
    from untemplate.model.verdict import Reading, Verdict
    from untemplate.model.wrapper import Source, Wrapper

__all__ = [
    "Candidate", "Draft", "Induction", "Page", "PageError", "PluginError", "PluginTemplate", "Proposal", "Reading",
    "Record", "RunError", "Source", "SpecError", "UntemplateError", "Verdict", "Wrapper",
]  # fmt: skip

_MODULES = ("errors", "page", "records", "template", "wrapper", "verdict", "induction")


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (import_module(f"{__name__}.{module}") for module in _MODULES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
