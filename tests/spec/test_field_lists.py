import pytest
from pydantic import ValidationError

from untemplate.spec.table import TableSpec


def test_a_list_of_names_is_fields_with_no_keys():
    listed = TableSpec.model_validate({"fields": ["title", "Old price", {"tags": {"many": True}}]})
    assert listed == TableSpec.model_validate({"fields": {"title": {}, "old_price": None, "tags": {"many": True}}})


def test_a_name_that_is_listed_twice_is_a_mistake():
    with pytest.raises(ValidationError, match="would both be the column 'price'"):
        TableSpec.model_validate({"fields": ["price", "Price"]})
