"""Run inside a mount namespace: fills a small disk during a model call, then makes room and resumes."""

import contextlib
import json
import subprocess
import sys
from pathlib import Path

from tests.support.tasks import DELIVER, REVISE, bash, script
from veriharness import verify
from veriharness.testing import ScriptedModel

task, disk = Path(sys.argv[1]), Path(sys.argv[2])
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk], check=True)
LONG_CALL = bash(
    f"test -f scratch/note && echo {'x' * 50_000} > /dev/null && sed -i s/USD/EUR/ out/answer.txt"
)


def fill_the_disk(request):
    with contextlib.suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
        while True:
            filler.write(b"x" * 4096)
    return LONG_CALL


def attempt():
    model = ScriptedModel(script(judge=[bash("touch scratch/note"), REVISE, fill_the_disk, DELIVER]))
    result = verify(task, model=model, out=disk / "run")
    return {
        "status": result.status,
        "error": result.error,
        "outcome": result.outcome,
        "calls": len(model.requests),
    }


first = attempt()
(disk / "filler").unlink()
print(json.dumps([first, attempt()]))
