from pathlib import Path
from typing import Annotated, Any

import typer

from veriharness.cli import settings
from veriharness.cli.output import AsJson
from veriharness.defaults import DEFAULT_PROTOCOL, MODEL_VARIABLE, OFFLINE_PROTOCOL
from veriharness.errors import InputError
from veriharness.interfaces.model import ModelOptions


def _flag(metavar: str, text: str, **more: Any) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False, **more)


Out = Annotated[Path | None, _flag("RUN", "The run folder; give it again to resume. By default a new one.")]
Models = Annotated[
    list[str] | None, _flag("[ALIAS=]MODEL", f"As LiteLLM names it. By default ${MODEL_VARIABLE}.")
]
ApiBases = Annotated[
    list[str] | None, _flag("[ALIAS=]URL", "The model's address, for a local server or a gateway.")
]
Sandboxes = Annotated[list[str] | None, _flag("[ALIAS=]NAME", "By default the best that works here.")]
Image = Annotated[str | None, _flag("NAME", "Run commands in this container image.")]


def verify(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="TASK | ROLLOUT...", help="A task folder; or, with --task, each agent's file or folder."
        ),
    ] = None,
    task: Annotated[Path | None, _flag("FILE", "The task that the agents were given.")] = None,
    inputs: Annotated[Path | None, _flag("DIR", "With --task: the files that they worked from.")] = None,
    out: Out = None,
    protocol: Annotated[
        str | None, _flag("NAME|FILE", f"By default {DEFAULT_PROTOCOL}; with no model, {OFFLINE_PROTOCOL}.")
    ] = None,
    model: Models = None,
    api_base: ApiBases = None,
    reasoning_effort: Annotated[str | None, _flag("LEVEL", "Such as low, medium or high.")] = None,
    request_timeout: Annotated[
        float, _flag("SECONDS", "For one model call; 600.", min=0.001)
    ] = ModelOptions.timeout,
    max_output_tokens: Annotated[int | None, _flag("N", "For one model call.", min=1)] = None,
    window: Annotated[
        int | None, _flag("TOKENS", "The model's context window, where it is not known.", min=1)
    ] = None,
    price: Annotated[
        list[str] | None,
        _flag("[ALIAS=]IN,OUT[,READ[,WRITE]]", "Dollars for a million tokens; the last two for the cache."),
    ] = None,
    max_cost: Annotated[float | None, _flag("USD", "Stop, resumably, once this much is spent.")] = None,
    limit: Annotated[
        list[str] | None,
        _flag(
            "KEY=N",
            "One of turns, seconds, retries, concurrency, requests_per_minute, read_seconds, command_seconds, "
            "memory_mb, processes, output_mb, disk_mb.",
        ),
    ] = None,
    sandbox: Sandboxes = None,
    image: Image = None,
    skills: Annotated[str | None, _flag("DIR|none", "A skill library, in place of the default one.")] = None,
    test_command: Annotated[
        str | None, _flag("COMMAND", "Tests the repository in the inputs; by default pytest.")
    ] = None,
    seed: Annotated[int | None, _flag("N", "For shuffles and ties; 0.")] = None,
    allow_path: Annotated[
        list[Path] | None, _flag("DIR", "Follow the task's links into this folder.")
    ] = None,
    replay: Annotated[Path | None, _flag("RUN", "Take the model's turns from an earlier run.")] = None,
    quiet: Annotated[bool, typer.Option("--quiet", help="Show no progress.")] = False,
    as_json: AsJson = False,
) -> None:
    """Verify a pool of rollouts, and deliver one: selected, revised or rebuilt."""
    paths = paths or []
    if task is None and len(paths) != 1:
        raise InputError("Give one task folder; or --task FILE and each agent's file or folder.")
    models = settings.aliased("--model", model)
    shared = ModelOptions(
        reasoning_effort=reasoning_effort,
        timeout=request_timeout,
        max_output_tokens=max_output_tokens,
        window=window,
    )
    from veriharness.cli.running import run_and_report

    run_and_report(
        task=task or paths[0],
        rollouts=paths if task else None,
        inputs=inputs,
        out=out,
        protocol=protocol,
        model=models,
        model_options=settings.model_options(models, shared, api_base, price),
        max_cost=max_cost,
        limits=settings.limits(limit),
        sandbox=settings.aliased("--sandbox", sandbox),
        image=image,
        skills=skills,
        test_command=test_command,
        seed=seed,
        allow_paths=allow_path or (),
        replay=replay,
        quiet=quiet,
        as_json=as_json,
    )
