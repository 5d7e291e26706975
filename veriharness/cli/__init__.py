"""The command line: one module a command."""

import io
import sys

import typer

from veriharness.cli import audit, demo, diff, doctor, plugins, protocols, read, skills, survey, verify
from veriharness.cli.output import EXIT_BAD_INPUT, EXIT_FAILED, complain
from veriharness.errors import InputError, VeriHarnessError

app = typer.Typer(
    help="Check several agent outputs against the task's own files, and get one better deliverable.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    verify.verify,
    demo.demo,
    audit.audit,
    survey.survey,
    read.read,
    diff.diff,
    doctor.doctor,
    plugins.plugins,
):
    app.command()(command)
app.add_typer(protocols.app, name="protocols")
app.add_typer(skills.app, name="skills")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="veriharness")
    except (VeriHarnessError, OSError) as error:
        complain(f"Error: {error}")
        sys.exit(EXIT_BAD_INPUT if isinstance(error, InputError) else EXIT_FAILED)
