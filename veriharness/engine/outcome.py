"""Works out a run's result from its records and the bytes delivered."""

import asyncio
from collections.abc import Iterable, Iterator
from typing import Literal

from veriharness.engine.bindings import sandbox_warnings
from veriharness.engine.decision import listed
from veriharness.engine.delivery import base_digests, changed_files, digests
from veriharness.engine.errors import explain, is_resumable_stop
from veriharness.engine.evidence import cited_checks
from veriharness.engine.findings import rank, runner_up, unexamined
from veriharness.engine.scheduler import Scheduler
from veriharness.engine.state import Run
from veriharness.protocol.models import Outcome
from veriharness.protocol.plan import StagePlan
from veriharness.runs.result import Result, StageResult, total_usage
from veriharness.text import counted


def closing_warnings(run: Run, scheduler: Scheduler) -> Iterator[str]:
    """Whatever makes the delivery less than it seems."""
    plan = run.job.plan
    yield from sandbox_warnings(run.sandboxes)
    yield from run.snapshot.warnings()
    if run.delivered is None:
        if plan.decision or plan.delivery:
            yield "Nothing was delivered: no base was named, and no stage rebuilt one."
        return
    planned = len(listed(run.decision, "plan"))
    if planned and not changed_files(base_digests(run), digests(run.delivered)):
        yield f"{run.base} is delivered unchanged, although the plan lists {counted(planned, 'change')}."
    if scheduler.revised_by and (skipped := listed(run.records[scheduler.revised_by], "skipped")):
        yield f"{scheduler.revised_by} left out {counted(len(skipped), 'planned change')}."
    if run.base and run.job.task.has_deliverables and not any(run.delivered.iterdir()):
        yield f"The base, {run.base}, has no files, so deliverables/ is empty."


def build_result(run: Run, scheduler: Scheduler, ending: BaseException | None) -> Result:
    job = run.job
    status, error = _status(scheduler, ending)
    delivered = digests(run.delivered) if run.delivered and status == "complete" else None
    changed = changed_files(base_digests(run), delivered) if delivered is not None else []
    outcome: Outcome = "rebuilt" if run.base is None else "revised" if changed else "selected"
    records = {name: run.records[name] for name in job.plan.stages if name in run.records}
    ranking = rank(records, list(job.task.rollouts), run.base)
    return Result(
        status=status,
        outcome=None if delivered is None else outcome,
        base=run.base,
        error=error,
        protocol=job.plan.protocol.name,
        model=_names(model.name for model in job.models.values()),
        replayed=job.replayed,
        sandbox=_names(sandbox.name for sandbox in run.sandboxes.values()),
        seed=job.seed,
        folder=run.folder.path,
        rollouts=dict(job.task.rollouts),
        decision=job.plan.decision,
        delivery=scheduler.revised_by,
        files=list(delivered or ()),
        changed_files=changed,
        diffs=run.diffs if changed else {},
        ranking=ranking,
        runner_up=runner_up(ranking, run.base),
        unexamined=unexamined(records),
        unresolved=listed(run.decision, "unresolved"),
        warnings=list(dict.fromkeys([*run.warnings, *job.registry.warnings])),
        usage=total_usage(usage for usages in run.budget.by_stage.values() for usage in usages),
        stages={name: _stage_result(run, scheduler, stage) for name, stage in job.plan.stages.items()},
        records=records,
        checks={name: check.command for name, check in cited_checks(records, run.checks).items()},
    )


def _status(
    scheduler: Scheduler, ending: BaseException | None
) -> tuple[Literal["complete", "partial", "failed"], str | None]:
    if isinstance(ending, asyncio.CancelledError):
        return "partial", "The run was interrupted."
    stage, cause = scheduler.ending or (None, ending)
    if cause is None:
        return "complete", None
    if is_resumable_stop(cause):
        return "partial", explain(cause)
    return "failed", f"The stage {stage} failed: {explain(cause)}" if stage else explain(cause)


def _stage_result(run: Run, scheduler: Scheduler, stage: StagePlan) -> StageResult:
    model = run.job.models.get(stage.context) if stage.role.uses_model else None
    sandbox = run.sandboxes.get(stage.context)
    usages = run.budget.by_stage.get(stage.name, [])
    return StageResult(
        status=scheduler.status[stage.name],
        model=model.name if model else None,
        prices=model.prices if model else None,
        sandbox=sandbox.name if sandbox else None,
        turns=len(usages),
        checks=run.count_checks(stage.name),
        usage=total_usage(usages),
    )


def _names(names: Iterable[str]) -> str | None:
    return ", ".join(dict.fromkeys(names)) or None
