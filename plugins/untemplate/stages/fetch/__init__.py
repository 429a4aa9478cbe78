"""Plugins that bring pages."""
