"""Plugins that mark where a page's data is."""
