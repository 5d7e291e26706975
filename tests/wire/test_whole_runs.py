"""The protocol `full`, from the task folder to the deliverable, against each provider."""

import json
from collections import defaultdict
from itertools import cycle, islice

from tests.support import tasks
from tests.support.commands import cli
from tests.wire.servers.anthropic import Anthropic, prompt_tokens
from tests.wire.servers.base import KEY, Raw, RefusedError, Turn
from tests.wire.servers.gemini import Gemini
from tests.wire.servers.openai_chat import OpenAIChat
from tests.wire.servers.openai_responses import OpenAIResponses
from veriharness import verify

SUBMITS = {"submit_resolve": "resolve", "submit_challenge": "challenge", "submit_adjudicate": "judge"}
INVESTIGATION_TURNS = 15


def context_of(asked):
    return next(context for tool, context in SUBMITS.items() if tool in asked.tools)


def following(script):
    """Gives each context its turns, whatever the provider."""

    def answer(asked):
        turns = script[context_of(asked)]
        if asked.turns >= len(turns):
            return RefusedError(f"The script has ended. The last result: {asked.results[-1:]}")
        turn = turns[asked.turns]
        return turn if isinstance(turn, Turn) else Turn(calls=[(turn.name, json.loads(turn.arguments))])

    return answer


def assert_revised(result):
    assert (result.status, result.outcome, result.base) == ("complete", "revised", "r2"), result.error
    assert (result.deliverables / "answer.txt").read_text() == "Total: EUR 120\n"


def run(tmp_path, server, **options):
    task = tasks.make_task(tmp_path)
    return verify(task, out=tmp_path / "run", model=server.model, api_base=server.url, **options)


def test_full_runs_to_the_end(serve, provider, tmp_path):
    server = serve(provider, following(tasks.script()))
    result = run(tmp_path, server)

    assert_revised(result)
    assert (len(server.bodies), server.refusals) == (7, [])
    assert (result.usage.cost_usd is None) == (provider is OpenAIChat)


def test_run_recovers_from_poor_turns_and_a_busy_provider(serve, provider, tmp_path):
    poor = [
        Turn(),
        Turn(calls=[("bash", '{"command": "ca')], stop="length"),
        Turn(stop="refusal"),
        Turn("Hm."),
    ]
    answer = following(tasks.script(resolve=[*poor, *tasks.RESOLVE]))
    busy = [Raw(status, {"error": {"message": "Busy."}}, {"Retry-After": "0"}) for status in (429, 503)]
    server = serve(provider, lambda asked: busy.pop() if busy and asked.turns == 5 else answer(asked))

    assert_revised(run(tmp_path, server))
    assert (busy, server.refusals) == ([], [])


def test_resumed_run_sends_the_same_signed_history_and_keeps_no_key(serve, provider, tmp_path):
    answer = following(tasks.script())
    faults = [RefusedError(f"The key {KEY} was revoked.", 401)]
    server = serve(
        provider,
        lambda asked: (
            faults.pop() if faults and "submit_resolve" in asked.tools and asked.turns else answer(asked)
        ),
    )

    assert run(tmp_path, server).status == "failed"
    assert_revised(run(tmp_path, server))
    refused, repeated = [body for body in map(json.dumps, server.bodies) if "[check resolve-1]" in body][:2]
    assert (repeated, server.refusals) == (refused, [])
    assert not [name for name, content in tasks.tree(tmp_path / "run").items() if KEY.encode() in content]


def test_each_context_has_its_own_provider_from_the_command_line(serve, tmp_path):
    providers = {"resolve": Gemini, "challenge": OpenAIResponses, "judge": Anthropic}
    servers = {alias: serve(provider, following(tasks.script())) for alias, provider in providers.items()}
    command = ["verify", tasks.make_task(tmp_path), "--json"]
    for alias, server in servers.items():
        command += ["--model", f"{alias}={server.model}", "--api-base", f"{alias}={server.url}"]
    done = cli(*command, "--out", tmp_path / "run")

    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert (result["outcome"], result["stages"]["deliver"]["model"]) == ("revised", Anthropic.model)
    assert all(stage["usage"]["cost_usd"] > 0 for stage in result["stages"].values())
    assert {alias: {context_of(asked) for asked in server.asked} for alias, server in servers.items()} == {
        alias: {alias} for alias in servers
    }


def lengthened_example(example):
    """The example's recorded turns, with each investigation going round its checks until it has 15 turns."""
    script = defaultdict(list)
    for event in map(json.loads, (example / "recording/journal.jsonl").read_text().splitlines()):
        if event["kind"] == "reply":
            calls = [
                (call["name"], json.loads(call["arguments"])) for call in event["data"]["message"]["calls"]
            ]
            script[event["context"]].append(Turn(calls=calls))
    for context in ("resolve", "challenge"):
        *checks, submit = script[context]
        script[context] = [*islice(cycle(checks), INVESTIGATION_TURNS - 1), submit]
    return script


def share_read(*usages):
    read = sum(usage.cache_read_tokens for usage in usages)
    return read / (read + sum(usage.input_tokens + usage.cache_write_tokens for usage in usages))


def test_claude_reads_most_of_a_long_run_from_cache(serve, tmp_path, pytestconfig):
    example = pytestconfig.rootpath / "docs/examples/revenue"
    server = serve(Anthropic, following(lengthened_example(example)))
    result = verify(example, out=tmp_path / "run", model=server.model, api_base=server.url)

    assert (result.status, result.outcome) == ("complete", "revised"), result.error
    investigations = [result.stages[name] for name in ("resolve", "challenge")]
    shares = share_read(*(stage.usage for stage in investigations)), share_read(result.usage)
    cost = result.usage.cost_usd / result.usage.uncached_cost_usd
    print(
        "read from cache: investigations {:.1%}, run {:.1%}; cost: {:.0%} of uncached".format(*shares, cost)
    )
    assert [stage.turns for stage in investigations] == [INVESTIGATION_TURNS] * 2
    assert shares[0] >= 0.90
    # No marks could do better: each token of a conversation is paid for in full once, and read ever after.
    last = {context_of(asked): body for asked, body in zip(server.asked, server.bodies, strict=True)}
    assert result.usage.input_tokens + result.usage.cache_write_tokens == sum(
        map(prompt_tokens, last.values())
    )
