"""`verify` and `verify_async`: validate everything, then run."""

import asyncio
import functools
import os
from collections.abc import Callable, Coroutine, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ParamSpec

from veriharness.engine.bindings import by_alias
from veriharness.engine.execution import execute
from veriharness.engine.preparation import Order, prepare
from veriharness.errors import InputError
from veriharness.interfaces.model import Model, ModelOptions
from veriharness.report.page import write_report
from veriharness.runs.origin import Origin
from veriharness.runs.result import Result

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
    this call. The other arguments are the flags of `veriharness verify`: with neither a model nor a protocol,
    the protocol is `offline`.

    Bad input raises `InputError` before anything is spent. A run that fails or stops early returns a result
    whose `status` says so; the same call with the same `out` resumes it.
    """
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
    order = Order(
        origin=origin,
        out=Path(out) if out else None,
        protocol=os.fspath(protocol) if protocol else None,
        models=by_alias(model),
        api_base=api_base,
        model_options=model_options or ModelOptions(),
        max_cost=max_cost,
        limits=limits or {},
        sandboxes=by_alias(sandbox),
        test_command=test_command,
        seed=seed,
        replay=Path(replay) if replay else None,
        plugins=plugins,
    )
    job, folder = await asyncio.to_thread(prepare, order)
    return await execute(job, folder, write_report)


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
