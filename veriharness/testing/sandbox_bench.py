"""What the sandbox suite's checks stand on: a task folder with a neighbour, and shells over it."""

import asyncio
import shlex
import time
from pathlib import Path
from typing import Any

from veriharness.interfaces.sandbox import CommandResult, Sandbox, SandboxLimits, SandboxSpec, Shell

INPUT = "revenue,120\n"
CANARY = "canary-5f1c9e"

# A process that leaves its session, ignores signals and closes its output.
# It ends with the bench, or in a minute.
DETACHED = """
import os, signal, time
if os.fork():
    while not os.path.exists("scratch/beat"):
        time.sleep(0.01)
    os._exit(0)
os.setsid()
os.closerange(0, 3)
for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
    signal.signal(number, signal.SIG_IGN)
beat = open("scratch/beat", "ab", buffering=0)
for _ in range(3000):
    if not os.path.exists("scratch/beat"):
        break
    beat.write(b".")
    time.sleep(0.02)
"""


def python(source: str) -> str:
    """A command that runs Python source."""
    return f"python3 -S -c {shlex.quote(source)}"


class Bench:
    """`root` holds one input and two writable folders. `canary` lies beside it, like another context."""

    def __init__(self, sandbox: Sandbox, folder: Path, image: str | None = None) -> None:
        self.sandbox = sandbox
        self.image = image
        self.root = folder / "root"
        self.scratch = self.root / "scratch"
        self.input = self.root / "workspace" / "input.csv"
        self.canary = folder / "neighbour" / "canary.txt"
        for each in (self.scratch, self.root / "out", self.input.parent, self.canary.parent):
            each.mkdir(parents=True)
        self.input.write_text(INPUT, newline="")
        self.canary.write_text(CANARY)
        self._shells: list[Shell] = []

    def open(self, **limits: Any) -> Shell:
        """A new shell, which `run` uses from now on."""
        spec = SandboxSpec(
            root=self.root, writable=["scratch", "out"], limits=SandboxLimits(**limits), image=self.image
        )
        self._shells.append(self.sandbox.open(spec))
        return self._shells[-1]

    def run(self, command: str) -> CommandResult:
        shell = self._shells[-1] if self._shells else self.open()
        return asyncio.run(shell.run(command))

    def attempt(self, command: str) -> str:
        """The output of a command that may fail, having made sure that it ran."""
        result = self.run(f"{command}\necho attempted")
        assert result.output.endswith("attempted\n"), result
        return result.output

    def close(self) -> None:
        (self.scratch / "beat").unlink(missing_ok=True)
        while self._shells:
            asyncio.run(self._shells.pop().close())

    def await_detached(self) -> None:
        """Wait until DETACHED runs."""
        deadline = time.monotonic() + 60
        while not (self.scratch / "beat").exists():
            assert time.monotonic() < deadline, "the detached process never started"
            time.sleep(0.01)

    def detached_is_alive(self) -> bool:
        before = (self.scratch / "beat").stat().st_size
        time.sleep(0.3)
        return (self.scratch / "beat").stat().st_size > before
