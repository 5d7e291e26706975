"""A sandbox runs a model's commands with no network and no way to change the inputs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class SandboxLimits:
    """What one command may use. `disk_mb` is for all the writable folders together."""

    seconds: float = 120
    memory_mb: int = 4096
    processes: int = 256
    output_mb: int = 8
    disk_mb: int = 4096


@dataclass(frozen=True, kw_only=True)
class SandboxSpec:
    """What one context's commands may see and do."""

    root: Path
    """The working folder, read-only. The host may add files to it between commands."""
    writable: Sequence[str] = ()
    """Names of existing folders directly under `root` that commands may change."""
    code: Sequence[Path] = ()
    """Python packages and modules that must be importable inside, beside the interpreter's own."""
    limits: SandboxLimits = field(default_factory=SandboxLimits)
    image: str | None = None


@dataclass(frozen=True, kw_only=True)
class CommandResult:
    """How a command ended. `output` is stdout and stderr, interleaved."""

    output: str
    exit_code: int | None
    """None if the sandbox ended the command."""
    exceeded: Literal["time", "memory", "processes", "output", "disk"] | None = None


class Shell(ABC):
    """An open sandbox. It runs one command at a time."""

    @abstractmethod
    async def run(self, command: str) -> CommandResult:
        """Run a bash script in a new process. Nothing it starts outlives the call, even if cancelled."""

    async def close(self) -> None:  # noqa: B027 - most shells hold nothing
        """Release what `Sandbox.open` took."""


class Sandbox(ABC):
    """A way to isolate commands."""

    name: str
    priority: int | None = None
    """With no sandbox named, the highest that works is used. None: only when named."""
    takes_image: bool = False
    """Runs commands in `SandboxSpec.image`. Such a sandbox is used if, and only if, an image is given."""

    @abstractmethod
    def unavailable(self) -> str | None:
        """None if a trial run works here; else the reason and the fix."""

    def caveats(self) -> Sequence[str]:
        """What it does not block on this machine, a short phrase each. The user is told."""
        return ()

    @abstractmethod
    def open(self, spec: SandboxSpec) -> Shell:
        """Prepare to run commands. Raise `InputError` if the spec cannot work, say a missing image."""
