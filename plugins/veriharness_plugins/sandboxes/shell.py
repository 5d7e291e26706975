"""What the built-in sandboxes share: one process for each command, watched until nothing of it is left.

The process runs `bash_script`. Its stdin carries the command, ended by NUL, so that length is no problem.
Its stdout is the command's output, and its stderr is the sandbox's own: STARTED, or why it could not start.
"""

import asyncio
import re
import tempfile
import time
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Literal

from veriharness import CommandResult, SandboxLimits, SandboxSpec, Shell, VeriHarnessError
from veriharness_plugins.sandboxes.folders import PrivateFolder, writable_folders
from veriharness_plugins.sandboxes.usage import MB, disk_usage, process_excess

Limit = Literal["time", "memory", "processes", "output", "disk"]

STARTED = "veriharness: started"
RUN = 'exec </dev/null 2>&1; (eval "$REPLY")'
POLL_SECONDS = 0.1
GRACE_SECONDS = 10
FILE_TOO_LARGE = 128 + 25  # SIGXFSZ
# The kernel refuses an allocation past the limit and tells only the program, whose last words these are.
REFUSED_ALLOCATION = re.compile(
    r"MemoryError\b|cannot allocate|memory exhausted|out of memory|std::bad_alloc", re.IGNORECASE
)
HOLDS_NUL = "Nothing was run: bash cannot read a command that holds a NUL character. Use printf '\\0'.\n"


class StartError(VeriHarnessError):
    """The sandbox itself failed, so the command did not run."""


def bash_script(limits: SandboxLimits, *, own_user: bool, run: str = RUN) -> str:
    """Read the command, set the kernel's limits and run it.

    `own_user` says that the kernel counts the sandbox's processes apart from the user's others.
    """
    # Files and processes get room to pass their limits, so that the excess is seen and can be named.
    ulimits = ["-c 0", f"-d {limits.memory_mb * 1024}", f"-f {(limits.disk_mb + 1) * 1024}"]
    if own_user:
        ulimits.append(f"-u {2 * limits.processes + 16}")
    # All on one line, so that bash's messages number the command's lines from 1.
    return "; ".join(
        [
            "LC_ALL=C read -rd '' || exit",
            *(f"ulimit {option} 2>/dev/null" for option in ulimits),  # fails only if it is lower already
            f"echo {STARTED} >&2 || exit",  # fails if the harness died before the sandbox was tied to it
            run,
            "exit",
        ]
    )


class Process(asyncio.SubprocessProtocol):
    """One command's process, and what it has written."""

    transport: asyncio.SubprocessTransport

    def __init__(self, output_limit: int) -> None:
        self.output = bytearray()
        self.messages = bytearray()
        self.exceeded: Limit | None = None
        self.started = asyncio.Event()
        self.due = asyncio.Event()
        """Set once it has ended, or must."""
        self.exited = asyncio.Event()
        self.drained = asyncio.Event()
        self._output_limit = output_limit

    def exceed(self, limit: Limit | None) -> None:
        if limit:
            self.exceeded = self.exceeded or limit
            self.due.set()

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        assert isinstance(data, bytes)
        if fd == 1:
            room = self._output_limit - len(self.output)
            self.output += data[:room]
            if len(data) > room:
                self.exceed("output")
        elif len(self.messages) < MB:
            self.messages += data
            if STARTED.encode() in self.messages:
                self.started.set()

    def process_exited(self) -> None:
        self.exited.set()
        self.due.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set()


async def happens(event: asyncio.Event, seconds: float) -> bool:
    if not event.is_set():
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await event.wait()
    return event.is_set()


