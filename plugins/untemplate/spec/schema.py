"""The spec's JSON Schema, for editors, with the options of the installed plugins."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from untemplate import registry
from untemplate.model.errors import PluginError
from untemplate.spec.site import Spec


def json_schema() -> dict[str, Any]:
    plugins = loadable_plugins()
    models: list[type[BaseModel]] = [Spec, *dict.fromkeys(plugin.options_model for plugin in plugins)]
    references, schema = models_json_schema([(model, "validation") for model in models], schema_generator=_AsWritten)
    definitions = schema["$defs"]
    for stage in registry.STAGES:
        options = {
            plugin.name: {"anyOf": [references[plugin.options_model, "validation"], {"type": "null"}]}
            for plugin in plugins
            if plugin.stage == stage
        }
        named = {"type": "object", "properties": options, "additionalProperties": False}
        definitions[f"{stage}_plugin"] = {"anyOf": [{"enum": list(options)}, named]}
    for table in (definitions["Spec"], definitions["Follow"]):
        _describe_stages(next(each for each in table.get("anyOf", [table]) if "properties" in each)["properties"])
    del definitions["Use"]
    top = definitions.pop("Spec") | {"required": ["name"]}  # the defaults file may give any other key
    return {"$schema": _AsWritten.schema_dialect, **top, "title": "untemplate site spec", "$defs": definitions}


def loadable_plugins() -> list[registry.Plugin]:
    """A plugin that is broken is reported when a spec uses it, and costs the others nothing here."""
    found = []
    for stage, names in registry.installed().items():
        for name in sorted(names):
            try:
                found.append(registry.load(stage, name))
            except PluginError:
                continue
    return found


def _describe_stages(properties: dict[str, Any]) -> None:
    for stage in (stage for stage in registry.STAGES if stage in properties):
        plugin = {"$ref": f"#/$defs/{stage}_plugin"}
        properties[stage] = properties[stage.replace("_", "-")] = {
            "description": properties[stage]["description"],
            "anyOf": [plugin, {"type": "array", "items": plugin}],
        }


class _AsWritten(GenerateJsonSchema):
    """Admits the short forms that validators expand, so that an editor flags nothing that loads."""

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        full = super().function_before_schema(schema)
        if "json_schema_input_schema" in schema:
            return full
        if full.get("type") == "array" and "items" in full:
            return {"anyOf": [full, full["items"]]}
        return {"anyOf": [full, {"not": {"type": "object"}}]} if "properties" in full else full

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        return super().str_schema(schema) | {"type": ["string", "number"]}

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        full = super().model_schema(schema)
        if "anyOf" in full and "additionalProperties" in full:
            full["anyOf"][0]["additionalProperties"] = full.pop("additionalProperties")
        return full

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False
