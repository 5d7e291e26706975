"""A model answers one request. The host owns the conversation, the retries and the budget."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from veriharness.errors import VeriHarnessError
from veriharness.interfaces.reader import Image


@dataclass(frozen=True, kw_only=True)
class Tool:
    """A function that the model may call. `parameters` is a JSON Schema for an object."""

    name: str
    description: str
    parameters: Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class ToolCall:
    """A call as the model wrote it. `arguments` is JSON text, and may be broken."""

    id: str
    name: str
    arguments: str


@dataclass(frozen=True, kw_only=True)
class Message:
    """One turn. A `tool` message answers the call `call_id`."""

    role: Literal["user", "assistant", "tool"]
    text: str = ""
    images: Sequence[Image] = ()
    calls: Sequence[ToolCall] = ()
    call_id: str | None = None
    provider_data: Any = None
    """JSON that the model plugin needs back unchanged, such as signed reasoning blocks."""


@dataclass(frozen=True, kw_only=True)
class Request:
    """A conversation so far. `system` and `tools` never change within it, and `messages` only grows.

    The first message describes the task and is the same across a stage's repeats. User messages may follow
    one another, or a tool message. Every call has its answer.
    """

    context: str
    """The conversation's name in the run, such as `resolve`."""
    system: str
    messages: Sequence[Message]
    tools: Sequence[Tool]


@dataclass(frozen=True, kw_only=True)
class Usage:
    """Tokens and their cost. `input_tokens` excludes cached tokens. An unknown cost is None, never 0."""

    input_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None
    uncached_cost_usd: float | None = None
    """What the same tokens would have cost with no caching."""


@dataclass(frozen=True, kw_only=True)
class Reply:
    """The model's turn, which may be empty. The host runs its calls only if `stop` is `done`."""

    message: Message
    usage: Usage
    stop: Literal["done", "length", "malformed", "refusal"] = "done"


@dataclass(frozen=True, kw_only=True)
class Prices:
    """US dollars for a million tokens. A cache price that is left out is the input price."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """The user's settings for a model. None leaves the choice to the plugin."""

    api_base: str | None = None
    reasoning_effort: str | None = None
    timeout: float = 600
    max_output_tokens: int | None = None
    window: int | None = None
    prices: Prices | None = None


class ModelError(VeriHarnessError):
    """A request got no answer. The message holds no key.

    `transient` is retried, after `retry_after` seconds if given. `overflow` restarts the context. `setup`
    (a bad key, an unknown model) and `rejected` fail the stage.
    """

    def __init__(
        self,
        message: str,
        *,
        kind: Literal["transient", "overflow", "setup", "rejected"] = "rejected",
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after


class Model(ABC):
    """One model of one provider. It may be asked several things at once."""

    name: str
    window: int | None = None
    """The most input tokens that it takes, if known."""
    prices: Prices | None = None
    """Its list prices, if known. They go on record, and a cost limit is refused without them."""
    sees_images: bool = True
    charges_cache_writes: bool = False
    """Among requests that begin alike one goes first, so that the others read what it cached."""

    @abstractmethod
    async def complete(self, request: Request) -> Reply:
        """Make one attempt, and raise `ModelError` if it fails."""

    async def close(self) -> None:  # noqa: B027 - many models hold nothing
        """Release connections. The model may be used again afterwards, in another event loop."""
