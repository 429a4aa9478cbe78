"""Plugins that learn templates."""
