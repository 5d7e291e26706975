"""A run folder: who may use it, and whether it holds the same run."""

import json
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from veriharness.errors import InputError
from veriharness.runs.files import DRAFT_SUFFIX, write_atomically
from veriharness.runs.result import FORMAT, Result
from veriharness.text import read_text

IDENTITY = "run.json"
PROTOCOL = "protocol.yaml"
RESULT = "result.json"
REPORT = "report.html"
REJECTED = "rejected"
DEFAULT_PARENT = "veriharness-runs"
_LOCK = ".lock"


class Identity(BaseModel):
    """What must be the same to resume. The task, protocol and skills stand here as digests."""

    format: int = FORMAT
    task: str
    protocol: str
    skills: str
    model: dict[str, str]
    """For each context."""
    seed: int
    test_command: str | None = None


def read_identity(folder: Path) -> Identity:
    try:
        identity = Identity.model_validate_json(read_text(folder / IDENTITY))
    except ValidationError as error:
        raise InputError(
            f"{folder / IDENTITY} was not written by VeriHarness. Choose another folder."
        ) from error
    if identity.format > FORMAT:
        raise InputError(f"{folder} was written by a newer VeriHarness. Upgrade to open it.")
    return identity


def default_folder(task_name: str, sources: Sequence[Path]) -> Path:
    """A new folder under the working one, or under the nearest above it that is outside the task."""
    here = Path.cwd().resolve()
    parent = next((p for p in (here, *here.parents) if not any(map(p.is_relative_to, sources))), here)
    stem = re.sub(r"[^\w.-]+", "_", task_name)[:60] + time.strftime("-%Y%m%d-%H%M%S")
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(folder for name in names if not (folder := parent / DEFAULT_PARENT / name).exists())


class RunFolder:
    def __init__(self, path: Path, sources: Sequence[Path]) -> None:
        self.path = path.resolve()
        self.work = self.path / "work"
        self.deliverables = self.path / "deliverables"
        for source in sources:
            if self.path.is_relative_to(source):
                raise InputError(
                    f"--out {path} lies inside {source}, which is never written to. Choose another."
                )
            if source.is_relative_to(self.path):
                raise InputError(f"--out {path} holds {source}, a part of the task. Choose a new folder.")
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"--out {path} is a file. Choose a new or empty folder.")
        if self.path.exists() and not (self.path / IDENTITY).exists():
            others = sorted({entry.name for entry in self.path.iterdir()} - {_LOCK, IDENTITY + DRAFT_SUFFIX})
            if others:
                raise InputError(
                    f"--out {path} holds other files, such as {others[0]}. Choose a new or empty folder."
                )

    @contextmanager
    def claim(self, identity: Identity) -> Iterator[None]:
        """Hold the folder for this run, which is new or is the one already there."""
        self._check_same_run(identity)
        lock = FileLock(self.path / _LOCK, blocking=False, thread_local=False)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout as error:
            raise InputError(
                f"Another process is using {self.path}. Wait for it, or choose another --out."
            ) from error
        except OSError as error:
            raise InputError(
                f"Cannot write to {self.path}: {error.strerror}. Choose another --out."
            ) from error
        try:
            self._check_same_run(identity)
            write_atomically(self.path / IDENTITY, identity.model_dump_json(indent=2) + "\n")
            yield
        finally:
            lock.release()

    def _check_same_run(self, identity: Identity) -> None:
        if not (self.path / IDENTITY).exists():
            return
        stored = read_identity(self.path)
        if different := [
            name for name, value in identity if name != "format" and getattr(stored, name) != value
        ]:
            raise InputError(
                f"{self.path} holds a run that differs from this one in its {' and '.join(different)}. "
                "Repeat the first command to resume it, or choose a new --out."
            )

    def result(self) -> Result | None:
        file = self.path / RESULT
        if not file.exists():
            return None
        try:
            return Result.model_validate({**json.loads(file.read_bytes()), "folder": self.path})
        except (ValueError, TypeError) as error:
            raise InputError(
                f"{file} is damaged. Remove it, and it is made again from the journal."
            ) from error

    def write_result(self, result: Result) -> None:
        write_atomically(self.path / RESULT, _pretty(result.model_dump(mode="json")))

    def write_record(self, stage: str, record: object) -> None:
        write_atomically(self.path / "records" / f"{stage}.json", _pretty(record))


def _pretty(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"
