"""Talk to a model as the host does, without the rest of a run."""

import asyncio
import json
from dataclasses import replace

from tests.wire.servers.anthropic import Anthropic
from tests.wire.servers.gemini import Gemini
from tests.wire.servers.openai_chat import OpenAIChat
from tests.wire.servers.openai_responses import OpenAIResponses
from veriharness import Message, ModelOptions, Request, Tool
from veriharness_plugins.models import veriharness_model

PROVIDERS = [Anthropic, Gemini, OpenAIChat, OpenAIResponses]
BASH = Tool(
    name="bash",
    description="Run a command.",
    parameters={"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]},
)
LS = ("bash", {"command": "ls"})


class Conversation:
    def __init__(self, server, *, name=None, tools=(BASH,), task="Check the report.", **options):
        self.model = veriharness_model(
            name or server.model, ModelOptions(**{"api_base": server.url} | options)
        )
        self.tools = tools
        self.messages = [Message(role="user", text=task)]

    def request(self):
        return Request(context="resolve", system="You verify.", messages=self.messages, tools=self.tools)

    def ask(self):
        """One turn in an event loop of its own, stored as a journal would store it."""

        async def once():
            try:
                return await self.model.complete(self.request())
            finally:
                await self.model.close()

        reply = asyncio.run(once())
        stored = json.loads(json.dumps(reply.message.provider_data))
        self.messages.append(replace(reply.message, provider_data=stored))
        return reply

    def answer(self, text="ok", images=()):
        calls = self.messages[-1].calls
        self.messages += [Message(role="tool", call_id=call.id, text=text, images=images) for call in calls]
        return self

    def say(self, text="Go on."):
        self.messages.append(Message(role="user", text=text))
        return self
