"""The worker process: runs readers, one pickled job at a time, under limits of its own."""

import os
import pickle
import signal
import sys
from pathlib import Path
from typing import Any

from veriharness.interfaces.reader import UnreadableError
from veriharness.views.catalog import Catalog
from veriharness.views.writing import describe, write_view

MEMORY_MB = 900


def _run(catalog: Catalog, job: str, path: Path, argument: Any) -> object:
    if job == "view":
        return write_view(catalog, path, argument)
    reader = catalog.find(path.name).reader
    if job == "render":
        return reader.render(path, argument)
    return list(reader.problems(path)) if job == "problems" else dict(reader.parts(path))


def _limit_memory() -> None:
    if sys.platform == "linux":
        import resource

        current, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if current == resource.RLIM_INFINITY or current > MEMORY_MB << 20:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_MB << 20, hard))


def _end_after(seconds: int) -> None:
    """The host enforces the time limit. This ends a hung worker whose host was killed."""
    if sys.platform != "win32":
        signal.alarm(seconds)


def main() -> None:
    # A reader, or a program that it starts, may use the standard streams, so the jobs get their own.
    jobs, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    _limit_memory()
    catalog, seconds = pickle.load(jobs)
    while jobs.peek(1):
        job, path, argument = pickle.load(jobs)
        _end_after(int(seconds) + 10)
        try:
            answer = pickle.dumps(_run(catalog, job, path, argument))
        except Exception as error:  # noqa: BLE001 - a reader can fail in any way
            answer = pickle.dumps(UnreadableError(describe(error, path)))
        _end_after(0)
        answers.write(answer)
        answers.flush()


if __name__ == "__main__":
    main()
