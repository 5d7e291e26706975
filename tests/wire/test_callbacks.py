import threading

from tests.support.endpoint import Endpoint
from tests.support.tasks import script
from veriharness import verify
from veriharness_plugins.models.library import CALLBACK_LISTS, litellm


def test_a_callers_own_litellm_callback_still_hears_of_calls(task, tmp_path, monkeypatch):
    heard = threading.Event()
    for name in CALLBACK_LISTS:
        monkeypatch.setattr(litellm(), name, [])
    litellm().success_callback.append(lambda *_: heard.set())
    with Endpoint(script()) as endpoint:
        verify(task, out=tmp_path / "run", **endpoint.options)
    assert heard.wait(30)
