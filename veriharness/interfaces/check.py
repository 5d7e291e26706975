"""The unit of evidence."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Check:
    """One tool call and its output. A finding cites it by `id`, with a quote from `output`."""

    id: str
    command: str
    output: str
    is_image: bool = False
