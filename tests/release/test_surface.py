"""A program that was written against a release keeps working. Views are in test_homes.py, task ids in tests/airflow."""

from pathlib import Path

import msgspec

from tests.release.make_homes import HOMES
from tests.release.surface import facts
from untemplate.model.wrapper import Template, Wrapper


def test_all_that_was_released_is_still_there():
    released = Path(__file__).with_name("surface.txt").read_text("utf-8").splitlines()
    assert sorted(set(released) - set(facts())) == []


def test_a_stored_wrapper_decodes_as_the_released_type():
    files = sorted(HOMES.glob("format-1/teas/wrapper_store/*/0001/wrapper.json"))
    tables = [table for file in files for table in msgspec.json.decode(file.read_bytes(), type=Wrapper).tables]
    templates = [template for table in tables for template in table.layouts[0].templates]
    assert all(isinstance(template, Template) for template in templates)
    assert {template.kind for template in templates} == {"dom", "json", "text", "selector", "image"}
