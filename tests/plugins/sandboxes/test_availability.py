"""What a user is told where a sandbox does not work."""

import asyncio
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import pytest

from veriharness_plugins.sandboxes import bubblewrap, seccomp, veriharness_sandboxes

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def sandbox(name):
    return next(each for each in veriharness_sandboxes() if each.name == name)


def stand_in(monkeypatch, folder, name, complaint):
    (folder / name).write_text(f"#!/bin/sh\necho '{complaint}' >&2\nexit 1\n")
    (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


@on_linux
@pytest.mark.parametrize("name", ["bubblewrap", "podman", "docker"])
def test_a_missing_program_is_named(monkeypatch, tmp_path, name):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "is not installed. Install" in sandbox(name).unavailable()


@on_linux
@pytest.mark.parametrize(
    ("complaint", "release", "apparmor", "fix"),
    [
        ("bwrap: Unknown option --disable-userns", "6.1.0", "0", "bubblewrap 0.8"),
        ("bwrap: setting up uid map: Permission denied", "6.8.0", "1", "bwrap-userns-restrict"),
        ("bwrap: Creating new namespace failed", "4.4.0-19041-Microsoft", "0", "WSL2"),
    ],
)
def test_a_refusing_bwrap_gives_its_reason_and_the_fix(
    monkeypatch, tmp_path, complaint, release, apparmor, fix
):
    stand_in(monkeypatch, tmp_path, "bwrap", complaint)
    (tmp_path / "switch").write_text(apparmor)
    monkeypatch.setattr(bubblewrap, "APPARMOR_SWITCH", tmp_path / "switch")
    monkeypatch.setattr(bubblewrap, "CONTAINER_MARKS", ())
    monkeypatch.setattr(platform, "release", lambda: release)
    reason = sandbox("bubblewrap").unavailable()
    assert complaint in reason
    assert fix in reason


@on_linux
def test_an_engine_that_is_not_running_gives_its_reason(monkeypatch, tmp_path):
    stand_in(monkeypatch, tmp_path, "docker", "Cannot connect to the Docker daemon")
    assert "Cannot connect to the Docker daemon. Check that 'docker info'" in sandbox("docker").unavailable()


def test_the_trial_runs_inside_an_event_loop(built_in):
    async def ask():
        return built_in("landlock").unavailable()

    assert asyncio.run(ask()) is None


@pytest.mark.parametrize("system", ["darwin", "win32"])
def test_other_systems_import_the_package_and_are_sent_to_containers(system):
    source = f"""
import asyncio, ctypes, sys, veriharness
sys.modules.update(dict.fromkeys(["resource", "fcntl", "pwd", "grp", "termios"]))
sys.platform, ctypes.CDLL = {system!r}, None
from veriharness_plugins.sandboxes import veriharness_sandboxes
for sandbox in veriharness_sandboxes()[:2]:
    print(sandbox.unavailable())
"""
    assert subprocess.check_output([sys.executable, "-c", source], text=True).count("--image") == 2


@pytest.mark.parametrize(("column", "header"), [(0, "*/asm/unistd_64.h"), (1, "asm-generic/unistd.h")])
def test_call_numbers_agree_with_the_kernels_headers(column, header):
    path = next(Path("/usr/include").glob(header), None)
    if path is None:
        pytest.skip(f"no {header} in /usr/include")
    defined = dict(re.findall(r"#define __NR(?:3264)?_(\w+)\s+(\d+)", path.read_text()))
    expected = {call: int(defined[call]) if call in defined else None for call in seccomp.NUMBERS}
    assert {call: both[column] for call, both in seccomp.NUMBERS.items()} == expected
