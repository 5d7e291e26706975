"""LiteLLM, imported on first use because that takes seconds, and its connections."""

import asyncio
import functools
import logging
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

Json = dict[str, Any]

# Without these, LiteLLM downloads two tables and loads any `.env` file above the working directory.
OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_MODE": "PRODUCTION",
}

_in_flight: Counter[asyncio.AbstractEventLoop] = Counter()


def litellm() -> Any:
    for name, value in OFFLINE.items():
        os.environ.setdefault(name, value)
    return _imported()


@functools.cache
def _imported() -> Any:
    import litellm

    litellm.suppress_debug_info = True
    litellm.disable_hf_tokenizer_download = True
    if "LITELLM_LOG" not in os.environ:
        # Its error logs repeat what we report, with keys and addresses left in.
        logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)
    return litellm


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
