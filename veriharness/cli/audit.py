from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from veriharness.cli.output import EXIT_FAILED, AsJson, load_registry, show, show_json


def audit(
    run: Annotated[Path, typer.Argument(help="A run folder.")],
    task: Annotated[Path | None, typer.Option(metavar="PATH", help="The task, if it has moved.")] = None,
    sandbox: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default the best that works here.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run the cited checks again, with no model, and name each quote that does not stand up."""
    import asyncio

    from veriharness.engine.audit import audit as run_audit
    from veriharness.report.audit import audit_text

    outcome = asyncio.run(run_audit(run, load_registry(), task=task, sandbox=sandbox))
    if as_json:
        show_json({"passed": outcome.passed, **asdict(outcome)})
    else:
        show(audit_text(outcome))
    raise typer.Exit(0 if outcome.passed else EXIT_FAILED)
