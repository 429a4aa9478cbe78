"""The errors that untemplate explains to its user, with no traceback."""


class UntemplateError(Exception):
    """Its message gives the place, the cause and the remedy."""


class SpecError(UntemplateError):
    """The spec or the call is wrong, so nothing was run."""


class RunError(UntemplateError):
    """The run can't go on. It ends as failed, and publishes nothing."""


class PluginError(RunError):
    """A plugin raised an error or can't be loaded."""


class PageError(UntemplateError):
    """One page can't be read. It costs no other page."""
