"""What each provider demands of a tool's schema."""

from tests.wire.servers.base import require

GEMINI_FIELDS = {
    *("type", "format", "title", "description", "nullable", "enum", "default", "example", "anyOf"),
    *("items", "minItems", "maxItems", "minimum", "maximum", "minLength", "maxLength", "pattern"),
    *("properties", "required", "minProperties", "maxProperties", "propertyOrdering"),
}
GEMINI_TYPES = ("string", "number", "integer", "boolean", "array", "object", "null")


def check_root(schema):
    require(schema.get("type") == "object", "a tool's schema must have type 'object'")
    unions = {"anyOf", "oneOf", "allOf", "enum", "not"} & set(schema)
    require(not unions, f"a tool's schema does not support {unions} at the top level")


def check_openai(schema):
    check_root(schema)
    require("properties" in schema, "object schema missing properties")
    for part in parts_of(schema):
        require(part.get("type") != "array" or "items" in part, "array schema missing items")


def check_gemini(schema):
    check_root(schema)
    for part in parts_of(schema):
        require(not set(part) - GEMINI_FIELDS, f"Unknown name {set(part) - GEMINI_FIELDS}: Cannot find field")
        kind = part.get("type", "")
        require(isinstance(kind, str), "Proto field is not repeating, cannot start list")
        require(
            "anyOf" in part or kind.lower() in GEMINI_TYPES, "schema didn't specify the schema type field"
        )
        require(kind.lower() != "array" or "items" in part, "items: missing field")
        require("enum" not in part or kind.lower() == "string", "enum: only allowed for STRING type")
        require(all(isinstance(value, str) for value in part.get("enum", ())), "enum: invalid value")
        require(set(part.get("required", ())) <= set(part.get("properties", ())), "property is not defined")


def parts_of(schema):
    if not isinstance(schema, dict):
        return
    yield schema
    named = [part for key in ("properties", "$defs") for part in schema.get(key, {}).values()]
    listed = [part for key in ("anyOf", "oneOf", "allOf") for part in schema.get(key, ())]
    for part in (*named, *listed, schema.get("items"), schema.get("additionalProperties")):
        yield from parts_of(part)
