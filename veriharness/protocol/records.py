"""The shape of a stage's record, from a role's pydantic model or a protocol's JSON Schema."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import jsonschema
import referencing
from pydantic import BaseModel, ValidationError
from pydantic.json_schema import GenerateJsonSchema
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from veriharness.errors import VeriHarnessError
from veriharness.text import shorten

Record = dict[str, Any]
Schema = Mapping[str, Any]
_MAX_REFERENCE_HOPS = 20


class RecordError(VeriHarnessError):
    """A value, or a schema, has the wrong shape."""


class _Untitled(GenerateJsonSchema):
    """Titles only repeat the names, and are sent with every request."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


@cache
def _schema_of(model: type[BaseModel]) -> Schema:
    return model.model_json_schema(schema_generator=_Untitled)


def _valid(schema: Schema) -> Schema:
    try:
        jsonschema.Draft202012Validator.check_schema(dict(schema))
    except jsonschema.SchemaError as error:
        raise RecordError(f"not a valid JSON Schema: at {error.json_path}, {error.message}.") from error
    return schema


class RecordShape:
    def __init__(self, source: type[BaseModel] | Schema) -> None:
        self._model = source if isinstance(source, type) else None
        self.schema: Schema = _schema_of(source) if isinstance(source, type) else _valid(source)
        if self.schema.get("type") != "object":
            raise RecordError("a record is a tool's arguments, so its schema needs `type: object`.")
        resource = DRAFT202012.create_resource(self.schema)
        # An empty registry, because by default jsonschema fetches a remote $ref.
        self._resolver = referencing.Registry[Any]().resolver_with_root(resource)
        self._validator = jsonschema.Draft202012Validator(self.schema, registry=referencing.Registry())
        for subschema in _subschemas(self.schema):
            self.resolve(subschema)

    @property
    def fields(self) -> Schema:
        fields: Schema = self.schema.get("properties", {})
        return fields

    def resolve(self, schema: Any) -> Schema:
        """A subschema with its `$ref` followed."""
        for _ in range(_MAX_REFERENCE_HOPS):
            if not isinstance(schema, Mapping):
                return {}
            if "$ref" not in schema:
                return schema
            try:
                schema = self._resolver.lookup(schema["$ref"]).contents
            except Unresolvable as error:
                raise RecordError(
                    f"$ref '{schema['$ref']}' is not in this schema. Put it under $defs."
                ) from error
        raise RecordError("a $ref leads back to itself.")

    def parse(self, value: Any) -> Record:
        """The record with its defaults filled in, or a `RecordError` that lists the faults."""
        try:
            text = json.dumps(value, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise RecordError(f"it is not JSON: {error}") from error
        record: Record = json.loads(text)
        if self._model:
            try:
                return self._model.model_validate_json(text).model_dump(mode="json", by_alias=True)
            except ValidationError as error:
                faults = [(fault["loc"], fault["msg"]) for fault in error.errors()]
        else:
            faults = [(tuple(e.absolute_path), e.message) for e in self._validator.iter_errors(record)]
        if faults:
            raise RecordError("\n".join(f"{place(key)}: {shorten(text, 300)}" for key, text in faults[:10]))
        return record


def place(key: tuple[str | int, ...]) -> str:
    """A path in a record, as `findings[0].evidence`."""
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key)[1:] or "the record"


def _subschemas(schema: Any) -> Iterator[Any]:
    yield schema
    for inner in DRAFT202012.subresources_of(schema):
        yield from _subschemas(inner)
