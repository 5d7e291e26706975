"""Runs a plan's stages, each as soon as those that it reads have finished."""

import asyncio
import traceback
from contextlib import suppress
from typing import Any, Literal

from veriharness.engine import delivery
from veriharness.engine.decision import listed
from veriharness.engine.errors import StageError, explain, is_resumable_stop
from veriharness.engine.player import Player
from veriharness.engine.state import Run
from veriharness.errors import VeriHarnessError
from veriharness.protocol.plan import StagePlan
from veriharness.protocol.records import Record
from veriharness.runs.folder import REJECTED
from veriharness.threads import to_the_end

Status = Literal["done", "skipped", "failed", "unfinished"]


def _accepts(record: Record | None) -> bool:
    """A stage that `when` skipped refuses nothing."""
    return record is None or record.get("accept") is True


def _objection(objection: Any) -> str:
    return str(objection.get("fault", objection) if isinstance(objection, dict) else objection)


class Scheduler:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.status: dict[str, Status] = dict.fromkeys(run.job.plan.stages, "unfinished")
        self.ending: tuple[str, BaseException] | None = None
        """The first stage to end the run early, and why."""
        self.revised_by: str | None = None
        self._player = Player(run, self._end_run)

    async def run_stages(self) -> None:
        tasks: dict[str, asyncio.Task[None]] = {}
        async with asyncio.TaskGroup() as group:
            for name, stage in self._run.job.plan.stages.items():
                tasks[name] = group.create_task(
                    self._when_ready(stage, [tasks[read] for read in stage.spec.reads])
                )

    async def _when_ready(self, stage: StagePlan, reads: list[asyncio.Task[None]]) -> None:
        run = self._run
        if reads:
            await asyncio.wait(reads)
        if self.ending:
            return
        try:
            run.journal.write("stage_started", stage=stage.name)
            record = await self._record(stage)
            run.records[stage.name] = record
            run.folder.write_record(stage.name, record)
            if self.status[stage.name] == "unfinished":
                self.status[stage.name] = "skipped" if record is None else "done"
        except Exception as error:  # noqa: BLE001 - a role, rule or model plugin can fail in any way
            self._end_run(stage, error)
        with suppress(OSError):
            run.journal.write("stage_finished", stage=stage.name, status=self.status[stage.name])

    async def _record(self, stage: StagePlan) -> Record | list[Record] | None:
        if stage.name == self._run.job.plan.protocol.adjudication.acceptance:
            return await self._accept(stage)
        if stage.role.delivers:
            return await self._deliver(stage)
        return await (self._player.each(stage) if stage.spec.fans_out else self._player.once(stage))

    def _end_run(self, stage: StagePlan, error: BaseException) -> None:
        cause = self._note_failure(stage, error)
        self.ending = self.ending or (stage.name, cause)
        self._run.budget.stop(explain(cause))

    def _note_failure(self, stage: StagePlan, error: BaseException) -> BaseException:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if not is_resumable_stop(error):
            self.status[stage.name] = "failed"
            trace = (
                None if isinstance(error, VeriHarnessError) else "".join(traceback.format_exception(error))
            )
            with suppress(OSError):
                self._run.journal.write(
                    "stage_failed", stage=stage.name, error=explain(error), traceback=trace
                )
        return error

    async def _deliver(self, stage: StagePlan) -> Record | None:
        run = self._run
        record: Record | None = None
        try:
            if delivery.needs_delivery(run):
                record = await self._player.once(stage)
            if record is not None and stage.name not in run.overruled:
                run.delivered = await to_the_end(delivery.collect_out, run, run.context_folder(stage.context))
                self.revised_by = stage.name
                return record
        except Exception as error:
            if run.base is None or is_resumable_stop(cause := self._note_failure(stage, error)):
                raise
            run.warn(f"{stage.name} failed, so {run.base} is delivered unchanged: {explain(cause)}")
        if run.base:
            run.delivered = await to_the_end(delivery.collect_base, run)
        return record

    async def _accept(self, stage: StagePlan) -> Record | None:
        """A revision stands only if this stage, when it runs, accepts it."""
        run = self._run
        record: Record | None = None
        if run.delivered is None or await asyncio.to_thread(
            delivery.digests, run.delivered
        ) == delivery.base_digests(run):
            return None
        try:
            record = await self._player.once(stage)
            objections = [_objection(objection) for objection in listed(record, "objections")]
            if _accepts(record):
                for objection in objections:
                    run.warn(f"{stage.name} accepted the delivery, but objects: {objection}")
                return record
            reason = f"refused it: {' '.join(objections) or 'its record says why.'}"
        except Exception as error:
            if run.base is None or is_resumable_stop(cause := self._note_failure(stage, error)):
                raise
            reason = f"failed: {explain(cause)}"
        await to_the_end(delivery.set_revision_aside, run)
        self.revised_by = None
        if run.base is None:
            raise StageError(
                f"it {reason} There is no base to deliver instead. The files are in {REJECTED}/."
            )
        run.warn(
            f"{run.base} is delivered unchanged, and the revision is in {REJECTED}/, as {stage.name} {reason}"
        )
        return record
