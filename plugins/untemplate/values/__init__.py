"""Column types: deciding them from a sample, and reading values by them."""

from untemplate.values.inference import infer_type
from untemplate.values.money import Money
from untemplate.values.parsers import parser

__all__ = ["Money", "infer_type", "parser"]
