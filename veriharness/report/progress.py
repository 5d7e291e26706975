"""Live progress for each stage: a table on a terminal, log lines anywhere else."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import structlog
from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from veriharness.hookspecs import hookimpl
from veriharness.interfaces.event import Event
from veriharness.interfaces.model import Usage
from veriharness.report.figures import cost_text
from veriharness.runs.result import prompt_tokens, total_usage
from veriharness.text import one_line, shorten


@dataclass
class _Tally:
    state: str = "waiting"
    turns: int = 0
    checks: int = 0
    usage: Usage = field(default_factory=lambda: total_usage(()))

    def figures(self) -> dict[str, object]:
        tokens = prompt_tokens(self.usage) + self.usage.output_tokens
        return {
            "turns": self.turns,
            "checks": self.checks,
            "tokens": tokens,
            "cost": cost_text(self.usage.cost_usd),
        }


class Progress:
    """A plugin that observes the journal. Its figures are for this process, not for what it resumed."""

    def __init__(self, console: Console, *, quiet: bool) -> None:
        self.folder: Path | None = None
        self._quiet = quiet
        self._stages: dict[str, _Tally] = defaultdict(_Tally)
        self._live = Live(console=console, auto_refresh=False) if console.is_terminal and not quiet else None
        self._log = structlog.wrap_logger(
            structlog.PrintLogger(console.file),  # type: ignore[arg-type]
            processors=[
                structlog.processors.TimeStamper("%H:%M:%S", utc=False),
                structlog.dev.ConsoleRenderer(colors=False, sort_keys=False, pad_event_to=24),
            ],
        )

    @hookimpl
    def veriharness_event(self, event: Event) -> None:
        data = event.data
        tally = self._stages[event.stage] if event.stage else _Tally()
        match event.kind:
            case "run_started":
                self.folder = Path(data["folder"])
                self._stages.update({name: _Tally() for name in data["stages"]})
                resumed = f", resumed after {data['resumed_turns']} turns" if data["resumed_turns"] else ""
                self._say(f"Run folder {self.folder}{resumed}")
            case "stage_started" | "stage_finished":
                tally.state = data.get("status", "running")
                self._update(event, tally)
            case "reply":
                tally.turns += 1
                tally.usage = total_usage([tally.usage, Usage(**data["usage"])])
            case "tool_result" | "nudge":
                tally.checks += "check" in data
                self._update(event, tally)
            case "check":
                tally.checks += 1
                self._update(event, tally)
            case "retry":
                self._say(
                    f"{event.context}: trying again in {data['wait']:g} s: {shorten(data['error'], 200)}"
                )
            case "warning":
                self._say(f"Warning: {data['message']}")

    def _say(self, text: str) -> None:
        if self._live:
            self._live.console.print(Text(one_line(text), style="dim"))
        elif not self._quiet:
            self._log.info(one_line(text))

    def _update(self, event: Event, tally: _Tally) -> None:
        if self._live:
            table = Table("stage", "state", *_Tally().figures(), box=None)
            for name, stage in self._stages.items():
                table.add_row(name, stage.state, *map(str, stage.figures().values()))
            self._live.start()
            self._live.update(table, refresh=True)
        elif not self._quiet:
            self._log.info(
                f"{event.stage} {tally.state}", **(tally.figures() if tally.turns or tally.checks else {})
            )

    def close(self) -> None:
        if self._live:
            self._live.stop()
