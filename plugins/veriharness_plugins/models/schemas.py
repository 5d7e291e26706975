"""Tool schemas in the forms that reach a model intact.

A rewrite may be looser than the original, which the host checks arguments against. What it cannot express,
it says in the description.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from veriharness_plugins.models.library import Json

UNIONS = ("anyOf", "oneOf")
REFUSED_AT_ROOT = ("$ref", "allOf", *UNIONS, "not", "enum", "const", "if", "then", "else")
GEMINI_KEEPS = ("description", "minimum", "maximum", "minItems", "maxItems", "minLength", "maxLength")
NOT_WORTH_SAYING = ("$schema", "$id", "$comment", "$defs", "definitions", "title", "default", "discriminator")
# LiteLLM deletes these keys at any depth, even where they are the names of fields.
DELETED_BY_LITELLM = ("strict", "additionalProperties")
JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}
ANY_TYPE = ("string", "number", "boolean", "object", "array", "null")
ANY_ITEM = {"type": [kind for kind in ANY_TYPE if kind != "array"]}
# References that nest more deeply are cut, since inlining them multiplies a schema's size.
MAX_REFERENCE_DEPTH = 6


def object_schema(schema: Mapping[str, Any]) -> Json:
    """The schema with a plain object at its root. Claude and OpenAI refuse or empty any other."""
    root: Json = json.loads(json.dumps(dict(schema)), object_hook=_with_items)
    flat = _flattened(root, root, ())
    rules = {key: flat.pop(key) for key in REFUSED_AT_ROOT if key in flat}
    return _with_notes({"properties": {}} | flat | {"type": "object"}, rules)


def gemini_schema(schema: Mapping[str, Any]) -> Json:
    """The schema in the subset that both LiteLLM's rewrite for Gemini and Gemini itself leave alone."""
    root = object_schema(schema)
    return _for_gemini(root, root, ())


def _with_items(part: Json) -> Json:
    """OpenAI refuses an array whose schema has no `items`."""
    kind = part.get("type")
    is_array = kind == "array" or (isinstance(kind, list) and "array" in kind)
    return part | {"items": {}} if is_array and "items" not in part else part


def _flattened(schema: Any, root: Json, followed: tuple[str, ...]) -> Json:
    """One object that has the properties of all the schema's alternatives."""
    flat, followed = _resolved(schema, root, followed)
    for keyword in UNIONS:
        branches = [_flattened(branch, root, followed) for branch in flat.pop(keyword, ())]
        if not branches:
            continue
        choices: dict[str, list[Any]] = {}
        for branch in branches:
            for name, choice in branch.get("properties", {}).items():
                if choice not in choices.setdefault(name, []):
                    choices[name].append(choice)
        needs = [branch.get("required", []) for branch in branches]
        union = {
            "properties": {
                name: each[0] if len(each) == 1 else {"anyOf": each} for name, each in choices.items()
            },
            "required": [name for name in needs[0] if all(name in need for need in needs)],
        }
        forms = [
            {"fields": list(b.get("properties", ())), "required": b.get("required", [])} for b in branches
        ]
        flat = _with_notes(_combined(flat, union), {keyword: forms})
    return flat


def _resolved(schema: Any, root: Json, followed: tuple[str, ...]) -> tuple[Json, tuple[str, ...]]:
    """A copy with its own `$ref` and `allOf` worked in, and the references followed so far."""
    own: Json = dict(schema) if isinstance(schema, dict) else {}
    parts = list(own.pop("allOf", ()))
    if reference := own.pop("$ref", None):
        target = _target(reference, root)
        if reference in followed or len(followed) >= MAX_REFERENCE_DEPTH:
            target = {key: target[key] for key in ("type", "description") if key in target}
            target = _with_notes(target, {"sameShapeAs": reference})
        followed = (*followed, reference)
        parts.insert(0, target)
    seen = followed
    for part in parts:
        resolved, deeper = _resolved(part, root, followed)
        own, seen = _combined(own, resolved), max(seen, deeper, key=len)
    return own, seen


