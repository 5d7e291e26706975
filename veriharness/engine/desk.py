"""The folder that one context works in, and its sandbox."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from veriharness.interfaces.sandbox import CommandResult, Shell
from veriharness.protocol.skills import Skill
from veriharness.runs.files import link_file, remove_folder
from veriharness.task.model import TaskFile, deliverables_folder
from veriharness.task.snapshot import Snapshot, copy_file
from veriharness.text import one_line

SCRATCH = "scratch"
OUT = "out"
CHECKS = "checks"
INDEX = "views/index.txt"
_KEPT = (SCRATCH, OUT, CHECKS)

OpenShell = Callable[[Path, Sequence[str]], Shell]


def link_tree(source: Path, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for file in source.rglob("*"):
        if file.is_file():
            link_file(file, target / file.relative_to(source))


class Desk:
    """Holds real files rather than links, so that `find` and `grep -r` work alike in every sandbox."""

    def __init__(
        self,
        root: Path,
        snapshot: Snapshot,
        files: Sequence[TaskFile],
        open_shell: OpenShell,
        *,
        delivers: bool,
    ) -> None:
        self.root = root
        self.snapshot = snapshot
        self.files = {file.path: file for file in files}
        self.views = {snapshot.view_paths[path]: path for path in self.files if path in snapshot.view_paths}
        """The file behind each view."""
        self._unlinked_views = dict(self.views)
        self._writable = (SCRATCH, OUT) if delivers else (SCRATCH,)
        self._open_shell = open_shell
        self._shell: Shell | None = None

    def lay_out(self, rollouts: Iterable[str] = ()) -> None:
        self._clear()
        for name in (*self._writable, "views", "skills", *map(deliverables_folder, rollouts)):
            (self.root / name).mkdir(parents=True, exist_ok=True)
        for path in self.files:
            link_file(self.snapshot.folder / path, self.root / path)
        viewed = set(self.views.values())
        lines = (
            f"{one_line(p)}\t{f.size} bytes" + "\thas a view" * (p in viewed) for p, f in self.files.items()
        )
        (self.root / INDEX).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")

    def mount(self, skills: Iterable[Skill]) -> None:
        for file in (file for skill in skills for file in skill.files):
            copy_file(file.source, self.root / file.path, executable=file.executable)

    async def link_views(self, *, wait: bool) -> int:
        """Bring in the views that are made, and return how many are not."""
        if wait:
            await self.snapshot.wait_for(self._unlinked_views.values())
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
        await asyncio.to_thread(self._clear)

    def _clear(self) -> None:
        """Remove what can be laid out again. What the context made stays, for resume and for the user."""
        for entry in list(self.root.iterdir()) if self.root.exists() else ():
            if entry.name not in _KEPT:
                remove_folder(entry)
