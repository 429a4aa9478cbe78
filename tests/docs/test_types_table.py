import re
from pathlib import Path
from typing import get_args

import pytest

from tests.values.columns import typed, written
from untemplate.model.value_type import TypeName
from untemplate.values import Range

PAGE = (Path(__file__).parents[2] / "docs/columns.md").read_text("utf-8")
EXAMPLES = re.findall(r"^\| (\w\w) \| (`.*`) \| (\w+) \| (`.*`) \|$", PAGE, re.MULTILINE)


def as_in_the_table(value):
    if isinstance(value, Range) and isinstance(value.low, tuple):
        return f"{written(value.low[0])} to {as_in_the_table(value.high and value.high[0])} {value.low[1]}"
    if isinstance(value, tuple):
        return (" to " if isinstance(value, Range) else " ").join(map(written, value))
    return "null" if value is None else written(value)


def test_each_type_has_an_example():
    assert {type for _, _, type, _ in EXAMPLES} == set(get_args(TypeName))


@pytest.mark.parametrize(("lang", "texts", "type", "values"), EXAMPLES)
def test_an_example_is_read_as_the_table_says(lang, texts, type, values):
    name, found = typed(re.findall("`(.*?)`", texts), lang=lang)
    assert (name, list(map(as_in_the_table, found))) == (type, re.findall("`(.*?)`", values))
