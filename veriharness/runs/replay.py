"""A model whose turns come from an earlier run's journal. Everything else happens for real."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from veriharness.errors import InputError
from veriharness.interfaces.model import Model, ModelError, Prices, Reply, Request, Usage
from veriharness.runs.folder import IDENTITY, PROTOCOL, read_identity
from veriharness.runs.journal import JOURNAL, message_from, read_journal
from veriharness.text import shorten

_FREE = Usage(cost_usd=0.0, uncached_cost_usd=0.0)


class Recording(Model):
    prices = Prices(input=0, output=0)

    def __init__(self, folder: Path) -> None:
        for name in (IDENTITY, PROTOCOL, JOURNAL):
            if not (folder / name).is_file():
                raise InputError(f"{folder} has no {name}. Give --replay the folder of a finished run.")
        self.identity = read_identity(folder)
        self.protocol = folder / PROTOCOL
        self.name = f"replay of {', '.join(dict.fromkeys(self.identity.model.values()))}"
        self._replies: dict[str | None, list[Reply]] = defaultdict(list)
        for event, _ in read_journal(folder / JOURNAL):
            if event.kind == "reply":
                message = replace(message_from(event.data["message"]), provider_data=None)
                self._replies[event.context].append(
                    Reply(message=message, usage=_FREE, stop=event.data["stop"])
                )

    @property
    def longest(self) -> int:
        """The most turns that one context took."""
        return max(map(len, self._replies.values()), default=0)

    async def complete(self, request: Request) -> Reply:
        turn = sum(message.role == "assistant" for message in request.messages)
        replies = self._replies[request.context]
        if turn >= len(replies):
            raise ModelError(
                f"the recording has no turn {turn + 1} for '{request.context}', so this run has parted from it. "
                f"The model was last told: {shorten(request.messages[-1].text, 600)}"
            )
        return replies[turn]
