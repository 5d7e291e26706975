"""Gets one stage's record from its role: `when`, fan-out, and the checks on what the role returns."""

import asyncio
from collections.abc import Callable
from random import Random
from typing import Any

from veriharness.engine.context import Context
from veriharness.engine.decision import checked_decision
from veriharness.engine.errors import StageError, StopError
from veriharness.engine.evidence import find_faults
from veriharness.engine.review import apply_rules
from veriharness.engine.stage import RunningStage, holds, items
from veriharness.engine.state import Run
from veriharness.protocol.plan import StagePlan
from veriharness.protocol.records import Record, RecordError
from veriharness.protocol.templates import condition_template, mentions


class Player:
    def __init__(self, run: Run, end_run: Callable[[StagePlan, BaseException], None]) -> None:
        self._run = run
        self._end_run = end_run
        self._contexts: dict[str, Context] = {}

    async def once(self, stage: StagePlan) -> Record | None:
        """The record of a stage that does not fan out; None if it is skipped."""
        run = self._run
        rollouts = list(run.job.task.rollouts)
        if not holds(run, stage, rollouts, None):
            return None
        plan = run.job.plan.contexts.get(stage.context) if stage.role.uses_model else None
        if plan and plan.name not in self._contexts:
            shapes = {member.name: member.shape for member in plan.stages}
            self._contexts[plan.name] = Context(run, plan, plan.name, rollouts, shapes)
        context = self._contexts[plan.name] if plan else None
        return await self._play(stage, RunningStage(run, stage, stage.name, rollouts, None, context))

    async def each(self, stage: StagePlan) -> list[Record] | None:
        """An entry for each item and repeat; None if the stage is skipped."""
        run = self._run
        filters_items = mentions(condition_template(str(stage.spec.when)), "item")
        if not filters_items and not holds(run, stage, list(run.job.task.rollouts), None):
            return None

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
            if not filters_items or holds(run, stage, rollouts, item)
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
