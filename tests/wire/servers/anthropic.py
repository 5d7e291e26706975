"""Anthropic's Messages API, with signed thinking and prompt caching."""

import json
import re

from tests.wire.servers.base import KEY, Asked, Provider, require, sign, tokens
from tests.wire.servers.schemas import check_root

FIELDS = {"model", "max_tokens", "system", "messages", "tools", "thinking", "output_config", "stream"}
STOPS = {"length": "max_tokens", "refusal": "refusal"}
THINKING = {"thinking": "signature", "redacted_thinking": "data"}
MOST_MARKS = 4
LOOKBACK_BLOCKS = 20
SMALLEST_PREFIX = 512  # For Opus 5.5. Other models need up to 4,096.


class Anthropic(Provider):
    model = "anthropic/claude-opus-5-5"
    key_variable = "ANTHROPIC_API_KEY"

    def __init__(self, script):
        super().__init__(script)
        self.cache = set()
        self.thought_before = set()

    def error(self, status, message):
        kinds = {401: "authentication_error", 413: "request_too_large", 429: "rate_limit_error"}
        return {
            "type": "error",
            "error": {"type": kinds.get(status, "invalid_request_error"), "message": message},
        }

    def read(self, path, headers, body):
        require(path == "/v1/messages", f"no such path: {path}", 404)
        require(headers["x-api-key"] == KEY, "invalid x-api-key", 401)
        require(not set(body) - FIELDS, f"{set(body) - FIELDS}: Extra inputs are not permitted")
        return self.read_messages(body)

    def read_messages(self, body):
        require("max_tokens" in body and not body.get("stream"), "max_tokens: Field required")
        budget = body.get("thinking", {}).get("budget_tokens", 0)
        require(budget < body["max_tokens"], "`max_tokens` must be greater than `thinking.budget_tokens`")
        marks = json.dumps(body).count('"cache_control": {')
        require(
            marks <= MOST_MARKS, f"A maximum of 4 blocks with cache_control may be provided. Found {marks}."
        )
        roles = [message["role"] for message in body["messages"]]
        require(roles == ["user", "assistant"] * (len(roles) // 2) + ["user"], "roles must alternate")
        tools = {tool["name"]: tool["input_schema"] for tool in body.get("tools", ())}
        for schema in tools.values():
            check_root(schema)
        asked = Asked(body.get("model"), "".join(block["text"] for block in body.get("system", ())), tools)
        waiting = []
        for index, message in enumerate(body["messages"]):
            require(message["content"], "all messages must have non-empty content")
            if message["role"] == "assistant":
                waiting = self.read_assistant(message["content"], unmarked(body, index), asked)
            else:
                answered = [block.get("tool_use_id") for block in message["content"][: len(waiting)]]
                require(answered == waiting, "`tool_use` ids were found without `tool_result` blocks after")
                read_user(message["content"], asked)
        return asked

    def read_assistant(self, blocks, before, asked):
        asked.turns += 1
        require(
            blocks[-1]["type"] not in THINKING, "The final block in an assistant message cannot be thinking"
        )
        for place, block in enumerate(blocks):
            if block["type"] in THINKING:
                valid = block.get(THINKING[block["type"]]) == sign(
                    before, blocks[:place], block.get("thinking")
                )
                require(valid, f"messages.1.content.{place}: Invalid `signature` in `thinking` block")
            elif block["type"] == "text":
                require(block["text"].strip(), "text content blocks must contain non-whitespace text")
            else:
                require(
                    isinstance(block["input"], dict), "tool_use.input: Input should be a valid dictionary"
                )
                require(re.fullmatch(r"[\w-]+", block["id"]), "tool_use.id: String should match pattern")
                kept = place and blocks[place - 1]["type"] in THINKING
                require(
                    kept or block["id"] not in self.thought_before, "`thinking` blocks cannot be modified"
                )
        return [block["id"] for block in blocks if block["type"] == "tool_use"]

    def write(self, turn, body):
        before, blocks = unmarked(body, len(body["messages"])), []

        def think(words):
            if words is None:
                blocks.append({"type": "redacted_thinking", "data": sign(before, blocks, None)})
            else:
                blocks.append(
                    {"type": "thinking", "thinking": words, "signature": sign(before, blocks, words)}
                )

        if turn.thinks:
            think("Let me look.")
        if turn.text:
            blocks.append({"type": "text", "text": turn.text})
        for number, (name, arguments) in enumerate(turn.calls):
            call_id = f"toolu_{next(self.numbers)}"
            if turn.thinks:
                think(None if number % 2 else "")
                self.thought_before.add(call_id)
            given = arguments if isinstance(arguments, dict) else {}
            blocks.append({"type": "tool_use", "id": call_id, "name": name, "input": given})
        return {
            "id": f"msg_{next(self.numbers)}",
            "type": "message",
            "role": "assistant",
            "model": body.get("model", "claude"),
            "content": blocks,
            "stop_reason": STOPS.get(turn.stop, "tool_use" if turn.calls else "end_turn"),
            **self.usage(turn, body, blocks),
        }

    def usage(self, turn, body, blocks):
        if turn.usage == ():
            return {}
        fresh, read, written = (*turn.usage[:2], 0) if turn.usage else self.through_cache(body)
        counts = {
            "input_tokens": fresh,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": written,
        }
        return {"usage": counts | {"output_tokens": turn.usage[2] if turn.usage else tokens(blocks)}}

    def through_cache(self, body):
        """Fresh, read and written tokens. An entry is written at a mark, and found at or shortly before one."""
        key, size, prefixes, marks = sign(body.get("model")), 0, [], []
        settings = [body.get("thinking"), body.get("output_config")]
        parts = [(None, block) for block in (*body.get("tools", ()), *body.get("system", ()))]
        parts += [([turn["role"], settings], block) for turn in body["messages"] for block in turn["content"]]
        for place, (setting, block) in enumerate(parts):
            key, size = sign(key, setting, plain(block)), size + tokens(plain(block))
            prefixes.append((key, size))
            if "cache_control" in block and size >= SMALLEST_PREFIX:
                marks.append(place)
        searched = [prefix for mark in marks for prefix in prefixes[: mark + 1][-LOOKBACK_BLOCKS:]]
        read = max((length for known, length in searched if known in self.cache), default=0)
        self.cache.update(prefixes[mark][0] for mark in marks)
        written = prefixes[marks[-1]][1] - read if marks else 0
        return size - read - written, read, written


def plain(block):
    return {key: value for key, value in block.items() if key != "cache_control"}


def prompt_tokens(body):
    blocks = [
        *body["tools"],
        *body["system"],
        *(block for turn in body["messages"] for block in turn["content"]),
    ]
    return sum(tokens(plain(block)) for block in blocks)


def unmarked(body, turns):
    """All that a thinking block is bound to. Cache marks alone may move."""
    lists = [body.get("tools", ()), body.get("system", ()), *(m["content"] for m in body["messages"][:turns])]
    return sign([[plain(block) for block in blocks] for blocks in lists])


def read_user(blocks, asked):
    for block in blocks:
        inner = block["content"] if block["type"] == "tool_result" else [plain(block)]
        require(
            all("cache_control" not in part for part in inner), "cache_control is not allowed in a result"
        )
        texts = [part["text"] for part in inner if part["type"] == "text"]
        require(all(text.strip() for text in texts), "text content blocks must be non-empty")
        (asked.results if block["type"] == "tool_result" else asked.said).extend(texts)
        asked.images += [part["source"]["data"] for part in inner if part["type"] == "image"]
