"""The command lines of the repair skills' scripts."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from veriharness import VeriHarnessError
from veriharness_plugins.toolkit.office_text.editing import add_paragraph, replace_text

DASHES = "Put -- before the texts if one starts with a dash."


def replace_text_command() -> None:
    parser = argparse.ArgumentParser(
        description="Replace text in a docx or pptx file, in place.", epilog=DASHES
    )
    parser.add_argument("path", type=Path)
    parser.add_argument("old", help="literal text within one paragraph; case matters")
    parser.add_argument("new")
    parser.add_argument("--at", metavar="LOCATOR", help="change only what is at or under this locator")
    parser.add_argument("--expect", type=int, metavar="N", help="change nothing unless there are N matches")
    _run(replace_text, parser)


def add_paragraph_command() -> None:
    parser = argparse.ArgumentParser(
        description="Add a paragraph to a docx or pptx file, in place.", epilog=DASHES
    )
    parser.add_argument("path", type=Path)
    parser.add_argument(
        "after", metavar="LOCATOR", help="the paragraph, table, shape, cell or note that it follows"
    )
    parser.add_argument("text")
    parser.add_argument("--like", metavar="LOCATOR", help="take this paragraph's formatting instead")
    _run(add_paragraph, parser)


def _run(edit: Callable[..., str], parser: argparse.ArgumentParser) -> None:
    arguments = parser.parse_args()
    try:
        print(edit(**vars(arguments)))
    except VeriHarnessError as error:
        sys.exit(f"{arguments.path} was not changed: {error}")
    except OSError as error:
        sys.exit(f"{arguments.path} was not changed: {error.strerror}.")
