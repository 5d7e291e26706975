"""The real command line, in a process of its own."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support import forks
from veriharness.cli import main

ROOT = Path(__file__).resolve().parents[2]
STREAMS = ("stdout", "stderr")
COMMAND = [sys.executable, "-m", "veriharness"]


def cli(*arguments, cwd=None, **environment):
    """In a fork that has its imports done, unless the test is about what gets imported."""
    arguments, cwd = list(map(str, arguments)), cwd or os.environ["HOME"]
    if "PYTHONPATH" in environment:
        env = {**os.environ, **environment}
        return subprocess.run([*COMMAND, *arguments], cwd=cwd, env=env, capture_output=True, text=True)
    with tempfile.TemporaryDirectory() as folder:
        code = forks.finish(start_cli(arguments, Path(folder), cwd, environment))
        return subprocess.CompletedProcess(
            arguments, code, *(Path(folder, name).read_text() for name in STREAMS)
        )


def start_cli(arguments, folder, cwd, environment):
    """What it prints goes to the files `stdout` and `stderr` in `folder`."""
    return forks.start(_main, arguments, cwd, environment, [folder / name for name in STREAMS])


def _main(arguments, cwd, environment, streams):
    for descriptor, path in enumerate(streams, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    os.chdir(cwd)
    os.environ.update(environment)
    sys.argv[1:] = arguments
    main()
