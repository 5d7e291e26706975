from contextlib import ExitStack

import pytest

from tests.wire.conversation import PROVIDERS
from tests.wire.servers.base import KEY, in_order


def pytest_configure(config):
    # LiteLLM silences this warning about its own types, and pytest resets its filter.
    config.addinivalue_line("filterwarnings", "ignore:.*using the `ReadOnly` qualifier:UserWarning")


@pytest.fixture(params=PROVIDERS, ids=lambda provider: provider.__name__)
def provider(request):
    return request.param


@pytest.fixture
def serve(monkeypatch):
    """Start a provider's server, given a script or the answers to give in order, and set its dummy key."""
    with ExitStack() as servers:

        def start(provider, *answers):
            monkeypatch.setenv(provider.key_variable, KEY)
            return servers.enter_context(provider(answers[0] if callable(answers[0]) else in_order(*answers)))

        yield start
