"""Ten faults that users of LiteLLM have met. Each would break a run or waste its money."""

import asyncio
import subprocess
import sys
import time

import pytest

from tests.wire.conversation import LS, Conversation
from tests.wire.servers.anthropic import Anthropic
from tests.wire.servers.base import KEY, Raw, RefusedError, Turn
from tests.wire.servers.gemini import Gemini, either, signature
from tests.wire.servers.openai_chat import OpenAIChat
from tests.wire.servers.openai_responses import OpenAIResponses
from veriharness import ModelError


def test_thinking_blocks_keep_their_order(serve):
    server = serve(Anthropic, Turn("Two checks.", [LS, LS]))
    talk = Conversation(server)
    talk.ask()
    talk.answer().ask()

    order = [block["type"] for block in server.bodies[1]["messages"][1]["content"]]
    assert order == ["thinking", "text", "thinking", "tool_use", "redacted_thinking", "tool_use"]
    assert not server.refusals


@pytest.mark.parametrize("provider", [OpenAIChat, OpenAIResponses])
def test_truncated_arguments_do_not_poison_the_history(serve, provider):
    server = serve(provider, Turn(calls=[("bash", '{"command": "cat rep')], stop="length"), Turn("Done."))
    talk = Conversation(server)
    cut = talk.ask()

    assert (cut.stop, cut.message.calls[0].arguments) == ("length", '{"command": "cat rep')
    assert talk.answer("Cut off.").ask().message.text == "Done."
    assert "cat rep" not in str(server.bodies[1])


