"""bubblewrap: new namespaces that hold only what a command needs."""

import json
import os
import platform
import shutil
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from veriharness import CommandResult, Sandbox, SandboxSpec, Shell
from veriharness_plugins.sandboxes import environment
from veriharness_plugins.sandboxes.shell import Process, ProcessShell, bash_script, trial
from veriharness_plugins.sandboxes.usage import MB

TASK, TMP, HOME, SUPPORT = Path("/task"), Path("/tmp"), Path("/sandbox/home"), Path("/sandbox/support")
ISOLATION = (
    *("--unshare-all", "--unshare-user", "--hostname", "sandbox"),
    *("--disable-userns", "--cap-drop", "ALL"),  # with either missing, root can remount the inputs
    *("--die-with-parent", "--new-session", "--as-pid-1"),
)
CONTAINER_MARKS = ("/.dockerenv", "/run/.containerenv")
APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


class Bubblewrap(Sandbox):
    name = "bubblewrap"
    priority = 100

    def unavailable(self) -> str | None:
        if sys.platform != "linux":
            return environment.NOT_LINUX
        if not shutil.which("bwrap"):
            return "bwrap is not installed. Install the package 'bubblewrap' (apt install bubblewrap)."
        failure = trial(self.open)
        return failure and f"{failure.rstrip('.')}. {likely_fix(failure)}".strip()

    def open(self, spec: SandboxSpec) -> Shell:
        return BubblewrapShell(spec)


def likely_fix(failure: str) -> str:
    if "bwrap:" not in failure:
        return ""
    if "Unknown option" in failure:
        return "Install bubblewrap 0.8 or later."
    if platform.release().endswith("-Microsoft"):
        return "WSL1 has no namespaces. Convert to WSL2: wsl --set-version DISTRIBUTION 2."
    if any(map(os.path.exists, CONTAINER_MARKS)):
        return "Containers refuse new namespaces by default. Use --sandbox landlock, or run outside."
    if APPARMOR_SWITCH.exists() and APPARMOR_SWITCH.read_text().strip() == "1":
        return (
            "AppArmor restricts user namespaces, as on Ubuntu 24.04. As root: apt install apparmor-profiles; "
            "cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/; "
            "apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict."
        )
    return "Allow user namespaces (sysctl user.max_user_namespaces and kernel.unprivileged_userns_clone)."


def read_only_mounts(paths: Sequence[Path]) -> Iterator[str | Path]:
    # Python may be installed under /tmp, which commands can change. A mount at the top of such a path
    # keeps them from putting a link where the next command's mounts are made.
    covers = {TMP / path.parts[2] for path in paths if TMP in path.parent.parents}
    for cover in covers:
        yield from ("--tmpfs", cover)
    for path in paths:
        if path.is_symlink() and path.parent != TMP:
            yield from ("--symlink", path.resolve(), path)
        else:
            yield from ("--ro-bind", path, path)
    for cover in covers:
        yield from ("--remount-ro", cover)


def account_files(support: Path) -> Iterator[str | Path]:
    """LibreOffice needs a user entry, and servers under test need `localhost`."""
    for name, text in {
        "passwd": f"sandbox:x:{os.getuid()}:{os.getgid()}::{HOME}:/bin/bash\n",
        "group": f"sandbox:x:{os.getgid()}:\n",
        "hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
    }.items():
        (support / name).write_text(text)
        yield from ("--symlink", SUPPORT / name, f"/etc/{name}")


class BubblewrapShell(ProcessShell):
    def __init__(self, spec: SandboxSpec) -> None:
        super().__init__(spec)
        private = self.private
        environment.install_python(private.support, spec.code)
        readable = environment.readable_paths(spec.code, [self.root, private.path])
        # bwrap would make these mount points during the first command, which would count as its use of the disk.
        for top in {Path(*path.parts[:3]) for path in readable if TMP in path.parents}:
            (private.tmp / top.name).mkdir() if top.is_dir() else (private.tmp / top.name).touch()
        arguments: list[str | Path] = [
            *ISOLATION,
            *("--proc", "/proc", "--dev", "/dev"),
            *("--size", str(spec.limits.memory_mb * MB), "--tmpfs", "/dev/shm"),
            *("--bind", private.tmp, TMP, "--bind", private.home, HOME),
            *("--ro-bind", private.support, SUPPORT, *account_files(private.support)),
            *read_only_mounts(readable),
            *("--ro-bind", self.root, TASK),
            *(word for folder in self.writable for word in ("--bind", folder, TASK / folder.name)),
            *("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", TASK),
            *(environment.find_bash(), "-c", bash_script(spec.limits, own_user=True), "bash"),
        ]
        self._program = shutil.which("bwrap") or "bwrap"
        self._arguments = [str(argument) for argument in arguments]
        # Given to bwrap itself: with --clearenv, the harness's variables would stay readable in /proc.
        self._variables = environment.variables(root=TASK, home=HOME, tmp=TMP, support=SUPPORT)

    async def run(self, command: str) -> CommandResult:
        self._info, self._info_writer = os.pipe()
        try:
            os.set_blocking(self._info, False)
            return await super().run(command)
        finally:
            os.close(self._info)
            os.close(self._info_writer)

    async def start(self, process: Process) -> None:
        argv = [self._program, "--info-fd", str(self._info_writer), *self._arguments]
        await self.spawn(process, argv, self._variables, [self._info_writer])

    async def stop(self, process: Process) -> None:
        # When the namespace's first process dies the kernel kills the rest, and only then does bwrap exit.
        with suppress(BlockingIOError, ProcessLookupError):
            os.kill(json.loads(os.read(self._info, 4096))["child-pid"], signal.SIGKILL)
