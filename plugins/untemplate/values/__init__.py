"""Column types: deciding them from a sample, and reading values by them."""

from untemplate.values.column_type import parser, values_on
from untemplate.values.inference import infer_type
from untemplate.values.money import Money
from untemplate.values.ranges import Range
from untemplate.values.units import Quantity

__all__ = ["Money", "Quantity", "Range", "infer_type", "parser", "values_on"]
