"""Plugins that read records with a template."""
