"""The mechanic's record: what a finding weighs, and how many fit in a prompt."""

import json
from collections.abc import Iterable, Sequence
from typing import Literal

from pydantic import BaseModel

from veriharness import Check
from veriharness_plugins.roles.records import Citation

NO_WORK = 1000
UNUSABLE = 100
"""Lighter findings count for less than this in all, and those of this weight for less than `NO_WORK`."""
MAX_CHARS = 7_500
"""About 2,500 tokens, at three characters a token."""


class Finding(BaseModel):
    claim: str
    kind: str
    verdict: Literal["fault", "suspect"]
    rollouts: list[str]
    """Those that it counts against."""
    weight: float
    conclusion: str
    evidence: list[Citation]


class Inspection(BaseModel):
    findings: list[Finding]
    faults: dict[str, float]
    """Each rollout's weighted count, with the findings that are left out."""
    notes: str


def cut(text: str, most: int = 200) -> str:
    return text if len(text) <= most else f"{text[: most - 3]}..."


def cite(check: Check, quote: str) -> Citation:
    return Citation(check=check.id, quote=quote[:200])


def weighted_counts(findings: Iterable[Finding], rollouts: Sequence[str]) -> dict[str, float]:
    weights: dict[str, list[float]] = {rollout: [] for rollout in rollouts}
    for finding in findings:
        for rollout in finding.rollouts:
            weights[rollout].append(finding.weight)
    return {rollout: _total(own) for rollout, own in weights.items()}


def _total(weights: list[float]) -> float:
    light = sum(weight for weight in weights if weight < UNUSABLE)
    grave = sum(weight for weight in weights if UNUSABLE <= weight < NO_WORK)
    total = min(light, UNUSABLE - 1) + min(grave, NO_WORK - UNUSABLE) + NO_WORK * (NO_WORK in weights)
    return round(total, 4)


def summarise(findings: Sequence[Finding], rollouts: Sequence[str], notes: str, file: str) -> Inspection:
    """The gravest findings that fit, with those that tell the rollouts apart first."""
    record = Inspection(findings=[], faults=weighted_counts(findings, rollouts), notes=notes)
    room = MAX_CHARS - _size(record) - 200
    for finding in sorted(findings, key=lambda f: (len(f.rollouts) in (0, len(rollouts)), -f.weight)):
        room -= _size(finding)
        if room < 0 and record.findings:
            break
        record.findings.append(finding)
    if left_out := len(findings) - len(record.findings):
        record.notes += (
            f" {left_out:,} more findings are left out here. `faults` counts them, and {file} has all."
        )
    return record


def _size(part: BaseModel) -> int:
    text = json.dumps(part.model_dump(), indent=1)
    # In the record, a finding is indented further.
    return len(text) + 2 * text.count("\n")
