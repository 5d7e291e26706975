"""Reads what a sandbox wrote, following no link. No process of that sandbox is alive at the time."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from veriharness.errors import VeriHarnessError
from veriharness.task.snapshot import copy_file
from veriharness.text import one_line

MAX_FILES = 100_000
MAX_DEPTH = 60


class UnsafePathError(VeriHarnessError):
    """Worded for the model, which can put it right."""


def plain_path(root: Path, parts: tuple[str, ...]) -> Path:
    """The file or folder at `parts`, if only plain folders lead to it."""
    path = root
    for depth, part in enumerate(parts, 1):
        path = path / part
        _require_plain(path, "/".join(parts[:depth]))
    return path


def copy_tree(root: Path, name: str, target: Path, max_mb: int) -> None:
    """Copy the files under `root/name`: their bytes and executable bits, and nothing else."""
    try:
        files = []
        room = max_mb << 20
        for path, status in _walk(root / name, name):
            files.append((path, status))
            # By apparent size, since the copy of a sparse file is not sparse.
            room -= status.st_size
            if room < 0 or len(files) > MAX_FILES:
                raise UnsafePathError(
                    f"{name}/ holds more than the limit of {max_mb} MB or {MAX_FILES:,} files."
                )
    except OSError as error:
        raise UnsafePathError(f"{name}/ holds something that cannot be read: {error.strerror}.") from error
    target.mkdir(parents=True)
    for path, status in files:
        copy_file(
            path, target / path.relative_to(root / name), executable=bool(status.st_mode & stat.S_IXUSR)
        )


def _walk(path: Path, shown: str) -> Iterator[tuple[Path, os.stat_result]]:
    status = _require_plain(path, shown)
    if shown != shown.encode(errors="replace").decode():
        raise UnsafePathError(f"The name {shown!a} is not UTF-8. Rename it.")
    if stat.S_ISREG(status.st_mode):
        yield path, status
    elif shown.count("/") > MAX_DEPTH:
        raise UnsafePathError(
            f"{shown.partition('/')[0]}/ nests deeper than the limit of {MAX_DEPTH} folders."
        )
    else:
        for name in sorted(os.listdir(path)):
            yield from _walk(path / name, f"{shown}/{name}")


def _require_plain(path: Path, shown: str) -> os.stat_result:
    status = path.lstat()
    is_folder = stat.S_ISDIR(status.st_mode)
    if not is_folder and not stat.S_ISREG(status.st_mode):
        kind = (
            "a link, and links are never followed"
            if stat.S_ISLNK(status.st_mode)
            else "a pipe, socket or device"
        )
        raise UnsafePathError(f"{one_line(shown)} is {kind}. Use a regular file.")
    needed = stat.S_IRUSR | stat.S_IXUSR if is_folder else stat.S_IRUSR
    if status.st_mode & needed != needed:
        path.chmod(stat.S_IMODE(status.st_mode) | needed)
    return status
