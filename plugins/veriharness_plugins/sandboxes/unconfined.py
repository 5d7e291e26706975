"""No sandbox: commands run as the user, with a cleared environment, limits and clean-up."""

import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

from veriharness import Sandbox, SandboxSpec, Shell
from veriharness_plugins.sandboxes import environment, launcher
from veriharness_plugins.sandboxes.shell import Process, ProcessShell, bash_script, trial


class Unconfined(Sandbox):
    name = "none"

    def unavailable(self) -> str | None:
        if sys.platform == "win32":
            return "It needs Linux or macOS. On Windows, install Docker or podman and pass --image IMAGE."
        return trial(self.open)

    def caveats(self) -> Sequence[str]:
        caveats = ["it blocks nothing: commands can use the network, and read and change all that you can"]
        if sys.platform != "linux":
            caveats.append("memory and processes are not limited, and a detached process is not ended")
        return caveats

    def open(self, spec: SandboxSpec) -> Shell:
        return LauncherShell(spec)


class LauncherShell(ProcessShell):
    """Runs commands in the machine's own file tree, under `launcher`."""

    def __init__(self, spec: SandboxSpec) -> None:
        super().__init__(spec)
        private = self.private
        environment.install_python(private.support, spec.code)
        self._bash = [environment.find_bash(), "-c", bash_script(spec.limits, own_user=False), "bash"]
        self._variables = environment.variables(
            root=self.root, home=private.home, tmp=private.tmp, support=private.support
        )

    async def start(self, process: Process) -> None:
        await self.launch(process, ruleset=-1, seccomp=b"")

    async def launch(self, process: Process, *, ruleset: int, seccomp: bytes) -> None:
        argv = [sys.executable, "-I", "-S", launcher.__file__, str(ruleset), seccomp.hex(), *self._bash]
        await self.spawn(process, argv, self._variables, [ruleset] if ruleset >= 0 else [])

    async def stop(self, process: Process) -> None:
        with suppress(ProcessLookupError):
            os.kill(process.transport.get_pid(), signal.SIGTERM)
