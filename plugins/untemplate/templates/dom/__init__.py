"""Matching a page's tree with a DOM template."""
