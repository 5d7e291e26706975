"""Each failure says whether to try again and when, and shows no secret."""

import time
import traceback
from base64 import b64encode
from email.utils import formatdate

import pytest

from tests.wire.conversation import Conversation
from tests.wire.servers.anthropic import Anthropic
from tests.wire.servers.base import KEY, Raw, RefusedError, Turn
from tests.wire.servers.gemini import Gemini
from tests.wire.servers.openai_chat import OpenAIChat
from tests.wire.servers.openai_responses import OpenAIResponses
from veriharness import ModelError

QUOTA = "You exceeded your current quota, please check your plan and billing details."


def failure_of(server, **options):
    with pytest.raises(ModelError) as failure:
        Conversation(server, **options).ask()
    return failure.value


def gemini_quota(quota_id):
    details = [{"violations": [{"quotaId": quota_id}]}, {"retryDelay": "37s"}]
    return Raw(
        429, {"error": {"code": 429, "message": QUOTA, "status": "RESOURCE_EXHAUSTED", "details": details}}
    )


def test_status_decides_the_kind(serve, provider):
    kinds = {400: "rejected", 401: "setup", 403: "setup", 404: "setup", 413: "overflow", 422: "rejected"}
    kinds |= dict.fromkeys([408, 429, 500, 502, 503, 504, 529], "transient")
    server = serve(provider, *(RefusedError("The reason.", status) for status in kinds))
    failures = {status: failure_of(server) for status in kinds}

    assert {status: failure.kind for status, failure in failures.items()} == kinds
    assert all("The reason." in str(each) and server.model in str(each) for each in failures.values())


@pytest.mark.parametrize(
    "answer", [Raw(0), Raw(200, "<html>Busy</html>"), Raw(502, "<html>Bad</html>")], ids=repr
)
def test_broken_connection_or_proxy_is_transient(serve, provider, answer):
    assert failure_of(serve(provider, answer)).kind == "transient"


def test_slow_server_times_out(serve, provider):
    failure = failure_of(serve(provider, lambda asked: time.sleep(3) or Turn("Late.")), timeout=0.2)
    assert (failure.kind, "Timeout" in str(failure)) == ("transient", True)


def test_server_that_is_down_is_named(serve, provider):
    server = serve(provider, Turn())
    server.__exit__()
    failure = failure_of(server)
    assert (failure.kind, server.url in str(failure)) == ("transient", True)


@pytest.mark.parametrize(
    ("provider", "answer", "kind"),
    [
        (Anthropic, RefusedError("prompt is too long: 1000001 tokens > 1000000 maximum"), "overflow"),
        (
            Anthropic,
            RefusedError("input length and `max_tokens` exceed context limit: 9 + 9 > 9"),
            "overflow",
        ),
        (
            Gemini,
            RefusedError("The input token count (9) exceeds the maximum number of tokens allowed (8)."),
            "overflow",
        ),
        (OpenAIResponses, RefusedError("Your input exceeds the context window of this model."), "overflow"),
        (OpenAIChat, RefusedError("This model's maximum context length is 8192 tokens."), "overflow"),
        (OpenAIChat, RefusedError("request (9000 tokens) exceeds the available context size"), "overflow"),
        (Anthropic, RefusedError("Your credit balance is too low to access the Anthropic API."), "setup"),
        (OpenAIResponses, Raw(429, {"error": {"message": QUOTA, "code": "insufficient_quota"}}), "setup"),
        (OpenAIChat, RefusedError(QUOTA, 429), "setup"),
        (Gemini, gemini_quota("GenerateRequestsPerDayPerProjectPerModel"), "setup"),
        (Gemini, gemini_quota("GenerateRequestsPerMinutePerProjectPerModel"), "transient"),
        (Gemini, RefusedError("API key not valid. Please pass a valid API key."), "setup"),
    ],
)
def test_wording_decides_where_status_cannot(serve, provider, answer, kind):
    assert failure_of(serve(provider, answer)).kind == kind


def test_failed_response_is_an_error(serve):
    body = {"id": "resp_1", "object": "response", "created_at": 1, "status": "failed", "output": []}
    failure = failure_of(
        serve(OpenAIResponses, Raw(200, body | {"error": {"code": "server_error", "message": "Oops"}}))
    )
    assert (failure.kind, "Oops" in str(failure)) == ("transient", True)


def test_call_that_llama_cpp_cannot_parse_is_a_malformed_turn(serve):
    unparsed = RefusedError('Failed to parse input at pos 22: {"name": "png", "arguments": {}}', 500)
    assert Conversation(serve(OpenAIChat, unparsed)).ask().stop == "malformed"


def test_policy_error_is_a_refusal(serve):
    error = {
        "message": "Your request was rejected as a result of our safety system.",
        "code": "content_policy_violation",
    }
    reply = Conversation(serve(OpenAIResponses, Raw(400, {"error": error}))).ask()
    assert (reply.stop, reply.usage.cost_usd) == ("refusal", None)


@pytest.mark.parametrize(
    ("headers", "message", "seconds"),
    [
        ({"Retry-After": "7"}, "Slow down.", 7),
        ({"retry-after": "2", "retry-after-ms": "1500"}, "Slow down.", 1.5),
        ({"Retry-After": formatdate(0, usegmt=True)}, "Slow down.", 0),
        ({"Retry-After": "soon"}, "Slow down.", None),
        ({"Retry-After": "inf"}, "Slow down.", None),
        ({}, "Please try again in 1m6.5s.", 66.5),
        ({}, "Please try again in 250ms.", 0.25),
    ],
)
def test_retry_after(serve, provider, headers, message, seconds):
    server = serve(provider, lambda asked: Raw(429, server.error(429, message), headers))
    assert failure_of(server).retry_after == seconds


def test_retry_after_as_a_date_on_an_overloaded_server(serve, provider):
    server = serve(
        provider, lambda asked: Raw(503, {}, {"Retry-After": formatdate(time.time() + 90, usegmt=True)})
    )
    assert 60 < failure_of(server).retry_after <= 90


def test_geminis_retry_delay(serve):
    assert failure_of(serve(Gemini, gemini_quota("GenerateRequestsPerMinute"))).retry_after == 37


def test_no_secret_reaches_a_message_traceback_or_log(serve, provider, caplog, capfd):
    echo = f"Bad {KEY} from http://ann:in-login@127.0.0.1/v1?key=in-query"
    failure = failure_of(serve(provider, RefusedError(echo, 401)))

    shown = "".join([*traceback.format_exception(failure), caplog.text, *capfd.readouterr()])
    assert "Bad ***" in shown
    assert not [secret for secret in (KEY, "in-login", "in-query") if secret in shown]


def test_login_in_an_address_is_sent_and_never_shown(serve):
    server = serve(OpenAIChat, RefusedError("Wrong password: pass!word", 401))
    failure = failure_of(server, api_base=server.url.replace("//", "//ann:pass%21word@"))

    assert server.headers[0].get_all("Authorization") == [f"Basic {b64encode(b'ann:pass!word').decode()}"]
    assert "Wrong password: ***" in str(failure)
    assert "pass%21word" not in str(failure)
