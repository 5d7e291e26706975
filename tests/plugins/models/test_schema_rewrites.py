"""Whatever a schema holds, its rewrites are schemas that the providers take, and that fit the same values."""

from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from tests.wire.servers.schemas import check_gemini, check_openai
from veriharness_plugins.models.schemas import gemini_schema, object_schema

DEFINITIONS = {"tree": {"type": "object", "properties": {"next": {"$ref": "#/$defs/tree"}}}}
# Pairs of a schema and a value that fits it.
LEAVES = st.sampled_from(
    [
        ({"type": "string", "pattern": "^a"}, "ab"),
        ({"type": "integer", "enum": [1, 2]}, 2),
        ({"type": ["number", "null"]}, None),
        ({"const": True}, True),
        ({"enum": ["a", 1.5]}, 1.5),
        ({"type": "array"}, ["a", 1]),
        ({"type": "array", "prefixItems": [{"type": "string"}], "items": {"type": "number"}}, ["a", 1]),
        ({"$ref": "#/$defs/tree"}, {"next": {"next": {}}}),
        (True, "a"),
    ]
)


def objects(parts):
    return st.dictionaries(st.sampled_from(["a", "type", "items", "$ref"]), parts, max_size=3).map(
        lambda fields: (
            {"type": "object", "properties": {k: v[0] for k, v in fields.items()}, "required": list(fields)},
            {name: value for name, (_, value) in fields.items()},
        )
    )


def containers(parts):
    return st.one_of(
        objects(parts),
        parts.map(lambda part: ({"type": "array", "items": part[0]}, [part[1]])),
        parts.map(lambda part: ({"type": "object", "additionalProperties": part[0]}, {"key": part[1]})),
        parts.map(lambda part: ({"allOf": [part[0]], "description": "Wrapped."}, part[1])),
        st.tuples(parts, parts).map(lambda two: ({"anyOf": [two[0][0], two[1][0]]}, two[1][1])),
    )


RECORDS = objects(st.recursive(LEAVES, containers, max_leaves=6))


@given(st.lists(RECORDS, min_size=1, max_size=2))
def test_rewrites_are_accepted_and_fit_the_same_value(records):
    schemas, value = [schema for schema, _ in records], records[-1][1]
    schema = (schemas[0] if len(schemas) == 1 else {"anyOf": schemas}) | {"$defs": DEFINITIONS}
    plain, for_gemini = object_schema(schema), gemini_schema(schema)

    check_openai(plain)
    check_gemini(for_gemini)
    for version in (schema, plain, for_gemini):
        Draft202012Validator(version).validate(value)
