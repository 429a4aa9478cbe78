"""Matching page trees with DOM templates."""
