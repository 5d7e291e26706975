"""Worker processes for readers, so that one that hangs or crashes costs a view and not the run."""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

from veriharness.interfaces.reader import UnreadableError
from veriharness.views.catalog import Catalog

READ_SECONDS = 300.0


class _Worker:
    def __init__(self, catalog: Catalog, seconds: float) -> None:
        self._seconds = seconds
        self._timed_out = False
        self._unsent: list[object] = [(catalog, seconds)]
        self._temporary = tempfile.TemporaryDirectory(prefix="vh-", ignore_cleanup_errors=True)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "veriharness.views.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={
                **os.environ,
                "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
                "TMPDIR": self._temporary.name,
                # A stack and buffers for each core would use up the memory limit on a big machine.
                "OPENBLAS_NUM_THREADS": "1",
            },
            start_new_session=True,
        )

    def ask(self, job: object) -> Any:
        """The answer to a job. If this raises, the worker is dead."""
        jobs, answers = self._process.stdin, self._process.stdout
        assert jobs is not None
        assert answers is not None
        timer = threading.Timer(self._seconds, self._time_out)
        timer.start()
        try:
            jobs.write(b"".join(map(pickle.dumps, [*self._unsent, job])))
            jobs.flush()
            self._unsent.clear()
            return pickle.load(answers)
        except (EOFError, OSError, pickle.UnpicklingError):
            if self._timed_out:
                raise UnreadableError(
                    f"its reader took longer than the limit of {self._seconds:g} s"
                ) from None
            raise UnreadableError("its reader crashed, or ran out of memory") from None
        finally:
            timer.cancel()

    def _time_out(self) -> None:
        self._timed_out = True
        self.kill()

    def kill(self) -> None:
        if self._process.returncode is not None:
            return
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        with contextlib.suppress(BrokenPipeError):
            self._process.communicate()
        self._temporary.cleanup()


class WorkerPool:
    """Starts a worker for each caller that waits at once, and keeps it. Safe across threads."""

    def __init__(self, catalog: Catalog, seconds: float = READ_SECONDS) -> None:
        self._catalog = catalog
        self._seconds = seconds
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._closed = False

    def run(self, job: str, path: Path, argument: object = None) -> Any:
        with self._lock:
            if self._closed:
                raise UnreadableError("the run has ended")
            worker = self._idle.pop() if self._idle else _Worker(self._catalog, self._seconds)
            self._busy.add(worker)
        answered = False
        try:
            answer = worker.ask((job, path.absolute(), argument))
            answered = True
        finally:
            self._release(worker, reusable=answered)
        if isinstance(answer, UnreadableError):
            raise answer
        return answer

    def _release(self, worker: _Worker, *, reusable: bool) -> None:
        with self._lock:
            self._busy.remove(worker)
            if reusable and not self._closed:
                self._idle.append(worker)
                return
        worker.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            idle, self._idle = self._idle, []
            for worker in self._busy:
                worker.kill()
        for worker in idle:
            worker.close()
