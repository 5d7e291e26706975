"""Models that misbehave, and the limits on a conversation."""

import asyncio

import pytest

from tests.support.tasks import RESOLVE, SELECT, SUM, bash, cite, dispute, script, told
from veriharness import Message, ModelError, Reply, ToolCall, Usage
from veriharness.testing import ScriptedModel, call

DONE = call("submit_resolve", findings=[])
OVERFLOW = ModelError("too many tokens", kind="overflow")


def reply(*calls, stop="done", tokens=0):
    return Reply(message=Message(role="assistant", calls=calls), usage=Usage(input_tokens=tokens), stop=stop)


def resolving(*turns):
    return script(resolve=turns, judge=[SELECT])


def test_several_calls_in_one_turn_run_in_order(run):
    turn = [
        bash("echo one > scratch/a"),
        bash("cat scratch/a"),
        call("submit_resolve", findings=[dispute(cite("resolve-2", "one"))]),
        bash("echo late"),
    ]
    result, _ = run(resolving(turn))
    assert (result.status, result.stages["resolve"].turns, result.stages["resolve"].checks) == (
        "complete",
        1,
        2,
    )


FAULTS = [
    ("I think r2 is best.", "called no tool"),
    ("", "called no tool"),
    (reply(stop="refusal"), "refusal"),
    (reply(stop="malformed"), "could not be parsed"),
    (
        reply(ToolCall(id="a", name="bash", arguments='{"command": "touch scratch/ran"}'), stop="length"),
        "cut off",
    ),
    (ToolCall(id="", name="bash", arguments='{"command": "ls'), "not valid JSON"),
    (ToolCall(id="", name="bash", arguments='{"command": "\\ud800"}'), "not valid JSON"),
    (ToolCall(id="", name="bash", arguments="[]"), "must be a JSON object"),
    (call("bash", cmd="ls"), "command: Field required"),
    (call("python", code="1"), "'python' is not a tool"),
    (call("submit_resolve", findings="none"), "findings: Input should be a valid array"),
]


@pytest.mark.parametrize(("turn", "reason"), FAULTS)
def test_a_bad_turn_is_named_and_recovered_from(run, turn, reason):
    result, model = run(resolving(turn, DONE))
    assert reason in told(model, "resolve")[-1]
    assert (result.status, result.stages["resolve"].checks) == ("complete", 0)


@pytest.mark.parametrize(("turn", "reason"), FAULTS)
def test_the_same_fault_for_ever_is_a_clear_failure(run, turn, reason):
    result, _ = run(resolving(*[turn] * 30))
    assert (result.status, result.stages["resolve"].turns, result.outcome) == ("failed", 5, None)
    assert reason in result.error


def test_a_later_stages_tool_is_refused(run):
    _, model = run(script(judge=[call("submit_deliver", changes=[]), SELECT]))
    assert "Use bash, read, submit_adjudicate." in told(model, "judge")[0]


def test_a_model_that_repeats_itself_is_told_and_then_stopped(run):
    result, model = run(resolving(*[call("read", path="spec/task.md")] * 30))
    assert "the same calls 3 times" in told(model, "resolve")[3]
    assert "the same calls in 20 turns in a row" in result.error


def test_the_turn_limit_warns_then_fails_and_can_be_raised(run, tmp_path, protocol):
    turns = resolving(*[bash(f"echo {n}") for n in range(6)], DONE)
    file = protocol("extends: full\nstages: {resolve: {limits: {turns: 6}}}")
    result, model = run(turns, protocol=file, out=tmp_path / "run")
    assert "nearly out of turns" in told(model, "resolve")[4]
    assert (result.status, result.stages["resolve"].turns) == ("failed", 6)
    assert "no record in 6 turns. Allow more with --limit turns=N" in result.error

    result, model = run(turns, protocol=file, out=tmp_path / "run", limits={"turns": 20})
    assert (result.status, result.stages["resolve"].turns) == ("complete", 7)
    assert "resolve: the model ran low on turns and was told to submit." in result.warnings


def test_the_time_limit_ends_a_stage(run):
    class Hanging(ScriptedModel):
        async def complete(self, request):
            await asyncio.Event().wait()

    result, _ = run(Hanging({}), limits={"seconds": 0.2})
    assert result.status == "failed"
    assert "no record within 0.2 s" in result.error


def test_near_the_end_of_its_window_the_model_is_told_to_submit(run):
    model = ScriptedModel(
        resolving(reply(ToolCall(id="a", name=SUM.name, arguments=SUM.arguments), tokens=90_000), DONE)
    )
    model.window = 100_000
    run(model)
    assert "nearly out of room in the context window" in told(model, "resolve")[-1]
    assert not any("nearly out" in text for text in told(model, "challenge"))


def test_an_overflow_restarts_from_the_prompts_and_a_list_of_checks(run):
    result, model = run(resolving(SUM, OVERFLOW, RESOLVE[1]))
    before, _, after = (request for request in model.requests if request.context == "resolve")
    assert [message.role for message in after.messages] == ["user", "user"]
    assert after.messages[1].text.startswith(before.messages[1].text)
    assert "- resolve-1: awk" in after.messages[1].text
    assert result.records["resolve"]["findings"][0]["verdict"] == "resolved"
    assert any("overflowed" in warning for warning in result.warnings)


@pytest.mark.parametrize(
    ("turns", "reason"),
    [([OVERFLOW], "the prompt alone does not fit"), ([SUM, OVERFLOW] * 4, "overflowed 4 times")],
)
def test_an_overflow_that_a_restart_cannot_cure_fails(run, turns, reason):
    result, _ = run(resolving(*turns))
    assert reason in result.error
