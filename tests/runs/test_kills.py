"""Runs killed at twenty points, among provider faults, each resume to the uninterrupted run's result."""

import itertools
import json
import os
import signal
from collections import Counter
from random import Random

import pytest

from tests.support.endpoint import DROP, Endpoint
from tests.support.forks import finish, start
from tests.support.tasks import CHALLENGE, DELIVER, EDIT, REVISE, SUM, bash, cite, dispute, make_task, tree
from veriharness import ModelOptions, Prices, hookimpl, verify
from veriharness.testing import call

SCRIPT = {
    "resolve": [
        [SUM, bash("echo kept > scratch/note")],
        call("submit_resolve", findings=[dispute(cite("resolve-1", "invented"))]),
        bash("cat scratch/note"),
        call("submit_resolve", findings=[dispute(cite("resolve-3", "kept"))]),
    ],
    "challenge": CHALLENGE,
    "judge": [REVISE, EDIT, bash("touch out/stray"), DELIVER, bash("rm -f out/stray"), DELIVER],
}
FAULTS = [(429, {"Retry-After": 0}, "slow down"), (500, {"Retry-After": 0}, "oops"), (503, {}, "busy"), DROP]
EVENTS_TO_KILL_AT = 14
CALLS_TO_KILL_AT = 6


class Killer:
    def __init__(self, at_event):
        self._at_event = at_event
        self._count = itertools.count(1)

    @hookimpl
    def veriharness_event(self):
        if next(self._count) == self._at_event:
            os.kill(os.getpid(), signal.SIGKILL)


def attempt(task, out, options, at_event):
    priced = ModelOptions(prices=Prices(input=1, output=2))
    verify(task, out=out, plugins=[Killer(at_event)], model_options=priced, limits={"retries": 20}, **options)


def outcome(out):
    result = json.loads((out / "result.json").read_text())
    del result["folder"]
    return {**result, "warnings": sorted(result["warnings"])}, tree(out / "deliverables")


def journaled_turns(out):
    lines = (out / "journal.jsonl").read_bytes().split(b"\n")[:-1]
    return Counter(event["context"] for event in map(json.loads, lines) if event["kind"] == "reply")


@pytest.fixture
def uninterrupted(tmp_path_factory, request):
    """Made once, but inside a test, where the environment is cleared."""
    if not hasattr(request.module, "reference"):
        root = tmp_path_factory.mktemp("uninterrupted")
        with Endpoint(SCRIPT) as endpoint:
            assert finish(start(attempt, make_task(root), root / "run", endpoint.options, None)) == 0
        events = len((root / "run/journal.jsonl").read_bytes().splitlines())
        request.module.reference = root / "task", outcome(root / "run"), events, len(endpoint.received)
    return request.module.reference


@pytest.mark.parametrize("point", range(EVENTS_TO_KILL_AT + CALLS_TO_KILL_AT))
def test_a_killed_run_resumes_and_repeats_only_calls_in_flight(point, uninterrupted, tmp_path):
    task, expected, events, calls = uninterrupted
    assert expected[1] == {"answer.txt": b"Total: EUR 120\n"}
    random, out = Random(point), tmp_path / "run"
    at_event = at_call = None
    if point < EVENTS_TO_KILL_AT:
        at_event = 1 + point * (events - 1) // (EVENTS_TO_KILL_AT - 1)
    else:
        at_call = Random(0).sample(range(1, calls + 1), CALLS_TO_KILL_AT)[point - EVENTS_TO_KILL_AT]

    def misbehave(received):
        if at_call and endpoint.received.index(received) + 1 == at_call:
            os.kill(victim.pid, signal.SIGKILL)
        return random.choice(FAULTS) if random.random() < 0.15 else None

    with Endpoint(SCRIPT, misbehave) as endpoint:
        victim = start(attempt, task, out, endpoint.options, at_event)
        assert finish(victim) == -signal.SIGKILL
    on_record = journaled_turns(out)
    lost = [r for r in endpoint.received if r.answered and r.turn >= on_record[r.context]]
    assert max(Counter(received.context for received in lost).values(), default=0) <= 1
    if point % 2:
        with (out / "journal.jsonl").open("a") as journal:
            journal.write('{"kind": "reply", "time": 17')

    at_call = None
    with Endpoint(SCRIPT, misbehave) as endpoint:
        assert finish(start(attempt, task, out, endpoint.options, None)) == 0
    assert outcome(out) == expected
    assert all(received.turn >= on_record[received.context] for received in endpoint.received)
    assert sum(received.answered for received in endpoint.received) == calls - on_record.total()
