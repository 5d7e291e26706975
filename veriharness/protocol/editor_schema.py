"""The JSON Schema that gives editors completion for a protocol file."""

from typing import Any

from veriharness.protocol.models import Protocol
from veriharness.registry import Registry


def protocol_schema(registry: Registry) -> dict[str, Any]:
    """A file that extends another is a patch, so any key but `version` may be left out, or be null."""
    schema = Protocol.model_json_schema()
    schema["$defs"]["StageSpec"]["properties"]["role"]["examples"] = sorted(registry.roles)
    rules = schema["$defs"]["Adjudication"]["properties"]["rules"]
    rules["properties"] = {
        name: rule.Options.model_json_schema() for name, rule in sorted(registry.rules.items())
    }
    for shape in (schema, *schema["$defs"].values()):
        shape.pop("required", None)
        for name, field in shape["properties"].items():
            field.pop("title", None)
            field.pop("minProperties", None)
            if "patternProperties" in field or field is rules:
                _allow_null_entries(field)
            if name != "version":
                shape["properties"][name] = _or_null(field)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "required": ["version"]}


def _allow_null_entries(collection: dict[str, Any]) -> None:
    for keyword in ("properties", "patternProperties"):
        if keyword in collection:
            collection[keyword] = {name: _or_null(entry) for name, entry in collection[keyword].items()}
    extra = collection.get("additionalProperties")
    collection["additionalProperties"] = _or_null(extra) if isinstance(extra, dict) else False


def _or_null(field: dict[str, Any]) -> dict[str, Any]:
    notes: dict[str, Any] = {key: field.pop(key) for key in ("description", "default") if key in field}
    options = [option for option in field.get("anyOf", [field]) if option != {"type": "null"}]
    return {**notes, "anyOf": [*options, {"type": "null"}]}
