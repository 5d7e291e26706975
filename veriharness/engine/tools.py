"""The tools that make checks: `bash` and `read`."""

import asyncio
import errno
import mimetypes
import os
import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from veriharness.engine.desk import CHECKS, Desk
from veriharness.engine.paging import NoSuchPlaceError, head_and_tail, page, page_chars
from veriharness.engine.untrusted import UnsafePathError, plain_path
from veriharness.errors import VeriHarnessError
from veriharness.interfaces.model import Model, Tool
from veriharness.interfaces.reader import Image, Problem, UnreadableError
from veriharness.interfaces.sandbox import CommandResult, SandboxLimits
from veriharness.protocol.records import RecordShape
from veriharness.task.snapshot import Snapshot, view_warnings
from veriharness.text import one_line, shorten

_PARAMETERS: dict[str, dict[str, Any]] = {
    "bash": {"command": {"type": "string"}},
    "read": {
        "path": {"type": "string", "description": "Relative, such as workspace/data.xlsx."},
        "locator": {
            "type": "string",
            "description": "Where to start: a locator from the view, or a sheet's name.",
        },
        "offset": {"type": "integer", "description": "Characters to skip, as the previous page gives it."},
        "image": {
            "type": "boolean",
            "description": "Show the page, slide or sheet at the locator as a picture.",
        },
    },
}
_DESCRIPTIONS = {
    "bash": "Run a bash command in a new process, in the task's folder. There is no network. Only files carry "
    "over between calls. python3 is there, with openpyxl, python-docx and pypdf.",
    "read": "Show a file (text, workbook, document, slides, PDF, mail, archive) as text with locators, "
    "a page at a time. For a folder, list it.",
}


class BadCallError(VeriHarnessError):
    """A call that cannot be run. The model is told why."""


class _Bash(BaseModel):
    model_config = ConfigDict(extra="forbid")
    command: str


