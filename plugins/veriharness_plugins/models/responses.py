"""OpenAI, by the Responses API: the only one of its routes that carries reasoning from turn to turn."""

import hashlib
import json
from typing import Any, Literal

from veriharness import Message, Reply, Request, Tool, ToolCall
from veriharness_plugins.models import history
from veriharness_plugins.models.base import LiteLLMModel
from veriharness_plugins.models.costs import counted
from veriharness_plugins.models.library import Json, litellm
from veriharness_plugins.models.schemas import object_schema


class ResponsesModel(LiteLLMModel):
    def body(self, request: Request) -> Json:
        entry, effort = self.endpoint.entry, self.options.reasoning_effort
        reasons = entry.get("supports_reasoning") or not entry
        return {
            "instructions": request.system or None,
            "input": [item for message in request.messages for item in _items(message)],
            "tools": [_tool(tool) for tool in request.tools] or None,
            "max_output_tokens": self.max_output_tokens,
            "reasoning": {"effort": effort} if effort else None,
            # With nothing stored at OpenAI, reasoning has to travel in the conversation.
            "store": False,
            "include": ["reasoning.encrypted_content"] if reasons else None,
            "prompt_cache_key": _cache_key(request),
        }

    async def send(self, arguments: Json) -> Any:
        return await litellm().aresponses(**arguments)

    def reply(self, answer: Any) -> Reply:
        response = answer.model_dump(mode="json", exclude_none=True, warnings=False)
        if response.get("status") == "failed":
            raise FailedResponseError(response.get("error") or {})
        items = response["output"]
        parts = [part for item in items if item["type"] == "message" for part in item["content"]]
        calls = [
            ToolCall(id=item["call_id"], name=item["name"], arguments=item.get("arguments", ""))
            for item in items
            if item["type"] == "function_call"
        ]
        text = "\n".join(part.get("text") or part.get("refusal") or "" for part in parts)
        tokens = response.get("usage", {})
        details = tokens.get("input_tokens_details", {})
        return Reply(
            message=Message(role="assistant", text=text, calls=calls, provider_data=items),
            usage=counted(
                prompt=tokens.get("input_tokens"),
                read=details.get("cached_tokens"),
                written=details.get("cache_write_tokens"),
                output=tokens.get("output_tokens"),
            ),
            stop=_stop(response, parts),
        )


class FailedResponseError(Exception):
    """An error that came as the body of a 200, with the status that it would have had."""

    def __init__(self, error: Json) -> None:
        super().__init__(f"{error.get('code')}: {error.get('message')}")
        self.status_code = {"server_error": 500, "rate_limit_exceeded": 429}.get(error.get("code", ""), 400)


def _stop(response: Json, parts: list[Json]) -> Literal["done", "length", "refusal"]:
    reason = response.get("incomplete_details", {}).get("reason")
    if reason == "content_filter" or any(part["type"] == "refusal" for part in parts):
        return "refusal"
    return "length" if response.get("status") == "incomplete" else "done"


def _cache_key(request: Request) -> str:
    """Requests that begin alike get one key, which sends them to the machine that holds their prefix."""
    start = [request.system, [tool.name for tool in request.tools], request.messages[0].text]
    return hashlib.sha256(json.dumps(start).encode()).hexdigest()[:32]


def _tool(tool: Tool) -> Json:
    return {
        "type": "function",
        "name": tool.name,
        "description": tool.description,
        "parameters": object_schema(tool.parameters),
        "strict": False,  # Strict mode, the default here, would make every optional field required.
    }


def _items(message: Message) -> list[Json]:
    if message.role == "assistant":
        return _assistant_items(message)
    text = message.text if message.text.strip() else history.NO_CONTENT
    images = [{"type": "input_image", "image_url": history.data_url(image)} for image in message.images]
    content = [{"type": "input_text", "text": text}, *images] if images else text
    if message.role == "tool":
        return [{"type": "function_call_output", "call_id": message.call_id, "output": content}]
    return [{"role": "user", "content": content}]


def _assistant_items(message: Message) -> list[Json]:
    items: list[Json] = history.copied(message.provider_data) or [
        *([{"role": "assistant", "content": message.text}] if message.text.strip() else []),
        *(
            {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
            for call in message.calls
        ),
    ]
    # OpenAI refuses a reasoning item without the item that it led to, which a cut-off turn lacks.
    while items and items[-1].get("type") == "reasoning":
        items.pop()
    for item in items:
        if item.get("type") == "function_call":
            item["arguments"] = history.sendable_arguments(item.get("arguments", ""))
    return items or [{"role": "assistant", "content": history.NO_REPLY}]
