"""What the stages of one run share."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from veriharness.engine.budget import Budget
from veriharness.engine.caller import Caller
from veriharness.engine.job import Job
from veriharness.engine.transcript import Transcript
from veriharness.interfaces.check import Check
from veriharness.interfaces.event import Event
from veriharness.interfaces.model import Usage
from veriharness.interfaces.sandbox import SandboxSpec, Shell
from veriharness.runs.folder import RunFolder
from veriharness.runs.journal import Journal
from veriharness.task.snapshot import Snapshot


class Run:
    def __init__(self, job: Job, folder: RunFolder, journal: Journal, snapshot: Snapshot) -> None:
        self.job = job
        self.folder = folder
        self.journal = journal
        self.snapshot = snapshot
        self.budget = Budget(job.max_cost)
        self.caller = Caller(job.limits, self.budget, journal)
        self.records: dict[str, Any] = {}
        self.overruled: set[str] = set()
        """The stages whose last submission never passed the rules."""
        self.delivered: Path | None = None
        """The files to deliver, once they are known."""
        self.diffs: dict[str, str] = {}
        self.sandboxes = dict(job.sandboxes)
        """For each context. One with no model gets its own on first use, since it may never need one."""
        self.warnings: dict[str, None] = {}
        self._slots = asyncio.Semaphore(job.limits.concurrency)
        self._conversing: set[asyncio.Task[Any]] = set()
        past: dict[str, list[Event]] = defaultdict(list)
        for event in journal.past:
            if event.context:
                past[event.context].append(event)
            if event.kind == "reply" and event.stage:
                self.budget.add(event.stage, Usage(**event.data["usage"]))
        self._transcripts = {
            context: Transcript(context, journal, events) for context, events in past.items()
        }

    @property
    def decision(self) -> Mapping[str, Any] | None:
        return self.records.get(self.job.plan.decision or "")

    @property
    def base(self) -> str | None:
        return self.decision.get("base") if self.decision else None

    @property
    def checks(self) -> dict[str, Check]:
        return {name: check for t in self._transcripts.values() for name, check in t.checks.items()}

    def count_checks(self, stage: str) -> int:
        return sum(transcript.checks_by_stage[stage] for transcript in self._transcripts.values())

    def transcript(self, context: str) -> Transcript:
        if context not in self._transcripts:
            self._transcripts[context] = Transcript(context, self.journal, ())
        return self._transcripts[context]

    def context_folder(self, context: str) -> Path:
        return self.folder.path / "contexts" / context

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings[message] = None
            # The result has every warning, and a full disk shows at the next event that matters.
            with suppress(OSError):
                self.journal.write("warning", message=message)

    def open_shell(self, context: str, root: Path, writable: Sequence[str]) -> Shell:
        job = self.job
        sandbox = self.sandboxes.get(context)
        if sandbox is None:
            sandbox = self.sandboxes[context] = job.default_sandbox()
        image = job.origin.image if sandbox.takes_image else None
        limits = job.limits.for_sandbox()
        return sandbox.open(
            SandboxSpec(
                root=root, writable=writable, code=job.registry.code_paths, limits=limits, image=image
            )
        )

    @asynccontextmanager
    async def conversing(self) -> AsyncIterator[None]:
        """Holds one of the run's slots, which bound model calls, sandboxes and folders alike."""
        task = asyncio.current_task()
        assert task is not None
        self._conversing.add(task)
        try:
            async with self._slots:
                yield
        finally:
            self._conversing.discard(task)

    async def drain(self, *, cancel: bool) -> None:
        """Wait for the conversations that a role started and left behind."""
        self.budget.stop("The run has ended.")
        for task in self._conversing if cancel else ():
            task.cancel()
        await asyncio.gather(*self._conversing, return_exceptions=True)
