"""Tokens and dollars, in words."""

from veriharness.interfaces.model import Usage


def cost_text(dollars: float | None) -> str:
    if dollars is None:
        return "unknown"
    return f"${dollars:.2f}" if dollars >= 0.1 or not dollars else f"${dollars:.4f}"


def usage_text(usage: Usage) -> str:
    return (
        f"{usage.input_tokens:,} fresh input, {usage.cache_read_tokens:,} read from cache, "
        f"{usage.cache_write_tokens:,} written to cache, {usage.output_tokens:,} output"
    )
