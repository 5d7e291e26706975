"""Selection, revision, rebuilding, and what happens when delivery goes wrong."""

import json

import pytest

from tests.support.tasks import (
    DELIVER,
    EDIT,
    PLAN,
    REVISE,
    SELECT,
    bash,
    opening,
    script,
    told,
    tree,
    write_files,
)
from veriharness import ModelError, Problem, Rule, hookimpl
from veriharness.testing import call


def test_a_plan_revises_the_base_and_leaves_the_task_alone(run, task):
    before = tree(task)
    result, _ = run(script())
    assert (result.status, result.outcome, result.base) == ("complete", "revised", "r2")
    assert tree(result.deliverables) == {"answer.txt": b"Total: EUR 120\n"}
    assert result.changed_files == ["answer.txt"]
    assert tree(task) == before
    stored = json.loads((result.folder / "result.json").read_text())
    assert stored == result.model_dump(mode="json")
    assert json.loads((result.folder / "records/adjudicate.json").read_text())["plan"] == PLAN
    assert not (result.folder / "work").exists()


def test_an_empty_plan_selects_without_a_delivery(run, task):
    write_files(task, {"rollouts/r2/deliverables/bin/go.sh": b"\xff\x00\r\n"})
    (task / "rollouts/r2/deliverables/bin/go.sh").chmod(0o755)
    result, _ = run(script(judge=[SELECT]))
    assert (result.outcome, result.changed_files, result.stages["deliver"].status) == (
        "selected",
        [],
        "skipped",
    )
    assert tree(result.deliverables) == tree(task / "rollouts/r2/deliverables")
    assert (result.deliverables / "bin/go.sh").stat().st_mode & 0o100
    assert result.records["deliver"] is None


def test_a_null_base_rebuilds_from_an_empty_folder(run):
    rebuild = [
        call("submit_adjudicate", base=None, plan=PLAN),
        bash("ls out | wc -l; echo EUR 120 > out/a.txt"),
        DELIVER,
    ]
    result, model = run(script(judge=rebuild))
    assert (result.outcome, result.base) == ("rebuilt", None)
    assert tree(result.deliverables) == {"a.txt": b"EUR 120\n"}
    assert told(model, "judge")[-1].endswith("\n0")


def test_a_rebuild_that_leaves_nothing_fails(run):
    result, model = run(script(judge=[call("submit_adjudicate", base=None), *[DELIVER] * 4]))
    assert (result.status, result.outcome) == ("failed", None)
    assert "out/ holds no file" in told(model, "judge")[-1]
    assert not result.deliverables.exists()


def test_an_unresolved_claim_reaches_the_deliverer_and_the_result(run):
    claim = {
        "claim": "Gross or net?",
        "readings": ["gross", "net"],
        "prefer": "gross",
        "files": ["out/answer.txt"],
    }
    judge = [
        call("submit_adjudicate", base="r2", unresolved=[claim]),
        bash("echo 'Or net.' >> out/answer.txt"),
        DELIVER,
    ]
    result, _ = run(script(judge=judge))
    assert result.outcome == "revised"
    assert result.unresolved == [{**claim, "files": ["answer.txt"]}]


def test_the_outcome_comes_from_the_bytes_not_from_the_deliverers_word(run):
    result, _ = run(script(judge=[REVISE, DELIVER]))
    assert (result.outcome, result.changed_files) == ("selected", [])
    assert any("delivered unchanged, although the plan lists 1 change" in w for w in result.warnings)


def test_out_cannot_be_prepared_before_delivery(run):
    result, _ = run(script(judge=[bash("mkdir -p out; echo early > out/early.txt"), REVISE, EDIT, DELIVER]))
    assert result.files == ["answer.txt"]


def test_a_base_that_is_no_rollout_goes_back(run):
    result, model = run(script(judge=[call("submit_adjudicate", base="r9"), SELECT]))
    assert "Give one of: r1, r2, r3; null" in told(model, "judge")[0]
    assert result.base == "r2"


