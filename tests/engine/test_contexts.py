"""What each context sees, and the shipped protocols."""

import pytest

from tests.support.tasks import (
    CHALLENGE,
    DELIVER,
    EDIT,
    RESOLVE,
    SELECT,
    bash,
    opening,
    script,
    told,
    write_files,
)
from veriharness import InputError, verify
from veriharness.testing import ScriptedModel, call

NOTE = "output: {type: object, properties: {note: {type: string}}}"
FIND = bash("find . -type f -not -path './skills/*' | sort")


@pytest.mark.parametrize(
    ("name", "contexts"),
    [
        ("resolver-only", {"resolve", "judge"}),
        ("challenger-only", {"challenge", "judge"}),
        ("single-context", {"resolve", "judge"}),
        ("select-only", {"resolve", "challenge", "judge"}),
        ("no-skills", {"resolve", "challenge", "judge"}),
    ],
)
def test_each_variant_runs(run, name, contexts):
    both = [*RESOLVE, call("submit_challenge", findings=[])]
    result, model = run(script(resolve=both, judge=[SELECT]), protocol=name)
    assert (result.protocol, result.outcome) == (name, "selected")
    assert {request.context for request in model.requests} == contexts
    assert ("<skill " in opening(model, "judge")) == (name != "no-skills")


def test_nothing_else_in_or_beside_the_task_is_visible(run, task):
    extra = [
        "meta.json",
        "rollouts/r1/reward.txt",
        "workspace/sales.txt.text.txt",
        "rollouts/r1/trajectory/t.txt",
    ]
    write_files(task, dict.fromkeys(extra, "x"))
    _, model = run(script(judge=[FIND, SELECT]))
    assert told(model, "judge")[0].split("\n./")[1:] == [
        "rollouts/r1/deliverables/answer.txt",
        "rollouts/r1/trajectory/t.txt",
        "rollouts/r2/deliverables/answer.txt",
        "rollouts/r3/deliverables/answer.txt",
        "spec/task.md",
        "views/index.txt",
        "workspace/sales.txt",
    ]


def test_sees_limits_the_files_their_views_and_the_prompt(run, task, protocol):
    write_files(task, {"workspace/secret.html": "<p>hidden</p>"})
    file = protocol(
        f"contexts: {{a: {{sees: [deliverables]}}}}\nstages: {{a: {{role: agent, prompt: Go., {NOTE}}}}}"
    )
    turns = [FIND, bash("cat views/index.txt"), call("read", path="workspace/sales.txt"), call("submit_a")]
    _, model = run({"a": turns}, protocol=file)
    found, index, read = told(model, "a")
    assert not any(word in found + index + opening(model, "a") for word in ("secret", "sales", "task.md"))
    assert "no such file" in read


def test_with_no_tools_the_views_are_in_the_prompt_each_cut_to_a_share(run, task, protocol):
    write_files(
        task, {f"rollouts/{name}/deliverables/answer.txt": f"{name} " * 99_000 for name in ("r1", "r3")}
    )
    file = protocol(f"contexts: {{a: {{tools: []}}}}\nstages: {{a: {{role: agent, prompt: Go., {NOTE}}}}}")
    result, model = run({"a": [call("submit_a")]}, protocol=file)
    prompt = opening(model, "a")
    assert [tool.name for tool in model.requests[0].tools] == ["submit_a"]
    assert "Total: USD 120" in prompt
    assert prompt.count("[Cut: ") == 2
    assert prompt.count("r1 ") == prompt.count("r3 ") > 1_000
    assert result.sandbox is None
    assert any("2 files had to be cut" in warning for warning in result.warnings)


def test_a_later_context_can_see_the_delivery_but_not_change_it(run, protocol):
    file = protocol(f"""extends: full
contexts: {{recheck: {{sees: [out]}}}}
stages: {{recheck: {{role: agent, reads: [deliver], prompt: Go., {NOTE}}}}}""")
    result, model = run(
        script(recheck=[bash("echo x > out/answer.txt; cat out/*"), call("submit_recheck")]), protocol=file
    )
    assert told(model, "recheck")[0].endswith("Total: EUR 120")
    assert (result.deliverables / "answer.txt").read_text() == "Total: EUR 120\n"


def test_text_from_files_and_records_is_never_a_template(run, task, protocol):
    write_files(task, {"spec/task.md": "{{ 6 * 7 }} ``` {% broken"})
    file = protocol(f"""stages:
  a: {{role: agent, prompt: Go., {NOTE}}}
  b: {{role: agent, reads: [a], prompt: "<{{{{ task.spec }}}}|{{{{ records.a.note }}}}>", {NOTE}}}""")
    _, model = run({"a": [call("submit_a", note="{{ 5 * 5 }}")], "b": [call("submit_b")]}, protocol=file)
    assert "<{{ 6 * 7 }} ``` {% broken|{{ 5 * 5 }}>" in opening(model, "b")
    assert "````\n{{ 6 * 7 }} ``` {% broken\n````" in opening(model, "b")


def test_a_skipped_stage_has_a_null_record_and_its_readers_still_run(run, protocol):
    file = protocol("extends: full\nstages: {resolve: {when: rollouts | length > 3}}")
    result, model = run(script(), protocol=file)
    assert (result.records["resolve"], result.stages["resolve"].status, result.outcome) == (
        None,
        "skipped",
        "revised",
    )
    assert "## resolve\n\n```\nnull\n```" in opening(model, "judge")


def test_with_no_decision_the_deliverer_rebuilds(run, protocol):
    file = protocol("stages: {deliver: {role: deliverer}}")
    result, _ = run({"deliver": [bash("cp rollouts/r2/deliverables/* out/"), EDIT, DELIVER]}, protocol=file)
    assert (result.outcome, result.base, result.files) == ("rebuilt", None, ["answer.txt"])


def test_each_alias_gets_its_own_model_and_sandbox(task, tmp_path, protocol):
    file = protocol("extends: full\ncontexts: {challenge: {model: sceptic}}")
    models = {
        "default": ScriptedModel({"resolve": RESOLVE}),
        "sceptic": ScriptedModel({"challenge": CHALLENGE}),
        "judge": ScriptedModel({"judge": [SELECT]}),
    }
    result = verify(task, protocol=file, model=models, sandbox={"judge": "none"}, out=tmp_path / "run")
    assert result.status == "complete"
    assert [stage.sandbox == "none" for stage in result.stages.values()] == [False, False, True, True]
    assert any("the sandbox none" in warning for warning in result.warnings)
    with pytest.raises(InputError, match=r"asks for the model 'sceptic'. Add --model sceptic="):
        verify(task, protocol=file, model=models["default"], out=tmp_path / "other")
    with pytest.raises(InputError, match=r"no model alias 'juge'. Did you mean 'judge'"):
        verify(task, model={"juge": models["judge"]}, out=tmp_path / "other")
