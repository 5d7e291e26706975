"""The journal: one JSON line for each event. It is all that resume and replay need."""

import base64
import errno
import json
import os
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from veriharness.errors import InputError
from veriharness.interfaces.event import Event
from veriharness.interfaces.model import Message, ToolCall
from veriharness.interfaces.reader import Image

JOURNAL = "journal.jsonl"
RESERVE = "journal.reserve"
DISK_FULL = (errno.ENOSPC, errno.EDQUOT)
# Room for the answers to every call in flight, should the disk fill while they are awaited.
_RESERVE_BYTES = 2 << 20


def message_data(message: Message) -> dict[str, Any]:
    images = [{"media_type": i.media_type, "data": base64.b64encode(i.data).decode()} for i in message.images]
    data = {**vars(message), "images": images, "calls": [asdict(call) for call in message.calls]}
    return {key: value for key, value in data.items() if value not in (None, "", [])}


def message_from(data: Mapping[str, Any]) -> Message:
    images = [
        Image(media_type=i["media_type"], data=base64.b64decode(i["data"])) for i in data.get("images", ())
    ]
    return Message(
        **{**data, "images": tuple(images), "calls": tuple(ToolCall(**c) for c in data.get("calls", ()))}
    )


def read_journal(path: Path) -> Iterator[tuple[Event, int]]:
    """Each whole event, and the size of its line. A last line that a kill tore is left out."""
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not line.endswith(b"\n"):
                return
            try:
                yield Event(**json.loads(line)), len(line)
            except (ValueError, TypeError) as error:
                raise InputError(
                    f"{path}:{number} is damaged. Remove that line and all after it, to go on from there."
                ) from error


class Journal:
    def __init__(self, folder: Path, notify: Callable[[Event], None]) -> None:
        self._notify = notify
        self._reserve = folder / RESERVE
        path = folder / JOURNAL
        path.touch()
        lines = list(read_journal(path))
        self.past = [event for event, _ in lines]
        self._size = sum(size for _, size in lines)
        self._reserve.write_bytes(os.urandom(_RESERVE_BYTES))
        self._file = path.open("ab", buffering=0)
        self._file.truncate(self._size)
        self.full: OSError | None = None
        """Set once the disk has filled. From then on only what was paid for is written."""

    def write(self, kind: str, *, stage: str | None = None, context: str | None = None, **data: Any) -> Event:
        event = Event(kind=kind, time=round(time.time(), 3), stage=stage, context=context, data=data)
        line = (
            json.dumps({key: value for key, value in vars(event).items() if value is not None}).encode()
            + b"\n"
        )
        paid = kind == "reply"
        if self.full and not paid:
            raise self.full
        try:
            self._append(line, sync=paid)
        except OSError as error:
            if error.errno not in DISK_FULL:
                raise
            self.full = error
            if not paid:
                raise
            self._reserve.unlink(missing_ok=True)
            self._append(line, sync=paid)
        self._notify(event)
        return event

    def _append(self, line: bytes, *, sync: bool) -> None:
        try:
            rest = memoryview(line)
            while rest:
                rest = rest[self._file.write(rest) :]
            if sync:
                os.fsync(self._file.fileno())
        except OSError:
            self._file.truncate(self._size)
            raise
        self._size += len(line)

    def close(self) -> None:
        self._file.close()
        self._reserve.unlink(missing_ok=True)
