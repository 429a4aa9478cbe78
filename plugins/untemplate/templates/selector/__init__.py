"""CSS and XPath selectors in parsel's dialect, run on the browser's tree."""
