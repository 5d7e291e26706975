import pytest

from tests.support.tasks import PLAN, SELECT, SUM, bash, challenge, cite, dispute, script, told
from veriharness.testing import call


def submit(*findings):
    return call("submit_resolve", findings=list(findings))


@pytest.mark.parametrize(
    ("evidence", "reason"),
    [
        ([], "it has no evidence. Cite a check, or give the verdict 'unresolved'"),
        (cite("resolve-1", " \n"), "the quote is empty"),
        (cite("resolve-1", "SUM 120"), "not in the output of resolve-1"),
        (cite("resolve-1", "[check resolve-1]"), "not in the output of resolve-1"),
        (cite("resolve-1", "awk"), "not in the output of resolve-1"),
        (cite("resolve-1", "north 70"), "but it is in that of resolve-2"),
        (cite("challenge-1", "currency EUR"), "there is no check 'challenge-1'"),
    ],
)
def test_unsound_evidence_goes_back_with_the_reason(run, evidence, reason):
    turns = [[SUM, bash("cat workspace/sales.txt")], submit(dispute(evidence)), submit()]
    _, model = run(script(resolve=turns, judge=[SELECT]))
    assert reason in told(model, "resolve")[-1]


@pytest.mark.parametrize("quote", ["north   70", "north 70\nsouth 50", "L1\tnorth 70\nL2\tsouth"])
def test_white_space_and_locators_do_not_matter(run, quote):
    turns = [call("read", path="workspace/sales.txt"), submit(dispute(cite("resolve-1", quote)))]
    result, _ = run(script(resolve=turns, judge=[SELECT]))
    assert result.records["resolve"]["findings"][0]["verdict"] == "resolved"


def test_unresolved_needs_no_evidence(run):
    result, _ = run(script(resolve=[submit(dispute([], "unresolved"))], judge=[SELECT]))
    assert (result.status, result.stages["resolve"].turns) == ("complete", 1)


def test_after_three_rejections_a_finding_becomes_unresolved(run):
    sound = cite("resolve-1", "sum 120")
    stubborn = submit(dispute(sound), dispute([*sound, *cite("resolve-1", "invented")]))
    result, model = run(script(resolve=[SUM, *[stubborn] * 4], judge=[SELECT]))
    assert sum(text.startswith("Rejected") for text in told(model, "resolve")) == 3
    assert result.records["resolve"]["findings"] == [dispute(sound), dispute(sound, "unresolved")]
    assert any("resolve: findings[1] became unresolved" in warning for warning in result.warnings)


def test_after_three_rejections_a_plan_item_is_dropped(run):
    whim = {"change": "Add a flourish", "files": ["answer.txt"]}
    judge = [call("submit_adjudicate", base="r2", plan=[whim, whim])] * 4
    result, _ = run(script(judge=judge))
    assert (result.outcome, result.records["adjudicate"]["plan"]) == ("selected", [])
    assert sum("was dropped" in warning and "Add a flourish" in warning for warning in result.warnings) == 2


def test_the_adjudicator_may_cite_only_what_the_records_cite(run):
    challenger = [
        [call("read", path="workspace/sales.txt"), bash("echo uncited")],
        call("submit_challenge", findings=[challenge(cite("challenge-1", "EUR"))]),
    ]
    plan = [{**PLAN[0], "evidence": cite("challenge-2", "uncited")}]
    _, model = run(
        script(challenge=challenger, judge=[call("submit_adjudicate", base="r2", plan=plan), SELECT])
    )
    assert "there is no check 'challenge-2'" in told(model, "judge")[0]


def test_optional_evidence_may_be_absent_but_not_invented(run, protocol):
    file = protocol("extends: full\nadjudication: {evidence: optional}")
    turns = [submit(dispute(cite("resolve-1", "x"))), submit(dispute([]))]
    result, model = run(script(resolve=turns, judge=[SELECT]), protocol=file)
    assert "there is no check" in told(model, "resolve")[0]
    assert result.records["resolve"]["findings"] == [dispute([])]


def test_a_protocols_own_schema_gets_the_rule(run, protocol):
    file = protocol("""
stages:
  look:
    role: agent
    prompt: Look.
    output:
      type: object
      properties:
        risks: {type: array, items: {$ref: '#/$defs/risk'}}
      $defs:
        risk:
          type: object
          properties:
            what: {type: string}
            verdict: {enum: [yes, no]}
            evidence: {type: array, items: {type: object, properties: {check: {type: string}, quote: {type: string}}}}
""")
    sound = {"what": "a", "verdict": "no", "evidence": cite("look-1", "sum")}
    turns = [SUM, *[call("submit_look", risks=[{"what": "b", "verdict": "yes"}, sound])] * 4]
    result, model = run({"look": turns}, protocol=file)
    assert "risks[0]: it has no evidence. Cite a check." in told(model, "look")[1]
    assert result.records == {"look": {"risks": [sound]}}
    assert (result.status, result.outcome) == ("complete", None)
