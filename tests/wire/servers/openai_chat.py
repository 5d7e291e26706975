"""Chat completions, as strict as OpenAI's own and as the chat templates of local servers."""

import json

from tests.wire.servers.base import Asked, Provider, require
from tests.wire.servers.schemas import check_openai

FIELDS = {"model", "messages", "tools", "max_tokens", "max_completion_tokens", "reasoning_effort"}
MESSAGE_FIELDS = {"role", "content", "tool_calls", "tool_call_id", "reasoning_content", "refusal"}
STOPS = {"length": "length", "refusal": "content_filter"}


class OpenAIChat(Provider):
    model = "openai/local-model"
    key_variable = "OPENAI_API_KEY"
    prefix = "/v1"

    def read(self, path, headers, body):
        require(path == "/v1/chat/completions", f"no such path: {path}", 404)
        require(not set(body) - FIELDS, f"Unrecognized request argument supplied: {set(body) - FIELDS}")
        require(body.get("tools") != [], "[] is too short - 'tools'")
        tools = {tool["function"]["name"]: tool["function"]["parameters"] for tool in body.get("tools", ())}
        for schema in tools.values():
            check_openai(schema)
        asked, waiting, previous = Asked(body["model"], "", tools), [], None
        for message in body["messages"]:
            role = message["role"]
            require(not set(message) - MESSAGE_FIELDS, f"{set(message) - MESSAGE_FIELDS} is not permitted")
            require(role != previous or role == "tool", "Conversation roles must alternate")
            if role == "tool":
                require(message["tool_call_id"] in waiting, "a 'tool' message must answer a preceding call")
                waiting.remove(message["tool_call_id"])
            else:
                require(not waiting, "'tool_calls' must be followed by a tool message for each call")
            if role == "assistant":
                waiting = read_assistant(message, asked)
            else:
                read_content(role, message["content"], asked)
            previous = role
        require(not waiting, "'tool_calls' must be followed by a tool message for each call")
        return asked

    def write(self, turn, body):
        calls = [
            {
                "id": f"call_{next(self.numbers)}",
                "type": "function",
                "function": {
                    "name": name,
                    "arguments": given if isinstance(given, str) else json.dumps(given),
                },
            }
            for name, given in turn.calls
        ]
        message = {"role": "assistant", "content": turn.text or None} | (
            {"tool_calls": calls} if calls else {}
        )
        if turn.thinks:
            message["reasoning_content"] = "Let me look."
        finish = STOPS.get(turn.stop, "tool_calls" if calls else "stop")
        choices = [{"index": 0, "message": message, "finish_reason": finish}]
        answer = {
            "id": "chat",
            "object": "chat.completion",
            "created": 1,
            "model": body["model"],
            "choices": choices,
        }
        if turn.usage == ():
            return answer
        fresh, read, output = self.counts(turn, body)
        usage = {
            "prompt_tokens": fresh + read,
            "completion_tokens": output,
            "total_tokens": fresh + read + output,
        }
        return answer | {"usage": usage | {"prompt_tokens_details": {"cached_tokens": read}}}


def is_object(arguments):
    try:
        return isinstance(json.loads(arguments, parse_constant=int), dict)
    except ValueError:
        return False


def read_assistant(message, asked):
    asked.turns += 1
    calls = message.get("tool_calls", [])
    require(calls or message.get("content"), "Assistant message must have either content or tool_calls")
    require(
        all(is_object(call["function"]["arguments"]) for call in calls), "Failed to parse tool call arguments"
    )
    ids = [call["id"] for call in calls]
    require(all(ids) and len(set(ids)) == len(ids), "Duplicate value for 'tool_call_id'")
    return ids


def read_content(role, content, asked):
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    require(all("cache_control" not in part for part in parts), "Unknown parameter: 'cache_control'")
    images = [part["image_url"]["url"].partition(",")[2] for part in parts if part["type"] == "image_url"]
    require(role == "user" or not images, "Image URLs are only allowed for messages with role 'user'")
    asked.images += images
    text = "".join(part.get("text", "") for part in parts)
    if role == "system":
        asked.system = text
    else:
        (asked.results if role == "tool" else asked.said).append(text)
