"""What a command finds of this machine: its programs, the harness's Python, and a few variables."""

import glob
import os
import shlex
import shutil
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from veriharness import InputError

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"
PROGRAM_FOLDERS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "share", "include")
# Not all of /usr, /opt or /etc: people keep projects in /usr/src and /opt, and secrets in /etc.
SYSTEM_PATTERNS = (
    *(f"{prefix}/{name}" for prefix in ("/usr", "/usr/local") for name in PROGRAM_FOLDERS),
    *("/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/opt/libreoffice*"),
    *("/etc/alternatives", "/etc/ld.so.cache", "/etc/ld-musl-*", "/etc/fonts", "/var/cache/fontconfig"),
    *("/etc/libreoffice", "/etc/java*", "/etc/ImageMagick-*", "/etc/mime.types", "/etc/ssl/openssl.cnf"),
)
NOT_LINUX = "It needs Linux. On macOS and Windows, install Docker or podman and pass --image IMAGE."

COMMON_VARIABLES = {
    "LANG": "C.UTF-8",
    "TERM": "dumb",
    "USER": "sandbox",
    "PYTHONUNBUFFERED": "1",  # so that a command that is stopped has shown how far it got
    "PYTHONDONTWRITEBYTECODE": "1",  # or __pycache__ would be delivered
    "OMP_NUM_THREADS": "1",  # a thread for each core would use up the limits on a large machine
    "GIT_AUTHOR_NAME": "sandbox",
    "GIT_AUTHOR_EMAIL": "sandbox@localhost",
    "GIT_COMMITTER_NAME": "sandbox",
    "GIT_COMMITTER_EMAIL": "sandbox@localhost",
}


def find_bash() -> str:
    if bash := shutil.which("bash", path=SYSTEM_PATH) or shutil.which("bash"):
        return bash
    raise InputError("Commands need bash, which is not installed. Install the package 'bash'.")


def python_paths() -> Iterator[Path]:
    """The interpreter and its libraries. A prefix is not given whole: it may be /usr, or a project."""
    for prefix in (sys.prefix, sys.base_prefix, sys.base_exec_prefix):
        yield from (Path(prefix, name) for name in ("bin", "lib", "lib64", "pyvenv.cfg"))
    yield from map(Path, site.getsitepackages())
    if site.ENABLE_USER_SITE:
        yield Path(site.getusersitepackages())
    step = Path(sys.executable)
    while step.is_symlink():
        step = Path(os.path.normpath(step.parent / step.readlink()))
        yield step


def readable_paths(code: Iterable[Path], hidden: Iterable[Path]) -> list[Path]:
    """All that a command may read outside its own folders, by given name and by real name, outermost only."""
    system = (Path(match) for pattern in SYSTEM_PATTERNS for match in glob.glob(pattern))
    named = {path.absolute() for path in (*system, *python_paths(), *code) if path.exists()}
    paths = named | {path.resolve() for path in named}
    outermost = sorted(path for path in paths if paths.isdisjoint(path.parents))
    for folder in hidden:
        if around := paths.intersection(folder.parents):
            raise InputError(
                f"{folder} lies inside {min(around)}, which every sandbox can read. "
                "Keep the run folder and TMPDIR elsewhere."
            )
    return outermost


def add_program(support: Path, name: str, *command: str | Path) -> None:
    """Put `name` first on PATH, to run `command` with its own arguments added."""
    script = f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n'
    (support / "bin").mkdir(exist_ok=True)
    (support / "bin" / name).write_text(script, encoding="utf-8")
    (support / "bin" / name).chmod(0o755)


def install_python(support: Path, code: Sequence[Path]) -> None:
    """Fill `support` with `bin/python3` and with `code/`, a folder of links to import from."""
    for name in ("python", "python3"):
        # A link would lose the virtual environment.
        add_program(support, name, sys.executable)
    (support / "code").mkdir()
    for name, path in {path.name: path for path in reversed(code)}.items():
        (support / "code" / name).symlink_to(path.resolve())


def variables(*, root: Path, home: Path, tmp: Path, support: Path) -> dict[str, str]:
    """A command's whole environment, given those folders as it sees them."""
    return {
        **COMMON_VARIABLES,
        "PATH": f"{support}/bin:{sysconfig.get_path('scripts')}:{SYSTEM_PATH}",
        "HOME": str(home),
        "TMPDIR": str(tmp),
        "PYTHONPATH": f"{support}/code",
        **({"PYTHONUSERBASE": site.getuserbase()} if site.ENABLE_USER_SITE else {}),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": str(root),  # the run folder may lie in the user's own repository
    }
