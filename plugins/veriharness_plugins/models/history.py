"""Small repairs that make any stored conversation one that providers accept."""

import base64
import json
import marshal
from collections.abc import Iterable
from typing import Any

from veriharness import Image, ToolCall
from veriharness_plugins.models.library import Json

# Providers refuse an empty turn, and leaving it out would change what later turns follow.
NO_REPLY = "(no reply)"
NO_CONTENT = "(empty)"
# Python alone reads NaN and Infinity as JSON, and `int` refuses them.
STRICT_JSON = json.JSONDecoder(parse_constant=int)


def copied(data: Any) -> Any:
    """A copy of stored JSON, since LiteLLM edits what it is given. `deepcopy` takes several times as long."""
    return marshal.loads(marshal.dumps(data))


def arguments_object(arguments: str) -> Json | None:
    """A call's arguments, or None if they are not a JSON object."""
    try:
        value = STRICT_JSON.decode(arguments)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def sendable_arguments(arguments: str) -> str:
    """Broken arguments would get every later request refused. The call's result says what was wrong."""
    return "{}" if arguments_object(arguments) is None else arguments


def with_distinct_ids(calls: Iterable[ToolCall]) -> list[ToolCall]:
    """Some local servers give all of a turn's calls one id, or none."""
    distinct: dict[str, ToolCall] = {}
    for number, call in enumerate(calls):
        call_id = call.id or "call"
        while call_id in distinct:
            call_id = f"{call_id}_{number}"
        distinct[call_id] = ToolCall(id=call_id, name=call.name, arguments=call.arguments)
    return list(distinct.values())


def encoded(image: Image) -> str:
    return base64.b64encode(image.data).decode()


def data_url(image: Image) -> str:
    return f"data:{image.media_type};base64,{encoded(image)}"
