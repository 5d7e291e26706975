"""Reads records by their shape, since a protocol may give a stage any name and any schema."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from veriharness.engine.evidence import UNRESOLVED
from veriharness.engine.findings import findings_of, sides
from veriharness.runs.result import Result
from veriharness.text import shorten

MOST_CHARS = 2_000
MOST_RECORD_CHARS = 20_000
_TONES = {
    **dict.fromkeys(("refuted", "all-wrong", "fault"), "bad"),
    **dict.fromkeys((UNRESOLVED, "suspect"), "open"),
    "resolved": "settled",
    "holds": "good",
}
_TONE_ORDER = ("bad", "settled", "open", "plain", "good")
_SHOWN_APART = ("claim", "verdict", "conclusion", "evidence", "candidates", "covers", "weight")
_SURVEY_LISTS = {"disputed", "agreed", "unaligned"}
_FAN_OUT_ENTRY = re.compile(r"(?P<stage>[^.\[]+)(?:\[(?P<entry>\d+)\])?")


@dataclass(frozen=True)
class Finding:
    reference: str
    anchor: str
    number: int
    stage: str
    item: Any
    """What its context was given, in a stage that fans out."""
    fields: dict[str, Any]
    upheld: set[str]
    faulted: set[str]

    @property
    def claim(self) -> str:
        return plain(self.fields.get("claim", self.reference))

    @property
    def verdict(self) -> str:
        return plain(self.fields.get("verdict") or "noted", 40)

    @property
    def tone(self) -> str:
        return _tone(self.fields)

    @property
    def particulars(self) -> dict[str, Any]:
        return {k: v for k, v in self.fields.items() if k not in _SHOWN_APART and v not in (None, "", [])}


def plain(value: Any, limit: int = MOST_CHARS) -> str:
    """Any JSON value as a bounded text."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ", ".join(value)
    return shorten(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), limit)


def listed(record: Any, field: str) -> list[Any]:
    value = record.get(field) if isinstance(record, dict) else None
    return value if isinstance(value, list) else [value] if value else []


def findings_in(result: Result) -> list[Finding]:
    """Faults first, and what merely held last."""
    found = sorted(findings_of(result.records), key=lambda pair: _TONE_ORDER.index(_tone(pair[1])))
    rollouts = list(result.rollouts)
    findings = []
    for number, (reference, fields) in enumerate(found, 1):
        upheld, faulted = sides(fields, rollouts)
        stage, item = _origin(result, reference)
        findings.append(
            Finding(reference, f"finding-{number}", number, stage, item, fields, set(upheld), set(faulted))
        )
    return findings


def surveyed(result: Result, group: str) -> Iterator[dict[str, Any]]:
    """The `disputed` or the `agreed` claims of every survey."""
    for record in result.records.values():
        yield from (claim for claim in listed(record, group) if isinstance(claim, dict) and "camps" in claim)


def unaligned(result: Result) -> list[Any]:
    """What a survey could not set side by side."""
    return [note for record in result.records.values() for note in listed(record, "unaligned")]


def open_claims(result: Result, findings: Sequence[Finding]) -> list[Any]:
    """As the decision lists them. Where there is none, nothing settled what the findings left unresolved."""
    if result.records.get(result.decision or ""):
        return result.unresolved
    return [finding.fields for finding in findings if finding.verdict == UNRESOLVED]


def leftovers(result: Result, findings: Sequence[Finding]) -> dict[str, str]:
    """For each stage, whatever its record holds that no other part of the page shows."""
    with_findings = {finding.stage for finding in findings}
    rest = {}
    for stage, record in result.records.items():
        shown = {"findings"} if stage in with_findings else set()
        if stage == result.decision and result.status == "complete":
            shown |= {"base", "plan", "unresolved", "notes"}
        if stage == result.delivery:
            shown |= {"changes", "skipped"}
        if isinstance(record, dict) and record.keys() >= _SURVEY_LISTS:
            shown |= _SURVEY_LISTS
        if isinstance(record, dict):
            record = {k: v for k, v in record.items() if k not in shown and v not in ("", [])}
            record = record["notes"] if list(record) == ["notes"] else record
        if record:
            text = record if isinstance(record, str) else json.dumps(record, ensure_ascii=False, indent=2)
            rest[stage] = shorten(text, MOST_RECORD_CHARS)
    return rest


def _tone(fields: dict[str, Any]) -> str:
    return _TONES.get(plain(fields.get("verdict")), "plain")


def _origin(result: Result, reference: str) -> tuple[str, Any]:
    found = _FAN_OUT_ENTRY.match(reference)
    if found is None or found["entry"] is None:
        return found["stage"] if found else reference, None
    return found["stage"], result.records[found["stage"]][int(found["entry"])].get("item")
