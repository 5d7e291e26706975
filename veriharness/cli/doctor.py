from dataclasses import asdict
from typing import Annotated

import typer

from veriharness.cli.output import EXIT_FAILED, AsJson, show_json, show_rows
from veriharness.defaults import MODEL_VARIABLE
from veriharness.interfaces.model import ModelOptions
from veriharness.registry import Registry


def doctor(
    model: Annotated[str | None, typer.Option(envvar=MODEL_VARIABLE, help="The model to check.")] = None,
    api_base: Annotated[str | None, typer.Option(metavar="URL", help="Its address.")] = None,
    containers: Annotated[
        bool, typer.Option("--containers", help="Check the sandboxes for --image instead.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check the sandboxes, the optional programs and the model, and give each fix. No model is called."""
    from veriharness.report.health import examine

    findings = list(examine(Registry(), model, ModelOptions(api_base=api_base), containers=containers))
    if as_json:
        show_json([asdict(finding) for finding in findings])
    else:
        show_rows([(finding.state, finding.subject, finding.detail) for finding in findings])
    raise typer.Exit(EXIT_FAILED if any(finding.state == "broken" for finding in findings) else 0)
