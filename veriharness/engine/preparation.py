"""Validates all that the caller asked for, cheapest first, before anything is written or spent."""

import functools
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from veriharness.defaults import DEFAULT_ALIAS, DEFAULT_PROTOCOL, MODEL_VARIABLE, OFFLINE_PROTOCOL
from veriharness.engine import bindings
from veriharness.engine.job import Job
from veriharness.engine.limits import DEFAULT_TURNS, Limits
from veriharness.engine.stage import MAX_ITEMS, count_pool_items
from veriharness.errors import InputError
from veriharness.interfaces.model import Model, ModelOptions
from veriharness.protocol.plan import Plan
from veriharness.protocol.planning import plan_protocol
from veriharness.protocol.skills import binding_warnings, load_library
from veriharness.registry import Registry
from veriharness.runs.folder import RunFolder, default_folder
from veriharness.runs.origin import Origin
from veriharness.runs.replay import Recording
from veriharness.task.model import Task, digest_of
from veriharness.task.snapshot import read_spec
from veriharness.views.store import ViewStore


@dataclass(frozen=True, kw_only=True)
class Order:
    """The arguments of `verify`."""

    origin: Origin
    out: Path | None
    protocol: str | None
    models: Mapping[str, str | Model]
    api_base: str | Mapping[str, str] | None
    model_options: ModelOptions | Mapping[str, ModelOptions]
    max_cost: float | None
    limits: Mapping[str, float]
    sandboxes: Mapping[str, str]
    test_command: str | None
    seed: int | None
    replay: Path | None
    plugins: Iterable[object]


def prepare(order: Order) -> tuple[Job, RunFolder]:
    registry, origin = Registry(order.plugins), order.origin
    task = origin.load_task()
    folder = RunFolder(order.out or default_folder(task.name, task.sources), task.sources)
    recording = Recording(order.replay) if order.replay else None
    plan = plan_protocol(order.protocol or _default_protocol(order, recording), registry)
    _check_fit(plan, task)
    library = load_library(origin.skills, registry)
    limits = Limits.parse(
        {**({"turns": recording.longest + DEFAULT_TURNS} if recording else {}), **order.limits}
    )
    spec = _read_spec(task, registry)
    sandboxes = bindings.bind_sandboxes(plan, order.sandboxes, origin.image, registry)
    models = _bind_models(order, plan, recording, registry)
    bindings.require_prices(models, order.max_cost)
    recorded = recording.identity if recording else None
    job = Job(
        registry=registry,
        task=task,
        spec=spec,
        plan=plan,
        skills=library,
        models=models,
        sandboxes=sandboxes,
        default_sandbox=functools.cache(
            lambda: bindings.choose_sandbox(order.sandboxes.get(DEFAULT_ALIAS), origin.image, registry)
        ),
        origin=origin.settled(task, limits.model_dump(exclude_defaults=True)),
        test_command=order.test_command or (recorded.test_command if recorded else None),
        seed=order.seed if order.seed is not None else recorded.seed if recorded else 0,
        limits=limits,
        max_cost=order.max_cost,
        replayed=recording is not None,
        warnings=[
            *registry.warnings,
            *_task_warnings(task, recording),
            *bindings.sandbox_warnings(sandboxes),
            *binding_warnings(library, plan, chosen=bool(origin.skills)),
        ],
    )
    return job, folder


def _default_protocol(order: Order, recording: Recording | None) -> str:
    if recording:
        return str(recording.protocol)
    options = (
        order.model_options.values() if isinstance(order.model_options, Mapping) else [order.model_options]
    )
    # Settings for a model show that one was meant, and its absence is then an error rather than a choice.
    has_settings = order.api_base or any(given != ModelOptions() for given in options)
    return (
        DEFAULT_PROTOCOL
        if order.models or os.environ.get(MODEL_VARIABLE) or has_settings
        else OFFLINE_PROTOCOL
    )


def _bind_models(
    order: Order, plan: Plan, recording: Recording | None, registry: Registry
) -> dict[str, Model]:
    if recording and order.models:
        raise InputError("A replay takes the model's turns from the earlier run. Leave --model out.")
    if recording:
        return dict.fromkeys(plan.contexts, recording)
    named = {DEFAULT_ALIAS: os.environ.get(MODEL_VARIABLE, ""), **order.models}
    return bindings.bind_models(plan, named, order.model_options, order.api_base, registry)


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


def _task_warnings(task: Task, recording: Recording | None) -> Iterator[str]:
    yield from task.warnings
    if not task.has_deliverables:
        yield "The rollouts have trajectories but no deliverables, so one can be selected and none revised."
    if recording and recording.identity.task != digest_of(task.files.values()):
        yield "The task's files differ from those of the run that is replayed."
