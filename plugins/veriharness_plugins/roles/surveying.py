"""The survey as a record that is small enough for a prompt."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel

from veriharness import Claim, Role, Stage, Survey

MAX_CHARS = 11_500
"""Under 4,000 tokens, at three characters a token."""
MAX_LISTED = 12
"""Camps of a claim, and rollouts of a camp."""


class Summary(BaseModel):
    disputed: list[dict[str, Any]]
    agreed: list[dict[str, Any]]
    unaligned: list[str]
    totals: dict[str, int]
    identical: bool
    agreement: dict[str, float]
    file: str


class Surveyor(Role):
    """Lists where the rollouts differ and what they share. It uses no model."""

    name = "survey"
    Record = Summary
    uses_model = False

    async def run(self, stage: Stage) -> Mapping[str, Any]:
        survey = await stage.survey()
        return summarise(survey, stage.attach("claims.txt", survey.table()))


def summarise(survey: Survey, file: str) -> dict[str, Any]:
    record: dict[str, Any] = {
        "disputed": [],
        "agreed": [],
        "unaligned": [],
        "totals": {"disputed": len(survey.disputed), "agreed": len(survey.agreed)},
        "identical": survey.identical,
        "agreement": {},
        "file": file,
    }
    for rollout, share in sorted(survey.agreement.items(), key=lambda pair: -pair[1]):
        record["agreement"][rollout] = share
        if _size(record) > MAX_CHARS // 4:
            del record["agreement"][rollout]
            break
    notes = record["unaligned"]
    _fill(record, notes, (_cut(note, 400) for note in survey.unaligned), _size(record) + MAX_CHARS // 5)
    if left_out := len(survey.unaligned) - len(notes):
        notes.append(f"{left_out:,} more notes are in the file.")
    # Disputes come first, but leave the consensus a third of the room, or what it needs if that is less.
    _fill(record, record["agreed"], map(_brief, survey.agreed), (2 * _size(record) + MAX_CHARS) // 3)
    _fill(record, record["disputed"], map(_brief, survey.disputed), MAX_CHARS)
    _fill(record, record["agreed"], map(_brief, survey.agreed[len(record["agreed"]) :]), MAX_CHARS)
    return record


def _size(record: Mapping[str, Any]) -> int:
    return len(json.dumps(record))


def _fill(record: Mapping[str, Any], part: list[Any], entries: Iterable[object], limit: int) -> None:
    for entry in entries:
        part.append(entry)
        if _size(record) > limit:
            part.pop()
            return


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 3]}..."


def _brief(claim: Claim) -> dict[str, Any]:
    """A claim that would crowd out the others is cut harder."""
    full = _shortened(claim, listed=MAX_LISTED, chars=160)
    return full if _size(full) <= MAX_CHARS // 4 else _shortened(claim, listed=3, chars=40)


def _shortened(claim: Claim, listed: int, chars: int) -> dict[str, Any]:
    camps = [
        {
            "value": _cut(camp.value, chars),
            "rollouts": list(camp.rollouts[:listed]),
            **({"more": len(camp.rollouts) - listed} if camp.rollouts[listed:] else {}),
        }
        for camp in claim.camps[:listed]
    ]
    optional = {
        "more_camps": len(claim.camps) - len(camps),
        "folded": len(claim.folded),
        "folded_claims": [_cut(folded.claim, chars // 2) for folded in claim.folded[:3]],
        "in_inputs": _cut(claim.in_inputs, chars),
        "feeds": [_cut(key, chars) for key in claim.feeds],
    }
    brief = {"id": claim.id, "claim": _cut(claim.claim, chars + 40), "camps": camps, "entropy": claim.entropy}
    return brief | {key: value for key, value in optional.items() if value}
