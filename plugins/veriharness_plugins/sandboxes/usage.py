"""Measure what a command uses, for the limits that the kernel cannot set on a group of processes."""

import asyncio
import mmap
import os
import re
import stat
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Literal

from veriharness import SandboxLimits
from veriharness_plugins.sandboxes.launcher import (
    RESIDENT_PAGES,
    THREADS,
    ProcessTable,
    descendants,
    process_table,
)

MB = 1 << 20
SMALLEST_FILE = 512
"""What an empty file or a folder is charged, so that their number is bounded too."""
FEW_FILES = 50
"""Counting this many costs less than handing the work to a thread."""


class RecentProcesses:
    """One reading of /proc serves all the commands that run at that moment."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._table: ProcessTable = {}
        self._expires = 0.0

    def table(self) -> ProcessTable:
        with self._lock:
            if time.monotonic() >= self._expires:
                self._table = process_table()
                self._expires = time.monotonic() + 0.09
            return self._table


RECENT = RecentProcesses()


def process_excess(ancestor: int, limits: SandboxLimits) -> Literal["memory", "processes"] | None:
    """The limit, if any, that the processes below `ancestor` pass together. Threads count as processes."""
    family = descendants(ancestor, RECENT.table())
    if sum(int(fields[THREADS]) for fields in family.values()) > limits.processes + 1:  # the outer bash
        return "processes"
    resident = {pid: int(fields[RESIDENT_PAGES]) * mmap.PAGESIZE for pid, fields in family.items()}
    allowed = limits.memory_mb * MB
    # Resident sizes count a shared page once for each process, but are far cheaper to read.
    if sum(resident.values()) > allowed and sum(own_share(*each) for each in resident.items()) > allowed:
        return "memory"
    return None


def own_share(pid: int, resident: int) -> int:
    """A process's share of the memory that no file on disk backs."""
    try:
        rollup = Path(f"/proc/{pid}/smaps_rollup").read_bytes()
    except PermissionError:
        return resident
    except OSError:
        return 0
    return 1024 * sum(map(int, re.findall(rb"^Pss_(?:Anon|Shmem): +(\d+)", rollup, re.MULTILINE)))


async def disk_usage(folders: Iterable[Path], *, idle: bool) -> int:
    """The apparent size of all below `folders`. Links are not followed.

    If no command is running (`idle`), a folder that one made unreadable is opened up, and so counted.
    """
    sizes = file_sizes(folders, idle=idle)
    first = list(islice(sizes, FEW_FILES))
    return sum(first) + (await asyncio.to_thread(lambda: sum(sizes)) if len(first) == FEW_FILES else 0)


def file_sizes(folders: Iterable[Path], *, idle: bool) -> Iterator[int]:
    pending = [str(folder) for folder in folders]
    while pending:
        folder = pending.pop()
        if idle and not os.access(folder, os.R_OK | os.X_OK):
            with suppress(OSError):
                os.chmod(folder, stat.S_IRWXU)
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                with suppress(OSError):  # a running command may remove what was just listed
                    yield max(entry.stat(follow_symlinks=False).st_size, SMALLEST_FILE)
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
