"""Judges a submission: its shape, its evidence, and the protocol's rules."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from veriharness.engine.decision import checked_decision
from veriharness.engine.delivery import collect_out
from veriharness.engine.evidence import find_faults, withdraw
from veriharness.engine.review import apply_rules
from veriharness.engine.state import Run
from veriharness.engine.transcript import Exchange, Verdict
from veriharness.engine.untrusted import UnsafePathError
from veriharness.interfaces.check import Check
from veriharness.protocol.plan import StagePlan
from veriharness.protocol.records import Record, RecordError, RecordShape
from veriharness.threads import to_the_end

MAX_REJECTIONS = 3
_MAX_REASONS = 30


@dataclass(frozen=True)
class Gate:
    run: Run
    stage: StagePlan
    shape: RecordShape
    exchange: Exchange
    root: Path
    citable: Callable[[], Mapping[str, Check]]

    @property
    def _is_final(self) -> bool:
        """A fork's records are steps on the way to its stage's, and are not held to the rules."""
        return self.shape is self.stage.shape

    async def judge(self, arguments: dict[str, Any]) -> Verdict:
        job = self.run.job
        try:
            record = self.shape.parse(arguments)
            if self._is_final and self.stage.name == job.plan.decision:
                record = checked_decision(record, job)
        except RecordError as error:
            return _rejection("shape", str(error).splitlines())
        warnings: list[str] = []
        required = job.plan.protocol.adjudication.evidence == "required"
        if faults := find_faults(record, self.shape, self.citable(), required=required):
            if self.exchange.rejections["evidence"] < MAX_REJECTIONS:
                return _rejection("evidence", [reason for fault in faults for reason in fault.reasons])
            record, warnings = withdraw(record, faults)
        problems, notes = await self._review(record) if self._is_final else ([], [])
        if not problems:
            return Verdict(
                answer="\n".join(["Accepted.", *warnings]), record=record, warnings=warnings + notes
            )
        if self.exchange.rejections["rules"] < MAX_REJECTIONS:
            return _rejection("rules", problems)
        warnings.append(
            f"set aside after {MAX_REJECTIONS} rejections, for still breaking a rule: {' '.join(problems[:5])}"
        )
        return Verdict(
            answer="Set aside: it still breaks a rule.", record=record, warnings=warnings, overruled=True
        )

    async def _review(self, record: Record) -> tuple[list[str], list[str]]:
        """The rules' problems, and their warnings."""
        if self.stage.name == self.run.job.plan.decision:
            return await apply_rules(self.run, self.stage, record, delivered=None)
        if not self.stage.role.delivers:
            return [], []
        try:
            delivered = await to_the_end(collect_out, self.run, self.root)
        except UnsafePathError as error:
            return [str(error)], []
        return await apply_rules(self.run, self.stage, record, delivered=delivered)


def _rejection(kind: str, reasons: Sequence[str]) -> Verdict:
    lines = [f"- {reason}" for reason in reasons[:_MAX_REASONS]]
    if len(reasons) > _MAX_REASONS:
        lines.append(f"- and {len(reasons) - _MAX_REASONS} more.")
    return Verdict(
        answer="\n".join(["Rejected. Put this right, then submit the whole record again.", *lines]),
        rejected_for=kind,
    )
