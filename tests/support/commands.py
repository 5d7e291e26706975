"""The real command line, in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, "-m", "veriharness"]


def cli(*arguments, cwd=None, **environment):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=cwd or os.environ["HOME"],
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        timeout=300,
    )
