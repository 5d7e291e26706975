from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from veriharness.cli.output import AsJson, complain, load_registry, show, show_json
from veriharness.errors import InputError
from veriharness.interfaces.reader import UnreadableError
from veriharness.views.files import store_for


def read(
    file: Annotated[Path, typer.Argument(help="The file to read.")],
    image: Annotated[
        Path | None, typer.Option(help="Save a page, slide or sheet as this new picture.")
    ] = None,
    locator: Annotated[str | None, typer.Option(help="Which one to picture; by default the first.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print a file's whole view, as a model gets it."""
    if locator and not image:
        raise InputError("--locator chooses what --image pictures. Add --image FILE, or leave it out.")
    if image and image.exists():
        raise InputError(f"{image} exists. Give --image a new name.")
    with store_for([file], load_registry(only_readers=True)) as store:
        if image:
            try:
                image.write_bytes(store.render(file, locator).data)
            except UnreadableError as error:
                raise InputError(f"No picture of {file}: {error}") from error
            return
        view = store.view(file)
    if as_json:
        show_json(
            {**asdict(view), "segments": [{"locator": s.locator, "text": s.text} for s in view.segments]}
        )
    else:
        show(view.text)
    for warning in view.warnings:
        complain(f"Warning: {file}: {warning}")
    if view.error:
        raise InputError(f"Cannot open {file}: {view.error}")
