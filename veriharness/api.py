"""`verify` and `verify_async`: validate everything, then run."""

import asyncio
import functools
import os
import tempfile
from collections.abc import Callable, Coroutine, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, ParamSpec

from veriharness.defaults import DEFAULT_ALIAS, DEFAULT_PROTOCOL, MODEL_VARIABLE
from veriharness.engine.bindings import (
    bind_models,
    bind_sandboxes,
    by_alias,
    choose_sandbox,
    require_prices,
    sandbox_warnings,
)
from veriharness.engine.execution import execute
from veriharness.engine.job import Job
from veriharness.engine.limits import DEFAULT_TURNS, Limits
from veriharness.engine.stage import MAX_ITEMS, count_pool_items
from veriharness.errors import InputError
from veriharness.interfaces.model import Model, ModelOptions
from veriharness.interfaces.sandbox import Sandbox
from veriharness.protocol.plan import Plan
from veriharness.protocol.planning import plan_protocol
from veriharness.protocol.skills import binding_warnings, load_library
from veriharness.registry import Registry
from veriharness.runs.folder import RunFolder, default_folder
from veriharness.runs.origin import Origin
from veriharness.runs.replay import Recording
from veriharness.runs.result import Result
from veriharness.task.model import Task, digest_of
from veriharness.task.snapshot import read_spec
from veriharness.views.store import ViewStore

P = ParamSpec("P")
PathLike = str | os.PathLike[str]


async def verify_async(
    task: PathLike,
    *,
    rollouts: Sequence[PathLike] | None = None,
    inputs: PathLike | None = None,
    out: PathLike | None = None,
    protocol: PathLike | None = None,
    model: str | Model | Mapping[str, str | Model] | None = None,
    api_base: str | Mapping[str, str] | None = None,
    model_options: ModelOptions | Mapping[str, ModelOptions] | None = None,
    max_cost: float | None = None,
    limits: Mapping[str, float] | None = None,
    sandbox: str | Mapping[str, str] | None = None,
    image: str | None = None,
    skills: PathLike | None = None,
    test_command: str | None = None,
    seed: int | None = None,
    allow_paths: Sequence[PathLike] = (),
    replay: PathLike | None = None,
    plugins: Iterable[object] = (),
) -> Result:
    """Verify a pool of rollouts, and leave one deliverable with its evidence in the run folder `out`.

    `task` is a task folder; or, with `rollouts`, the file that holds the task's text. A mapping is by alias,
    and the alias `default` stands for every context that has no other. `plugins` join the installed ones for
    this call. The other arguments are the flags of `veriharness verify`.

    Bad input raises `InputError` before anything is spent. A run that fails or stops early returns a result
    whose `status` says so; the same call with the same `out` resumes it.
    """

    def prepare() -> tuple[Job, RunFolder]:
        registry = Registry(plugins)
        if isinstance(rollouts, str | os.PathLike):
            raise InputError("`rollouts` is a list of paths. Put a single one in brackets.")
        origin = Origin(
            task=Path(task),
            rollouts=None if rollouts is None else list(map(Path, rollouts)),
            inputs=Path(inputs) if inputs else None,
            allow_paths=list(map(Path, allow_paths)),
            skills=os.fspath(skills) if skills else None,
            image=image,
        )
        pool = origin.load_task()
        folder = RunFolder(Path(out) if out else default_folder(pool.name, pool.sources), pool.sources)
        recording = Recording(Path(replay)) if replay else None
        if recording and model:
            raise InputError("A replay takes the model's turns from the earlier run. Leave --model out.")
        plan = plan_protocol(
            os.fspath(protocol or (recording.protocol if recording else DEFAULT_PROTOCOL)), registry
        )
        _check_fit(plan, pool)
        library = load_library(origin.skills, registry)
        replay_limits = {"turns": recording.longest + DEFAULT_TURNS} if recording else {}
        run_limits = Limits.parse({**replay_limits, **(limits or {})})
        spec = _read_spec(pool, registry)
        sandboxes = bind_sandboxes(plan, by_alias(sandbox), image, registry)
        if recording:
            models: dict[str, Model] = dict.fromkeys(plan.contexts, recording)
        else:
            named: dict[str, str | Model] = by_alias(model)
            named.setdefault(DEFAULT_ALIAS, os.environ.get(MODEL_VARIABLE, ""))
            models = bind_models(plan, named, model_options or ModelOptions(), api_base, registry)
        require_prices(models, max_cost)
        warnings = [*registry.warnings, *pool.warnings, *_opening_warnings(pool, sandboxes, recording)]
        job = Job(
            registry=registry,
            task=pool,
            spec=spec,
            plan=plan,
            skills=library,
            models=models,
            sandboxes=sandboxes,
            default_sandbox=functools.cache(
                lambda: choose_sandbox(by_alias(sandbox).get(DEFAULT_ALIAS), image, registry)
            ),
            origin=origin.settled(pool, run_limits.model_dump(exclude_defaults=True)),
            test_command=test_command or (recording.identity.test_command if recording else None),
            seed=seed if seed is not None else recording.identity.seed if recording else 0,
            limits=run_limits,
            max_cost=max_cost,
            replayed=recording is not None,
            warnings=warnings + binding_warnings(library, plan, chosen=bool(skills)),
        )
        return job, folder

    return await execute(*await asyncio.to_thread(prepare))


def _blocking(function: Callable[P, Coroutine[Any, Any, Result]]) -> Callable[P, Result]:
    @functools.wraps(function, assigned=("__doc__", "__module__", "__annotations__"))
    def verify(*args: P.args, **kwargs: P.kwargs) -> Result:
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:
            raise InputError(
                "An event loop is running here, as in a notebook. Use `await verify_async(...)`."
            )
        return asyncio.run(function(*args, **kwargs))

    return verify


verify = _blocking(verify_async)


def _read_spec(task: Task, registry: Registry) -> str:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(ViewStore(registry.readers.values(), Path(folder))) as store,
    ):
        return read_spec(task, store)


def _check_fit(plan: Plan, task: Task) -> None:
    if not task.has_deliverables and plan.delivery and not (plan.decision and "selected" in plan.outcomes):
        raise InputError(
            f"The rollouts have only trajectories, and {plan.protocol.name} cannot select. Use `full`."
        )
    for stage in plan.stages.values():
        if count_pool_items(stage, len(task.rollouts)) > MAX_ITEMS:
            raise InputError(
                f"With this pool, {stage.name} fans out past the limit of {MAX_ITEMS:,} contexts."
            )


def _opening_warnings(
    task: Task, sandboxes: Mapping[str, Sandbox], recording: Recording | None
) -> Iterator[str]:
    if not task.has_deliverables:
        yield "The rollouts have trajectories but no deliverables, so one can be selected and none revised."
    yield from sandbox_warnings(sandboxes)
    if recording and recording.identity.task != digest_of(task.files.values()):
        yield "The task's files differ from those of the run that is replayed."
