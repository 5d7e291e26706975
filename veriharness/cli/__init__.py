"""The command line: one module a command."""

import sys

import typer

from veriharness.cli import diff, read
from veriharness.cli.output import EXIT_BAD_INPUT, EXIT_FAILED, complain
from veriharness.errors import InputError, VeriHarnessError

app = typer.Typer(
    help="Check several agent outputs against the task's own files, and get one better deliverable.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(read.read)
app.command()(diff.diff)


def main() -> None:
    try:
        app(prog_name="veriharness")
    except (VeriHarnessError, OSError) as error:
        complain(f"Error: {error}")
        sys.exit(EXIT_BAD_INPUT if isinstance(error, InputError) else EXIT_FAILED)
