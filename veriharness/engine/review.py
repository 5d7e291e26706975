"""Shows a decision or a delivery to the protocol's rules."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from veriharness.engine.delivery import base_digests, changed_files, digests
from veriharness.engine.desk import OUT, Desk, Scope
from veriharness.engine.state import Run
from veriharness.interfaces.reader import Problem
from veriharness.interfaces.rule import Review
from veriharness.interfaces.sandbox import CommandResult
from veriharness.interfaces.view import View
from veriharness.protocol.plan import StagePlan
from veriharness.protocol.records import Record
from veriharness.runs.files import remove_folder
from veriharness.task.model import deliverables_folder
from veriharness.text import one_line
from veriharness.threads import to_the_end


@dataclass(kw_only=True)
class _Review(Review):
    options: Any
    decision: Mapping[str, Any] | None
    record: Mapping[str, Any]
    base: Path | None
    delivered: Path | None
    changed_files: Sequence[str]
    _run: Run
    _context: str
    _warnings: list[str]

    async def view(self, path: Path) -> View:
        return await asyncio.to_thread(self._run.snapshot.store.view, path)

    async def problems(self, path: Path) -> Sequence[Problem]:
        return await asyncio.to_thread(self._run.snapshot.store.problems, path)

    async def parts(self, path: Path) -> Mapping[str, str]:
        return await asyncio.to_thread(self._run.snapshot.store.parts, path)

    def warn(self, message: str) -> None:
        self._warnings.append(message)

    async def run(self, command: str) -> CommandResult:
        run = self._run
        # A rule may run several commands at once, and each gets a sandbox of its own.
        root = run.folder.work / f"review-{id(asyncio.current_task())}"
        desk = Desk(
            root, run.snapshot, Scope(sees=("spec", "workspace")), partial(run.open_shell, self._context)
        )
        folders = {name: folder for name, folder in (("base", self.base), (OUT, self.delivered)) if folder}
        try:
            await to_the_end(desk.lay_out, {}, folders)
            return await desk.run(command)
        finally:
            await desk.close()
            await to_the_end(remove_folder, root)


async def apply_rules(
    run: Run, stage: StagePlan, record: Record, delivered: Path | None
) -> tuple[list[str], list[str]]:
    """The problems that the rules find with a delivery, or with a decision if there is none, and their warnings."""
    decision = run.decision if delivered else record
    base = (decision or {}).get("base")
    changed = (
        changed_files(base_digests(run), await asyncio.to_thread(digests, delivered)) if delivered else []
    )
    problems: list[str] = []
    warnings: list[str] = []
    for rule, options in run.job.plan.rules:
        if rule.reviews != ("delivery" if delivered else "decision"):
            continue
        review = _Review(
            options=options,
            decision=decision,
            record=record,
            base=run.snapshot.folder / deliverables_folder(base) if base else None,
            delivered=delivered,
            changed_files=changed,
            _run=run,
            _context=stage.context,
            _warnings=warnings,
        )
        for problem in await rule.check(review):
            where = " ".join(filter(None, (problem.file, problem.locator)))
            problems.append(
                one_line(": ".join(filter(None, (f"[{rule.name}] {where}".strip(), problem.message))))
            )
    return problems, warnings
