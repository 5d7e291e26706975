"""The run's own copy of a task's files, and their views, which are made in the background."""

import asyncio
import os
import shutil
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from veriharness.errors import InputError
from veriharness.task.model import Task, TaskFile, deliverables_folder
from veriharness.text import read_text
from veriharness.threads import to_the_end
from veriharness.views.catalog import Catalog
from veriharness.views.store import ViewStore
from veriharness.views.writing import Conversion

MAX_SPEC_MB = 10
BRIEF_WAIT_SECONDS = 10
_MAX_NAME_BYTES = 255
_CONVERTERS = min(os.cpu_count() or 1, 4)


def copy_file(source: Path, target: Path, *, executable: bool) -> None:
    """Bytes and the executable bit, and no other mode."""
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    target.chmod(0o755 if executable else 0o644)


def read_spec(task: Task, store: ViewStore) -> str:
    source = task.files[task.spec_path].source
    if store.catalog.find(source.name).verbatim:
        text = read_text(source, MAX_SPEC_MB)
    else:
        view = store.view(source)
        if view.error:
            raise InputError(f"Cannot open the spec {source}: {view.error}")
        text = view.text if view.segments else ""
    if not text.strip():
        raise InputError(f"The spec {source} is empty. Put in it the task that the agents were given.")
    return text


def view_path(file: TaskFile, catalog: Catalog) -> str | None:
    """Where a context finds the file's view; None if the file needs none on disk."""
    name = file.path.rpartition("/")[2]
    if catalog.find(name).verbatim or len(f"{name}.txt".encode()) > _MAX_NAME_BYTES:
        return None
    return f"views/{file.path}.txt"


class Snapshot:
    """Sandboxes get this copy and never the user's files, which some could not keep from `chmod`."""

    def __init__(self, task: Task, store: ViewStore, folder: Path) -> None:
        self.task = task
        self.store = store
        self.folder = folder
        self.view_paths = {f.path: path for f in task.files.values() if (path := view_path(f, store.catalog))}
        self._brief_until = time.monotonic() + BRIEF_WAIT_SECONDS
        self._converters = ThreadPoolExecutor(_CONVERTERS)
        self._conversions: dict[str, asyncio.Future[Conversion]] = {}

    async def take(self) -> None:
        await to_the_end(self._copy)
        loop = asyncio.get_running_loop()
        # Every stage starts with the deliverables, so they are converted first.
        for path in sorted(self.view_paths, key=lambda path: self.task.files[path].part != "deliverables"):
            self._conversions[path] = loop.run_in_executor(
                self._converters, self.store.convert, self.folder / path
            )

    def _copy(self) -> None:
        for file in self.task.files.values():
            copy_file(file.source, self.folder / file.path, executable=file.executable)
        for rollout in self.task.rollouts:
            (self.folder / deliverables_folder(rollout)).mkdir(parents=True, exist_ok=True)

    def converted(self, path: str) -> Conversion | None:
        conversion = self._conversions[path]
        return conversion.result() if conversion.done() else None

    async def wait_for(self, paths: Iterable[str], *, briefly: bool = False) -> None:
        """`briefly`: only during the first seconds, which is all that a small task's views take."""
        patience = self._brief_until - time.monotonic() if briefly else None
        if patience is not None and patience <= 0:
            return
        if pending := [self._conversions[path] for path in paths if not self._conversions[path].done()]:
            await asyncio.wait(pending, timeout=patience)

    def warnings(self) -> list[str]:
        """For the views made so far."""
        return [
            warning
            for path in self._conversions
            if (conversion := self.converted(path))
            for warning in view_warnings(path, conversion)
        ]

    def close(self) -> None:
        for conversion in self._conversions.values():
            conversion.cancel()
        self._converters.shutdown(wait=False, cancel_futures=True)
        self.store.close()
        self._converters.shutdown()


def view_warnings(path: str, conversion: Conversion) -> list[str]:
    if conversion.error:
        return [f"{path} could not be opened: {conversion.error}"]
    return [f"{path}: {warning}" for warning in conversion.warnings]
