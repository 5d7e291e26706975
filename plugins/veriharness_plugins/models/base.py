"""What every route shares: limits, prices, one attempt, and its errors."""

from abc import abstractmethod
from base64 import b64encode
from dataclasses import replace
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

from veriharness import InputError, Message, Model, ModelOptions, Reply, Request, Usage
from veriharness_plugins.models import costs
from veriharness_plugins.models.endpoints import Endpoint
from veriharness_plugins.models.failures import model_error
from veriharness_plugins.models.library import (
    Json,
    close_connections,
    litellm,
    using_connections,
    without_unread_logs,
)

# Room for long reasoning and a long record. Providers count the limit itself against rate limits.
DEFAULT_OUTPUT_TOKENS = 32_000
POLICY_CODES = ("content_policy_violation", "content_filter", "invalid_prompt")
# How Gemini, llama.cpp and Ollama say that the model wrote a call that they cannot parse.
UNPARSED_CALL = ("MALFORMED_FUNCTION_CALL", "Failed to parse input at pos", "error parsing tool call")
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


class LiteLLMModel(Model):
    """A route supplies the request's body, the call, and the reading of its answer."""

    def __init__(self, name: str, endpoint: Endpoint, options: ModelOptions) -> None:
        entry = endpoint.entry
        self.name = name
        self.endpoint = endpoint
        self.options = options
        self.window = options.window or entry.get("max_input_tokens")
        self.prices = options.prices or costs.list_prices(entry)
        self.sees_images = bool(entry.get("supports_vision")) if entry else True
        self.max_output_tokens = options.max_output_tokens or self._default_output_tokens()
        self.charges_cache_writes = self._writes_cost_extra()
        if entry.get("mode", "chat") not in ("chat", "responses") or (
            entry.get("supports_function_calling") is False
        ):
            raise InputError(f"Model '{name}' cannot call tools. Choose a chat model that can.")
        if options.reasoning_effort and not endpoint.local:
            self._check_effort(options.reasoning_effort)

    @abstractmethod
    def body(self, request: Request) -> Json:
        """The arguments of LiteLLM's call that belong to this route."""

    @abstractmethod
    async def send(self, arguments: Json) -> Any:
        """Call LiteLLM."""

    @abstractmethod
    def reply(self, answer: Any) -> Reply:
        """The answer as a turn, with its tokens counted and not yet priced."""

    async def complete(self, request: Request) -> Reply:
        arguments = {
            "model": f"{self.endpoint.provider}/{self.endpoint.model}",
            **_address(self.endpoint.api_base),
            "api_key": self.endpoint.api_key,
            "timeout": self.options.timeout,
            "max_retries": 0,  # Or the OpenAI client makes three attempts for each of the host's.
            **self.body(request),
        }
        try:
            with using_connections(), without_unread_logs():
                answer = await self.send(
                    {key: value for key, value in arguments.items() if value is not None}
                )
            reply = self.reply(answer)
        except Exception as error:  # noqa: BLE001 - LiteLLM's errors have no common base
            return self._reply_in(error)
        return replace(reply, usage=self._priced(reply.usage))

    async def close(self) -> None:
        await close_connections()

    def _reply_in(self, error: Exception) -> Reply:
        """Two errors are really turns, which the model can do better at. The rest are raised."""
        empty = Message(role="assistant")
        if (
            isinstance(error, litellm().ContentPolicyViolationError)
            or getattr(error, "code", None) in POLICY_CODES
        ):
            return Reply(message=empty, usage=Usage(), stop="refusal")
        if any(words in str(error) for words in UNPARSED_CALL):
            return Reply(message=empty, usage=Usage(), stop="malformed")
        raise model_error(self.name, error, self.endpoint.api_base) from None

    def _priced(self, usage: Usage) -> Usage:
        # No request is empty, so no input means that the server reported no usage.
        if self.prices is None or not costs.all_input(usage):
            return usage
        if self.options.prices:
            return costs.at_prices(usage, self.prices)
        return costs.at_list_prices(usage, self.endpoint)

    def _default_output_tokens(self) -> int | None:
        """None for an unknown model: a guess that is too high gets every request refused."""
        most = self.endpoint.entry.get("max_output_tokens")
        if not most:
            return None
        # Some providers take the limit out of the window.
        return int(min(most, DEFAULT_OUTPUT_TOKENS, (self.window or most) // 4))

    def _writes_cost_extra(self) -> bool:
        return self.prices is not None and (self.prices.cache_write or 0) > self.prices.input

    def _check_effort(self, effort: str) -> None:
        if effort not in EFFORTS:
            raise InputError(f"'{effort}' is not a reasoning effort. Choose from: {', '.join(EFFORTS)}.")
        entry = self.endpoint.entry
        if not entry:
            return
        if not entry.get("supports_reasoning"):
            raise InputError(f"Model '{self.name}' has no reasoning effort. Leave out --reasoning-effort.")
        try:
            litellm().get_optional_params(
                model=self.endpoint.model, custom_llm_provider=self.endpoint.provider, reasoning_effort=effort
            )
        except (litellm().BadRequestError, ValueError):
            raise InputError(
                f"Model '{self.name}' does not take reasoning effort '{effort}'. "
                "Choose another, or leave out --reasoning-effort."
            ) from None


def _address(api_base: str | None) -> Json:
    """LiteLLM cannot send a login that is part of an address, so it goes as a header."""
    parts = urlsplit(api_base or "")
    login, at, host = parts.netloc.rpartition("@")
    if not at:
        return {"api_base": api_base}
    header = {"Authorization": f"Basic {b64encode(unquote_to_bytes(login)).decode()}"}
    return {"api_base": parts._replace(netloc=host).geturl(), "extra_headers": header}
