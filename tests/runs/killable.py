"""A run in a process of its own, which may kill itself. Importing this loads LiteLLM once for every fork."""

import itertools
import os
import signal

from veriharness import ModelOptions, Prices, hookimpl, verify
from veriharness_plugins.models import veriharness_model

veriharness_model("openai/warm-up", ModelOptions(api_base="http://127.0.0.1:9/v1"))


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
