"""What a run came to: the content of `result.json`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from veriharness.interfaces.model import Prices, Usage

FORMAT = 1


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class StageResult(_Value):
    """What one stage did and cost."""

    status: Literal["done", "skipped", "failed", "unfinished"]
    model: str | None
    prices: Prices | None
    sandbox: str | None
    turns: int
    checks: int
    usage: Usage


class Standing(_Value):
    """One rollout, and the findings for and against it, by reference such as `resolve.findings[0]`."""

    rollout: str
    score: float
    """(1 + for) / (2 + for + against). It orders one pool, and is not calibrated."""
    supporting: list[str]
    opposing: list[str]


class Result(_Value):
    """The verdict on a pool."""

    format: int = FORMAT
    status: Literal["complete", "partial", "failed"]
    outcome: Literal["selected", "revised", "rebuilt"] | None
    """Computed from the bytes delivered; null if nothing was."""
    base: str | None
    """The rollout that was selected or revised."""
    error: str | None
    """Why the run failed or stopped early."""
    protocol: str
    model: str | None
    replayed: bool
    """The model's turns came from an earlier run."""
    sandbox: str | None
    seed: int
    folder: Path
    """The run folder."""
    rollouts: dict[str, Path]
    """Each rollout's name, and where it came from."""
    decision: str | None
    """The stage whose record names the base and holds the plan."""
    delivery: str | None
    """The stage whose edits were delivered."""
    files: list[str]
    """What `deliverables/` holds."""
    changed_files: list[str]
    """The files added, removed or changed, against the base."""
    diffs: dict[str, str]
    """How each of those differs, as `veriharness diff` prints it."""
    ranking: list[Standing]
    """Best first, by the findings alone."""
    runner_up: str | None
    """The best but for the base; null if no finding tells the rollouts apart."""
    unexamined: list[str]
    """The surveyed claims that no finding covers."""
    unresolved: list[Any]
    """The claims that the evidence could not settle, as the decision lists them."""
    warnings: list[str]
    usage: Usage
    stages: dict[str, StageResult]
    records: dict[str, Any]
    """Each finished stage's record."""
    checks: dict[str, str]
    """The command behind each check that a record cites."""

    @property
    def deliverables(self) -> Path:
        return self.folder / "deliverables"


def is_final(result: Result) -> bool:
    """Nothing is left to resume. A delivery that failed, say in an outage, can be tried again."""
    return result.status == "complete" and all(stage.status != "failed" for stage in result.stages.values())


def total_usage(usages: Iterable[Usage]) -> Usage:
    """One unknown cost makes the sum unknown."""
    parts = list(usages)

    def cost(amounts: list[float | None]) -> float | None:
        return None if None in amounts else round(sum(filter(None, amounts), 0.0), 10)

    return Usage(
        input_tokens=sum(part.input_tokens for part in parts),
        cache_read_tokens=sum(part.cache_read_tokens for part in parts),
        cache_write_tokens=sum(part.cache_write_tokens for part in parts),
        output_tokens=sum(part.output_tokens for part in parts),
        cost_usd=cost([part.cost_usd for part in parts]),
        uncached_cost_usd=cost([part.uncached_cost_usd for part in parts]),
    )


def prompt_tokens(usage: Usage) -> int:
    return usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens
