"""Results go to stdout, everything else to stderr."""

import json
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from veriharness.registry import Registry
from veriharness.text import one_line, visible

EXIT_FAILED = 1
EXIT_BAD_INPUT = 2
EXIT_RESUMABLE = 3

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def show(text: str) -> None:
    """Always UTF-8: a file's text must survive a pipe whatever the locale."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
    sys.stdout.buffer.flush()


def show_json(value: object) -> None:
    show(json.dumps(value, indent=2) + "\n")


def show_rows(rows: Sequence[Sequence[str]]) -> None:
    """Columns that line up, and that `grep` can take."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    show("".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in cells))


def complain(text: str) -> None:
    print(visible(text), file=sys.stderr)


def load_registry(*, only_readers: bool = False) -> Registry:
    registry = Registry(only_readers=only_readers)
    for warning in registry.warnings:
        complain(f"Warning: {warning}")
    return registry
