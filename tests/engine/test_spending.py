"""Cost, the budget, retries and shared limits."""

import asyncio
import time
from dataclasses import replace
from itertools import pairwise

import pytest

from tests.support.tasks import RESOLVE, SELECT, bash, script, told
from veriharness import InputError, ModelError, Usage
from veriharness.testing import ScriptedModel, call

A_DIME = Usage(
    input_tokens=1,
    cache_read_tokens=2,
    cache_write_tokens=3,
    output_tokens=4,
    cost_usd=0.1,
    uncached_cost_usd=0.3,
)
MANY = """
contexts: {score: {tools: []}}
stages: {score: {role: scorer, repeat: 6}}
"""
SCORE = {"score": [call("submit_score", reason="", score=1)]}


class Metered(ScriptedModel):
    """Charges for each call, takes a moment over it, and notes when calls start and how many overlap."""

    def __init__(self, script, usage=A_DIME):
        super().__init__(script)
        self.usage = usage
        self.starts = []
        self.in_flight = []
        self._open = 0

    async def complete(self, request):
        self.starts.append(time.monotonic())
        self._open += 1
        self.in_flight.append(self._open)
        try:
            reply = await super().complete(request)
            await asyncio.sleep(0.2)
            return replace(reply, usage=self.usage)
        finally:
            self._open -= 1


def test_usage_adds_up_by_stage_and_in_total(run):
    result, _ = run(Metered(script()))
    assert [stage.usage.cost_usd for stage in result.stages.values()] == [0.2, 0.2, 0.1, 0.2]
    assert result.usage == Usage(
        input_tokens=7,
        cache_read_tokens=14,
        cache_write_tokens=21,
        output_tokens=28,
        cost_usd=0.7,
        uncached_cost_usd=2.1,
    )


def test_an_unknown_cost_is_null_and_cannot_be_limited(run):
    model = Metered(script(), Usage(input_tokens=5))
    assert run(model)[0].usage == Usage(input_tokens=35)

    result, _ = run(Metered(script(), Usage()), max_cost=5)
    assert (result.status, "came with no cost" in result.error) == ("partial", True)

    model.prices = None
    with pytest.raises(InputError, match="price of scripted is unknown"):
        run(model, max_cost=5)


def test_max_cost_stops_resumably_past_it_by_at_most_the_calls_in_flight(run, tmp_path):
    result, first = run(Metered(script()), max_cost=0.15, out=tmp_path / "run")
    assert (result.status, result.outcome) == ("partial", None)
    assert 0.15 <= result.usage.cost_usd <= 0.15 + 2 * 0.1
    assert result.usage.cost_usd == pytest.approx(0.1 * len(first.requests))

    _, idle = run(Metered(script()), max_cost=0.15, out=tmp_path / "run")
    assert idle.requests == []

    result, second = run(Metered(script()), max_cost=10, out=tmp_path / "run")
    assert (result.outcome, result.usage.cost_usd) == ("revised", 0.7)
    assert len(first.requests) + len(second.requests) == 7


def test_near_the_end_of_the_budget_the_model_is_told_to_submit(run, protocol):
    turns = [*(bash(f"echo {n}") for n in range(9)), call("submit_resolve", findings=[])]
    result, model = run(
        Metered({"resolve": turns}), protocol=protocol("stages: {resolve: {role: resolver}}"), max_cost=1
    )
    assert "nearly out of budget" in told(model, "resolve")[-1]
    assert result.status == "complete"


def test_retry_after_is_honoured_by_every_context(run, protocol):
    busy = ModelError("slow down", kind="transient", retry_after=1)
    turns = {"score.1.1": [busy, *SCORE["score"]], **SCORE}
    result, model = run(Metered(turns), protocol=protocol(MANY), limits={"concurrency": 2})
    refused = model.starts[[request.context for request in model.requests].index("score.1.1")]
    assert result.status == "complete"
    assert not any(refused + 0.01 < start < refused + 1 for start in model.starts)


def test_retries_run_out_and_other_errors_get_none(run):
    down = ModelError("overloaded", kind="transient", retry_after=0)
    result, _ = run(script(resolve=[down, down, *RESOLVE], judge=[SELECT]), limits={"retries": 2})
    assert result.status == "complete"
    result, _ = run(script(resolve=[down, down, down, *RESOLVE]), limits={"retries": 2})
    assert result.error == "The stage resolve failed: no answer in 3 attempts: overloaded"
    result, _ = run(script(resolve=[ModelError("bad request"), *RESOLVE]))
    assert result.error == "The stage resolve failed: bad request"


def test_a_very_long_retry_after_stops_the_run_resumably(run):
    result, _ = run(script(resolve=[ModelError("daily quota", kind="transient", retry_after=7200)]))
    assert (result.status, "a wait of 7200 s" in result.error) == ("partial", True)


def test_a_bad_key_is_bad_input_when_nothing_was_spent_and_leaves_the_folder_free(run, tmp_path):
    refusal = [ModelError("the key was refused", kind="setup")]
    with pytest.raises(InputError, match="the key was refused"):
        run({"resolve": refusal, "challenge": refusal}, out=tmp_path / "run")
    assert run(script(), out=tmp_path / "run", seed=1)[0].status == "complete"


def test_a_failure_lets_the_other_contexts_call_finish(run):
    def fail_once_the_other_is_waiting(request):
        return (
            ModelError("broken")
            if model.in_flight[-1] == 2
            else ModelError("wait", kind="transient", retry_after=0.01)
        )

    model = Metered(script(resolve=[fail_once_the_other_is_waiting] * 500))
    result, _ = run(model, limits={"retries": 500})
    assert (result.status, result.stages["challenge"].status) == ("failed", "unfinished")
    assert (
        result.stages["challenge"].turns
        == sum(request.context == "challenge" for request in model.requests)
        > 0
    )


def test_concurrency_and_rate_are_shared(run, protocol):
    _, model = run(Metered(SCORE), protocol=protocol(MANY), limits={"concurrency": 2})
    assert max(model.in_flight) == 2
    _, model = run(Metered(SCORE), protocol=protocol(MANY), limits={"requests_per_minute": 600})
    assert min(later - earlier for earlier, later in pairwise(model.starts)) > 0.09


def test_where_cache_writes_cost_one_repeat_goes_first(run, protocol):
    model = Metered(SCORE)
    model.charges_cache_writes = True
    run(model, protocol=protocol(MANY))
    assert model.in_flight[:2] == [1, 1]
    assert max(model.in_flight) > 1
