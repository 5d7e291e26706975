"""The tool loop: a prompt and tools go in, a record comes out."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from veriharness.engine.budget import Budget
from veriharness.engine.caller import Caller
from veriharness.engine.errors import StageError
from veriharness.engine.tools import BadCallError, CheckTools, submit_name
from veriharness.engine.transcript import Exchange, Transcript, Verdict
from veriharness.interfaces.model import Message, Model, ModelError, ToolCall
from veriharness.text import counted, one_line, shorten

MAX_WASTED_TURNS = 5
MAX_RESTARTS = 3
REPEATS_BEFORE_NUDGE = 3
MAX_REPEATS = 20
LAST_TURNS = 3
NEARLY = 0.8
_MAX_RECALLED_CHECKS = 100

_FAULTS = {
    "length": "was cut off at the limit on output",
    "malformed": "held a tool call that could not be parsed",
    "refusal": "was a refusal, or was blocked by the provider",
    "done": "called no tool",
}
RUNNING_OUT = {"turns": "turns", "seconds": "time", "window": "room in the context window", "cost": "budget"}


@dataclass(frozen=True, kw_only=True)
class ToolLoop:
    """Runs one exchange to its verdict, from wherever the transcript has got to."""

    transcript: Transcript
    exchange: Exchange
    model: Model
    caller: Caller
    budget: Budget
    tools: CheckTools
    judge: Callable[[dict[str, Any]], Awaitable[Verdict]]
    max_turns: int
    seconds: float

    async def run(self) -> Verdict:
        deadline = asyncio.timeout(self.seconds)
        try:
            async with deadline:
                return await self._converse()
        except TimeoutError:
            if not deadline.expired():
                raise
            raise StageError(
                f"no record within {self.seconds:g} s. Allow more with --limit seconds=N."
            ) from None

    async def _converse(self) -> Verdict:
        started = time.monotonic()
        wasted = 0
        while True:
            fault = await self._answer_turn()
            if self.exchange.verdict:
                return self.exchange.verdict
            wasted = wasted + 1 if fault else 0
            if wasted >= MAX_WASTED_TURNS:
                raise StageError(f"{wasted} turns in a row were of no use. The last: {fault}")
            self._steer(time.monotonic() - started)
            await self._take_turn()

    async def _take_turn(self) -> None:
        while True:
            try:
                reply = await self.caller.complete(self.model, self.transcript.request(), self.exchange.stage)
            except ModelError as error:
                if error.kind != "overflow":
                    raise
                self._restart(error)
            else:
                self.budget.add(self.exchange.stage, reply.usage)
                self.transcript.add_reply(reply)
                return

    async def _answer_turn(self) -> str | None:
        """Answer the model's last turn. If none of it was of use, say what was wrong."""
        last = self.transcript.messages[-1]
        if not self.exchange.verdict and last.role == "assistant" and not last.calls:
            fault = f"Your reply {_FAULTS[self.exchange.stop]}."
            advice = "Think and write less in one turn. " if self.exchange.stop == "length" else ""
            self.transcript.nudge(
                "idle", f"{fault} {advice}Only tool calls count: finish with {self._submit}."
            )
            return (
                f"the reply {_FAULTS[self.exchange.stop]}: {shorten(one_line(last.text), 300) or '(empty)'}"
            )
        faults = [await self._answer(call) for call in list(self.exchange.unanswered)]
        return faults[-1] if faults and all(faults) else None

    async def _answer(self, call: ToolCall) -> str | None:
        try:
            arguments = self._arguments(call)
            if call.name == self._submit:
                verdict = await self.judge(arguments)
                self.transcript.answer(
                    Message(role="tool", call_id=call.id, text=verdict.answer), verdict=verdict
                )
                return shorten(one_line(verdict.answer), 500) if verdict.rejected_for == "shape" else None
            output = await self.tools.run(call.name, arguments)
        except BadCallError as error:
            self.transcript.answer(Message(role="tool", call_id=call.id, text=f"Not run: {error}"))
            return f"a call was not run: {error}"
        check = f"{self.transcript.context}-{len(self.transcript.checks) + 1}"
        text = f"[check {check}]\n{self.tools.capped(output, check)}"
        self.transcript.answer(
            Message(role="tool", call_id=call.id, text=text, images=output.images),
            check={"id": check, "command": output.command, "tool": call.name, "arguments": arguments},
        )
        return None

    def _arguments(self, call: ToolCall) -> dict[str, Any]:
        if self.exchange.verdict:
            raise BadCallError("the record was already accepted.")
        if self.exchange.stop != "done":
            raise BadCallError(f"the reply {_FAULTS[self.exchange.stop]}. Try again, with less in one turn.")
        if call.name not in (usable := [*self.tools.names, self._submit]):
            raise BadCallError(
                f"'{shorten(call.name, 80)}' is not a tool for this stage. Use {', '.join(usable)}."
            )
        try:
            arguments = json.loads(call.arguments or "{}")
            # Half of a surrogate pair is valid JSON, but no command or file can hold it.
            json.dumps(arguments, ensure_ascii=False).encode()
        except (ValueError, RecursionError) as error:
            raise BadCallError(f"the arguments are not valid JSON ({error}).") from error
        if not isinstance(arguments, dict):
            raise BadCallError("the arguments must be a JSON object.")
        return arguments

    @property
    def _submit(self) -> str:
        return submit_name(self.exchange.stage)

    def _steer(self, elapsed: float) -> None:
        """Before a call: end a conversation that is past a limit, and warn one that nears it."""
        turns_left = self.max_turns - self.exchange.turns
        if turns_left <= 0:
            raise StageError(
                f"no record in {counted(self.max_turns, 'turn')}. Allow more with --limit turns=N."
            )
        self._break_repetition()
        if not self.exchange.turns:
            return
        near = {
            "turns": turns_left <= min(LAST_TURNS, (self.max_turns + 2) // 3),
            "seconds": elapsed >= NEARLY * self.seconds,
            "window": self.model.window is not None and self.transcript.tokens >= NEARLY * self.model.window,
            "cost": self.budget.nearly_spent,
        }
        for reason in (
            reason for reason, is_near in near.items() if is_near and reason not in self.exchange.nudges
        ):
            self.transcript.nudge(
                reason,
                f"You are nearly out of {RUNNING_OUT[reason]}. Call {self._submit} now with what you have "
                "established, and say in it what you did not get to check or do.",
            )

    def _break_repetition(self) -> None:
        repeats = self._repeats()
        if repeats >= MAX_REPEATS:
            raise StageError(f"the model made the same calls in {repeats} turns in a row.")
        if repeats >= REPEATS_BEFORE_NUDGE and "repeating" not in self.exchange.nudges:
            self.transcript.nudge(
                "repeating",
                f"You have made the same calls {repeats} times. Try something else, or finish with {self._submit}.",
            )

    def _repeats(self) -> int:
        """How many of the latest turns made the same checks."""
        turns = (
            [(call.name, call.arguments) for call in message.calls if call.name in self.tools.names]
            for message in reversed(self.transcript.messages)
            if message.role == "assistant"
        )
        latest, repeats = next(turns, None), 1
        while latest and next(turns, None) == latest:
            repeats += 1
        return repeats

    def _restart(self, error: ModelError) -> None:
        """History is never trimmed in place, because providers sign it. So begin again from what matters."""
        transcript = self.transcript
        if all(message.role != "assistant" for message in transcript.messages):
            raise StageError(f"the prompt alone does not fit the window of {self.model.name}: {error}")
        if transcript.restarts >= MAX_RESTARTS:
            raise StageError(f"the context window overflowed {transcript.restarts + 1} times: {error}")
        pieces = []
        for exchange in transcript.exchanges:
            pieces.append(exchange.prompt)
            if exchange.verdict:
                pieces.append(f"You submitted:\n{json.dumps(exchange.verdict.record, ensure_ascii=False)}")
        checks = list(transcript.checks.values())[-_MAX_RECALLED_CHECKS:]
        listing = "\n".join(f"- {check.id}: {shorten(one_line(check.command), 200)}" for check in checks)
        pieces.append(
            "This conversation outgrew the context window, and starts again here. The files you wrote are as "
            "you left them. The output of your checks is no longer shown: run again those that you need to "
            f"quote, and ask for less at a time. Your checks so far:\n{listing or '(none)'}"
        )
        transcript.restart("\n\n".join(pieces))
