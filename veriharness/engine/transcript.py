"""One context's history. It changes only by journal events, so a resumed run rebuilds it exactly."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from veriharness.engine.desk import Scope
from veriharness.interfaces.check import Check
from veriharness.interfaces.event import Event
from veriharness.interfaces.model import Message, Reply, Request, Tool, ToolCall, Usage
from veriharness.protocol.records import Record
from veriharness.runs.journal import Journal, message_data, message_from
from veriharness.runs.result import prompt_tokens

CHARS_PER_TOKEN = 3
"""A low figure on purpose: cells and code take more tokens than prose."""
_TOKENS_PER_IMAGE = 1_600


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """What became of a submission."""

    answer: str
    rejected_for: str | None = None
    record: Record | None = None
    warnings: list[str] = field(default_factory=list)
    overruled: bool = False
    """It never passed the rules, so the base is delivered as it is."""


@dataclass
class Exchange:
    """A prompt, and the turns up to its record."""

    stage: str
    prompt: str
    turns: int = 0
    stop: str = "done"
    unanswered: list[ToolCall] = field(default_factory=list)
    rejections: Counter[str] = field(default_factory=Counter)
    nudges: set[str] = field(default_factory=set)
    verdict: Verdict | None = None


class Transcript:
    def __init__(self, context: str, journal: Journal, past: Iterable[Event]) -> None:
        self.context = context
        self.system = ""
        self.tools: list[Tool] = []
        self.messages: list[Message] = []
        self.exchanges: list[Exchange] = []
        self.checks: dict[str, Check] = {}
        self.own_checks: dict[str, Mapping[str, Any]] = {}
        """What the journal holds of the checks that a role made itself."""
        self.checks_by_stage: Counter[str | None] = Counter()
        self.restarts = 0
        self.tokens = 0
        """An estimate of the next request's size."""
        self._journal = journal
        for event in past:
            self._apply(event)

    def request(self) -> Request:
        return Request(
            context=self.context, system=self.system, messages=tuple(self.messages), tools=tuple(self.tools)
        )

    def open(self, stage: str, system: str, tools: Iterable[Tool], briefing: str) -> None:
        self._write("context_opened", stage, system=system, tools=[asdict(t) for t in tools], text=briefing)

    def set_scope(self, stage: str, scope: Scope) -> None:
        self._write("scope", stage, **asdict(scope))

    def add_own_check(self, stage: str, **check: Any) -> None:
        self._write("check", stage, **check)

    def begin(self, stage: str, prompt: str) -> None:
        self._write("prompt", stage, text=prompt)

    def nudge(self, reason: str, text: str) -> None:
        self._write("nudge", None, reason=reason, text=text)

    def restart(self, text: str) -> None:
        self._write("context_restarted", None, text=text)

    def add_reply(self, reply: Reply) -> None:
        self._write(
            "reply", None, message=message_data(reply.message), usage=asdict(reply.usage), stop=reply.stop
        )

    def answer(
        self, message: Message, *, check: Mapping[str, Any] | None = None, verdict: Verdict | None = None
    ) -> None:
        """Answer the first open call. `check` has its `id`, `command`, `tool` and `arguments`."""
        data: dict[str, Any] = {"message": message_data(message)}
        if check:
            data["check"] = check
        if verdict:
            data["verdict"] = {key: value for key, value in vars(verdict).items() if key != "answer"}
        self._write("tool_result", None, **data)

    def _write(self, kind: str, stage: str | None, **data: Any) -> None:
        self._apply(
            self._journal.write(kind, stage=stage or self.exchanges[-1].stage, context=self.context, **data)
        )

    def _apply(self, event: Event) -> None:
        data = event.data
        match event.kind:
            case "context_opened":
                self.system, self.tools = data["system"], [Tool(**tool) for tool in data["tools"]]
            case "prompt":
                self.exchanges.append(Exchange(event.stage or "", data["text"]))
            case "nudge":
                self.exchanges[-1].nudges.add(data["reason"])
            case "context_restarted":
                self.restarts += 1
                self.exchanges[-1].nudges.discard("window")
                del self.messages[1:]
                self.tokens = len(self.messages[0].text) // CHARS_PER_TOKEN
            case "check":
                self.own_checks[data["id"]] = data
                self._add_check(event.stage, data, data["output"], is_image=False)
            case "reply":
                self._apply_reply(message_from(data["message"]), Usage(**data["usage"]), data["stop"])
            case "tool_result":
                self._apply_result(message_from(data["message"]), data.get("check"), data.get("verdict"))
        if "text" in data:
            self._append(Message(role="user", text=data["text"]))

    def _apply_reply(self, message: Message, usage: Usage, stop: str) -> None:
        self._append(message)
        self.tokens = prompt_tokens(usage) + usage.output_tokens or self.tokens
        exchange = self.exchanges[-1]
        exchange.turns += 1
        exchange.stop = stop
        exchange.unanswered = list(message.calls)

    def _apply_result(self, message: Message, check: Any, verdict: Any) -> None:
        self._append(message)
        exchange = self.exchanges[-1]
        exchange.unanswered.pop(0)
        if check:
            self._add_check(
                exchange.stage, check, message.text.partition("\n")[2], is_image=bool(message.images)
            )
        if verdict and verdict["rejected_for"]:
            exchange.rejections[verdict["rejected_for"]] += 1
        elif verdict:
            exchange.verdict = Verdict(answer=message.text, **verdict)

    def _add_check(self, stage: str | None, check: Mapping[str, Any], output: str, *, is_image: bool) -> None:
        self.checks[check["id"]] = Check(
            id=check["id"], command=check["command"], output=output, is_image=is_image
        )
        self.checks_by_stage[stage] += 1

    def _append(self, message: Message) -> None:
        self.messages.append(message)
        self.tokens += len(message.text) // CHARS_PER_TOKEN + _TOKENS_PER_IMAGE * len(message.images)
