from typing import Annotated

import typer

from veriharness.cli.output import AsJson, load_registry, show, show_json, show_rows
from veriharness.text import counted

app = typer.Typer(help="List and check skills.")
Library = Annotated[
    str | None, typer.Argument(metavar="[DIR]", help="A library; by default the installed one.")
]


@app.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_skills(None, as_json)


@app.command("list")
def list_skills(library: Library = None, as_json: AsJson = False) -> None:
    """List a library's skills, with the files that each applies to."""
    from veriharness.protocol.skills import load_library

    skills = load_library(library, load_registry()).values()
    if as_json:
        show_json(
            [{"name": s.name, "applies_to": s.applies_to, "description": s.description} for s in skills]
        )
    else:
        show_rows([(s.name, f"{s.description} ({' '.join(s.applies_to) or 'any file'})") for s in skills])


@app.command()
def check(library: Library = None, as_json: AsJson = False) -> None:
    """Validate a library as `verify` would."""
    from veriharness.protocol.skills import load_library

    skills = load_library(library, load_registry())
    if as_json:
        show_json({"skills": list(skills)})
    else:
        show(f"The library is valid, with {counted(len(skills), 'skill')}.\n")
