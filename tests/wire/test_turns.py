"""Whatever a model does in a turn, the next request is one that its provider accepts."""

import base64
import json

import pytest

from tests.wire.conversation import LS, Conversation
from tests.wire.servers.anthropic import Anthropic
from tests.wire.servers.base import KEY, Raw, RefusedError, Turn
from tests.wire.servers.gemini import Gemini
from tests.wire.servers.openai_chat import OpenAIChat
from tests.wire.servers.openai_responses import OpenAIResponses
from veriharness import Image, ModelError

PICTURE = Image(data=b"\x89PNG\r\n\x1a\n a picture")


def test_text_calls_and_results_make_the_round_trip(serve, provider):
    calls = [LS, ("bash", {"command": "grep 'é' a.txt"})]
    server = serve(provider, Turn("Looking.", calls), Turn(calls=[LS]), Turn("Done."))
    talk = Conversation(server)
    first = talk.ask()
    talk.answer("a.txt").ask()
    last = talk.answer('{"looks": "like JSON"}').ask()

    assert (first.message.text, first.stop) == ("Looking.", "done")
    assert [(call.name, json.loads(call.arguments)) for call in first.message.calls] == calls
    assert (last.message.text, list(last.message.calls)) == ("Done.", [])
    asked = server.asked[-1]
    assert (asked.system, asked.said, asked.turns) == ("You verify.", ["Check the report."], 2)
    assert asked.results == ["a.txt", "a.txt", '{"looks": "like JSON"}']
    assert not server.refusals


@pytest.mark.parametrize(
    ("turn", "stop"),
    [
        (Turn(thinks=False), "done"),
        (Turn(), "done"),
        (Turn("\n\n", thinks=False), "done"),
        (Turn("\n", [LS], thinks=False), "done"),
        (Turn(stop="length"), "length"),
        (Turn("The total is", stop="length"), "length"),
        (Turn(calls=[LS, ("bash", '{"command": "ca')], stop="length"), "length"),
        (Turn(calls=[("bash", "")]), "done"),
        (Turn(calls=[("bash", "[1]"), ("bash", '{"command": NaN}')]), "done"),
        (Turn(calls=[("no_such_tool", {})]), "done"),
        (Turn(stop="refusal", thinks=False), "refusal"),
    ],
    ids=lambda value: (
        value if isinstance(value, str) else f"{value.text!r}-{len(value.calls)}-{value.thinks}"
    ),
)
def test_conversation_goes_on_after_a_poor_turn(serve, provider, turn, stop):
    server = serve(provider, turn, Turn(calls=[LS]), Turn("Done."))
    talk = Conversation(server)

    assert talk.ask().stop == stop
    talk.answer("That call was not run.").say("Try again.").ask()
    assert talk.answer().ask().message.text == "Done."
    assert (server.asked[-1].turns, server.asked[-1].said[-1]) == (2, "Try again.")
    assert not server.refusals


def test_user_messages_in_a_row_all_arrive(serve, provider):
    server = serve(provider, Turn(calls=[LS]), Turn("Done."))
    talk = Conversation(server).say("Resolve the disputes.")
    talk.ask()
    talk.answer("").say("Now deliver.").say("Three turns are left.").ask()

    words = "Check the report. Resolve the disputes. Now deliver. Three turns are left."
    assert " ".join(server.asked[-1].said).split() == words.split()
    assert not server.refusals


def test_images_in_results_reach_the_model(serve, provider):
    server = serve(provider, Turn(calls=[LS, LS]), Turn("Seen."))
    talk = Conversation(server)
    talk.ask()
    talk.answer("[check r1]", [PICTURE]).say().ask()

    assert talk.model.sees_images
    assert server.asked[-1].images == [base64.b64encode(PICTURE.data).decode()] * 2
    assert server.asked[-1].results == ["[check r1]"] * 2


@pytest.mark.parametrize(
    "refusal",
    [
        RefusedError("image input is not supported - hint: you may need to provide the mmproj", 500),
        RefusedError("local-model is not a multimodal model"),
    ],
)
def test_local_model_that_refuses_images_is_told_of_them_in_words(serve, refusal):
    server = serve(OpenAIChat, lambda asked: refusal if asked.images else Turn(calls=[LS]))
    talk = Conversation(server)
    talk.ask()
    with pytest.raises(ModelError, match="takes no images") as failure:
        talk.answer("[check r1]", [PICTURE]).ask()
    talk.ask()

    assert (failure.value.kind, talk.model.sees_images) == ("transient", False)
    assert "cannot see" in server.asked[-1].results[0]


