"""The role that picks a rollout by the mechanic's count."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from veriharness import Role, Stage, VeriHarnessError
from veriharness_plugins.roles.mechanical.findings import UNUSABLE
from veriharness_plugins.rules.common import listed

BLIND_SPOTS = (
    "no model took part, so a wrong figure, a misread task, a weak argument or an error that all rollouts "
    "share goes unseen, and nothing was revised. To check those, add --model PROVIDER/NAME."
)


class Choice(BaseModel):
    base: str
    notes: str


class FewestFaults(Role):
    """Picks the rollout with the lowest `faults`; `agreement` only breaks ties. It uses no model."""

    name = "fewest-faults"
    Record = Choice
    uses_model = False

    async def run(self, stage: Stage) -> Mapping[str, Any]:
        counts = _numbers(stage, "faults")
        if counts is None:
            raise VeriHarnessError(
                "it has no `faults` to count. Make it read a stage with the role mechanic."
            )
        stage.warn(BLIND_SPOTS)
        fewest = min(counts.values())
        best = [rollout for rollout, count in counts.items() if count == fewest]
        base, tie = _break_tie(stage, best)
        notes = [
            f"No fault was found in {base}." if not fewest else f"{base} has faults that weigh {fewest:g}."
        ]
        if worse := sorted((r for r in counts if r not in best), key=counts.__getitem__):
            notes.append(f"Faults weigh more in {listed([f'{r} ({counts[r]:g})' for r in worse])}.")
        if tie:
            stage.warn(tie)
            notes.append(tie[0].upper() + tie[1:])
        if fewest >= UNUSABLE:
            stage.warn(f"every rollout has a grave fault, {base} included.")
        return {"base": base, "notes": " ".join(notes)}


def _numbers(stage: Stage, field: str) -> dict[str, float] | None:
    """The sum for each rollout, over the records that have the field."""
    records = (record for record in stage.records.values() if isinstance(record, dict))
    tables = [record[field] for record in records if isinstance(record.get(field), dict)]
    return {r: sum(table.get(r, 0) for table in tables) for r in stage.rollouts} if tables else None


def _break_tie(stage: Stage, tied: list[str]) -> tuple[str, str]:
    if len(tied) == 1:
        return tied[0], ""
    agreement = _numbers(stage, "agreement") or dict.fromkeys(tied, 0)
    most = max(agreement[rollout] for rollout in tied)
    closest = [rollout for rollout in tied if agreement[rollout] == most]
    base = stage.random.choice(sorted(closest))
    steps = [f"faults do not separate {listed(tied)}."]
    if len(closest) < len(tied):
        steps.append(f"Agreement with the pool favours {listed(closest)}, but a majority can be wrong.")
    if len(closest) > 1:
        steps.append(f"The run's seed drew {base}.")
    return base, " ".join(steps)
