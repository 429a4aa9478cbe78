import re
import runpy
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from untemplate.spec.load import load_spec
from untemplate.spec.schema import json_schema

DOCS = Path(__file__).parents[2] / "docs"
SHOP = {"name": "shop", "fetch": {"files": ["pages"]}}


@pytest.fixture(scope="module")
def validator():
    schema = json_schema()
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def test_the_reference_and_the_schema_are_current():
    generated = runpy.run_path(str(DOCS / "spec_reference.py"))["generated"]()
    stale = [path.name for path, text in generated.items() if path.read_text("utf-8") != text]
    assert not stale, "run `python docs/spec_reference.py`"


@pytest.mark.parametrize("page", ["spec.md", "columns.md"])
def test_the_manuals_specs_load_and_fit_the_schema(validator, page):
    examples = [
        YAML(typ="safe", pure=True).load(text)
        for text in re.findall(r"```yaml\n(.*?)```", (DOCS / page).read_text(), re.S)
    ]
    assert examples
    for keys in examples:
        validator.validate(SHOP | keys)
        if "name" in keys or "fetch" not in keys:  # otherwise it is a defaults file
            assert load_spec(SHOP | keys).name


@pytest.mark.parametrize(
    "keys",
    [
        {"fetch": {"http": "https://shop.example/"}},
        {"rich-block": ["none", {"selector": "main"}], "drop": "sku", "follow": True},
        {"fields": {"Unit Price": {"examples": [19.9, ["a", 2]], "min": 0}, "sku": None}, "records": {"css": "li"}},
    ],
)
def test_the_schema_admits_the_short_forms(validator, keys):
    assert load_spec(SHOP | keys).name
    validator.validate(SHOP | keys)


@pytest.mark.parametrize(
    "keys",
    [
        {"folder": "x"},
        {"induce": "fivatek"},
        {"fetch": {"http": {"strat": "https://shop.example/"}}},
        {"fields": {"a": {"type": "mony"}}},
        {"fields": {"a": {"exampels": []}}},
    ],
)
def test_the_schema_flags_mistakes(validator, keys):
    assert not validator.is_valid(SHOP | keys)
