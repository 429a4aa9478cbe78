"""Plain data: pages, templates, wrappers, records and verdicts. Nothing here does I/O."""
