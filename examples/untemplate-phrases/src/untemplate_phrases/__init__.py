"""Rejects a page that shows one of the given phrases."""

from untemplate.hookspecs import PluginOptions, hookimpl
from untemplate.model.verdict import Reading, Verdict


class Options(PluginOptions):
    reject: tuple[str, ...] = ()
    """Phrases such as "prices are being updated". Case doesn't matter."""


@hookimpl
def verify(options: Options, reading: Reading) -> Verdict | None:
    shown = reading.page.root.text.casefold()
    for phrase in options.reject:
        if phrase.casefold() in shown:
            return Verdict("error", f"the page says {phrase!r}")
    return None
