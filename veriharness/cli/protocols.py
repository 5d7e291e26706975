from typing import Annotated

import typer

from veriharness.cli.output import AsJson, complain, load_registry, show, show_json, show_rows
from veriharness.errors import InputError

app = typer.Typer(help="List, show and check protocols.")
Reference = Annotated[str, typer.Argument(metavar="NAME|FILE")]


@app.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_protocols(as_json)


@app.command("list")
def list_protocols(as_json: AsJson = False) -> None:
    """List the protocols that --protocol takes by name."""
    from veriharness.protocol.loading import protocol_files
    from veriharness.protocol.planning import plan_protocol

    registry = load_registry()
    descriptions = {}
    for name in protocol_files(registry.protocol_dirs):
        try:
            descriptions[name] = plan_protocol(name, registry).protocol.description
        except InputError as error:
            descriptions[name] = f"Broken: {error}"
    if as_json:
        show_json([{"name": name, "description": text} for name, text in descriptions.items()])
    else:
        show_rows(list(descriptions.items()))


@app.command("show")
def show_protocol(protocol: Reference, as_json: AsJson = False) -> None:
    """Print a protocol with `extends` merged in, as a file that stands alone."""
    from veriharness.protocol.planning import plan_protocol

    plan = plan_protocol(protocol, load_registry())
    if as_json:
        show_json(plan.as_data())
    else:
        show(plan.as_yaml())


@app.command()
def check(protocol: Reference, as_json: AsJson = False) -> None:
    """Validate a protocol as `verify` would, with no task and no model."""
    from veriharness.protocol.planning import plan_protocol
    from veriharness.protocol.skills import binding_warnings, load_library

    registry = load_registry()
    plan = plan_protocol(protocol, registry)
    warnings = binding_warnings(load_library(None, registry), plan, chosen=False)
    for warning in warnings:
        complain(f"Warning: {warning}")
    if as_json:
        show_json({"name": plan.protocol.name, "stages": list(plan.stages), "warnings": warnings})
    else:
        show(f"{protocol} is valid. Its stages: {', '.join(plan.stages)}.\n")
