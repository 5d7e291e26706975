from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from veriharness.cli.output import AsJson, complain, load_registry, show, show_json
from veriharness.errors import InputError
from veriharness.views.files import store_for


def survey(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="TASK | ROLLOUT...", help="A task folder; or, with --task, each agent's file or folder."
        ),
    ],
    task: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The task that the agents were given.")
    ] = None,
    inputs: Annotated[
        Path | None, typer.Option(metavar="DIR", help="With --task: the files that they worked from.")
    ] = None,
    allow_path: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Follow the task's links into this folder.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List where the rollouts differ and what they share. It uses no model."""
    if task is None and len(paths) != 1:
        raise InputError("Give one task folder; or --task FILE and each agent's file or folder.")
    if task is None and inputs:
        raise InputError("--inputs goes with --task. A task folder keeps its inputs in workspace/.")
    from veriharness.survey import survey_pool
    from veriharness.task.loading import load_folder, load_loose

    allowed = allow_path or ()
    loaded = load_loose(task, inputs, paths, allowed) if task else load_folder(paths[0], allowed)
    for warning in loaded.warnings:
        complain(f"Warning: {warning}")
    with store_for([], load_registry()) as store:
        found = survey_pool(loaded, store)
    if as_json:
        show_json(asdict(found))
    else:
        show(found.table())
