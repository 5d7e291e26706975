"""Lists the files under a user's folders, following only the links that are allowed."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from veriharness.errors import InputError
from veriharness.task.model import Part, TaskFile
from veriharness.views.store import file_digest

MAX_ENTRIES = 200_000
MAX_TOTAL_GB = 20
MAX_DEPTH = 100
# The paper's code leaves its own views beside their sources, under these endings.
FOREIGN_VIEWS = (".cells.tsv", ".text.txt")


class Walker:
    """Collects a task's files. Every limit is checked before the first file is read."""

    def __init__(self, allowed: Iterable[Path]) -> None:
        self.warnings: list[str] = []
        self._allowed = [path.resolve() for path in allowed]
        self._found: list[tuple[str, Path, Part, str | None, os.stat_result]] = []
        self._entries = 0
        self._bytes = 0

    def add(self, source: Path, path: str, part: Part, rollout: str | None = None) -> None:
        """Take a file or a folder, to be seen as `path`."""
        try:
            self._visit(source, path, part, rollout, ())
        except OSError as error:
            raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from error

    def files(self) -> dict[str, TaskFile]:
        try:
            return {
                path: TaskFile(
                    path=path,
                    source=source,
                    part=part,
                    rollout=rollout,
                    size=status.st_size,
                    digest=file_digest(source),
                    executable=bool(status.st_mode & stat.S_IXUSR),
                )
                for path, source, part, rollout, status in self._found
            }
        except OSError as error:
            raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from error

    def check_link(self, link: Path) -> None:
        target = link.resolve()
        if link.is_symlink() and not any(target.is_relative_to(root) for root in self._allowed):
            folder = target if target.is_dir() else target.parent
            raise InputError(
                f"{link} is a link to {target}, outside the task's spec, inputs and rollouts. "
                f"Remove it, or let the model see it with --allow-path {folder}"
            )

    def _visit(
        self, source: Path, path: str, part: Part, rollout: str | None, above: tuple[Path, ...]
    ) -> None:
        self._count(source, path, depth=len(above))
        if source.is_symlink():
            if not os.path.exists(source):
                self.warnings.append(f"{path} was skipped: it is a link to nothing.")
                return
            self.check_link(source)
        status = source.stat()
        if stat.S_ISREG(status.st_mode):
            self._bytes += status.st_size
            self._found.append((path, source.absolute(), part, rollout, status))
            if self._bytes > MAX_TOTAL_GB << 30:
                raise InputError(f"With {source}, the task is larger than the limit of {MAX_TOTAL_GB} GB.")
        elif not stat.S_ISDIR(status.st_mode):
            self.warnings.append(f"{path} was skipped: it is a socket, pipe or device.")
        elif (real := source.resolve()) in above:
            self.warnings.append(f"{path} was skipped: it is a link to a folder that holds it.")
        else:
            names = set(os.listdir(source))
            for name in sorted(names):
                if not any(name.endswith(end) and name.removesuffix(end) in names for end in FOREIGN_VIEWS):
                    self._visit(source / name, f"{path}/{name}", part, rollout, (*above, real))

    def _count(self, source: Path, path: str, depth: int) -> None:
        self._entries += 1
        if self._entries > MAX_ENTRIES:
            raise InputError(f"With {source}, the task has more than the limit of {MAX_ENTRIES:,} files.")
        if depth > MAX_DEPTH:
            raise InputError(f"{source} lies deeper than the limit of {MAX_DEPTH} folders.")
        if path != path.encode(errors="replace").decode():
            raise InputError(f"The name of {os.fsencode(source)!r} is not UTF-8. Rename it.")
