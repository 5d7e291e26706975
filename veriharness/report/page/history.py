"""What the page needs from the journal, gathered in one pass."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from veriharness.interfaces.event import Event
from veriharness.runs.journal import read_journal

PICTURE_BYTES = 4 << 20
_PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")


@dataclass(frozen=True)
class CitedCheck:
    command: str
    output: str
    arguments: Mapping[str, Any]
    has_picture: bool = False
    picture: str | None = None
    """A data URL, while the page has room for it."""


@dataclass
class Attempt:
    """From a start, or a resume, to the last event that it wrote."""

    start: float
    end: float
    spans: dict[str, tuple[float, float]] = field(default_factory=dict)


@dataclass
class History:
    checks: dict[str, CitedCheck] = field(default_factory=dict)
    attempts: list[Attempt] = field(default_factory=list)


def read_history(journal: Path, cited: Container[str]) -> History:
    history = History()
    room = PICTURE_BYTES
    for event, _ in read_journal(journal):
        _note_time(history.attempts, event)
        data = event.data
        if event.kind == "check" and data["id"] in cited:
            history.checks[data["id"]] = CitedCheck(
                data["command"], data["output"], data.get("arguments", {})
            )
        elif event.kind == "tool_result" and "check" in data and data["check"]["id"] in cited:
            check = history.checks[data["check"]["id"]] = _tool_check(data, room)
            room -= len(check.picture or "")
    return history


def _tool_check(data: Mapping[str, Any], room: int) -> CitedCheck:
    images = data["message"].get("images", ())
    fitting = (i for i in images if i["media_type"] in _PICTURE_TYPES and len(i["data"]) <= room)
    return CitedCheck(
        command=data["check"]["command"],
        output=data["message"]["text"].partition("\n")[2],
        arguments=data["check"].get("arguments", {}),
        has_picture=bool(images),
        picture=next((f"data:{i['media_type']};base64,{i['data']}" for i in fitting), None),
    )


def _note_time(attempts: list[Attempt], event: Event) -> None:
    if event.kind == "run_started" or not attempts:
        attempts.append(Attempt(event.time, event.time))
    attempt = attempts[-1]
    # The clock may be set back during a run.
    now = attempt.end = max(attempt.end, event.time)
    if event.stage:
        attempt.spans[event.stage] = (attempt.spans.get(event.stage, (now,))[0], now)
