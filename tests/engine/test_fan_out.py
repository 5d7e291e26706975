"""`for_each`, `repeat`, and loops in a Python role."""

import re

import pytest
from pydantic import BaseModel

from tests.support.tasks import RESOLVE, bash, opening, told
from veriharness import Role, hookimpl
from veriharness.testing import call

NOTE = "output: {type: object, properties: {note: {type: string}}}"
SCORE_EACH = """
contexts: {score: {sees: [spec, deliverables], tools: []}}
stages:
  score: {role: scorer, for_each: rollouts, repeat: 3}
  pick:  {role: tally, reads: [score]}
adjudication: {decision: pick, outcomes: [selected], evidence: optional}
"""


def shown(request):
    return re.findall(r"- rollouts/(\w+)/deliverables", request.messages[0].text)


def test_each_rollout_is_scored_alone_and_the_best_is_picked(run, protocol):
    def score(request):
        return call("submit_score", reason="", score=9 if "USD 120" in request.messages[0].text else 2)

    result, model = run({"score": [score]}, protocol=protocol(SCORE_EACH))
    assert sorted(map(shown, model.requests)) == [["r1"]] * 3 + [["r2"]] * 3 + [["r3"]] * 3
    assert result.records["pick"] == {"base": "r2", "scores": {"r1": 2, "r2": 9, "r3": 2}}
    assert [(entry["item"], entry["repeat"]) for entry in result.records["score"][2:4]] == [
        ("r1", 3),
        ("r2", 1),
    ]
    assert (result.outcome, result.warnings) == ("selected", [])


def test_a_tie_is_broken_by_the_seed_and_never_in_silence(run, protocol):
    file = protocol(SCORE_EACH)
    results = [
        run({"score": [call("submit_score", reason="", score=5)]}, protocol=file, seed=s)[0]
        for s in (0, *range(6))
    ]
    assert results[0].base == results[1].base
    assert len({result.base for result in results}) > 1
    assert all("a tie between r1, r2, r3" in result.warnings[0] for result in results)


def test_a_pair_sees_only_itself_in_seeded_order(run, protocol):
    file = protocol(
        f"stages: {{duel: {{role: agent, for_each: pairs, prompt: '{{{{ item | join(\">\") }}}}', {NOTE}}}}}"
    )
    orders = set()
    for seed in range(3):
        result, model = run({"duel": [bash("ls rollouts"), call("submit_duel")]}, protocol=file, seed=seed)
        pairs = [entry["item"] for entry in result.records["duel"]]
        assert list(map(sorted, pairs)) == [["r1", "r2"], ["r1", "r3"], ["r2", "r3"]]
        for number, pair in enumerate(pairs, 1):
            assert told(model, f"duel.{number}.1")[0].split("\n") == [
                f"[check duel.{number}.1-1]",
                *sorted(pair),
            ]
            assert ">".join(pair) in opening(model, f"duel.{number}.1")
        orders.add(str(pairs))
    assert len(orders) > 1


def test_a_list_in_a_record_fans_out_and_when_filters_it(run, protocol):
    file = protocol(f"""
stages:
  list: {{role: agent, prompt: Go., output: {{type: object, properties: {{items: {{type: array}}}}}}}}
  each:
    {{role: agent, reads: [list], for_each: list.items, when: item != 'b', {NOTE},
     prompt: '{{{{ item }}}} of {{{{ records.list.items | length }}}}'}}
""")
    result, model = run(
        {"list": [call("submit_list", items=["a", "b", "c"])], "each": [call("submit_each")]}, protocol=file
    )
    assert [entry["item"] for entry in result.records["each"]] == ["a", "c"]
    assert "c of 3" in opening(model, "each.3.1")


def test_one_failed_item_fails_the_run(run, protocol):
    file = protocol("stages: {resolve: {role: resolver, repeat: 2}}")
    result, _ = run(
        {"resolve.1.1": [RESOLVE[0]], "resolve.1.2": [call("submit_resolve", findings=[])]}, protocol=file
    )
    assert (result.status, result.stages["resolve"].status) == ("failed", "failed")
    assert "no turn 2 for 'resolve.1.1'" in result.error


class Winner(BaseModel):
    winner: str


class Champion(BaseModel):
    base: str


class Knockout(Role):
    name = "knockout"
    Record = Champion

    async def run(self, stage):
        champion, *challengers = stage.rollouts
        for number, challenger in enumerate(challengers):
            match = stage.fork(f"match{number}", rollouts=[champion, challenger], record=Winner)
            champion = (await match.ask("Which is better?"))["winner"]
        return {"base": champion}

    @hookimpl
    def veriharness_roles(self):
        return [self]


@pytest.mark.parametrize(("last", "status"), [("r2", "complete"), ("nobody", "failed")])
def test_a_python_role_can_loop_over_fresh_contexts(run, protocol, last, status):
    file = protocol("stages: {cup: {role: knockout}}\nadjudication: {decision: cup}")
    turns = {"cup.match0": [call("submit_cup", winner="r2")], "cup.match1": [call("submit_cup", winner=last)]}
    result, model = run(turns, protocol=file, plugins=[Knockout()])
    assert list(map(shown, model.requests)) == [["r1", "r2"], ["r2", "r3"]]
    assert (result.status, result.base) == (status, "r2" if status == "complete" else None)
