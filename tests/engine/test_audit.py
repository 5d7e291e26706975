import asyncio
import json
import shutil

import pytest

from tests.support.commands import cli
from tests.support.tasks import EDIT, REVISE, SELECT, bash, cite, dispute, script, tree, write_files
from veriharness import InputError
from veriharness.engine.audit import audit
from veriharness.registry import Registry
from veriharness.testing import call


def audited(result, **options):
    return asyncio.run(audit(result.folder, Registry(), **options))


def citing(*commands, quote):
    submit = call("submit_resolve", findings=[dispute(cite(f"resolve-{len(commands)}", quote))])
    return script(resolve=[*map(bash, commands), submit], judge=[SELECT])


def test_the_demo_passes(tmp_path):
    assert cli("demo", "--out", tmp_path / "run").returncode == 0
    before = tree(tmp_path / "run")
    done = cli("audit", tmp_path / "run")
    assert (done.returncode, done.stdout.startswith("Passed: 6 quotes appeared again")) == (0, True)
    assert tree(tmp_path / "run") == before


def test_an_echoed_quote_is_named(run):
    result, _ = run(citing("cat workspace/sales.txt; echo the total is 120", quote="total is 120"))
    done = cli("audit", result.folder)
    assert done.returncode == 1
    assert 'resolve.findings[0]: "total is 120" appears even with the task\'s files hidden' in done.stdout
    assert "Failed: 1 of 2 quotes in doubt" in done.stdout


@pytest.mark.parametrize(
    ("first", "doubts"),
    [("echo north 70 > scratch/a", ["unfounded"]), ("cp workspace/sales.txt scratch/a", [])],
)
def test_a_quote_is_followed_back_through_scratch(run, first, doubts):
    result, _ = run(citing(first, "cat scratch/a", quote="north 70"))
    assert [doubt.kind for doubt in audited(result).doubts] == doubts


def test_an_input_changed_after_the_run_is_named_with_the_quotes_that_it_undoes(run, task):
    result, _ = run(script())
    write_files(task, {"workspace/sales.txt": "north 75\nsouth 50\ncurrency EUR\n"})
    done = cli("audit", result.folder, "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["changed_files"]) == (1, ["workspace/sales.txt"])
    assert [(doubt["kind"], doubt["quote"]) for doubt in found["doubts"]] == [("gone", "sum 120")]


def test_a_task_that_has_moved_can_be_pointed_to(run, task, tmp_path):
    result, _ = run(script())
    shutil.move(task, tmp_path / "moved")
    with pytest.raises(InputError, match="Say where it is now with --task"):
        audited(result)
    assert audited(result, task=tmp_path / "moved").passed


def test_checks_on_the_delivery_are_run_on_a_delivery_made_again(run, protocol):
    file = protocol("""extends: full
contexts: {after: {sees: [out]}}
stages:
  deliver: {output: &cited {type: object, properties: {evidence: {type: array}}}}
  after: {role: agent, reads: [deliver], prompt: Look., output: *cited}""")
    look = bash("cat out/answer.txt")
    turns = script(
        judge=[REVISE, EDIT, look, call("submit_deliver", evidence=cite("judge-2", "EUR 120"))],
        after=[look, call("submit_after", evidence=cite("after-1", "EUR 120"))],
    )
    found = audited(run(turns, protocol=file)[0])
    assert (found.passed, found.citations) == (True, 5)
