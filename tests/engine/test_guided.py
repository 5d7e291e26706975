"""The protocol `guided`, the ranking, and the default with no model."""

import json
import shutil

import pytest

from tests.support.commands import cli
from tests.support.tasks import (
    CHALLENGE,
    DELIVER,
    REVISE,
    SELECT,
    SUM,
    bash,
    cite,
    dispute,
    opening,
    script,
    tree,
    write_files,
)
from veriharness import ModelError
from veriharness.testing import call

ACCEPT = call("submit_recheck", accept=True)
HALF_DONE = [
    bash("cat out/answer.txt"),
    call(
        "submit_recheck",
        accept=False,
        objections=[{"fault": "It lost the total.", "evidence": cite("recheck-1", "EUR")}],
    ),
]


def test_both_investigations_start_from_the_survey_and_what_they_leave_is_reported(run, task):
    for name, total in (("r1", 100), ("r2", 120), ("r3", 100)):
        write_files(
            task, {f"rollouts/{name}/deliverables/data.json": json.dumps({"north": 70, "total": total})}
        )
    resolve = [
        [SUM, bash("cat records/survey/*")],
        call("submit_resolve", findings=[{**dispute(cite("resolve-1", "sum 120")), "covers": ["D1"]}]),
    ]
    result, model = run(script(resolve=resolve, recheck=[ACCEPT]), protocol="guided")
    survey = result.records["survey"]
    for context in ("resolve", "challenge"):
        assert json.dumps(survey["disputed"][0], ensure_ascii=False) in opening(model, context)
    assert "to the final answer, and say in the conclusion" in opening(model, "challenge")
    surveyed = {claim["id"] for claim in survey["disputed"] + survey["agreed"]}
    assert {line.partition(":")[0] for line in result.unexamined} == surveyed - {"D1"} != set()
    assert result.outcome == "revised"


def test_the_resolver_is_skipped_when_nothing_is_disputed_and_the_recheck_when_nothing_changed(run, task):
    for name in ("r1", "r3"):
        shutil.copy(task / "rollouts/r2/deliverables/answer.txt", task / f"rollouts/{name}/deliverables")
    result, model = run({"challenge": CHALLENGE, "judge": [SELECT]}, protocol="guided")
    assert {request.context for request in model.requests} == {"challenge", "judge"}
    assert [result.stages[name].status for name in ("resolve", "recheck")] == ["skipped", "skipped"]


def test_a_fresh_context_is_shown_the_plan_and_the_real_difference(run):
    result, model = run(script(recheck=[ACCEPT]), protocol="guided")
    prompt = opening(model, "recheck")
    assert "- L1\tTotal: USD 120\n+ L1\tTotal: EUR 120" in prompt
    assert ("USD to EUR" in prompt, "sed -i" in prompt) == (True, False)
    assert result.diffs == {"answer.txt": "- L1\tTotal: USD 120\n+ L1\tTotal: EUR 120\n"}


@pytest.mark.parametrize(
    ("recheck", "reason"),
    [(HALF_DONE, "refused it: It lost the total."), ([ModelError("down")], "failed: down")],
)
def test_a_revision_that_is_not_accepted_is_set_aside(run, recheck, reason):
    result, _ = run(
        script(judge=[REVISE, bash("echo EUR > out/answer.txt"), DELIVER], recheck=recheck), protocol="guided"
    )
    assert (result.outcome, result.delivery, result.diffs) == ("selected", None, {})
    assert tree(result.deliverables) == {"answer.txt": b"Total: USD 120\n"}
    assert tree(result.folder / "rejected") == {"answer.txt": b"EUR\n"}
    assert any(reason in warning for warning in result.warnings)


def test_a_rebuild_that_is_refused_fails(run):
    judge = [call("submit_adjudicate", base=None), bash("echo EUR > out/answer.txt"), DELIVER]
    result, _ = run(script(judge=judge, recheck=HALF_DONE), protocol="guided")
    assert (result.status, result.deliverables.exists()) == ("failed", False)
    assert "no base to deliver instead" in result.error


def test_the_ranking_gives_each_rollouts_findings_and_the_runner_up(run):
    result, _ = run(script())
    assert [(s.rollout, s.score, s.supporting, s.opposing) for s in result.ranking] == [
        ("r2", 0.5, ["resolve.findings[0]"], ["challenge.findings[0]"]),
        ("r1", 0.25, [], ["resolve.findings[0]", "challenge.findings[0]"]),
        ("r3", 0.25, [], ["resolve.findings[0]", "challenge.findings[0]"]),
    ]
    assert result.runner_up == "r1"
    result, _ = run(script(resolve=[call("submit_resolve", findings=[])], judge=[SELECT]))
    assert (result.ranking[0].rollout, result.runner_up) == ("r2", None)


def test_with_neither_model_nor_protocol_the_run_is_offline_and_says_so(task, tmp_path):
    done = cli("verify", task, "--out", tmp_path / "run")
    assert done.returncode == 0
    assert json.loads((tmp_path / "run/result.json").read_text())["protocol"] == "offline"
    assert "--model" in done.stdout
    assert (tmp_path / "run/report.html").is_file()