class ProcessShell(Shell):
    """A shell whose subclass says how to start the process and how to end it."""

    def __init__(self, spec: SandboxSpec) -> None:
        self.limits = spec.limits
        self.root = spec.root.resolve()
        self.writable = writable_folders(self.root, spec.writable)
        self.private = PrivateFolder()
        self._counted = [*self.writable, self.private.home, self.private.tmp]

    @abstractmethod
    async def start(self, process: Process) -> None:
        """Call `spawn`."""

    @abstractmethod
    async def stop(self, process: Process) -> None:
        """Make the process exit, after all that it started."""

    def excess(self, process: Process) -> Limit | None:
        """The limit on memory or processes that is passed now. Runs in a thread."""
        return process_excess(process.transport.get_pid(), self.limits)

    async def spawn(
        self, process: Process, argv: Sequence[str], env: Mapping[str, str] | None, fds: Sequence[int] = ()
    ) -> None:
        try:
            process.transport, _ = await asyncio.get_running_loop().subprocess_exec(
                lambda: process, *argv, env=env, cwd=self.root, pass_fds=fds, start_new_session=True
            )
        except OSError as error:
            raise StartError(f"The sandbox could not start: {error}") from error

    async def run(self, command: str) -> CommandResult:
        if "\0" in command:
            return CommandResult(output=HOLDS_NUL, exit_code=2)
        process = Process(self.limits.output_mb * MB)
        # A sandbox that is killed while it starts leaves its command running, so it is never cancelled.
        supervisor = asyncio.create_task(self._supervise(process, command))
        try:
            return await asyncio.shield(supervisor)
        except asyncio.CancelledError:
            process.due.set()
            while not supervisor.done():
                with suppress(asyncio.CancelledError, StartError):
                    await asyncio.shield(supervisor)
            raise

    async def close(self) -> None:
        await asyncio.to_thread(self.private.remove)

    async def _supervise(self, process: Process, command: str) -> CommandResult:
        # Over the limit, only growth is an excess: the context must be able to tidy up.
        disk_allowed = max(self.limits.disk_mb * MB, await disk_usage(self._counted, idle=True))
        await self.start(process)
        try:
            stdin = process.transport.get_pipe_transport(0)
            assert isinstance(stdin, asyncio.WriteTransport)
            stdin.write(command.encode(errors="replace") + b"\0")
            await self._watch(process, disk_allowed)
            stopped = not process.exited.is_set()
        finally:
            await self._finish(process)
        if not process.started.is_set():
            reason = process.messages.decode(errors="replace").strip() or "it gave no reason"
            raise StartError(f"The sandbox could not start: {reason}")
        code = None if stopped else process.transport.get_returncode()
        output = process.output.decode(errors="replace")
        if await disk_usage(self._counted, idle=True) > disk_allowed or code == FILE_TOO_LARGE:
            process.exceed("disk")
        if code and REFUSED_ALLOCATION.search(output[-1000:].rstrip().rpartition("\n")[2]):
            process.exceed("memory")
        return CommandResult(output=output, exit_code=code, exceeded=process.exceeded)

    async def _watch(self, process: Process, disk_allowed: int) -> None:
        """Return when the process has ended, or must."""
        deadline = time.monotonic() + self.limits.seconds
        next_walk = 0.0
        while not await happens(process.due, min(POLL_SECONDS, deadline - time.monotonic())):
            now = time.monotonic()
            if now >= deadline:
                process.exceed("time")
                return
            process.exceed(await asyncio.to_thread(self.excess, process))
            if now >= next_walk and not process.due.is_set():
                if await disk_usage(self._counted, idle=False) > disk_allowed:
                    process.exceed("disk")
                next_walk = now + 10 * (time.monotonic() - now)  # a large tree is walked less often

    async def _finish(self, process: Process) -> None:
        try:
            patience = time.monotonic() + GRACE_SECONDS
            while not (process.started.is_set() or process.exited.is_set()) and time.monotonic() < patience:
                await happens(process.started, 0.01)
            if not process.exited.is_set():
                await self.stop(process)
            if await happens(process.exited, GRACE_SECONDS):
                await happens(process.drained, 1)
        finally:
            process.transport.close()


def trial(open_shell: Callable[[SandboxSpec], Shell], program: str = "python3 -S -c ''") -> str | None:
    """Start a program in a sandbox as a run would. None if that works, else what went wrong."""

    async def attempt(root: Path) -> str | None:
        (root / "scratch").mkdir()
        shell = open_shell(SandboxSpec(root=root, writable=["scratch"]))
        try:
            result = await shell.run(f"{program} > scratch/trial")
        finally:
            await shell.close()
        return None if result.exit_code == 0 else f"A trial command failed: {result.output.strip()}"

    # The caller may be in an event loop already.
    with tempfile.TemporaryDirectory(prefix="veriharness-") as root, ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(asyncio.run, attempt(Path(root))).result()
        except (VeriHarnessError, OSError) as error:
            return str(error)
