"""Plugins that propose names for columns."""
