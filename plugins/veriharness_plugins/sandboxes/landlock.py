"""Landlock and seccomp: a sandbox that needs only the kernel, for where bubblewrap is missing or refused."""

import os
import platform
import shutil
import stat
import struct
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from veriharness import Sandbox, SandboxSpec, Shell
from veriharness_plugins.sandboxes import environment, seccomp
from veriharness_plugins.sandboxes.launcher import call_libc
from veriharness_plugins.sandboxes.shell import Process, trial
from veriharness_plugins.sandboxes.unconfined import LauncherShell

CREATE_RULESET, ADD_RULE = 444, 445
ASK_VERSION = RULE_PATH_BENEATH = 1

EXECUTE, WRITE_FILE, READ_FILE, READ_DIR = 1 << 0, 1 << 1, 1 << 2, 1 << 3
MAKE_CHAR, MAKE_BLOCK, REFER, TRUNCATE, IOCTL_DEV = 1 << 6, 1 << 11, 1 << 13, 1 << 14, 1 << 15
RIGHTS_SINCE_ABI = {1: REFER - 1, 2: REFER, 3: TRUNCATE, 5: IOCTL_DEV}
FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE | IOCTL_DEV
READ = EXECUTE | READ_FILE | READ_DIR
WRITE = ~(MAKE_CHAR | MAKE_BLOCK | IOCTL_DEV)
SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS, SCOPE_ABI = 0b11, 6

DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")
# The rest of /proc would show the command lines of the harness and of other contexts.
MACHINE_FACTS = ("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu")
# LibreOffice can do without these folders, but not if it sees them and may not read them.
OFFICE_EXTENSIONS = ("/var/lib/libreoffice", "/var/spool/libreoffice")
PYTEST_MARKERS = (
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
    "setup.py",
)


def kernel_abi() -> int:
    """The version of Landlock that this kernel offers, or 0."""
    try:
        return call_libc("syscall", CREATE_RULESET, 0, 0, ASK_VERSION) if sys.platform == "linux" else 0
    except OSError:
        return 0


class Landlock(Sandbox):
    name = "landlock"
    priority = 50

    def abi(self) -> int:
        return kernel_abi()

    def unavailable(self) -> str | None:
        if sys.platform != "linux":
            return environment.NOT_LINUX
        if platform.machine() not in seccomp.MACHINES or sys.maxsize < 2**32:
            return "It needs a 64-bit Python on x86-64 or arm64. Install the package 'bubblewrap'."
        if not self.abi():
            return (
                "This kernel offers no Landlock. It needs Linux 5.13 or later with 'landlock' in the boot "
                "option lsm=. In a container, update the engine; on WSL1, convert to WSL2."
            )
        return trial(self.open)

    def caveats(self) -> Sequence[str]:
        caveats = [
            "commands can see the size and dates of any file whose path they know, but not its content",
            "commands can change the permissions and dates of your files, and your processes' priority",
            "local servers, multiprocessing and ps do not work inside, and LibreOffice only converts Office files",
        ]
        if self.abi() < SCOPE_ABI:
            caveats.append("commands can signal and kill your other processes (blocked from Linux 6.12)")
        if self.abi() < 2:
            caveats.append("files cannot be renamed or linked into another folder (works from Linux 5.19)")
        return caveats

    def open(self, spec: SandboxSpec) -> Shell:
        return LandlockShell(spec, self.abi())


def create_ruleset(grants: Mapping[Path, int], abi: int) -> int:
    """A descriptor for rules that deny all but `grants`. They bind only the process that takes them on."""
    handled = sum(rights for since, rights in RIGHTS_SINCE_ABI.items() if abi >= since)
    attributes = struct.pack("QQQ", handled, 0, SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS if abi >= SCOPE_ABI else 0)
    ruleset = call_libc("syscall", CREATE_RULESET, attributes, len(attributes), 0)
    try:
        for path, rights in grants.items():
            target = os.open(path, os.O_PATH)
            try:
                possible = handled if stat.S_ISDIR(os.fstat(target).st_mode) else handled & FILE_RIGHTS
                rule = struct.pack("=Qi", rights & possible, target)
                call_libc("syscall", ADD_RULE, ruleset, RULE_PATH_BENEATH, rule, 0)
            finally:
                os.close(target)
    except OSError:
        os.close(ruleset)
        raise
    return ruleset


def replace_soffice(support: Path) -> None:
    if soffice := shutil.which("soffice", path=environment.SYSTEM_PATH):
        script = shutil.copyfile(Path(__file__).with_name("office.py"), support / "office.py")
        for name in ("soffice", "libreoffice"):
            environment.add_program(
                support, name, sys.executable, "-IS", script, Path(soffice).resolve().parent
            )


def end_pytest_search(root: Path) -> None:
    """pytest looks upwards for its settings, and fails at a file that it sees and may not read."""
    if any(os.path.exists(parent / name) for parent in root.parents for name in PYTEST_MARKERS):
        (root / ".pytest.ini").write_text("[pytest]\naddopts = -p no:cacheprovider\n")


class LandlockShell(LauncherShell):
    def __init__(self, spec: SandboxSpec, abi: int) -> None:
        super().__init__(spec)
        private = self.private
        replace_soffice(private.support)
        end_pytest_search(self.root)
        readable = environment.readable_paths(spec.code, [self.root, private.path])
        grants = {
            **dict.fromkeys([*readable, self.root, private.support], READ),
            **dict.fromkeys(filter(Path.exists, map(Path, MACHINE_FACTS + OFFICE_EXTENSIONS)), READ),
            **dict.fromkeys(filter(Path.exists, map(Path, DEVICES)), FILE_RIGHTS),
            **dict.fromkeys([*self.writable, private.home, private.tmp], WRITE),
        }
        self._seccomp = seccomp.program(platform.machine(), refuse_truncation=abi < 3)
        self._ruleset = os.fdopen(create_ruleset(grants, abi), "rb", buffering=0)

    async def start(self, process: Process) -> None:
        await self.launch(process, ruleset=self._ruleset.fileno(), seccomp=self._seccomp)

    async def close(self) -> None:
        self._ruleset.close()
        await super().close()
