"""Errors that are worded for the user, and so are shown without a traceback."""

import difflib
from collections.abc import Iterable


class VeriHarnessError(Exception):
    """Base class of every error that VeriHarness raises on purpose."""


class InputError(VeriHarnessError):
    """Bad input or usage. The message names the cause and the fix."""


def suggest(name: str, known: Iterable[str]) -> str:
    """The likely fix for an unknown name, as a sentence."""
    choices = sorted(known)
    if close := difflib.get_close_matches(name.lower(), choices, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(choices)}." if choices else "There are none."
