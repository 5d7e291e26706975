"""OpenAI's Responses API, with nothing stored and reasoning encrypted."""

import json

from tests.wire.servers.base import KEY, Asked, Provider, require, sign
from tests.wire.servers.schemas import check_openai

FIELDS = {
    *("model", "instructions", "input", "tools", "max_output_tokens", "reasoning"),
    *("store", "include", "prompt_cache_key"),
}


class OpenAIResponses(Provider):
    model = "openai/responses/gpt-5.5"
    key_variable = "OPENAI_API_KEY"
    prefix = "/v1"

    def __init__(self, script):
        super().__init__(script)
        self.led_to = {}

    def read(self, path, headers, body):
        require(path == "/v1/responses", f"no such path: {path}", 404)
        require(headers["Authorization"] == f"Bearer {KEY}", "Incorrect API key provided", 401)
        require(not set(body) - FIELDS, f"Unknown parameter: {set(body) - FIELDS}")
        require(len(body.get("prompt_cache_key", "")) <= 64, "prompt_cache_key: string too long")
        for tool in body.get("tools", ()):
            check_openai(tool["parameters"])
            require(tool.get("strict") is False, "in strict mode, every property must be required")
        tools = {tool["name"]: tool["parameters"] for tool in body.get("tools", ())}
        asked, waiting, models_turn = Asked(body["model"], body.get("instructions", ""), tools), set(), False
        self.check_reasoning(body["input"])
        for item in body["input"]:
            ours = item.get("role") == "user" or item.get("type") == "function_call_output"
            asked.turns += not (ours or models_turn)
            models_turn = not ours
            if item.get("type") == "function_call":
                waiting.add(item["call_id"])
            elif item.get("type") == "function_call_output":
                require(item["call_id"] in waiting, "No tool call found for function call output")
                waiting.remove(item["call_id"])
                asked.results.append(read_content(item["output"], asked))
            elif ours:
                asked.said.append(read_content(item["content"], asked))
        require(not waiting, f"No tool output found for function call {waiting}")
        return asked

    def check_reasoning(self, items):
        ids = [item.get("id") for item in items]
        for item, before, after in zip(items, [None, *ids], [*ids[1:], None], strict=False):
            if item.get("type") == "reasoning":
                require(item.get("encrypted_content") == sign(item["id"]), "Items are not persisted", 404)
                follows = after and after == self.led_to.get(item["id"])
                require(follows, "Item of type 'reasoning' was provided without its required following item")
            elif item.get("id") in self.led_to.values():
                follows = self.led_to.get(before) == item["id"]
                require(follows, "Item was provided without its required 'reasoning' item")

    def write(self, turn, body):
        items = []
        if turn.text or turn.stop == "refusal":
            part = {"type": "output_text", "text": turn.text, "annotations": []}
            if turn.stop == "refusal":
                part = {"type": "refusal", "refusal": "I cannot help with that."}
            message = {"type": "message", "role": "assistant", "status": "completed", "phase": "commentary"}
            items.append(message | {"id": f"msg_{next(self.numbers)}", "content": [part]})
        for name, given in turn.calls:
            number, arguments = next(self.numbers), given if isinstance(given, str) else json.dumps(given)
            call = {"type": "function_call", "id": f"fc_{number}", "call_id": f"call_{number}"}
            items.append(call | {"name": name, "arguments": arguments, "status": "completed"})
        if turn.thinks:
            reasoning = {"type": "reasoning", "id": f"rs_{next(self.numbers)}", "summary": []}
            if "reasoning.encrypted_content" in body.get("include", ()):
                reasoning["encrypted_content"] = sign(reasoning["id"])
            if items:
                self.led_to[reasoning["id"]] = items[0]["id"]
            items.insert(0, reasoning)
        answer = {
            "id": "resp_1",
            "object": "response",
            "created_at": 1,
            "model": body["model"],
            "output": items,
        }
        answer["status"] = "completed"
        if turn.stop == "length":
            answer |= {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
        if turn.usage == ():
            return answer
        fresh, read, output = self.counts(turn, body)
        usage = {"input_tokens": fresh + read, "output_tokens": output, "total_tokens": fresh + read + output}
        return answer | {"usage": usage | {"input_tokens_details": {"cached_tokens": read}}}


def read_content(content, asked):
    if isinstance(content, str):
        return content
    require(all(part["type"] in ("input_text", "input_image") for part in content), "Invalid value for type")
    asked.images += [part["image_url"].partition(",")[2] for part in content if part["type"] == "input_image"]
    return "".join(part.get("text", "") for part in content)
