"""Validates part of a YAML source against a pydantic model, and words the faults for its author."""

from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from veriharness.errors import InputError, suggest
from veriharness.protocol.source import KeyPath, Source
from veriharness.text import shorten

ModelT = TypeVar("ModelT", bound=BaseModel)
_MAX_FAULTS = 10


def validated(model: type[ModelT], data: Any, source: Source, key: KeyPath = ()) -> ModelT:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A misspelt key also shows as a missing one, so unknown keys come first.
        faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        lines = [
            f"{source.locate((*key, *(part for part in fault['loc'] if part != '[key]')))}: {_word(model, fault)}"
            for fault in faults[:_MAX_FAULTS]
        ]
        raise InputError("\n".join(lines)) from error


def known_keys(model: type[BaseModel]) -> dict[str, Any]:
    return {field.alias or name: field.annotation for name, field in model.model_fields.items()}


def _word(model: type[BaseModel], fault: ErrorDetails) -> str:
    match fault["type"]:
        case "extra_forbidden":
            return f"unknown key. {suggest(str(fault['loc'][-1]), _keys_at(model, fault['loc'][:-1]))}"
        case "missing":
            return "this key is required. Add it."
        case "string_pattern_mismatch" if fault["ctx"]["pattern"].startswith("^[A-Za-z]"):
            return "a name starts with a letter, and holds up to 48 letters, digits, - and _."
        case "list_type":
            return f"expected a list. Write it in brackets: [{shorten(str(fault['input']), 60)}]"
        case "model_type" | "dict_type":
            return f"expected keys and values, not {shorten(repr(fault['input']), 60)}."
        case _:
            return f"{fault['msg']}, not {shorten(repr(fault['input']), 60)}."


def _keys_at(shape: Any, key: KeyPath) -> list[str]:
    is_model = isinstance(shape, type) and issubclass(shape, BaseModel)
    if not key:
        return list(known_keys(shape)) if is_model else []
    inner = known_keys(shape).get(str(key[0])) if is_model else next(reversed(get_args(shape)), None)
    return _keys_at(inner, key[1:])