def test_context_without_tools(serve, provider):
    server = serve(provider, Turn("Yes."))
    assert Conversation(server, tools=()).ask().message.text == "Yes."
    assert "tools" not in server.bodies[0]


def test_sending_leaves_the_stored_conversation_alone(serve, provider):
    server = serve(provider, Turn("Looking.", [LS, ("bash", "{")]))
    talk = Conversation(server)
    talk.ask()
    before = repr(talk.answer().messages)
    for _ in range(2):
        talk.ask()
        talk.messages.pop()

    assert repr(talk.messages) == before
    assert json.dumps(server.bodies[1]) == json.dumps(server.bodies[2])


def test_calls_that_share_an_id_get_their_own(serve):
    call = {"id": "call_0", "type": "function", "function": {"name": "bash", "arguments": "{}"}}
    message = {"role": "assistant", "content": None, "tool_calls": [call, call, call | {"id": ""}]}
    choices = [{"index": 0, "finish_reason": "tool_calls", "message": message}]
    server = serve(
        OpenAIChat, Raw(200, {"id": "1", "model": "m", "created": 1, "choices": choices}), Turn("Done.")
    )
    talk = Conversation(server)

    assert len({call.id for call in talk.ask().message.calls}) == 3
    assert talk.answer().ask().message.text == "Done."


def test_openai_gets_its_output_back_as_it_was_sent(serve):
    server = serve(OpenAIResponses, Turn("Looking.", [LS]))
    talk = Conversation(server)
    talk.ask()
    talk.answer().ask()

    _, reasoning, message, call, _ = server.bodies[1]["input"]
    assert reasoning["encrypted_content"]
    assert (message["phase"], call["id"]) == ("commentary", "fc_2")
    assert server.bodies[1]["store"] is False


@pytest.mark.parametrize(
    ("provider", "name", "setting"),
    [
        (Anthropic, "claude-opus-5-5", '"effort": "high"'),
        (Anthropic, "claude-haiku-4-5", '"budget_tokens": '),
        (Gemini, None, '"thinkingLevel": "high"'),
        (OpenAIChat, None, '"reasoning_effort": "high"'),
        (OpenAIResponses, None, '"effort": "high"'),
    ],
)
def test_effort_and_output_limit_reach_the_provider(serve, provider, name, setting):
    server = serve(provider, Turn("Yes."))
    Conversation(server, name=name, reasoning_effort="high", max_output_tokens=3210).ask()

    assert setting in json.dumps(server.bodies[0])
    assert "3210" in json.dumps(server.bodies[0])


@pytest.mark.parametrize(
    "name",
    [
        *(
            "openai/gpt-5.5",
            "openai/gpt-5.5-pro",
            "openai/o3",
            "openai/claude-opus-5-5",
            "openai/Qwen/Qwen3-8B",
        ),
        *("hosted_vllm/Qwen/Qwen3-8B", "lm_studio/qwen3", "ollama/qwen3:8b", "ollama_chat/qwen3:8b"),
    ],
)
def test_local_server_gets_plain_chat_and_no_key_whatever_the_name(serve, monkeypatch, name):
    server = serve(OpenAIChat, Turn(calls=[LS]))
    monkeypatch.delenv("OPENAI_API_KEY")
    talk = Conversation(server, name=name, reasoning_effort="high")
    reply = talk.ask()

    assert (server.paths, server.asked[0].model) == (["/v1/chat/completions"], name.partition("/")[2])
    assert server.bodies[0]["reasoning_effort"] == "high"
    assert (talk.model.prices, talk.model.window, reply.usage.cost_usd) == (None, None, None)


def test_ollama_is_found_without_its_path_and_gets_no_openai_key(serve):
    server = serve(OpenAIChat, Turn("Yes."))
    Conversation(server, name="ollama/qwen3", api_base=server.url.removesuffix("v1")).ask()
    assert KEY not in str(server.headers[0])


@pytest.mark.parametrize(
    ("provider", "name"),
    [(OpenAIResponses, "gpt-5.5"), (OpenAIResponses, "openai/gpt-4.1"), (OpenAIChat, "openai/qwen3")],
)
def test_openais_own_models_go_by_responses(serve, monkeypatch, provider, name):
    server = serve(provider, Turn("Yes.", thinks=False))
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    assert Conversation(server, name=name, api_base=None).ask().message.text == "Yes."
