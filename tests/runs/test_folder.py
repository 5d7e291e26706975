"""The run folder: resume, refusals, interruption, a full disk, and replay."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading

import jsonschema
import pytest

from tests.support.commands import ROOT, cli, start_cli
from tests.support.endpoint import Endpoint
from tests.support.forks import finish
from tests.support.tasks import REVISE, script, tree, write_files
from veriharness import InputError, ModelError, verify, verify_async
from veriharness.testing import ScriptedModel
from veriharness.testing.sandbox_suite import skip_if_unavailable


def test_a_complete_run_is_returned_untouched(run, tmp_path):
    first, _ = run(script(), out=tmp_path / "run")
    (first.deliverables / "answer.txt").write_text("my own edit")
    again, model = run({}, out=tmp_path / "run")
    assert (again, model.requests) == (first, [])
    assert (first.deliverables / "answer.txt").read_text() == "my own edit"
    schema = json.loads((ROOT / "schemas/result.schema.json").read_text())
    jsonschema.validate(json.loads((first.folder / "result.json").read_text()), schema)


def test_a_lost_result_is_made_again_from_the_journal(run, tmp_path):
    first, _ = run(script(), out=tmp_path / "run")
    (tmp_path / "run/result.json").unlink()
    assert run({}, out=tmp_path / "run")[0] == first


@pytest.mark.parametrize("what", ["task", "protocol", "skills", "model", "seed"])
def test_another_run_is_refused_and_nothing_is_lost(run, task, tmp_path, what):
    run(script(resolve=[ModelError("down")]), out=tmp_path / "run")
    before, model = tree(tmp_path / "run"), ScriptedModel(script())
    options = {"protocol": {"protocol": "no-skills"}, "skills": {"skills": "none"}, "seed": {"seed": 1}}.get(
        what, {}
    )
    if what == "task":
        write_files(task, {"workspace/sales.txt": "changed"})
    if what == "model":
        model.name = "another"
    with pytest.raises(InputError, match=f"differs from this one in its {what}\\."):
        run(model, out=tmp_path / "run", **options)
    assert tree(tmp_path / "run") == before


@pytest.mark.parametrize(
    ("out", "message"),
    [
        ("task/run", "lies inside"),
        ("link/run", "lies inside"),
        (".", "a part of the task"),
        ("mine", "holds other files, such as thesis.txt"),
        ("mine/thesis.txt", "is a file"),
        ("mine/thesis.txt/run", "Cannot write to"),
        ("theirs", "not written by VeriHarness"),
    ],
)
def test_an_unfit_out_is_refused(run, task, tmp_path, out, message):
    write_files(tmp_path, {"mine/thesis.txt": "years of work", "theirs/run.json": "{}"})
    (tmp_path / "link").symlink_to(task)
    before = tree(tmp_path)
    with pytest.raises(InputError, match=message):
        run(script(), out=tmp_path / out)
    assert tree(tmp_path) == before


def test_the_default_folder_is_new_and_outside_the_task(run, task, monkeypatch):
    monkeypatch.chdir(task)
    folders = {run(script(), task=".", out=None)[0].folder for _ in range(2)}
    assert [folder.parent for folder in folders] == [task.parent / "veriharness-runs"] * 2


def test_a_damaged_journal_is_named(run, tmp_path):
    run(script(judge=[ModelError("down")]), out=tmp_path / "run")
    journal = tmp_path / "run/journal.jsonl"
    journal.write_bytes(journal.read_bytes().replace(b"\n", b"\n#", 1))
    with pytest.raises(InputError, match=r"journal.jsonl:2 is damaged"):
        run(script(), out=tmp_path / "run")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_holds_its_folder_then_exits_3_and_resumes(task, tmp_path, stop):
    reached, released = threading.Event(), threading.Event()

    def hold_the_judge(received):
        if received.context == "judge":
            reached.set()
            released.wait(120)

    with Endpoint(script(), hold_the_judge) as endpoint:
        arguments = ["verify", str(task), "--out", str(tmp_path / "run"), "--json", *endpoint.flags]
        first = start_cli(arguments, tmp_path, tmp_path, {})
        assert reached.wait(120)
        assert "Another process is using" in cli(*arguments).stderr
        os.kill(first.pid, stop)
        code, printed = finish(first), json.loads((tmp_path / "stdout").read_text())
        released.set()
        assert (code, printed["status"], list(printed["records"])) == (
            3,
            "partial",
            ["resolve", "challenge"],
        )
        assert json.loads(cli(*arguments).stdout)["outcome"] == "revised"
    assert len(endpoint.of("resolve")) == len(endpoint.of("challenge")) == 2


def test_a_full_disk_keeps_the_answer_that_was_paid_for(task, tmp_path):
    namespace = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    skip_if_unavailable(subprocess.run([*namespace, "true"], capture_output=True, text=True).stderr or None)
    (tmp_path / "disk").mkdir()
    command = [*namespace, sys.executable, "-m", "tests.runs.full_disk", task, tmp_path / "disk"]
    first, second = json.loads(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout)
    assert first == {
        "status": "partial",
        "error": "The disk is full. Make room, then resume.",
        "outcome": None,
        "calls": 7,
    }
    assert second == {"status": "complete", "error": None, "outcome": "revised", "calls": 1}


def test_no_key_reaches_the_run_folder_or_the_logs(task, tmp_path):
    key = "sk-dummy-0123456789abcdefghij"

    def echo_the_key(received):
        if received.context == "judge":
            return (
                (500, {"Retry-After": 0}, f"bad {key}")
                if len(endpoint.of("judge")) == 1
                else (401, {}, f"bad {key}")
            )
        return None

    with Endpoint(script(), echo_the_key) as endpoint:
        address = endpoint.url.replace("//", "//me:hunter2pass@")
        arguments = ["--out", tmp_path / "run", "--model", "openai/stand-in", "--api-base", address]
        done = cli("verify", task, *arguments, OPENAI_API_KEY=key)
    assert (done.returncode, "bad " in done.stderr) == (1, True)
    written = b"".join(tree(tmp_path / "run").values()).decode() + done.stdout + done.stderr
    assert key not in written
    assert "hunter2pass" not in written


def test_a_replay_runs_the_commands_again(run, task, tmp_path):
    first, _ = run(script(), protocol="no-skills", seed=7)
    again = verify(task, replay=first.folder, out=tmp_path / "again")
    assert (again.replayed, again.model, again.protocol, again.seed) == (
        True,
        "replay of scripted",
        "no-skills",
        7,
    )
    assert (again.records, tree(again.deliverables)) == (first.records, tree(first.deliverables))

    write_files(task, {"workspace/sales.txt": "north 1\ncurrency EUR\n"})
    parted = verify(task, replay=first.folder, out=tmp_path / "parted")
    assert parted.status == "failed"
    assert "the quote is not in the output of resolve-1" in parted.error
    assert "The task's files differ from those of the run that is replayed." in parted.warnings


def test_the_async_twin_runs_in_a_callers_loop(task, tmp_path):
    async def both():
        with pytest.raises(InputError, match="await verify_async"):
            verify(task)
        scripts = {"a": script(), "b": script(judge=[REVISE])}
        return await asyncio.gather(
            *(verify_async(task, model=ScriptedModel(s), out=tmp_path / n) for n, s in scripts.items())
        )

    assert [result.outcome for result in asyncio.run(both())] == ["revised", "selected"]
