"""`full` through real LiteLLM and a loopback endpoint: what each context is really sent."""

import threading
from itertools import pairwise

from tests.support.endpoint import Endpoint
from tests.support.tasks import (
    CHALLENGE,
    RESOLVE,
    SELECT,
    SUM,
    bash,
    cite,
    dispute,
    script,
    tree,
    write_files,
)
from veriharness import verify
from veriharness.testing import call


def test_the_investigations_overlap_and_only_their_records_reach_the_adjudicator(task, tmp_path):
    both_waiting = threading.Barrier(2, timeout=60)

    def meet(received):
        # Neither is answered until the other has asked too, so the run ends only if they are concurrent.
        if received.context != "judge" and received.turn < 4:
            both_waiting.wait()

    def investigation(turns, secret):
        snoop = bash("find . .. -name 'private*' -exec cat {} +; cat ../../journal.jsonl ../../records/*")
        return [turns[0], bash(f"echo {secret} | tee scratch/private"), snoop, turns[1]]

    turns = script(
        resolve=investigation(RESOLVE, "heron"),
        challenge=investigation(CHALLENGE, "otter"),
        judge=[bash("find . .. -name 'private*' -exec cat {} +"), SELECT],
    )
    with Endpoint(turns, meet) as endpoint:
        result = verify(task, out=tmp_path / "run", limits={"retries": 0}, **endpoint.options)

    assert result.status == "complete"
    resolver, challenger, judge = (endpoint.of(name)[-1].text for name in ("resolve", "challenge", "judge"))
    assert "heron" in resolver
    assert "otter" in challenger
    assert not any(word in resolver for word in ("otter", "challenge-1", "It is EUR"))
    assert not any(word in challenger for word in ("heron", "resolve-1", "It is 120"))
    assert all(word in judge for word in ("It is 120.", "It is EUR.", "resolve-1: awk", "challenge-1: read"))
    assert not any(word in judge for word in ("heron", "otter", "north 70"))
    assert [message["role"] for message in endpoint.of("judge")[0].body["messages"]] == ["system", "user"]


def test_an_invented_check_or_quote_is_sent_back(task, tmp_path):
    resolve = [
        SUM,
        call("submit_resolve", findings=[dispute(cite("resolve-7", "sum 120"))]),
        call("submit_resolve", findings=[dispute(cite("resolve-1", "sum 999"))]),
        RESOLVE[1],
    ]
    with Endpoint(script(resolve=resolve)) as endpoint:
        result = verify(task, out=tmp_path / "run", **endpoint.options)
    answers = [received.body["messages"][-1]["content"] for received in endpoint.of("resolve")]
    assert "there is no check 'resolve-7'" in answers[2]
    assert "the quote is not in the output of resolve-1" in answers[3]
    assert result.records["resolve"]["findings"][0]["evidence"] == cite("resolve-1", "sum 120")


def test_a_selection_is_byte_for_byte(task, tmp_path):
    files = {"data/blob.bin": bytes(range(256)), "notes é.txt": b"\xef\xbb\xbfa\r\nb\r"}
    write_files(task / "rollouts/r2/deliverables", files)
    with Endpoint(script(judge=[SELECT])) as endpoint:
        result = verify(task, out=tmp_path / "run", **endpoint.options)
    assert result.outcome == "selected"
    assert tree(result.deliverables) == {**files, "answer.txt": b"Total: USD 120\n"}


def test_history_only_grows_and_holds_no_clock_or_path(task, tmp_path):
    with Endpoint(script()) as first, Endpoint(script()) as second:
        verify(task, out=tmp_path / "one", **first.options)
        verify(task, out=tmp_path / "two", **second.options)
    for context in ("resolve", "challenge", "judge"):
        bodies = [received.body for received in first.of(context)]
        assert bodies == [received.body for received in second.of(context)]
        for earlier, later in pairwise(bodies):
            assert later["tools"] == earlier["tools"]
            assert later["messages"][: len(earlier["messages"])] == earlier["messages"]
