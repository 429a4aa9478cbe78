"""Plugins that check pages and runs against the wrapper."""
