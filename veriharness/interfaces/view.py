"""What the host makes of a reader's output, for rules and scripts."""

from collections.abc import Sequence
from dataclasses import dataclass

from veriharness.interfaces.reader import Segment


@dataclass(frozen=True, kw_only=True)
class View:
    """A file as text with locators."""

    reader: str
    text: str
    """The whole view, as a model or `veriharness read` shows it."""
    segments: Sequence[Segment]
    """The content alone."""
    warnings: Sequence[str] = ()
    """What was not read."""
    error: str | None = None
    """Why the file could not be read at all."""
