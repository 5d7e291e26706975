"""Claude, by the Messages API. LiteLLM's chat route reorders thinking blocks, which Claude refuses."""

import json
from typing import Any, Literal

from veriharness import Message, ModelOptions, Reply, Request, ToolCall, Usage
from veriharness_plugins.models import history
from veriharness_plugins.models.base import DEFAULT_OUTPUT_TOKENS, LiteLLMModel
from veriharness_plugins.models.endpoints import Endpoint
from veriharness_plugins.models.library import Json, litellm
from veriharness_plugins.models.schemas import object_schema

STOPS: dict[str, Literal["length", "refusal"]] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "refusal",
}


class ClaudeModel(LiteLLMModel):
    def __init__(self, name: str, endpoint: Endpoint, options: ModelOptions) -> None:
        super().__init__(name, endpoint, options)
        self.charges_cache_writes = True

    def body(self, request: Request) -> Json:
        system = [_text(request.system)] if request.system.strip() else []
        turns = _turns(request)
        # Claude allows four marks. These end the prefixes that other requests share with this one:
        # the system prompt, the task, the previous request, and this request as the next one's start.
        asked = [turn["content"][-1] for turn in turns if turn["role"] == "user"]
        task = turns[0]["content"][len(request.messages[0].images)]
        for block in (*system, task, *asked[-2:]):
            block["cache_control"] = {"type": "ephemeral"}
        tools = [
            {
                "name": tool.name,
                "description": tool.description,
                "input_schema": object_schema(tool.parameters),
            }
            for tool in request.tools
        ]
        return {
            "system": system or None,
            "messages": turns,
            "tools": tools or None,
            "max_tokens": self.max_output_tokens or DEFAULT_OUTPUT_TOKENS,
            "reasoning_effort": self.options.reasoning_effort,
        }

    async def send(self, arguments: Json) -> Any:
        return await litellm().anthropic.messages.acreate(**arguments)

    def reply(self, answer: Any) -> Reply:
        blocks, tokens = answer["content"], answer.get("usage") or {}
        calls = [
            ToolCall(
                id=block["id"], name=block["name"], arguments=json.dumps(block["input"], ensure_ascii=False)
            )
            for block in blocks
            if block["type"] == "tool_use"
        ]
        text = "\n".join(block["text"] for block in blocks if block["type"] == "text")
        return Reply(
            message=Message(role="assistant", text=text, calls=calls, provider_data=blocks),
            usage=Usage(
                input_tokens=tokens.get("input_tokens") or 0,
                cache_read_tokens=tokens.get("cache_read_input_tokens") or 0,
                cache_write_tokens=tokens.get("cache_creation_input_tokens") or 0,
                output_tokens=tokens.get("output_tokens") or 0,
            ),
            stop=STOPS.get(answer.get("stop_reason"), "done"),
        )


def _turns(request: Request) -> list[Json]:
    turns: list[Json] = []
    for message in request.messages:
        if message.role == "assistant":
            turns.append({"role": "assistant", "content": _assistant_blocks(message)})
            continue
        if not turns or turns[-1]["role"] != "user":
            turns.append({"role": "user", "content": []})
        blocks = _user_blocks(message)
        if message.role == "tool":
            blocks = [{"type": "tool_result", "tool_use_id": message.call_id, "content": blocks}]
        turns[-1]["content"] += blocks
    return turns


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _user_blocks(message: Message) -> list[Json]:
    text = _text(message.text if message.text.strip() else history.NO_CONTENT)
    return [text] + [
        {
            "type": "image",
            "source": {"type": "base64", "media_type": i.media_type, "data": history.encoded(i)},
        }
        for i in message.images
    ]


def _assistant_blocks(message: Message) -> list[Json]:
    stored = history.copied(message.provider_data) or [_text(message.text), *map(_tool_use, message.calls)]
    blocks = [block for block in stored if _is_whole(block)]
    if not blocks or blocks[-1]["type"] in ("thinking", "redacted_thinking"):
        blocks.append(_text(history.NO_REPLY))
    return blocks


def _tool_use(call: ToolCall) -> Json:
    arguments = history.arguments_object(call.arguments) or {}
    return {"type": "tool_use", "id": call.id, "name": call.name, "input": arguments}


def _is_whole(block: Json) -> bool:
    """Claude can send blank text, or thinking cut off before its signature, but takes neither back."""
    if block["type"] == "text":
        return bool(block["text"].strip())
    return block["type"] != "thinking" or bool(block.get("signature"))
