"""A run from start to result: opens the folder, runs the stages, and writes what came of them."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress

from veriharness.engine import delivery
from veriharness.engine.bindings import try_image
from veriharness.engine.errors import StopError, explain, is_resumable_stop
from veriharness.engine.job import Job
from veriharness.engine.outcome import build_result, closing_warnings
from veriharness.engine.scheduler import Scheduler
from veriharness.engine.state import Run
from veriharness.errors import InputError, VeriHarnessError
from veriharness.interfaces.model import ModelError
from veriharness.runs.files import empty_folder, remove_folder, write_atomically
from veriharness.runs.folder import PROTOCOL, REJECTED, REPORT, RESULT, RunFolder
from veriharness.runs.journal import Journal
from veriharness.runs.origin import ORIGIN
from veriharness.runs.result import Result, is_final
from veriharness.task.snapshot import Snapshot
from veriharness.threads import to_the_end
from veriharness.views.store import ViewStore


async def execute(job: Job, folder: RunFolder, write_report: Callable[[Result], None]) -> Result:
    await try_image(job.sandboxes, job.origin.image)
    with folder.claim(job.identity()):
        earlier = folder.result()
        if earlier and is_final(earlier):
            return earlier
        remove_folder(folder.work)
        write_atomically(folder.path / PROTOCOL, job.plan.as_yaml())
        write_atomically(folder.path / ORIGIN, job.origin.model_dump_json(indent=2) + "\n")
        remove_folder(folder.path / REJECTED)
        store = ViewStore(job.registry.readers.values(), folder.work / "views", job.limits.read_seconds)
        with ExitStack() as stack:
            stack.callback(remove_folder, folder.work)
            snapshot = stack.enter_context(closing(Snapshot(job.task, store, folder.work / "task")))
            run = Run(
                job, folder, stack.enter_context(closing(Journal(folder.path, job.registry.notify))), snapshot
            )
            (folder.path / RESULT).unlink(missing_ok=True)
            scheduler = Scheduler(run)
            ending: BaseException | None = None
            try:
                await _work(run, scheduler)
            except (VeriHarnessError, OSError, asyncio.CancelledError) as error:
                ending = error
            finally:
                await run.drain(cancel=isinstance(ending, asyncio.CancelledError))
                for model in {id(model): model for model in job.models.values()}.values():
                    await model.close()
            result = build_result(run, scheduler, ending)
            with suppress(OSError):
                run.journal.write("run_finished", status=result.status, outcome=result.outcome)
        return _conclude(run, scheduler, _with_report(result, write_report), ending)


def _with_report(result: Result, write_report: Callable[[Result], None]) -> Result:
    try:
        write_report(result)
    except Exception as error:  # noqa: BLE001 - the result was paid for, and must be written all the same
        (result.folder / REPORT).unlink(missing_ok=True)
        warning = f"{REPORT} could not be written: {explain(error)}"
        return result.model_copy(update={"warnings": [*result.warnings, warning]})
    return result


async def _work(run: Run, scheduler: Scheduler) -> None:
    job = run.job
    run.journal.write(
        "run_started",
        folder=str(run.folder.path),
        protocol=job.plan.protocol.name,
        stages=list(job.plan.stages),
        rollouts=len(job.task.rollouts),
        resumed_turns=sum(map(len, run.budget.by_stage.values())),
    )
    for warning in job.warnings:
        run.warn(warning)
    await run.snapshot.take()
    await scheduler.run_stages()
    if scheduler.ending:
        return
    await run.snapshot.wait_for(run.snapshot.view_paths)
    if run.base and not run.delivered:
        run.delivered = await to_the_end(delivery.collect_base, run)
    if run.delivered:
        run.diffs = await asyncio.to_thread(delivery.base_diffs, run)
        kept = delivery.publish(run.delivered, run.folder.deliverables, delivery.base_digests(run))
        run.delivered = run.folder.deliverables
        if kept:
            run.warn(
                f"deliverables/ had been edited since the last attempt. Those files are now in {kept.name}/."
            )
    for warning in closing_warnings(run, scheduler):
        run.warn(warning)


def _conclude(run: Run, scheduler: Scheduler, result: Result, ending: BaseException | None) -> Result:
    """The working copies are gone by now, which leaves room for the result even on a full disk."""
    try:
        run.folder.write_result(result)
    except OSError as error:
        if not is_resumable_stop(error):
            raise
        if result.status == "complete":
            raise StopError("The disk is full. Make room, then resume.") from error
    if isinstance(ending, asyncio.CancelledError):
        raise ending
    cause = scheduler.ending[1] if scheduler.ending else None
    is_setup = isinstance(cause, InputError) or (isinstance(cause, ModelError) and cause.kind == "setup")
    if is_setup and not run.budget.by_stage:
        if not run.journal.past:
            # Nothing of worth is here, and it would keep the corrected command from using this folder.
            empty_folder(run.folder.path)
        raise InputError(str(cause)) from cause
    return result
