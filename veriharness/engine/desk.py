"""The folder that one context works in, and its sandbox."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from veriharness.interfaces.sandbox import CommandResult, Shell
from veriharness.protocol.skills import Skill
from veriharness.runs.files import link_file, remove_folder
from veriharness.task.model import Task, TaskFile, deliverables_folder
from veriharness.task.snapshot import Snapshot, copy_file
from veriharness.text import one_line
from veriharness.threads import to_the_end

SCRATCH = "scratch"
OUT = "out"
CHECKS = "checks"
INDEX = "views/index.txt"
_KEPT = (SCRATCH, OUT, CHECKS)

OpenShell = Callable[[Path, Sequence[str]], Shell]


@dataclass(frozen=True, kw_only=True)
class Scope:
    """What is on a desk. It goes into the journal, so that an audit can set up the same."""

    sees: Sequence[str]
    rollouts: Sequence[str] = ()
    skills: Sequence[str] = ()
    reads: Sequence[str] = ()
    """The stages whose attachments are mounted."""
    out: Literal["write", "read"] | None = None

    def files(self, task: Task) -> list[TaskFile]:
        shown = {None, *self.rollouts}
        return [file for file in task.files.values() if file.part in self.sees and file.rollout in shown]

    def folders(self, run_folder: Path, delivered: Path | None) -> dict[str, Path]:
        """What earlier stages made, by where it is mounted."""
        attached = {name: run_folder / name for name in (f"records/{stage}" for stage in self.reads)}
        folders = {name: folder for name, folder in attached.items() if folder.is_dir()}
        return {**folders, OUT: delivered} if self.out == "read" and delivered else folders


class Desk:
    """Holds real files rather than links, so that `find` and `grep -r` work alike in every sandbox."""

    def __init__(self, root: Path, snapshot: Snapshot, scope: Scope, open_shell: OpenShell) -> None:
        self.root = root
        self.snapshot = snapshot
        self.scope = scope
        self.files = {file.path: file for file in scope.files(snapshot.task)}
        self.views = {snapshot.view_paths[path]: path for path in self.files if path in snapshot.view_paths}
        """The file behind each view."""
        self._unlinked_views = dict(self.views)
        self._writable = (SCRATCH, OUT) if scope.out == "write" else (SCRATCH,)
        self._open_shell = open_shell
        self._shell: Shell | None = None

    def lay_out(self, library: Mapping[str, Skill], folders: Mapping[str, Path]) -> None:
        self._clear()
        rollouts = self.scope.rollouts if "deliverables" in self.scope.sees else ()
        for name in (*self._writable, "views", "skills", *folders, *map(deliverables_folder, rollouts)):
            (self.root / name).mkdir(parents=True, exist_ok=True)
        for path in self.files:
            link_file(self.snapshot.folder / path, self.root / path)
        for file in (file for name in self.scope.skills for file in library[name].files):
            copy_file(file.source, self.root / file.path, executable=file.executable)
        for name, folder in folders.items():
            for source in folder.rglob("*"):
                if source.is_file() and not source.is_symlink():
                    link_file(source, self.root / name / source.relative_to(folder))
        viewed = set(self.views.values())
        lines = (
            f"{one_line(p)}\t{f.size} bytes" + "\thas a view" * (p in viewed) for p, f in self.files.items()
        )
        (self.root / INDEX).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")

    async def link_views(self, *, wait: bool) -> int:
        """Bring in the views that are made, and return how many are not."""
        await self.snapshot.wait_for(self._unlinked_views.values(), briefly=not wait)
        for view, path in list(self._unlinked_views.items()):
            if conversion := self.snapshot.converted(path):
                link_file(conversion.path, self.root / view)
                del self._unlinked_views[view]
        return len(self._unlinked_views)

    async def run(self, command: str) -> CommandResult:
        if self._shell is None:
            self._shell = await asyncio.to_thread(self._open_shell, self.root, self._writable)
        return await self._shell.run(command)

    async def close(self) -> None:
        if self._shell:
            await self._shell.close()
        await to_the_end(self._clear)

    def _clear(self) -> None:
        """Remove what can be laid out again. What the context made stays, for resume and for the user."""
        for entry in list(self.root.iterdir()) if self.root.exists() else ():
            if entry.name in _KEPT:
                continue
            if entry.is_dir() and not entry.is_symlink():
                remove_folder(entry)
            else:
                entry.unlink()
