"""A model that follows a script, so that a test of a plugin or protocol costs nothing."""

import json
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from veriharness.interfaces.model import Message, Model, ModelError, Prices, Reply, Request, ToolCall, Usage

Turn: TypeAlias = "ToolCall | Sequence[ToolCall] | str | Reply | ModelError | Callable[[Request], Turn]"


def call(name: str, /, **arguments: Any) -> ToolCall:
    """A tool call for a script, such as `call("bash", command="ls")`."""
    return ToolCall(id="", name=name, arguments=json.dumps(arguments))


class ScriptedModel(Model):
    """Gives each context the turns listed under its name, in order.

    A turn is a call, a list of calls, plain text, a whole `Reply`, a `ModelError` to raise, or a function
    from the request to one of these. Each context of a stage that fans out follows the stage's script.
    """

    name = "scripted"
    prices = Prices(input=0, output=0)

    def __init__(self, script: Mapping[str, Sequence[Turn]]) -> None:
        self.requests: list[Request] = []
        """All that it was sent."""
        self._script = script
        self._taken: Counter[str] = Counter()

    async def complete(self, request: Request) -> Reply:
        self.requests.append(request)
        context = request.context
        turns = self._script.get(context, self._script.get(re.sub(r"\..*", "", context), ()))
        # A resumed conversation starts with turns that this object never gave.
        index = self._taken[context] or sum(message.role == "assistant" for message in request.messages)
        self._taken[context] = index + 1
        if index >= len(turns):
            raise ModelError(
                f"the script has no turn {index + 1} for '{context}'. It was told: {request.messages[-1].text}"
            )
        turn = turns[index]
        while callable(turn):
            turn = turn(request)
        if isinstance(turn, ModelError):
            raise turn
        if isinstance(turn, Reply):
            return turn
        calls = [] if isinstance(turn, str) else [turn] if isinstance(turn, ToolCall) else turn
        message = Message(
            role="assistant",
            text=turn if isinstance(turn, str) else "",
            calls=[
                ToolCall(id=c.id or f"call_{index}_{n}", name=c.name, arguments=c.arguments)
                for n, c in enumerate(calls)
            ],
        )
        return Reply(message=message, usage=Usage(cost_usd=0.0, uncached_cost_usd=0.0))
