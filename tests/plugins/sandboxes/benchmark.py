"""CPU for each command, beside a bare bwrap loop. Run by hand: python tests/plugins/sandboxes/benchmark.py"""

import asyncio
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

from veriharness import SandboxSpec
from veriharness_plugins.sandboxes import veriharness_sandboxes

COMMANDS, ROUNDS = 100, 5
BARE = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "bash", "-c"]


class Bare:
    async def run(self, command):
        subprocess.run([*BARE, command], capture_output=True, check=True)


def cpu_seconds():
    return [sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]


async def milliseconds_each(shell):
    before = cpu_seconds()
    for _ in range(COMMANDS):
        await shell.run("true")
    return [1000 * (end - start) / COMMANDS for start, end in zip(before, cpu_seconds(), strict=True)]


async def main(root):
    (root / "scratch").mkdir()
    spec = SandboxSpec(root=root, writable=["scratch"])
    usable = [each for each in veriharness_sandboxes() if not each.takes_image and not each.unavailable()]
    shells = {"bare bwrap": Bare()} | {each.name: each.open(spec) for each in usable}
    rounds = [{name: await milliseconds_each(shell) for name, shell in shells.items()} for _ in range(ROUNDS)]
    for name in shells:
        own, children = (statistics.median(each[name][who] for each in rounds) for who in (0, 1))
        print(f"{name:12} harness {own:5.2f} ms   sandbox and bash {children:5.1f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder)))
