"""Tokens, prices and caching."""

import pytest

from tests.wire.conversation import LS, Conversation
from tests.wire.servers.anthropic import Anthropic
from tests.wire.servers.base import Turn
from tests.wire.servers.gemini import Gemini
from tests.wire.servers.openai_chat import OpenAIChat
from tests.wire.servers.openai_responses import OpenAIResponses
from veriharness import Prices

LONG_TASK = "A long task. " * 2000


def all_input(usage):
    return usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens


@pytest.mark.parametrize(
    ("prices", "cost"),
    [(Prices(input=2, output=10, cache_read=0.5), 0.0085), (Prices(input=2, output=10), 0.022)],
)
def test_users_prices_win(serve, provider, prices, cost):
    talk = Conversation(serve(provider, Turn("Yes.", usage=(1000, 9000, 200))), prices=prices)
    usage = talk.ask().usage

    assert talk.model.prices == prices
    assert (usage.cost_usd, usage.uncached_cost_usd) == pytest.approx((cost, 0.022))


@pytest.mark.parametrize("provider", [Anthropic, OpenAIChat, OpenAIResponses])
def test_reply_without_usage_has_an_unknown_cost(serve, provider):
    reply = Conversation(serve(provider, Turn("Yes.", usage=())), prices=Prices(input=2, output=10)).ask()
    assert (reply.message.text, reply.usage.cost_usd, reply.usage.uncached_cost_usd) == ("Yes.", None, None)


@pytest.mark.parametrize(
    ("provider", "name"),
    [
        (Anthropic, "anthropic/claude-next"),
        (Gemini, "gemini/gemini-9"),
        (OpenAIResponses, "openai/responses/gpt-9"),
    ],
)
def test_model_newer_than_the_table_works_at_an_unknown_cost(serve, provider, name):
    talk = Conversation(serve(provider, Turn("Yes.", usage=(10, 0, 2))), name=name)
    usage = talk.ask().usage
    assert (talk.model.prices, usage.cost_usd, usage.input_tokens) == (None, None, 10)


def test_long_prompt_pays_the_higher_price(serve):
    talk = Conversation(serve(OpenAIResponses, Turn("Yes.", usage=(300_000, 0, 0))))
    assert talk.ask().usage.cost_usd == pytest.approx(0.3 * 2 * talk.model.prices.input)


def test_cache_writes_are_charged(serve):
    talk = Conversation(serve(Anthropic, Turn(calls=[LS])), task=LONG_TASK)
    usage, prices = talk.ask().usage, talk.model.prices

    assert talk.model.charges_cache_writes
    assert usage.cache_write_tokens == all_input(usage)
    cost = usage.cache_write_tokens * prices.cache_write + usage.output_tokens * prices.output
    assert usage.cost_usd == pytest.approx(cost / 1e6)
    assert usage.cost_usd > usage.uncached_cost_usd


@pytest.mark.parametrize("calls", [1, 25])
def test_claude_reads_the_whole_previous_request_from_cache(serve, calls):
    talk = Conversation(serve(Anthropic, Turn(calls=[LS] * calls)), task=LONG_TASK)
    usage = talk.ask().usage
    for _ in range(3):
        before, usage = usage, talk.answer().say().ask().usage
        assert usage.cache_read_tokens == all_input(before)


def test_claude_shares_the_task_between_repeats(serve):
    server = serve(Anthropic, Turn(calls=[LS]))
    Conversation(server, task=LONG_TASK).say("Score r01.").ask()
    usage = Conversation(server, task=LONG_TASK).say("Score r02.").ask().usage
    assert usage.cache_read_tokens > 0.99 * all_input(usage)


def test_openai_requests_that_begin_alike_share_a_cache_key(serve):
    server = serve(OpenAIResponses, Turn(calls=[LS]))
    talk = Conversation(server).say("Score r01.")
    talk.ask()
    talk.answer().ask()
    Conversation(server).say("Score r02.").ask()
    Conversation(server, task="Another task.").ask()

    *alike, other = [body["prompt_cache_key"] for body in server.bodies]
    assert len(set(alike)) == 1
    assert other not in alike