@pytest.mark.parametrize(
    ("provider", "body", "stop"),
    [
        (Gemini, {"usageMetadata": {"promptTokenCount": 9, "totalTokenCount": 9}}, "done"),
        (
            Gemini,
            {"promptFeedback": {"blockReason": "SAFETY"}, "usageMetadata": {"promptTokenCount": 9}},
            "refusal",
        ),
        (
            OpenAIChat,
            {"id": "1", "choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 0}},
            "done",
        ),
    ],
)
def test_reply_without_choices_is_an_empty_turn(serve, provider, body, stop):
    talk = Conversation(serve(provider, Raw(200, body), Turn("Done.")))
    reply = talk.ask()

    assert (reply.message.text, list(reply.message.calls), reply.stop) == ("", [], stop)
    assert reply.usage.input_tokens == 9
    assert talk.say().ask().message.text == "Done."


@pytest.mark.parametrize("text", ["", "Calling bash"])
@pytest.mark.parametrize("reason", ["MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL"])
def test_malformed_gemini_call_is_not_a_clean_stop(serve, reason, text):
    talk = Conversation(serve(Gemini, Turn(text, stop=reason), Turn("Done.")))
    reply = talk.ask()

    assert reply.stop == "malformed"
    assert reply.usage.cost_usd != 0
    assert talk.say().ask().message.text == "Done."


def test_gemini_signature_comes_back(serve):
    server = serve(Gemini, Turn("Two checks.", [LS, ("bash", {"command": "pwd"})]))
    talk = Conversation(server)
    talk.ask()
    talk.answer().ask()

    first = next(part for part in server.bodies[1]["contents"][1]["parts"] if either(part, "function_call"))
    assert first["thoughtSignature"] == signature({"name": "bash", "args": {"command": "ls"}})


@pytest.mark.parametrize("provider", [Gemini, OpenAIChat, OpenAIResponses])
def test_cache_marks_go_to_claude_alone(serve, provider):
    server = serve(provider, Turn(calls=[LS]))
    talk = Conversation(server, task="A long task. " * 5000)
    talk.ask()
    talk.answer().ask()

    assert len(server.paths) == 2  # A marked prefix would have made Gemini list and create stored caches.
    assert "cache_control" not in str(server.bodies)
    assert "cachedContent" not in str(server.bodies)


@pytest.mark.parametrize("provider", [Anthropic, Gemini, OpenAIResponses])
def test_cached_tokens_are_counted_once_at_their_own_price(serve, provider):
    talk = Conversation(serve(provider, Turn("Yes.", usage=(1000, 9000, 200))))
    usage, prices = talk.ask().usage, talk.model.prices

    assert (usage.input_tokens, usage.cache_read_tokens, usage.output_tokens) == (1000, 9000, 200)
    assert prices.cache_read < prices.input
    output = 200 * prices.output
    assert usage.cost_usd == pytest.approx((1000 * prices.input + 9000 * prices.cache_read + output) / 1e6)
    assert usage.uncached_cost_usd == pytest.approx((10_000 * prices.input + output) / 1e6)


def test_retrying_needs_no_tenacity(serve, provider, monkeypatch):
    monkeypatch.setitem(sys.modules, "tenacity", None)
    talk = Conversation(serve(provider, RefusedError("Busy.", 503), Turn("Yes.")))
    with pytest.raises(ModelError) as failure:
        talk.ask()

    assert failure.value.kind == "transient"
    assert talk.ask().message.text == "Yes."


@pytest.mark.parametrize(
    "answer", [RefusedError("Slow down.", 429), RefusedError("Oops.", 500), Raw(0)], ids=repr
)
def test_one_attempt_is_one_request(serve, provider, answer):
    server = serve(provider, answer)
    with pytest.raises(ModelError):
        Conversation(server).ask()
    assert len(server.bodies) == 1


def test_model_works_again_in_another_loop(serve, provider):
    talk = Conversation(serve(provider, Turn("Yes.")))
    assert [talk.say().ask().message.text for _ in range(3)] == ["Yes."] * 3


# Anthropic's connections are in a pool of LiteLLM's native code, which belongs to no loop.
@pytest.mark.parametrize("provider", [Gemini, OpenAIChat, OpenAIResponses])
def test_close_leaves_no_connection_open(serve, provider):
    server = serve(provider, Turn(calls=[LS]))
    talk = Conversation(server)

    async def open_then_closed():
        await talk.model.complete(talk.request())
        opened = len(server.connections)
        await talk.model.close()
        deadline = time.monotonic() + 5
        while server.connections and time.monotonic() < deadline:
            await asyncio.sleep(0.01)
        return opened, len(server.connections)

    assert [asyncio.run(open_then_closed()) for _ in range(2)] == [(1, 0), (1, 0)]


def test_closing_one_model_spares_anothers_request(serve, provider):
    server = serve(provider, lambda asked: time.sleep(0.3) or Turn("Yes."))
    busy, idle = Conversation(server), Conversation(server)

    async def overlap():
        answer = asyncio.create_task(busy.model.complete(busy.request()))
        while not server.bodies:
            await asyncio.sleep(0.01)
        await idle.model.close()
        reply = await answer
        await busy.model.close()
        return reply

    assert asyncio.run(overlap()).message.text == "Yes."
    assert len(server.bodies) == 1


QUIET_PROGRAM = """
import os, sys
from tests.wire.conversation import *
from tests.wire.servers.base import *
from veriharness import ModelError

assert "litellm" not in sys.modules
sys.addaudithook(lambda event, args: event == "socket.getaddrinfo" and args[0] != "127.0.0.1" and os._exit(9))
for provider in PROVIDERS:
    with provider(in_order(Turn(calls=[LS]), Turn("Yes."), RefusedError("No."))) as server:
        talk = Conversation(server)
        talk.ask()
        talk.answer().ask()
        try:
            talk.say().ask()
        except ModelError:
            pass
assert "FROM_DOT_ENV" not in os.environ
"""


def test_process_prints_nothing_downloads_nothing_and_reads_no_dot_env(tmp_path, pytestconfig):
    (tmp_path / ".env").write_text("FROM_DOT_ENV=1\n")
    keys = dict.fromkeys(["ANTHROPIC_API_KEY", "GEMINI_API_KEY", "OPENAI_API_KEY"], KEY)
    done = subprocess.run(
        [sys.executable, "-c", QUIET_PROGRAM],
        cwd=tmp_path,
        env=keys | {"PYTHONPATH": str(pytestconfig.rootpath), "HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
