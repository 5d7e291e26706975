"""Claude on Bedrock and OpenAI's models on Azure: the same formats, at other paths and with other keys."""

import re

from tests.wire.conversation import LS, Conversation
from tests.wire.servers.anthropic import Anthropic
from tests.wire.servers.base import KEY, Turn, require
from tests.wire.servers.openai_chat import OpenAIChat


class Bedrock(Anthropic):
    model = "bedrock/us.anthropic.claude-opus-5-5"
    key_variable = "AWS_BEARER_TOKEN_BEDROCK"

    def read(self, path, headers, body):
        require(path == "/model/us.anthropic.claude-opus-5-5/invoke", f"no such path: {path}", 404)
        require(headers["Authorization"] == f"Bearer {KEY}", "Invalid API key", 403)
        require(body.get("anthropic_version") == "bedrock-2023-05-31", "anthropic_version: Field required")
        return self.read_messages(body)


class Azure(OpenAIChat):
    model = "azure/my-deployment"
    key_variable = "AZURE_API_KEY"
    prefix = ""

    def read(self, path, headers, body):
        known = re.fullmatch(r"/openai/deployments/my-deployment/chat/completions\?api-version=.+", path)
        require(known, f"no such path: {path}", 404)
        require(headers["api-key"] == KEY, "Access denied due to invalid subscription key", 401)
        return super().read("/v1/chat/completions", headers, body)


def test_claude_on_bedrock_keeps_its_thinking_and_its_cache(serve, monkeypatch):
    monkeypatch.setenv("AWS_REGION", "us-east-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    server = serve(Bedrock, Turn("Two checks.", [LS, LS]))
    talk = Conversation(server, task="A long task. " * 2000)
    first = talk.ask().usage
    second = talk.answer().ask().usage

    assert not server.refusals
    assert second.cache_read_tokens == first.cache_write_tokens > 0
    assert 0 < second.cost_usd < second.uncached_cost_usd


def test_azure_deployment_passes_through_at_an_unknown_price(serve):
    talk = Conversation(serve(Azure, Turn(calls=[LS]), Turn("Done.", thinks=False)))
    talk.ask()
    reply = talk.answer().ask()
    assert (reply.message.text, reply.usage.cost_usd) == ("Done.", None)