class _Read(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    path: str
    locator: str | None = None
    offset: int | None = Field(default=None, ge=0)
    image: bool | None = None


@dataclass(frozen=True)
class Output:
    command: str
    """What was asked, as those who read a citation are shown it."""
    text: str
    images: Sequence[Image] = ()
    is_paged: bool = False


def submit_name(stage: str) -> str:
    return f"submit_{stage}"


def tool_definitions(names: Sequence[str], shapes: Mapping[str, RecordShape], model: Model) -> list[Tool]:
    tools = []
    for name in dict.fromkeys(names):
        fields = {
            key: value for key, value in _PARAMETERS[name].items() if key != "image" or model.sees_images
        }
        schema = {"type": "object", "properties": fields, "required": [next(iter(fields))]}
        tools.append(Tool(name=name, description=_DESCRIPTIONS[name], parameters=schema))
    for stage, shape in shapes.items():
        description = f"Submit the record of the stage '{stage}', which ends it."
        tools.append(Tool(name=submit_name(stage), description=description, parameters=shape.schema))
    return tools


def inspect_file(snapshot: Snapshot, path: str) -> tuple[Output, list[Problem]]:
    """The check that a role makes of a file through its reader."""
    file = snapshot.folder / path
    try:
        error = snapshot.store.convert(file).error
        found = [Problem(kind="unreadable", message=error)] if error else snapshot.store.problems(file)
    except UnreadableError as failure:
        found = [Problem(kind="unchecked", message=str(failure))]
    problems = [replace(problem, message=one_line(problem.message)) for problem in found]
    lines = ["\t".join(filter(None, (one_line(problem.locator), problem.message))) for problem in problems]
    return Output(
        f"inspect {path}", "\n".join(lines) or "[It opens, and its reader finds no problem.]"
    ), problems


class CheckTools:
    def __init__(
        self,
        names: Sequence[str],
        desk: Desk,
        limits: SandboxLimits,
        warn: Callable[[str], None],
        model: Model | None = None,
    ) -> None:
        self.names = names
        self._desk = desk
        self._model = model
        self._size = page_chars(model.window if model else None)
        self._limits = limits
        self._warn = warn

    @property
    def _sees_images(self) -> bool:
        """Asked each time, as a model may learn from its server that it cannot."""
        return self._model is None or self._model.sees_images

    async def run(self, name: str, arguments: Mapping[str, Any]) -> Output:
        try:
            call = _Bash.model_validate(arguments) if name == "bash" else _Read.model_validate(arguments)
        except ValidationError as error:
            faults = "; ".join(f"{shorten(str(f['loc'][0]), 60)}: {f['msg']}" for f in error.errors()[:5])
            raise BadCallError(f"{faults}. {name} takes {', '.join(_PARAMETERS[name])}.") from error
        return await (self._bash(call.command) if isinstance(call, _Bash) else self._read(call))

    def capped(self, output: Output, check: str) -> str:
        if output.is_paged or len(output.text) <= self._size:
            return output.text
        return head_and_tail(output.text, self._size, self.keep_whole(output, check))

    def keep_whole(self, output: Output, check: str) -> str:
        whole = f"{CHECKS}/{Path(check).name}.txt"
        (self._desk.root / CHECKS).mkdir(exist_ok=True)
        (self._desk.root / whole).write_text(output.text, encoding="utf-8", errors="replace")
        return whole

    async def _bash(self, command: str) -> Output:
        unmade = await self._desk.link_views(wait="views" in command)
        result = await self._desk.run(command)
        notes = [self._ending(result)]
        if unmade:
            notes.append(f"[Views not made yet: {unmade:,}. A command that names views/ waits for them.]")
        return Output(command, "\n".join(filter(None, [result.output.removesuffix("\n"), *notes])))

    def _ending(self, result: CommandResult) -> str:
        limits = self._limits
        match result.exceeded:
            case "time":
                return f"[Stopped at the time limit of {limits.seconds:g} s. Do less in one command.]"
            case "memory":
                return f"[Stopped at the memory limit of {limits.memory_mb} MB. Work on less at a time.]"
            case "processes":
                return f"[Stopped at the limit of {limits.processes} processes. Run fewer at once.]"
            case "output":
                return f"[Stopped at the output limit of {limits.output_mb} MB. Filter it, or write it to a file.]"
            case "disk":
                return f"[Stopped at the disk limit of {limits.disk_mb} MB. Remove files from scratch/.]"
        if result.exit_code:
            return f"[exit code {result.exit_code}]"
        return "" if result.output.strip() else "[no output]"

    async def _read(self, call: _Read) -> Output:
        given = (f"{key}={value}" for key, value in call if key != "path" and value)
        command = " ".join(["read", call.path, *given])
        try:
            text, images = await self._show(call)
        except (UnsafePathError, NoSuchPlaceError, UnreadableError) as error:
            text, images = f"[Cannot read it: {error}]", ()
        return Output(command, text, images, is_paged=True)

    async def _show(self, call: _Read) -> tuple[str, Sequence[Image]]:
        name = posixpath.normpath(call.path)
        if name.partition("/")[0] in ("", "..") or "\0" in name or (os.sep != "/" and set(name) & set("\\:")):
            raise UnsafePathError("give a relative path within the task's folder, such as spec/task.md.")
        name = self._desk.views.get(name, name)
        path = await self._locate(name)
        store = self._desk.snapshot.store
        if path.is_dir():
            entries = sorted(os.scandir(path), key=lambda entry: entry.name)
            listing = "".join(
                one_line(e.name) + "/" * e.is_dir(follow_symlinks=False) + "\n" for e in entries
            )
            listing = listing.encode(errors="backslashreplace").decode()
            return page(listing or "[The folder is empty.]", None, call.offset or 0, self._size), ()
        if call.image and not self._sees_images:
            raise UnreadableError("this model cannot see images. Read it as text.")
        if call.image:
            return "[The picture is attached.]", [
                await asyncio.to_thread(store.render, path, call.locator or None)
            ]
        conversion = await asyncio.to_thread(store.convert, path)
        if name in self._desk.files:
            for warning in view_warnings(name, conversion):
                self._warn(warning)
        view = await asyncio.to_thread(conversion.path.read_text, "utf-8")
        text = page(view, call.locator, call.offset or 0, self._size)
        is_picture = (mimetypes.guess_type(name)[0] or "").startswith("image/")
        if is_picture and self._sees_images and call.image is None and not conversion.error:
            try:
                return text, [await asyncio.to_thread(store.render, path, None)]
            except UnreadableError as error:
                return f"{text}\n[No picture: {error}]", ()
        return text, ()

    async def _locate(self, name: str) -> Path:
        parts = PurePosixPath(name).parts
        if parts[:1] == ("views",):
            await self._desk.link_views(wait=parts[1:] != ("index.txt",))
        try:
            return plain_path(self._desk.root, parts)
        except OSError as error:
            missing = error.errno in (errno.ENOENT, errno.ENOTDIR)
            reason = (
                "there is no such file. views/index.txt lists the task's files."
                if missing
                else error.strerror
            )
            raise UnsafePathError(reason) from error
