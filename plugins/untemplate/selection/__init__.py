"""CSS and XPath selectors in parsel's dialect, run on the browser's tree."""

from untemplate.selection.drafts import drafts_for
from untemplate.selection.reading import records

__all__ = ["drafts_for", "records"]
