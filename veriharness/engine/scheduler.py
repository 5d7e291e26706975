"""Runs a plan's stages, each as soon as those that it reads have finished."""

import asyncio
import traceback
from contextlib import suppress
from random import Random
from typing import Any, Literal

from veriharness.engine import delivery
from veriharness.engine.context import Context
from veriharness.engine.decision import checked_decision, listed
from veriharness.engine.errors import StageError, StopError
from veriharness.engine.evidence import find_faults
from veriharness.engine.review import apply_rules
from veriharness.engine.stage import RunningStage, holds, items
from veriharness.engine.state import Run
from veriharness.errors import VeriHarnessError
from veriharness.protocol.plan import StagePlan
from veriharness.protocol.records import Record, RecordError
from veriharness.protocol.templates import condition_template, mentions
from veriharness.runs.folder import REJECTED
from veriharness.runs.journal import DISK_FULL

Status = Literal["done", "skipped", "failed", "unfinished"]


def is_resumable_stop(error: BaseException) -> bool:
    return isinstance(error, StopError) or (isinstance(error, OSError) and error.errno in DISK_FULL)


def explain(error: BaseException) -> str:
    if isinstance(error, OSError) and error.errno in DISK_FULL:
        return "The disk is full. Make room, then resume."
    return str(error) if isinstance(error, VeriHarnessError) else f"{type(error).__name__}: {error}"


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
        self._contexts: dict[str, Context] = {}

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
            if stage.name == run.job.plan.protocol.adjudication.acceptance:
                record = await self._accept(stage)
            else:
                record = await (self._deliver(stage) if stage.role.delivers else self._record(stage))
            run.records[stage.name] = record
            run.folder.write_record(stage.name, record)
            if self.status[stage.name] == "unfinished":
                self.status[stage.name] = "skipped" if record is None else "done"
        except Exception as error:  # noqa: BLE001 - a role, rule or model plugin can fail in any way
            self._end_run(stage, error)
        with suppress(OSError):
            run.journal.write("stage_finished", stage=stage.name, status=self.status[stage.name])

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
                record = await self._record(stage)
            if record is not None and stage.name not in run.overruled:
                run.delivered = await asyncio.to_thread(
                    delivery.collect_out, run, run.context_folder(stage.context)
                )
                self.revised_by = stage.name
                return record
        except Exception as error:
            if run.base is None or is_resumable_stop(cause := self._note_failure(stage, error)):
                raise
            run.warn(f"{stage.name} failed, so {run.base} is delivered unchanged: {explain(cause)}")
        if run.base:
            run.delivered = await asyncio.to_thread(delivery.collect_base, run)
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
            record = await self._record(stage)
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
        await asyncio.to_thread(delivery.set_revision_aside, run)
        self.revised_by = None
        if run.base is None:
            raise StageError(
                f"it {reason} There is no base to deliver instead. The files are in {REJECTED}/."
            )
        run.warn(
            f"{run.base} is delivered unchanged, and the revision is in {REJECTED}/, as {stage.name} {reason}"
        )
        return record

    async def _record(self, stage: StagePlan) -> Any:
        run = self._run
        rollouts = list(run.job.task.rollouts)
        for_each_item = mentions(condition_template(str(stage.spec.when)), "item")
        if not for_each_item and not holds(run, stage, rollouts, None):
            return None
        if stage.spec.fans_out:
            return await self._fan_out(stage, filtered=for_each_item)
        plan = run.job.plan.contexts.get(stage.context) if stage.role.uses_model else None
        if plan and plan.name not in self._contexts:
            shapes = {member.name: member.shape for member in plan.stages}
            self._contexts[plan.name] = Context(run, plan, plan.name, rollouts, shapes)
        context = self._contexts[plan.name] if plan else None
        return await self._play(stage, RunningStage(run, stage, stage.name, rollouts, None, context))

    async def _fan_out(self, stage: StagePlan, *, filtered: bool) -> list[Record]:
        run = self._run

        async def play(number: int, item: Any, rollouts: list[str], repeat: int) -> Record:
            label = f"{stage.name}.{number}.{repeat}"
            shown = Random(f"{run.job.seed}/{label}/order").sample(rollouts, len(rollouts))
            item = shown if stage.spec.for_each == "pairs" else item
            try:
                record = await self._play(
                    stage, RunningStage.fresh(run, stage, label, shown, item, stage.shape)
                )
            except Exception as error:
                self._end_run(stage, error)
                raise
            return {"item": item, "repeat": repeat, "record": record}

        plays = [
            (number, item, rollouts, repeat)
            for number, (item, rollouts) in enumerate(items(run, stage), 1)
            if not filtered or holds(run, stage, rollouts, item)
            for repeat in range(1, stage.spec.repeat + 1)
        ]
        # One failure must not cancel the others' calls in flight, which are paid for.
        entries = await asyncio.gather(*(play(*arguments) for arguments in plays), return_exceptions=True)
        if any(isinstance(entry, BaseException) for entry in entries):
            raise StopError("An item of this stage ended the run.")
        return [entry for entry in entries if not isinstance(entry, BaseException)]

    async def _play(self, stage: StagePlan, running: RunningStage) -> Record:
        """The role's record. One that a model did not submit as it stands has yet to be checked."""
        run = self._run
        try:
            returned = await stage.role.run(running)
        finally:
            await running.close()
        verdict = running.verdict
        if stage.role.delivers and verdict is None:
            raise StageError(f"the role '{stage.role.name}' delivers, but never called `ask`.")
        if verdict and verdict.overruled:
            run.overruled.add(stage.name)
        record = (
            dict(returned) if verdict and verdict.record == returned else await self._checked(stage, returned)
        )
        base = record.get("base") if stage.name == run.job.plan.decision else run.base
        if stage.name in run.overruled and base is None:
            raise StageError("its submission still breaks a rule, and there is no base to deliver instead.")
        return record

    async def _checked(self, stage: StagePlan, returned: Any) -> Record:
        run = self._run
        try:
            record = stage.shape.parse(returned)
            required = run.job.plan.protocol.adjudication.evidence == "required"
            if faults := find_faults(record, stage.shape, run.checks, required=required):
                raise RecordError(" ".join(faults[0].reasons))
            if stage.name != run.job.plan.decision:
                return record
            record = checked_decision(record, run.job)
        except RecordError as error:
            raise StageError(f"the role '{stage.role.name}' returned a bad record: {error}") from error
        problems, warnings = await apply_rules(run, stage, record, delivered=None)
        if problems:
            run.overruled.add(stage.name)
            warnings.append(f"set aside for breaking a rule: {' '.join(problems[:5])}")
        for warning in warnings:
            run.warn(f"{stage.name}: {warning}")
        return record
