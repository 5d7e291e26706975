import json
import os
import pty
import shutil
import subprocess
import sys

import pytest

from tests.support.commands import COMMAND, cli
from tests.support.endpoint import Endpoint
from tests.support.tasks import DELIVER, EDIT, PLAN, SELECT, script, write_files
from veriharness.testing import call

LOCAL = ["--model", "openai/local", "--api-base", "http://127.0.0.1:9/v1"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give one task folder"),
        (["absent"], "absent does not exist"),
        (["no-spec"], "has no spec/task.md"),
        (["no-rollouts"], "has no rollouts"),
        (["--task", "task/spec/task.md"], "No rollouts were given"),
        (["task", "--inputs", "task"], "--inputs goes with --task"),
        (["task", "--protocol", "full"], "No model was given. Add --model"),
        (["task", "--api-base", "http://127.0.0.1:9"], "No model was given. Add --model"),
        (["task", "--protocol", "fulll"], "Did you mean 'full'?"),
        (["task", "--protocol", "cycle.yaml"], "a cycle: a reads a"),
        (["task", "--sandbox", "bubblewarp"], "Did you mean 'bubblewrap'?"),
        (["task", "--sandbox", "podman"], "Add --image"),
        (["task", "--limit", "turn=3"], "Did you mean 'turns'?"),
        (["task", "--limit", "turns=1.5"], "The limit turns cannot be 1.5"),
        (["task", "--price", "3"], "write IN,OUT"),
        (["task", "--model", "a", "--model", "b"], "--model is given twice"),
        (["task", "--replay", "task"], "the folder of a finished run"),
        (["task", "--model", "nobody/nothing"], "nobody/nothing"),
        (["task", "--model", "anthropic/claude-haiku-4-5"], "ANTHROPIC_API_KEY"),
        (["task", *LOCAL, "--max-cost", "1"], "Add --price"),
    ],
)
def test_bad_input_exits_2_with_the_cause_and_writes_nothing(task, tmp_path, arguments, message):
    write_files(
        tmp_path,
        {
            "no-spec/rollouts/a/deliverables/x": "x",
            "no-rollouts/spec/task.md": "Do it.",
            "cycle.yaml": "version: 1\nstages: {a: {role: resolver, reads: [a]}}",
        },
    )
    done = cli("verify", *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "veriharness-runs").exists()


def test_the_summary_says_what_was_picked_changed_and_left_open(task, tmp_path):
    claim = {"claim": "[bold]Gross\x1b[2J or net?", "readings": ["gross", "net"], "prefer": "gross"}
    judge = [
        call("submit_adjudicate", base="r2", plan=PLAN, unresolved=[claim], notes="Only r2 adds up."),
        EDIT,
        DELIVER,
    ]
    with Endpoint(script(judge=judge)) as endpoint:
        flags = [
            "--api-base",
            endpoint.url,
            "--price",
            "100,1000",
            "--reasoning-effort",
            "high",
            "--out",
            "run",
        ]
        done = cli("verify", task, *flags, cwd=tmp_path, VERIHARNESS_MODEL="openai/stand-in")
    assert done.returncode == 0
    assert endpoint.received[0].body["reasoning_effort"] == "high"
    for expected in (
        "Revised r2, chosen from 3 rollouts.\nOnly r2 adds up.",
        "[refuted] The currency is USD (against all)\n    It is EUR.\n",
        '    "currency EUR" (challenge-1: read workspace/sales.txt)',
        "Changed\n  answer.txt\n    USD became EUR.",
        "Still open\n  [bold]Gross\\x1b[2J or net?\n    - gross\n    - net\n    Preferred: gross",
        "Deliverable  run/deliverables/answer.txt",
        "Cost         $1.40 (resolve $0.40, challenge $0.40, adjudicate $0.20, deliver $0.40)",
    ):
        assert expected in done.stdout
    assert "turns=2 checks=1 tokens=2200 cost=$0.40" in done.stderr


def test_loose_files_with_json_and_a_cost_limit(task, tmp_path):
    for name in ("r1", "r2"):
        shutil.copy(task / f"rollouts/{name}/deliverables/answer.txt", tmp_path / f"{name}.txt")
    with Endpoint(script(judge=[SELECT])) as endpoint:
        arguments = [
            "verify",
            "--task",
            "task/spec/task.md",
            "--inputs",
            "task/workspace",
            "r1.txt",
            "r2.txt",
        ]
        arguments += [*endpoint.flags, "--price", "100,1000", "--out", "run", "--json", "--quiet"]
        stopped = cli(*arguments, "--max-cost", "0.1", cwd=tmp_path)
        done = cli(*arguments, cwd=tmp_path)
    assert (stopped.returncode, json.loads(stopped.stdout)["status"]) == (3, "partial")
    assert (done.returncode, done.stderr, len(endpoint.received)) == (0, "", 5)
    assert json.loads(done.stdout) == json.loads((tmp_path / "run/result.json").read_text())
    assert json.loads(done.stdout)["files"] == ["r2.txt"]


def test_a_terminal_gets_a_live_table(tmp_path):
    terminal, device = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(
        [*COMMAND, "demo"], cwd=tmp_path, env=environment, stdout=device, stderr=device
    ) as demo:
        os.close(device)
        shown = b""
        try:
            while chunk := os.read(terminal, 65536):
                shown += chunk
        except OSError:
            os.close(terminal)
    assert demo.returncode == 0
    assert all(
        word in shown for word in (b"turns", b"checks", b"tokens", b"waiting", b"running", b"Revised r2")
    )


def test_help_loads_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "veriharness", "verify", "--help"],
        capture_output=True,
        text=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "typer" in imported) == (0, True)
    assert not imported & {"litellm", "openpyxl", "jsonschema"}
