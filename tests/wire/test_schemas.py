"""A user's own output schema reaches each provider in a form that it takes, and that still says the same."""

import json

import pytest
from jsonschema import Draft202012Validator

from tests.wire.conversation import Conversation
from tests.wire.servers.base import Turn
from veriharness import Tool

TEXT, NUMBER = {"type": "string"}, {"type": "number"}
NODE = {
    "type": "object",
    "properties": {"name": TEXT, "parts": {"type": "array", "items": {"$ref": "#/$defs/node"}}},
}
PASSED = {
    "type": "object",
    "properties": {"verdict": {"const": "pass"}, "score": NUMBER},
    "required": ["verdict"],
}
FAILED = {
    "type": "object",
    "properties": {"verdict": {"const": "fail"}, "why": TEXT},
    "required": ["verdict", "why"],
}


def field(schema, **rest):
    return {"type": "object", "properties": {"x": schema}, "required": ["x"], **rest}


def xs(*values):
    return [{"x": value} for value in values]


VERDICTS = [{"verdict": "pass", "score": 1}, {"verdict": "fail", "why": "Late."}]
# The schema, values that fit it, values that do not, and words that must reach the model.
CASES = {
    "reference": (field({"$ref": "#/$defs/a"}, **{"$defs": {"a": PASSED}}), xs(VERDICTS[0]), xs({}), []),
    "older reference": (field({"$ref": "#/definitions/a"}, definitions={"a": NUMBER}), xs(1.5), xs("a"), []),
    "recursion": (
        field({"$ref": "#/$defs/node"}, **{"$defs": {"node": NODE}}),
        xs({"name": "a", "parts": [{"name": "b", "parts": []}]}),
        xs({"name": 1}),
        [],
    ),
    "oneOf": (
        field({"oneOf": [PASSED, FAILED], "description": "How it went."}),
        xs(*VERDICTS),
        xs({"verdict": "fail"}, "pass"),
        ["How it went."],
    ),
    "map": (
        field({"type": "object", "additionalProperties": {"type": "integer", "maximum": 77}}),
        xs({"r01": 3}),
        xs(3),
        ["integer", "77"],
    ),
    "type list": (
        field({"type": ["string", "number", "null"], "description": "As written."}),
        xs("a", 1, None),
        xs([]),
        ["As written."],
    ),
    "optional text": (
        field({"anyOf": [TEXT, {"type": "null"}], "description": "The base."}),
        xs("r1", None),
        xs(1),
        ["The base."],
    ),
    "integer enum": (field({"type": "integer", "enum": [11, 22]}), xs(11), xs("11"), ["11", "22"]),
    "untyped enum": (field({"enum": ["n/a", 33, None]}), xs("n/a", 33, None), xs("other"), ["33"]),
    "exclusive bound": (field({"type": "number", "exclusiveMinimum": 41}), xs(42), xs("a"), ["41"]),
    "any array": (field({"type": "array"}), xs(["a", 1, {}]), xs("a"), []),
    "any value": (
        field({"description": "Anything."}),
        xs("a", 1, True, None, {"a": 1}, [1, "a"]),
        [{}],
        ["Anything."],
    ),
    "keywords as names": (
        {
            "type": "object",
            "properties": dict.fromkeys(["type", "items", "strict", "title", "anyOf"], NUMBER),
            "required": ["strict"],
        },
        [{"type": 1, "strict": 2}],
        [{name: "a", "strict": 2} for name in ("type", "items", "title", "anyOf")],
        ["strict"],
    ),
    "root anyOf": ({"anyOf": [PASSED, FAILED]}, VERDICTS, [{}, {"verdict": "other"}], ["score", "why"]),
    "root oneOf of references": (
        {"oneOf": [{"$ref": "#/$defs/a"}, {"$ref": "#/$defs/b"}], "$defs": {"a": PASSED, "b": FAILED}},
        VERDICTS,
        [{"verdict": "pass", "score": "high"}],
        [],
    ),
    "root allOf": ({"allOf": [field(TEXT), PASSED]}, [{"x": "a", "verdict": "pass"}], [{"x": "a"}], []),
    "root reference": (
        {"$ref": "#/$defs/node", "$defs": {"node": NODE}},
        [{"parts": [{}]}],
        [{"name": 1}],
        [],
    ),
    "no fields": ({"type": "object"}, [{}], [[]], []),
}


def as_json_schema(received):
    """Gemini's `nullable` in JSON Schema's terms."""
    return json.loads(
        json.dumps(received),
        object_hook=lambda part: (
            {"anyOf": [part, {"type": "null"}]} if part.get("nullable") is True else part
        ),
    )


@pytest.mark.parametrize("case", CASES)
def test_schema_survives(serve, provider, case):
    schema, fitting, unfitting, words = CASES[case]
    original = json.dumps(schema)
    server = serve(provider, Turn("Yes."))
    Conversation(server, tools=[Tool(name="submit", description="Submit.", parameters=schema)]).ask()

    received = server.asked[0].tools["submit"]
    for version in (schema, as_json_schema(received)):
        validator = Draft202012Validator(version)
        assert [value for value in fitting if not validator.is_valid(value)] == []
        assert [value for value in unfitting if validator.is_valid(value)] == []
    assert [word for word in words if word not in json.dumps(received)] == []
    assert json.dumps(schema) == original
