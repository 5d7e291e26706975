"""What tokens cost, at the user's prices or at those in LiteLLM's table."""

from dataclasses import replace

from veriharness import Prices, Usage
from veriharness_plugins.models.endpoints import Endpoint
from veriharness_plugins.models.library import Json, litellm

MILLION = 1_000_000


def list_prices(entry: Json) -> Prices | None:
    def per_million(field: str) -> float | None:
        return None if entry.get(field) is None else round(entry[field] * MILLION, 9)

    fresh, output = per_million("input_cost_per_token"), per_million("output_cost_per_token")
    # The table also writes 0 for a price that it does not know.
    if not fresh or not output:
        return None
    return Prices(
        input=fresh,
        output=output,
        cache_read=per_million("cache_read_input_token_cost"),
        cache_write=per_million("cache_creation_input_token_cost"),
    )


def counted(*, prompt: int | None, read: int | None, written: int | None, output: int | None) -> Usage:
    """Usage from a report whose `prompt` includes the cached tokens."""
    return Usage(
        input_tokens=max((prompt or 0) - (read or 0) - (written or 0), 0),
        cache_read_tokens=read or 0,
        cache_write_tokens=written or 0,
        output_tokens=output or 0,
    )


def all_input(usage: Usage) -> int:
    return usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens


def at_prices(usage: Usage, prices: Prices) -> Usage:
    read = prices.input if prices.cache_read is None else prices.cache_read
    write = prices.input if prices.cache_write is None else prices.cache_write
    cached = usage.cache_read_tokens * read + usage.cache_write_tokens * write
    output = usage.output_tokens * prices.output
    return replace(
        usage,
        cost_usd=(usage.input_tokens * prices.input + cached + output) / MILLION,
        uncached_cost_usd=(all_input(usage) * prices.input + output) / MILLION,
    )


def at_list_prices(usage: Usage, endpoint: Endpoint) -> Usage:
    """LiteLLM does this sum, since many models charge more for a long prompt."""

    def cost(read: int, written: int) -> float:
        parts = litellm().cost_per_token(
            model=endpoint.model,
            custom_llm_provider=endpoint.provider,
            prompt_tokens=all_input(usage),
            completion_tokens=usage.output_tokens,
            cache_read_input_tokens=read,
            cache_creation_input_tokens=written,
        )
        return float(sum(parts))

    return replace(
        usage, cost_usd=cost(usage.cache_read_tokens, usage.cache_write_tokens), uncached_cost_usd=cost(0, 0)
    )
