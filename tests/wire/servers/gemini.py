"""Gemini's generateContent, with thought signatures."""

import base64
import json
import re

from tests.wire.servers.base import KEY, Asked, Provider, require, sign
from tests.wire.servers.schemas import check_gemini

FIELDS = {"contents", "system_instruction", "systemInstruction", "tools", "generationConfig"}
STOPS = {"done": "STOP", "length": "MAX_TOKENS", "refusal": "SAFETY"}
STATUSES = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}


class Gemini(Provider):
    model = "gemini/gemini-3.5-flash"
    key_variable = "GEMINI_API_KEY"
    prefix = "/v1beta"

    def error(self, status, message):
        return {"error": {"code": status, "message": message, "status": STATUSES.get(status, "UNKNOWN")}}

    def read(self, path, headers, body):
        route = re.fullmatch(r"/v1beta/models/([\w.-]+):generateContent(\?key=.*)?", path)
        require(route, f"no such path: {path}", 404)
        require(headers["x-goog-api-key"] == KEY, "API key not valid. Please pass a valid API key.")
        require(not set(body) - FIELDS, f"Unknown name {set(body) - FIELDS}: Cannot find field")
        declared = [each for tool in body.get("tools", ()) for each in either(tool, "function_declarations")]
        tools = {tool["name"]: tool["parameters"] for tool in declared}
        for schema in tools.values():
            check_gemini(schema)
        system = either(body, "system_instruction") or {"parts": []}
        asked = Asked(route[1], "".join(part["text"] for part in system["parts"]), tools)
        require(
            body["contents"][-1].get("role") != "model", "Requests ending with a model turn are not supported"
        )
        waiting, previous = [], "model"
        for content in body["contents"]:
            require(content["parts"], "contents.parts must not be empty")
            require(all(part != {"text": ""} for part in content["parts"]), "empty text parameter")
            if content.get("role") == "model":
                require(previous != "model", "a function call turn must come after a user turn")
                waiting = read_model(content["parts"], asked)
            else:
                answered = read_user(content["parts"], asked)
                require(answered == waiting, "function response parts must equal the function call parts")
                waiting = []
            previous = content.get("role")
        return asked

    def write(self, turn, body):
        parts = [{"text": turn.text}] if turn.text else []
        for number, (name, arguments) in enumerate(turn.calls):
            call = {"name": name, "args": arguments if isinstance(arguments, dict) else {}}
            parts.append({"functionCall": call} | ({} if number else {"thoughtSignature": signature(call)}))
        candidate = {"finishReason": STOPS.get(turn.stop, turn.stop), "index": 0}
        answer = {
            "candidates": [candidate | ({"content": {"role": "model", "parts": parts}} if parts else {})]
        }
        if turn.usage == ():
            return answer
        fresh, read, output = self.counts(turn, body)
        usage = {
            "promptTokenCount": fresh + read,
            "cachedContentTokenCount": read,
            "candidatesTokenCount": output - output // 2,
            "thoughtsTokenCount": output // 2,
            "totalTokenCount": fresh + read + output,
        }
        return answer | {"usageMetadata": usage}


def either(message, name):
    """A field by either of the spellings that Google's JSON allows."""
    return message.get(name, message.get(re.sub(r"_(\w)", lambda match: match[1].upper(), name)))


def signature(call):
    return base64.b64encode(bytes.fromhex(sign(call["name"], call.get("args", {})))).decode()


def text_of(result):
    return result["content"] if set(result) == {"content"} else json.dumps(result)


def read_model(parts, asked):
    asked.turns += 1
    calls = [part for part in parts if either(part, "function_call")]
    if calls:
        # Gemini also takes a placeholder that skips this check, at a cost in quality. We must not need it.
        valid = either(calls[0], "thought_signature") == signature(either(calls[0], "function_call"))
        require(valid, "Function call is missing a thought_signature in functionCall parts")
    return [either(part, "function_call")["name"] for part in calls]


def read_user(parts, asked):
    responses = [response for part in parts if (response := either(part, "function_response"))]
    asked.said += [part["text"] for part in parts if "text" in part]
    asked.results += [text_of(response["response"]) for response in responses]
    nested = [part for response in responses for part in response.get("parts", ())]
    asked.images += [image["data"] for part in (*parts, *nested) if (image := either(part, "inline_data"))]
    return [response["name"] for response in responses]
