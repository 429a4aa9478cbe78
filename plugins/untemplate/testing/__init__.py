"""Tests for plugin authors and for teams that keep sites. Each raises AssertionError; see docs/plugins.md."""

from untemplate.testing.contract import check_plugin
from untemplate.testing.frozen import check_frozen

__all__ = ["check_frozen", "check_plugin"]