def test_select_only_refuses_a_rebuild_and_reports_the_plan_it_left(run, task):
    result, model = run(script(judge=[call("submit_adjudicate", base=None), REVISE]), protocol="select-only")
    assert "None cannot be the base" in told(model, "judge")[0]
    assert "returned exactly as it is" in opening(model, "judge")
    assert tree(result.deliverables) == tree(task / "rollouts/r2/deliverables")
    assert any("the plan lists 1 change" in warning for warning in result.warnings)


def test_a_broken_rule_goes_back_and_can_be_mended(run):
    judge = [
        REVISE,
        bash("mv out/answer.txt scratch/; echo x > out/b.txt"),
        DELIVER,
        bash("rm out/b.txt; cp scratch/answer.txt out/"),
        EDIT,
        DELIVER,
    ]
    result, model = run(script(judge=judge))
    assert any("[keeps-base-files] answer.txt" in text for text in told(model, "judge"))
    assert tree(result.deliverables) == {"answer.txt": b"Total: EUR 120\n"}


def test_a_rule_broken_after_three_rejections_delivers_the_base(run):
    result, model = run(script(judge=[REVISE, bash("mv out/answer.txt out/b.txt"), *[DELIVER] * 4]))
    assert sum(text.startswith("Rejected") for text in told(model, "judge")) == 3
    assert (result.status, result.outcome, result.delivery) == ("complete", "selected", None)
    assert tree(result.deliverables) == {"answer.txt": b"Total: USD 120\n"}
    assert any("keeps-base-files" in warning for warning in result.warnings)


def test_a_failed_delivery_gives_the_base_and_can_be_tried_again(run, tmp_path):
    result, _ = run(script(judge=[REVISE, EDIT, ModelError("the provider is down")]), out=tmp_path / "out")
    assert (result.status, result.outcome) == ("complete", "selected")
    assert any("r2 is delivered unchanged: the provider is down" in warning for warning in result.warnings)
    (result.deliverables / "answer.txt").write_text("my own edit")

    result, model = run(script(), out=tmp_path / "out")
    assert (result.outcome, len(model.requests)) == ("revised", 1)
    assert (result.folder / "deliverables.kept-1/answer.txt").read_text() == "my own edit"


def test_a_failed_investigation_fails_the_run(run):
    result, model = run(script(resolve=[ModelError("bad request")]))
    assert (result.status, result.outcome, result.error) == (
        "failed",
        None,
        "The stage resolve failed: bad request",
    )
    assert all(request.context != "judge" for request in model.requests)


class Plugin:
    def __init__(self, rule):
        self.rule = rule

    @hookimpl
    def veriharness_rules(self):
        return [self.rule]


def test_a_rule_can_run_a_command_on_the_delivery(run, protocol):
    class InEuros(Rule):
        name = "in-euros"

        async def check(self, review):
            outcome = await review.run(
                "grep -q USD base/answer.txt && grep EUR out/answer.txt workspace/sales.txt | wc -l"
            )
            return [] if outcome.output.strip() == "2" else [Problem(message="Use euros.")]

    file = protocol("extends: full\nadjudication: {rules: {in-euros: {}}}")
    result, model = run(
        script(judge=[REVISE, DELIVER, EDIT, DELIVER]), protocol=file, plugins=[Plugin(InEuros())]
    )
    assert any("[in-euros]: Use euros." in text for text in told(model, "judge"))
    assert result.outcome == "revised"


@pytest.mark.parametrize(("bases", "expected"), [(["r2", "r1"], "revised"), (["r2"] * 4, "selected")])
def test_a_rule_can_reject_a_decision(run, protocol, bases, expected):
    class NotR2(Rule):
        name = "not-r2"
        reviews = "decision"

        async def check(self, review):
            return [Problem(message="Not that one.")] if review.decision["base"] == "r2" else []

    file = protocol("extends: full\nadjudication: {rules: {not-r2: {}}}")
    judge = [*(call("submit_adjudicate", base=base, plan=PLAN) for base in bases), EDIT, DELIVER]
    result, _ = run(script(judge=judge), protocol=file, plugins=[Plugin(NotR2())])
    assert (result.base, result.outcome) == (bases[-1], expected)
    assert any("Not that one." in warning for warning in result.warnings) == (expected == "selected")
