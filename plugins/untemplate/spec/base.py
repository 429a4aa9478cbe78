"""What all parts of the spec share."""

from pydantic import BaseModel, ConfigDict


class SpecModel(BaseModel):
    """An attribute's docstring is its entry in the JSON Schema and in the reference."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)
