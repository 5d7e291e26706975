from tests.support.endpoint import Endpoint
from tests.support.tasks import script
from veriharness import verify
from veriharness_plugins.models.library import CALLBACK_LISTS, litellm


def test_a_callers_own_litellm_callback_still_hears_of_calls(task, tmp_path, monkeypatch):
    heard = []

    async def listen(*_):
        heard.append(True)

    for name in CALLBACK_LISTS:
        monkeypatch.setattr(litellm(), name, [])
    litellm().success_callback.append(listen)
    with Endpoint(script()) as endpoint:
        verify(task, out=tmp_path / "run", **endpoint.options)
    assert heard
