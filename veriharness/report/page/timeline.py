"""Stages along one axis of working time. The pause before a resume is a mark, and takes no width."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import pairwise

from veriharness.report.page.history import Attempt

_LEAST_WIDTH = 0.8


@dataclass
class Lane:
    seconds: float = 0.0
    bars: list[tuple[float, float]] = field(default_factory=list)
    """The left edge and width of each, in percent."""


@dataclass(frozen=True)
class Timeline:
    started: str | None
    seconds: float
    lanes: dict[str, Lane]
    resumes: list[float]
    """Where each pause lies, in percent."""
    paused: float


def timeline_of(attempts: Sequence[Attempt]) -> Timeline:
    total = sum(attempt.end - attempt.start for attempt in attempts)
    scale = 100 / total if total else 0
    lanes: dict[str, Lane] = defaultdict(Lane)
    starts = []
    elapsed = 0.0
    for attempt in attempts:
        starts.append(round(elapsed * scale, 2))
        for stage, (start, end) in attempt.spans.items():
            width = max((end - start) * scale, _LEAST_WIDTH)
            left = min((elapsed + start - attempt.start) * scale, 100 - width)
            lanes[stage].seconds += end - start
            lanes[stage].bars.append((round(left, 2), round(width, 2)))
        elapsed += attempt.end - attempt.start
    return Timeline(
        started=f"{datetime.fromtimestamp(attempts[0].start, UTC):%Y-%m-%d %H:%M} UTC" if attempts else None,
        seconds=total,
        lanes=dict(lanes),
        resumes=starts[1:],
        paused=sum(max(later.start - earlier.end, 0) for earlier, later in pairwise(attempts)),
    )


def duration_text(seconds: float) -> str:
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60:,} h {minutes % 60} min"
