"""podman and Docker: each command runs in a new container of the user's own image."""

import asyncio
import csv
import io
import os
import re
import shutil
import subprocess
import sys
import uuid
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from veriharness import InputError, Sandbox, SandboxLimits, SandboxSpec, Shell
from veriharness_plugins.sandboxes.environment import COMMON_VARIABLES
from veriharness_plugins.sandboxes.shell import Limit, Process, ProcessShell, bash_script, happens, trial

ENGINE_SECONDS = 60
ISOLATION = (
    *("--pull=never", "--network=none", "--read-only", "--cap-drop=ALL", "--ipc=private"),
    *("--security-opt=no-new-privileges", "--no-healthcheck", "--log-driver=none", "--hostname=sandbox"),
    "--security-opt=label=disable",  # SELinux would refuse the mounts, and relabelling changes the inputs
)
PROXIES = ("http_proxy", "https_proxy", "ftp_proxy", "all_proxy", "no_proxy")

# The engine may be in a virtual machine, so the container watches itself, with nothing but bash. The
# watcher reports an excess on stderr. When stdin closes, because the harness says so or has died, it ends
# the container's first process, and with that all the others.
WATCHED_RUN = """
trap exit USR1;
{
  trap '' PIPE;
  while read -rt 0.1; (( $? > 128 )); do
    tasks=(/proc/[0-9]*/task/*); kb=0;
    for file in /proc/[0-9]*/smaps_rollup; do
      while read -r name size _; do
        case $name in Pss_Anon:|Pss_Shmem:) (( kb += size ));; esac;
      done 2>/dev/null <"$file";
    done;
    (( ${#tasks[@]} > PROCESSES + 2 )) && echo veriharness: exceeded processes >&2;
    (( kb > MEMORY_KB )) && echo veriharness: exceeded memory >&2;
  done;
  kill -USR1 $$;
} <&0 >/dev/null &
exec </dev/null 2>&1;
(trap - INT QUIT; eval "$REPLY") & wait $!
"""


