"""Run tests as an ordinary user from a test run as root.

    from tests.plugins.sandboxes.ordinary_user import run_as_ordinary_user

    def test_as_an_ordinary_user():
        run_as_ordinary_user("tests/engine/test_links.py::test_out")

Python or the checkout may lie in a folder that only root can enter. In a mount namespace of its own, the
test process sees an empty folder there that holds just those two. Nothing on the machine is changed.
"""

import ctypes
import os
import re
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from veriharness.testing.sandbox_suite import skip_if_unavailable

CHECKOUT = Path(__file__).resolve().parents[3]
NOBODY = 65534
CANNOT_SWITCH = 77
CLONE_NEWNS = 0x20000


def run_as_ordinary_user(*arguments):
    """Run pytest on node ids relative to the checkout. Fails unless some pass and none fails."""
    if sys.platform != "linux" or os.geteuid() != 0:
        pytest.skip("only root on Linux can switch to another user")
    with tempfile.TemporaryDirectory(prefix="ordinary-") as home:
        os.chown(home, NOBODY, NOBODY)
        kept = {name: value for name, value in os.environ.items() if name.startswith("VERIHARNESS_TEST_")}
        own = dict.fromkeys(["HOME", "TMPDIR", "HYPOTHESIS_STORAGE_DIRECTORY"], home)
        finished = subprocess.run(
            [sys.executable, __file__, "-q", "-rs", "-p", "no:cacheprovider", *arguments],
            env={**kept, **own, "PATH": os.environ["PATH"], "LANG": "C.UTF-8"},
            cwd=CHECKOUT,
            capture_output=True,
            text=True,
        )
    report = finished.stdout + finished.stderr
    if finished.returncode == CANNOT_SWITCH:
        skip_if_unavailable(report)
    assert finished.returncode == 0, report
    if not re.search(r"\d+ passed", report):
        skip_if_unavailable(report)
    return report


def locked_ancestor(path):
    """The outermost folder above `path` that other users cannot enter, or None."""
    return next((up for up in reversed(path.parents) if not up.stat().st_mode & stat.S_IXOTH), None)


def mount(*arguments, keep=()):
    subprocess.run(["mount", "--no-canonicalize", *arguments], pass_fds=keep, check=True)


def make_reachable(paths):
    if ctypes.CDLL(None).unshare(CLONE_NEWNS) != 0:
        print("This root may not make a mount namespace, as in a container.")
        sys.exit(CANNOT_SWITCH)
    mount("--make-rprivate", "/")
    os.umask(0o022)
    handles = {path: os.open(path, os.O_PATH) for path in sorted(paths)}
    for folder in {locked_ancestor(path) for path in paths}:
        mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", folder)
    for path, handle in handles.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.mkdir() if stat.S_ISDIR(os.fstat(handle).st_mode) else path.touch()
            mount("--bind", f"/proc/self/fd/{handle}", path, keep=[handle])


def main():
    needed = [Path(sys.prefix), Path(sys.base_prefix), *filter(Path.exists, CHECKOUT.iterdir())]
    if locked := {name for path in needed for name in (path, path.resolve()) if locked_ancestor(name)}:
        make_reachable(locked)
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)
    os.chdir(CHECKOUT)
    os.execv(sys.executable, [sys.executable, "-m", "pytest", *sys.argv[1:]])


if __name__ == "__main__":
    main()
