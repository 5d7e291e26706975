"""LiteLLM, imported on first use because that takes seconds, and its connections."""

import asyncio
import functools
import gc
import logging
import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

Json = dict[str, Any]

# Without these, LiteLLM downloads two tables and loads any `.env` file above the working directory.
OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_MODE": "PRODUCTION",
}

CALLBACK_LISTS = (
    "callbacks",
    "success_callback",
    "failure_callback",
    "_async_success_callback",
    "_async_failure_callback",
)

_in_flight: Counter[asyncio.AbstractEventLoop] = Counter()


def litellm() -> Any:
    for name, value in OFFLINE.items():
        os.environ.setdefault(name, value)
    return _imported()


@functools.cache
def _imported() -> Any:
    # The import makes many objects that all stay, and collecting among them is a third of its time.
    collecting = gc.isenabled()
    gc.disable()
    try:
        import litellm
    finally:
        if collecting:
            gc.enable()

    litellm.suppress_debug_info = True
    litellm.disable_hf_tokenizer_download = True
    if "LITELLM_LOG" not in os.environ:
        # Its error logs repeat what we report, with keys and addresses left in.
        logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)
    return litellm


def without_unread_logs() -> AbstractContextManager[object]:
    """LiteLLM prepares a log of the whole history for each call, a fifth of its cost, even with no one to read it.

    Its only switch is a private one. A version that lacks it is slower, and no different.
    """
    library = litellm()
    is_read = any(getattr(library, name, None) for name in CALLBACK_LISTS)
    switch = getattr(sys.modules.get("litellm._internal_context"), "internal_sub_call", None)
    return nullcontext() if is_read or switch is None else switch()


@contextmanager
def using_connections() -> Iterator[None]:
    loop = asyncio.get_running_loop()
    _in_flight[loop] += 1
    try:
        yield
    finally:
        _in_flight[loop] -= 1
        if not _in_flight[loop]:
            del _in_flight[loop]


async def close_connections() -> None:
    """Close this event loop's clients. All models share them, so a busy one is left to its last user."""
    loop = asyncio.get_running_loop()
    if loop in _in_flight:
        return
    # LiteLLM's own clean-up closes other loops' clients too, and leaves the closed ones in its cache.
    cache = litellm().in_memory_llm_clients_cache
    this_loop = cache.update_cache_key_with_event_loop("")
    clients = [cache.cache_dict.pop(key) for key in list(cache.cache_dict) if key.endswith(this_loop)]
    for client in clients:
        if asyncio.iscoroutinefunction(getattr(client, "close", None)):
            await client.close()
