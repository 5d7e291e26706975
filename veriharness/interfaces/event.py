"""One line of a run's journal."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Event:
    """Something that happened. Later releases may add kinds and data."""

    kind: str
    time: float
    """Seconds since the epoch."""
    stage: str | None = None
    context: str | None = None
    data: Mapping[str, Any] = field(default_factory=dict)