class Container(Sandbox):
    """An engine with Docker's command line."""

    takes_image = True

    def __init__(self, name: str, priority: int) -> None:
        self.name = name
        self.priority = priority
        self._prepared: dict[str, partial[ContainerShell]] = {}

    def unavailable(self) -> str | None:
        if not shutil.which(self.name):
            return f"{self.name} is not installed. Install it; on macOS and Windows, its Desktop application."
        try:
            self._ask("info")
        except InputError as error:
            start = "podman machine start" if self.name == "podman" else "start Docker Desktop or the service"
            return f"{error} Check that '{self.name} info' works for this user ({start})."
        return None

    def caveats(self) -> Sequence[str]:
        return [
            "commands find only the image's programs: the skills' scripts need python3 and veriharness there"
        ]

    def open(self, spec: SandboxSpec) -> Shell:
        if not spec.image:
            raise InputError(f"The {self.name} sandbox needs an image. Pass --image IMAGE.")
        if spec.image not in self._prepared:
            self._prepared[spec.image] = self._prepare(spec.image)
        return self._prepared[spec.image](spec)

    def _prepare(self, image: str) -> "partial[ContainerShell]":
        try:
            identifier = self._ask("image", "inspect", "--format={{.Id}}", "--", image).strip()
        except InputError as error:
            raise InputError(
                f"{self.name} has no image '{image}', and none is ever pulled for you. Run '{self.name} pull "
                f"{image}', build it, or name the engine that has it with --sandbox. {error}"
            ) from error
        open_shell = partial(ContainerShell, engine=self.name, options=self._options(), image=identifier)
        if failure := trial(open_shell, "true"):
            raise InputError(f"{self.name} cannot run commands in '{image}', which must hold bash. {failure}")
        return open_shell

    def _options(self) -> list[str]:
        rootless = re.search(r'"rootless": ?true|name=rootless', self._ask("info", "--format={{json .}}"))
        # What the container writes must belong to the user. A rootless engine's root is that user.
        user = "0:0" if rootless or sys.platform == "win32" else f"{os.getuid()}:{os.getgid()}"
        # Both engines hand proxy settings, which may hold a password, to every container.
        if self.name != "podman":
            return [f"--user={user}", *(f"--env={name}=" for low in PROXIES for name in (low, low.upper()))]
        return [f"--user={user}", "--http-proxy=false", "--pid=private", *inherited_ulimits()]

    def _ask(self, *arguments: str) -> str:
        try:
            answer = subprocess.run(
                [self.name, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=ENGINE_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise InputError(f"{self.name} did not answer: {error}.") from error
        if answer.returncode:
            raise InputError(f"{self.name} said: {answer.stderr.strip().rstrip('.')}.")
        return answer.stdout


def inherited_ulimits() -> list[str]:
    """podman asks for higher limits than its own, and fails where it may not raise them."""
    if sys.platform != "linux":
        return []
    import resource

    files, processes = (
        resource.getrlimit(kind)[1] for kind in (resource.RLIMIT_NOFILE, resource.RLIMIT_NPROC)
    )
    ceiling = int(Path("/proc/sys/kernel/pid_max").read_text())  # as root, podman lowers its own to this
    processes = ceiling if processes == resource.RLIM_INFINITY else min(processes, ceiling)
    return [f"--ulimit=nofile={files}:{files}", f"--ulimit=nproc={processes}:{processes}"]


def mount(source: Path, target: str, *options: str) -> str:
    """The engines read this option as a row of CSV, so a path may hold a comma."""
    row = io.StringIO()
    csv.writer(row).writerow(["type=bind", f"source={source}", f"target={target}", *options])
    return f"--mount={row.getvalue().rstrip()}"


def watched_script(limits: SandboxLimits) -> str:
    run = " ".join(WATCHED_RUN.split())
    run = run.replace("PROCESSES", str(limits.processes)).replace("MEMORY_KB", str(limits.memory_mb * 1024))
    return bash_script(limits, own_user=False, run=run)


class ContainerShell(ProcessShell):
    def __init__(self, spec: SandboxSpec, *, engine: str, options: Sequence[str], image: str) -> None:
        super().__init__(spec)
        variables = {**COMMON_VARIABLES, "HOME": "/sandbox/home", "TMPDIR": "/tmp"}
        self._engine = engine
        self._arguments = [
            *("--rm", "--interactive", *ISOLATION, *options),
            # The watcher names an excess; these stop one that is too quick for it.
            f"--memory={2 * spec.limits.memory_mb + 64}m",
            f"--pids-limit={2 * spec.limits.processes + 16}",
            mount(self.root, "/task", "readonly"),
            *(mount(folder, f"/task/{folder.name}") for folder in self.writable),
            *(mount(self.private.home, "/sandbox/home"), mount(self.private.tmp, "/tmp")),
            *(f"--env={name}={value}" for name, value in variables.items()),
            *("--workdir=/task", "--entrypoint=bash", image, "-c", watched_script(spec.limits), "bash"),
        ]

    async def start(self, process: Process) -> None:
        self._name = f"veriharness-{uuid.uuid4().hex}"
        # The engine's client needs the user's variables, and passes none of them on.
        await self.spawn(process, [self._engine, "run", f"--name={self._name}", *self._arguments], None)

    def excess(self, process: Process) -> Limit | None:
        limits: tuple[Limit, ...] = ("processes", "memory")
        return next((each for each in limits if f"exceeded {each}".encode() in process.messages), None)

    async def stop(self, process: Process) -> None:
        if stdin := process.transport.get_pipe_transport(0):
            stdin.close()
        if not await happens(process.exited, 2):  # the command may have killed the watcher
            for action in (["kill"], ["rm", "--force"]):
                await asyncio.to_thread(
                    subprocess.run, [self._engine, *action, self._name], capture_output=True, check=False
                )