def _target(reference: str, root: Json) -> Json:
    """What a pointer into the schema points at. Any other reference could mean anything."""
    if not (reference == "#" or reference.startswith("#/")):
        return {}
    target: Any = root
    try:
        for step in unquote(reference).split("/")[1:]:
            target = target[
                int(step) if isinstance(target, list) else step.replace("~1", "/").replace("~0", "~")
            ]
    except (LookupError, TypeError, ValueError):
        return {}
    return target if isinstance(target, dict) else {}


def _combined(first: Json, second: Json) -> Json:
    both = first | {key: value for key, value in second.items() if key not in first}
    if "properties" in first and "properties" in second:
        both["properties"] = dict(first["properties"])
        for name, part in second["properties"].items():
            known = both["properties"].setdefault(name, part)
            if known != part:
                both["properties"][name] = {"allOf": [known, part]}
    if "required" in first and "required" in second:
        both["required"] = list(dict.fromkeys([*first["required"], *second["required"]]))
    return both


def _with_notes(schema: Json, rules: Json) -> Json:
    if not rules:
        return schema
    note = f"Must also satisfy: {json.dumps(rules, ensure_ascii=False)}"
    return schema | {"description": f"{schema.get('description', '')} {note}".strip()}


def _for_gemini(schema: Any, root: Json, followed: tuple[str, ...]) -> Json:
    choices = list(_gemini_choices(schema, root, followed))
    if choices == [{"type": "null"}]:
        return {"type": "string", "nullable": True, "description": "Always null."}
    return choices[0] if len(choices) == 1 else {"anyOf": choices}


def _gemini_choices(schema: Any, root: Json, followed: tuple[str, ...]) -> Iterator[Json]:
    """The schema as alternatives of one type each. LiteLLM drops all that stands beside an `anyOf`."""
    own, followed = _resolved(schema, root, followed)
    if keyword := next((key for key in UNIONS if key in own), None):
        for branch in own.pop(keyword):
            resolved, deeper = _resolved(branch, root, followed)
            yield from _gemini_choices(_combined(own, resolved), root, deeper)
        return
    if "const" in own:
        own["enum"] = [own.pop("const")]
    for kind in _types(own):
        yield {"type": "null"} if kind == "null" else _gemini_type(kind, own, root, followed)


def _types(schema: Json) -> list[str]:
    if "type" in schema:
        return [schema["type"]] if isinstance(schema["type"], str) else list(schema["type"])
    if "enum" in schema:
        return list(dict.fromkeys(JSON_TYPES.get(type(value), "null") for value in schema["enum"]))
    if "properties" in schema:
        return ["object"]
    return ["array"] if "items" in schema else list(ANY_TYPE)


def _gemini_type(kind: str, schema: Json, root: Json, followed: tuple[str, ...]) -> Json:
    rest = {key: value for key, value in schema.items() if key not in ("type", *NOT_WORTH_SAYING)}
    typed = {"type": kind} | {key: rest.pop(key) for key in GEMINI_KEEPS if key in rest}
    properties, items = rest.pop("properties", {}), rest.pop("items", {})
    required = rest.pop("required", [])
    if rest.get("additionalProperties") is False:
        del rest["additionalProperties"]
    if lost := {name: part for name, part in properties.items() if name in DELETED_BY_LITELLM}:
        rest["properties"] = {name: _for_gemini(part, root, followed) for name, part in lost.items()}
        properties = {name: part for name, part in properties.items() if name not in lost}
    if kind == "object" and properties:
        typed["properties"] = {name: _for_gemini(part, root, followed) for name, part in properties.items()}
        typed["required"] = [name for name in required if name in properties]
    if kind == "array":
        typed["items"] = _for_gemini(ANY_ITEM if "prefixItems" in rest else items or ANY_ITEM, root, followed)
    if kind == "string" and "enum" in rest:
        typed["enum"] = [value for value in rest.pop("enum") if isinstance(value, str)]
    if isinstance(values := rest.get("additionalProperties"), dict):
        rest["additionalProperties"] = _for_gemini(values, root, followed)
    return _with_notes(typed, rest)
